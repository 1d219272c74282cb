package linalg

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/algo"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/tune"
)

func sameMatrix(t *testing.T, got, want mat.Matrix) {
	t.Helper()
	if !mat.Equal(got, want) {
		t.Fatalf("got\n%v\nwant\n%v", mat.Formatted(got, mat.Excerpt(4)), mat.Formatted(want, mat.Excerpt(4)))
	}
}

// download returns x with what its upload m holds now.
func (x sample[T]) download(t *testing.T, m Matrix[T]) sample[T] {
	x = x.clone()
	ot.Check(t, m.Data.Read(x.data))
	return x
}

func TestUploadAndDense(t *testing.T) {
	dev, r := ot.Device(t), seeded(50)
	n := ot.Scale(t, 700, 12)
	whole := normal(r, n, n+3)
	for _, m := range []mat.Matrix{
		whole, whole.T(), whole.Slice(1, 5, 2, n), whole.Slice(1, n, 2, 4).T(), whole.ColView(2), whole.RowView(3).T(),
		symmetric(normal(r, 5, 5)), mat.NewDiagDense(2, []float64{1, math.Inf(-1)}),
	} {
		exact, rounded := ot.Must(Upload[float64](dev, m)), ot.Must(Upload[float32](dev, m))
		sameMatrix(t, ot.Must(exact.Dense()), m)
		sameMatrix(t, ot.Must(exact.T().Dense()), m.T())
		var want mat.Dense
		want.Apply(func(_, _ int, v float64) float64 { return float64(float32(v)) }, m)
		sameMatrix(t, ot.Must(rounded.Dense()), &want)
		ot.Check(t, errors.Join(exact.Data.Close(), rounded.Data.Close()))
	}
	for range ot.Scale(t, 40, 8) {
		x := filled[float32](r, anyShape(r, near(r, 8, 20), near(r, 8, 20)))
		sameMatrix(t, ot.Must(x.upload(dev).Dense()), x.gonum())
	}
	if !ot.Must(ot.Must(Upload[float32](dev, new(mat.Dense))).Dense()).IsEmpty() {
		t.Error("an empty matrix came back with elements")
	}

	refusal := func(_ any, err error) error { return err }
	ot.Refused(t, refusal(Upload[float32](dev, mat.NewDense(1, 2, []float64{1, 1e39}))), "linalg: Upload: m: ", "1e+39")
	ot.Refused(t, refusal(Upload[float32](dev, nil)), "m: it is nil")
	ot.Refused(t, refusal(Upload[float32](dev, faulty{2, 2})), "can't be read")
	ot.Refused(t, refusal(Upload[float64](dev, faulty{1 << 25, 1 << 25})), "largest buffer")
	ot.Refused(t, refusal(Upload[float32](nil, whole)), "device is nil")
	ot.Refused(t, refusal(NewMatrix[float32](dev, -1, -1)), "it is -1×-1")
	ot.Refused(t, refusal(Matrix[float32]{}.Dense()), "linalg: Dense: its Data is nil")
}

const onMatrices = `
__kernel void add(__global float *c, __global const float *a) {
	size_t x = get_global_id(0), y = get_global_id(1), e = y * get_global_size(0) + x;
	c[e] += a[e] + 100 * y;
}
__kernel void first(__global float *c) { c[0] = 5; }`

func TestAMatrixIsAnArgument(t *testing.T) {
	dev, r := ot.Device(t), seeded(51)
	p := ot.Must(ocl.Build(onMatrices, ocl.On(dev)))
	defer p.Close()
	add := ot.Must(p.Kernel("add"))
	for round := range ot.Scale(t, 60, 12) {
		rows, cols := pick(r, 1, 2, 5), pick(r, 1, 3, 4)
		a, c := filled[float32](r, anyShape(r, rows, cols)), filled[float32](r, anyShape(r, rows, cols))
		if round%4 == 0 { // with nothing after its last element
			c.data = c.data[:c.offset+(c.rows-1)*c.stride+c.cols]
		}
		x, z, terms := a.upload(dev), c.upload(dev), a.gonum()
		want := func(f func(i, j int, old float32) float32) {
			t.Helper()
			c.each(func(i, j int, v *float32) { *v = f(i, j, *v) })
			agree(t, "the buffer", c.download(t, z).data, c.data, 0)
		}
		ot.Check(t, errors.Join(add.Run(z, x, ocl.Over(z)), add.Enqueue(&z, x, ocl.Over(x)), add.Run(ocl.In(z), x, ocl.Over(z))))
		want(func(i, j int, old float32) float32 { return old + 2*float32(terms.At(i, j)) + float32(200*i) })
		ot.Check(t, add.Run(z, z, ocl.Over(z)))
		want(func(i, _ int, old float32) float32 { return 2*old + float32(100*i) })
		if round < 2 {
			_, err := tune.Measure(t.Context(), add, tune.Options{Time: 1}, z, x, ocl.Over(z))
			ot.Check(t, err)
			want(func(_, _ int, old float32) float32 { return old })
			ot.Check(t, algo.Map("z = z - x", algo.Vars{"x": x, "z": z}, ocl.On(dev)))
			want(func(i, j int, old float32) float32 { return old - float32(terms.At(i, j)) })
		}
		ot.Check(t, p.Run("first", ocl.Out(z), ocl.GlobalSize(1)))
		want(func(i, j int, _ float32) float32 { return float32(5 * (1 - min(i+j, 1))) })

		var overrun *ocl.BoundsError
		if err := add.Run(z, x, ocl.GlobalSize(cols, rows+1)); !errors.As(err, &overrun) || overrun.Len != int64(rows*cols) {
			t.Errorf("one row too many gives %v", err)
		}
	}
}

func TestMatricesInOneBuffer(t *testing.T) {
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(onMatrices, ocl.On(dev)))
	defer p.Close()
	data := ot.Must(buffers.From(dev, []float32{1, 2, 3, 4, 5, 6, 7, 8}))
	whole := Matrix[float32]{Data: data, Rows: 2, Cols: 4}
	from := func(col int) Matrix[float32] {
		return Matrix[float32]{Data: data, Rows: 2, Cols: 2, Stride: 4, Offset: col}
	}
	ot.Check(t, p.Run("add", from(2), from(0).T(), ocl.Over(from(0))))
	sameMatrix(t, ot.Must(whole.Dense()), mat.NewDense(2, 4, []float64{1, 2, 4, 9, 5, 6, 109, 114}))

	ot.Refused(t, p.Run("add", from(1), from(0), ocl.Over(from(0))), "it overlaps argument 1")
	ot.Refused(t, p.Run("add", whole, whole.T(), ocl.Over(whole)), "it overlaps argument 1")
	ot.Refused(t, p.Run("add", data, from(0), ocl.Over(from(0))), "it overlaps argument 1")
	ot.Refused(t, p.Run("add", from(3), whole, ocl.Over(whole)), "argument 1 (c)", "doesn't lie within its 8 elements")
	ot.Refused(t, p.Run("first", ot.Must(NewMatrix[float64](dev, 1, 1)), ocl.GlobalSize(1)), "got linalg.Matrix[float64]", "linalg.Upload[float32]")
	ot.Refused(t, p.Run("first", (*Matrix[float32])(nil), ocl.GlobalSize(1)), "it is nil")

	ot.Refused(t, p.Run("first", struct{ *Matrix[float32] }{}, ocl.GlobalSize(1)), "holds Go pointers")
	ot.Check(t, algo.ReduceInto(ot.Must(data.View(0, 1)), "x", "a + b", 0, algo.Vars{"x": from(0)}, ocl.On(dev)))
	ot.Equal(t, ot.Must(data.ReadAll()), []float32{14, 2, 4, 9, 5, 6, 109, 114})

	// Measure puts back a matrix's elements, and no others.
	before := dev.Stats().BytesFromDevice
	ot.Must(tune.Measure(t.Context(), ot.Must(p.Kernel("first")), tune.Options{Time: 1}, from(1).T(), ocl.GlobalSize(1)))
	ot.Equal(t, []int64{dev.Stats().BytesFromDevice - before}, []int64{16})

	// A kept plan must not take a part for the whole.
	add := ot.Must(p.Kernel("add"))
	square := ot.Must(Upload[float32](dev, mat.NewDense(2, 2, []float64{0, 1, 2, 3})))
	sum := ot.Must(NewMatrix[float32](dev, 2, 2))
	ot.Check(t, errors.Join(add.Enqueue(sum, square, ocl.Over(sum)), add.Enqueue(sum, square.T(), ocl.Over(sum))))
	sameMatrix(t, ot.Must(sum.Dense()), mat.NewDense(2, 2, []float64{0, 3, 203, 206}))
}

func TestGemmAndGemv(t *testing.T) {
	dev, r, most := ot.Device(t), seeded(52), ot.Scale(t, 1200, 12)
	for range ot.Scale(t, 16, 6) {
		m, k, n := near(r, 128, most), near(r, 16, min(most, 50)), near(r, 128, most)
		alpha, beta := pick(r, 0.0, 1, -3), pick(r, 0.0, 1, 0.5)
		a, b, c := filled[float64](r, anyShape(r, m, k)), filled[float64](r, anyShape(r, k, n)), filled[float64](r, anyShape(r, m, n))
		var product mat.Dense
		product.Mul(a.gonum(), b.gonum())
		want := c.clone()
		want.each(func(i, j int, v *float64) { *v = alpha*product.At(i, j) + beta**v })
		if beta == 0 {
			c = blank[float64](c.shape)
		}
		if alpha == 0 {
			a = blank[float64](a.shape)
		}
		x, z := a.upload(dev), c.upload(dev)
		y := ot.Must(buffers.From(dev, mat.Col(nil, 0, c.gonum())))
		ot.Check(t, Gemm(alpha, x, b.upload(dev), beta, z))
		agree(t, "Gemm", c.download(t, z).data, want.data, 0)

		got := make([]float64, m)
		ot.Check(t, errors.Join(Gemv(alpha, x, ot.Must(buffers.From(dev, mat.Col(nil, 0, b.gonum()))), beta, y), y.Read(got)))
		agree(t, "Gemv", got, mat.Col(nil, 0, want.gonum()), 0)
	}
	a, x := ot.Must(NewMatrix[float64](dev, 2, 2)), ot.Must(buffers.New[float64](dev, 2))
	ot.Refused(t, Gemv(1, a, x, 0, a.Data), "a is 2×2, so x needs 2 elements and y 2; they have 2 and 4")
	ot.Refused(t, Gemv(1, a, x, 0, x), "linalg: Gemv: x: it overlaps y")
	ot.Refused(t, Gemv(1, a, nil, 0, x), "x: the buffer is nil")
}
