package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

// upright is anyShape without a transpose.
func upright(r *rand.Rand, rows, cols int) shape {
	return shape{rows: rows, cols: cols, offset: r.IntN(9), stride: cols + r.IntN(2)*r.IntN(9)}
}

// asDense returns the stored matrix, in x's own memory.
func asDense(x sample[float64]) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General{Rows: x.rows, Cols: x.cols, Stride: x.stride, Data: x.data[x.offset:]})
	return &d
}

func asMatrix(x sample[float64]) mat.Matrix {
	if x.transposed {
		return asDense(x).T()
	}
	return asDense(x)
}

func asGeneral(x sample[float32]) blas32.General {
	return blas32.General{Rows: x.rows, Cols: x.cols, Stride: x.stride, Data: x.data[x.offset:]}
}

func normal(r *rand.Rand, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, ot.Make(rows*cols, func(int) float64 { return r.NormFloat64() }))
}

func tryMul(r *rand.Rand, dev *ocl.Device, m, k, n int) error {
	a, b, c := filled[float64](r, anyShape(r, m, k)), filled[float64](r, anyShape(r, k, n)), blank[float64](upright(r, m, n))
	if err := Mul(asDense(c), asMatrix(a), asMatrix(b), ocl.On(dev)); err != nil {
		return err
	}
	return c.differs(a, b)
}

func tryMul32(r *rand.Rand, dev *ocl.Device, m, k, n int) error {
	a, b, c := filled[float32](r, upright(r, m, k)), filled[float32](r, upright(r, k, n)), blank[float32](upright(r, m, n))
	if err := Mul32(asGeneral(c), asGeneral(a), asGeneral(b), ocl.On(dev)); err != nil {
		return err
	}
	return c.differs(a, b)
}

func TestHostProductsOnEachPath(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *device.Device) {
		r, most := seeded(10), ot.Scale(t, 400, 14)
		for range ot.Scale(t, 15, 2) {
			ot.Check(t, tryMul(r, dev, near(r, 32, most), near(r, 16, most), near(r, 32, most)))
			ot.Check(t, tryMul32(r, dev, near(r, 32, most), near(r, 16, most), near(r, 32, most)))
		}
		ot.Check(t, tryMul(r, dev, ot.Scale(t, 1001, 9), ot.Scale(t, 70, 9), ot.Scale(t, 999, 9)))
	})
}

func TestOddShapes(t *testing.T) {
	ot.NotInShort(t, "the shapes are large")
	ot.NotOnOclgrind(t, "the shapes are large")
	dev, r := ot.Device(t), seeded(11)
	for _, s := range [][3]int{{1000, 17, 3001}, {1, 1, 1}, {1, 3001, 1}, {1, 1, 3001}, {3001, 1, 1}, {1, 999, 3001}, {3001, 999, 1}, {1500, 1, 1500}, {17, 30001, 19}} {
		ot.Check(t, tryMul(r, dev, s[0], s[1], s[2]))
		ot.Check(t, tryMul32(r, dev, s[0], s[1], s[2]))
	}
}

// Gonum would take too long for the whole product, so both sides multiply a
// vector. With integers that is exact, and shows any wrong element.
func TestLargeProducts(t *testing.T) {
	ot.NotInShort(t, "the shapes are large")
	ot.NotOnOclgrind(t, "the shapes are large")
	shapes := [][3]int{{4095, 4095, 4095}, {9001, 8300, 8200}}
	if ot.Device(t).Info().Type == "cpu" {
		shapes = [][3]int{{1023, 1023, 1023}, {4095, 3001, 200}}
	}
	r := seeded(12)
	for _, s := range shapes {
		a, b := filled[float32](r, upright(r, s[0], s[1])), filled[float32](r, upright(r, s[1], s[2]))
		c32, a64, b64 := blank[float32](upright(r, s[0], s[2])), a.gonum(), b.gonum()
		var c64 mat.Dense
		ot.Check(t, Mul32(asGeneral(c32), asGeneral(a), asGeneral(b)))
		ot.Check(t, Mul(&c64, a64, b64))

		x := mat.NewVecDense(s[2], ot.Make(s[2], func(int) float64 { return float64(1 + r.IntN(1000)) }))
		var bx, want, got mat.VecDense
		bx.MulVec(b64, x)
		want.MulVec(a64, &bx)
		got.MulVec(&c64, x)
		ot.Equal(t, got.RawVector().Data, want.RawVector().Data)
		ot.Equal(t, c32.gonum().RawMatrix().Data, c64.RawMatrix().Data)
	}
}

// TF32 would give an error near 3e-4, and float32 for float64 one near 1e-7.
func TestFullPrecision(t *testing.T) {
	r, n, k := seeded(13), ot.Scale(t, 2000, 12), ot.Scale(t, 64, 12)
	a, b := blank[float32](upright(r, n, k)), blank[float32](upright(r, k, n))
	for _, x := range []sample[float32]{a, b} {
		x.each(func(_, _ int, v *float32) { *v = float32(r.NormFloat64()) })
	}
	check := func(got *mat.Dense, a, b mat.Matrix, limit float64) {
		t.Helper()
		var want mat.Dense
		want.Mul(a, b)
		got.Sub(got, &want)
		if e := got.Norm(2) / want.Norm(2); !(e < limit) {
			t.Errorf("the relative error is %g, want less than %g", e, limit)
		}
	}
	c := blank[float32](upright(r, n, n))
	ot.Check(t, Mul32(asGeneral(c), asGeneral(a), asGeneral(b)))
	check(c.gonum(), a.gonum(), b.gonum(), 1e-6)

	x, y, z := normal(r, n, k), normal(r, k, n), new(mat.Dense)
	ot.Check(t, Mul(z, x, y))
	check(z, x, y, 2e-15)
}

// The zeros that pad a tile must never meet an infinity on their way into a result.
func TestInfinitiesStayInTheirRowAndColumn(t *testing.T) {
	for _, n := range []int{2, 19, ot.Scale(t, 1001, 5)} {
		const k = 13
		ones := func() []float64 { return slices.Repeat([]float64{1}, n*k) }
		a, b, c := mat.NewDense(n, k, ones()), mat.NewDense(k, n, ones()), new(mat.Dense)
		a.Set(n-1, k-1, math.Inf(1))
		b.Set(k-1, n-1, math.Inf(1))
		ot.Check(t, Mul(c, a, b))
		ot.Equal(t, c.RawMatrix().Data, ot.Make(n*n, func(e int) float64 {
			if e/n == n-1 || e%n == n-1 {
				return math.Inf(1)
			}
			return k
		}))
	}
}

// negated embeds a Dense, whose raw data is not its content.
type negated struct{ *mat.Dense }

func (m negated) At(i, j int) float64 { return -m.Dense.At(i, j) }

func TestAnyKindOfMatrix(t *testing.T) {
	r := seeded(14)
	d := normal(r, 5, 5)
	data := slices.Clone(d.RawMatrix().Data)
	column := d.ColView(2).(*mat.VecDense)
	kinds := []mat.Matrix{
		d, d.T(), mat.Transpose{Matrix: d.T()}, d.Slice(1, 4, 0, 5), d.Slice(0, 5, 1, 3).T(), column, column.T(), column.TVec(), d.RowView(1),
		mat.NewSymDense(5, data), mat.NewTriDense(5, mat.Upper, data), mat.NewTriDense(5, mat.Lower, data).TTri(),
		mat.NewDiagDense(5, data[:5]), mat.NewBandDense(5, 5, 1, 1, data[:15]).T(), negated{d}, mat.Transpose{Matrix: negated{d}},
	}
	plain := func(m mat.Matrix) *mat.Dense {
		rows, cols := m.Dims()
		return mat.NewDense(rows, cols, ot.Make(rows*cols, func(e int) float64 { return m.At(e/cols, e%cols) }))
	}
	for _, m := range kinds {
		rows, cols := m.Dims()
		for _, p := range [][2]mat.Matrix{{m, normal(r, cols, 4)}, {normal(r, 4, rows), m}} {
			var got, want mat.Dense
			ot.Check(t, Mul(&got, p[0], p[1]))
			if want.Mul(plain(p[0]), plain(p[1])); !mat.EqualApprox(&got, &want, 1e-13) {
				t.Errorf("%T times %T differs from gonum", p[0], p[1])
			}
		}
	}
}

func TestDestinationMayAlias(t *testing.T) {
	r, n := seeded(15), ot.Scale(t, 200, 9)
	whole := normal(r, n+2, n+2)
	at := func(i, j int) *mat.Dense { return whole.Slice(i, i+n, j, j+n).(*mat.Dense) }
	dst := at(1, 1)
	for _, p := range [][2]mat.Matrix{{dst, dst}, {dst.T(), dst}, {at(0, 0), at(2, 1).T()}, {negated{dst}, at(1, 2)}} {
		whole.Copy(normal(r, n+2, n+2))
		want := mat.DenseCopyOf(whole)
		var a, product mat.Dense
		a.Apply(func(i, j int, _ float64) float64 { return p[0].At(i, j) }, p[0])
		product.Mul(&a, p[1])
		want.Slice(1, 1+n, 1, 1+n).(*mat.Dense).Copy(&product)
		if ot.Check(t, Mul(dst, p[0], p[1])); !mat.EqualApprox(whole, want, 1e-11) {
			t.Errorf("%T times %T differs from gonum", p[0], p[1])
		}
	}
	// A dst that was Reset still has the memory of its inputs.
	a, want := whole.Slice(0, 4, 0, 4), new(mat.Dense)
	want.Mul(a, a)
	whole.Reset()
	if ot.Check(t, Mul(whole, a, a)); !mat.EqualApprox(whole, want, 1e-11) {
		t.Error("the product in a reset dst differs from gonum")
	}
}

func TestEmptyProducts(t *testing.T) {
	dev, r := ot.Device(t), seeded(16)
	for _, s := range [][3]int{{0, 0, 0}, {0, 3, 4}, {3, 4, 0}, {5, 0, 6}, {1, 0, 6}} {
		ot.Check(t, tryMul32(r, dev, s[0], s[1], s[2]))
		ot.Check(t, tryProduct(r, dev, s[0], s[1], s[2], MulBuffers[float32]))
	}
}

// faulty is a matrix of any size that can't be read.
type faulty struct{ rows, cols int }

func (f faulty) Dims() (int, int)  { return f.rows, f.cols }
func (faulty) At(int, int) float64 { panic("no such element") }
func (f faulty) T() mat.Matrix     { return mat.Transpose{Matrix: f} }

func TestRefusedHostCalls(t *testing.T) {
	r := seeded(17)
	a, dst, empty := normal(r, 2, 2), normal(r, 2, 2), new(mat.Dense)
	before := mat.DenseCopyOf(dst)
	closed := ot.Must(ocl.Open(""))
	ot.Check(t, closed.Close())
	var short mat.Dense
	short.SetRawMatrix(blas64.General{Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 3)})

	ot.Refused(t, Mul(nil, a, a), "linalg: Mul: dst: it is nil")
	ot.Refused(t, Mul(&short, a, a), "dst: 2×2 with stride 2", "3 elements")
	ot.Refused(t, Mul(dst, normal(r, 3, 2), a), "dst is 2×2, but the product is 3×2")
	ot.Refused(t, Mul(empty, empty, empty), "no elements")
	ot.Refused(t, Mul(empty, faulty{1 << 25, 2}, faulty{2, 1 << 25}), "dst: ", "largest buffer")
	for _, d := range []*mat.Dense{dst, empty} {
		ot.Refused(t, Mul(d, nil, a), "a: it is nil")
		ot.Refused(t, Mul(d, a, (*mat.Dense)(nil)), "b: it is nil")
		ot.Refused(t, Mul(d, a, mat.Transpose{}), "b: it is nil")
		ot.Refused(t, Mul(d, (*mat.VecDense)(nil), a), "a: it is nil")
		ot.Refused(t, Mul(d, (*mat.SymDense)(nil), a), "a: it can't be read")
		ot.Refused(t, Mul(d, a, faulty{2, 2}), "b: it can't be read: no such element")
		ot.Refused(t, Mul(d, faulty{-1, 2}, a), "a: it is -1×2")
		ot.Refused(t, Mul(d, a, &short), "b: 2×2 with stride 2")
		ot.Refused(t, Mul(d, a, normal(r, 3, 2)), "a is 2×2 and b is 3×2")
		ot.Refused(t, Mul(d, a, a, ocl.On(closed)), "use after Close")
		ot.Refused(t, Mul(d, a, a, ocl.On(nil)), "device is nil")
	}
	if !mat.Equal(dst, before) || !empty.IsEmpty() {
		t.Error("a refused call changed dst")
	}

	g := blas32.General{Rows: 2, Cols: 2, Stride: 2, Data: []float32{1, 2, 3, 4}}
	ot.Refused(t, Mul32(blas32.General{}, g, g), "linalg: Mul32: dst is 0×0")
	ot.Refused(t, Mul32(g, blas32.General{Rows: 2, Cols: 2, Data: g.Data}, g), "a: its stride 0 is less than its 2 columns")
	ot.Refused(t, Mul32(g, g, blas32.General{Rows: 2, Cols: 2, Stride: math.MaxInt, Data: g.Data}), "b: ", "doesn't lie within")
	ot.Equal(t, g.Data, []float32{1, 2, 3, 4})
}

func TestProductTooLargeForTheDevice(t *testing.T) {
	a, dst := mat.NewDense(300, 300, nil), new(mat.Dense)
	ot.Refused(t, Mul(dst, a, a, ocl.On(ot.Device(t, device.MemoryLimit(1<<20)))), "out of memory")
	if !dst.IsEmpty() {
		t.Error("a refused call changed dst")
	}
}

func TestConcurrentProducts(t *testing.T) {
	dev, rounds, most := ot.Device(t), ot.Scale(t, 6, 1), ot.Scale(t, 1200, 12)
	var wg sync.WaitGroup
	for g := range uint64(6) {
		wg.Go(func() {
			r := seeded(100 + g)
			for range rounds {
				m, k, n := near(r, 64, most), near(r, 16, min(most, 70)), near(r, 64, most)
				for _, err := range []error{tryMul(r, dev, m, k, n), tryMul32(r, dev, m, k, n), tryProduct(r, dev, m, k, n, MulBuffers[float64])} {
					if err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	wg.Wait()
}
