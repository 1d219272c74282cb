package launch_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
)

// indexedSource shows the order in which the kernel sees the elements.
const indexedSource = `__kernel void k(__global const double *a, __global double *b) {
	size_t i = get_global_id(0);
	b[i] = 2 * b[i] + a[i] + i;
}`

func counting(r, c int) *mat.Dense {
	return mat.NewDense(r, c, ot.Make(r*c, func(i int) float64 { return float64(i % 977) }))
}

func TestRandomViewsRoundTrip(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		r := rand.New(rand.NewPCG(4, 2))
		for trial := range ot.Scale(t, 200, 20) {
			rows, cols := 1+r.IntN(9), 1+r.IntN(9)
			if trial%50 == 49 {
				rows, cols = 300+r.IntN(300), 300+r.IntN(300)
			}
			// view returns a rows × cols part of a larger matrix, and a way to set its elements in a copy of that.
			view := func() (part mat.Matrix, whole, copied *mat.Dense, set func(i, j int, v float64)) {
				h, w, top, left, transposed := rows, cols, r.IntN(3), r.IntN(3), r.IntN(2) == 0
				if transposed {
					h, w = w, h
				}
				whole = counting(top+h+r.IntN(2), left+w+r.IntN(2))
				copied, part = mat.DenseCopyOf(whole), whole.Slice(top, top+h, left, left+w)
				if w == 1 && r.IntN(2) == 0 {
					part = part.(*mat.Dense).ColView(0)
				}
				if transposed {
					return part.T(), whole, copied, func(i, j int, v float64) { copied.Set(top+j, left+i, v) }
				}
				return part, whole, copied, func(i, j int, v float64) { copied.Set(top+i, left+j, v) }
			}
			a, wholeA, wantA, _ := view()
			b, wholeB, wantB, set := view()
			for i := range rows * cols {
				set(i/cols, i%cols, 2*b.At(i/cols, i%cols)+a.At(i/cols, i%cols)+float64(i))
			}
			ot.Check(t, ocl.Run(indexedSource, a, b, ocl.On(dev)))
			ot.Equal(t, wholeA.RawMatrix().Data, wantA.RawMatrix().Data)
			ot.Equal(t, wholeB.RawMatrix().Data, wantB.RawMatrix().Data)
		}
	})
}

func TestOtherMatrices(t *testing.T) {
	got := make([]float64, 4)
	ot.Check(t, ocl.Run(indexedSource, mat.NewSymDense(2, []float64{1, 5, 0, 2}), ocl.Out(got)))
	ot.Equal(t, got, []float64{1, 6, 7, 5})

	const source = `__kernel void k(__global const double2 *a, __global double2 *b) { b[get_global_id(0)] = a[get_global_id(0)]; }`
	z, out := mat.NewCDense(2, 2, []complex128{1i, 2i, 3i, 4i}), mat.NewCDense(2, 3, nil)
	ot.Check(t, ocl.Run(source, z.H(), out.Slice(0, 2, 1, 3)))
	ot.Equal(t, out.RawCMatrix().Data, []complex128{0, -1i, -3i, 0, -2i, -4i})

	m := mat.NewDense(1, 2, []float64{2, 3})
	ot.Check(t, sample.RunMul(ocl.Convert(m), ocl.Convert(m), ocl.Convert(m)))
	ot.Equal(t, m.RawMatrix().Data, []float64{4, 9})
}

func TestViewsThatShareAMatrix(t *testing.T) {
	m := counting(2, 4)
	ot.Check(t, ocl.Run(indexedSource, m.Slice(0, 2, 0, 2), m.Slice(0, 2, 2, 4))) // they interleave
	want := []float64{0, 1, 4, 8, 4, 5, 18, 22}
	ot.Equal(t, m.RawMatrix().Data, want)
	ot.Refused(t, ocl.Run(indexedSource, m.Slice(0, 2, 0, 2), m.Slice(0, 2, 1, 3)), "overlaps")
	ot.Refused(t, ocl.Run(indexedSource, m.T(), m), "overlaps")
	ot.Equal(t, m.RawMatrix().Data, want)
}
