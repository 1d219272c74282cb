package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestResidentProducts(t *testing.T) {
	dev, r, most := ot.Device(t), seeded(20), ot.Scale(t, 2200, 20)
	for range ot.Scale(t, 25, 4) {
		m, k, n := near(r, 128, most), near(r, 16, min(most, 50)), near(r, 128, most)
		ot.Check(t, tryProduct(r, dev, m, k, n, MulBuffers[float32]))
		ot.Check(t, tryProduct(r, dev, n, k, m, MulBuffers[float64]))
	}
}

// Each product reads the one before, and nothing waits in between.
func TestQueuedProductsKeepTheirOrder(t *testing.T) {
	dev, n, turns := ot.Device(t), ot.Scale(t, 801, 9), 6
	matrix := func(f func(i, j int) float32) Matrix[float32] {
		data := ot.Must(buffers.From(dev, ot.Make(n*n, func(e int) float32 { return f(e/n, e%n) })))
		t.Cleanup(func() { data.Close() })
		return Matrix[float32]{Data: data, Rows: n, Cols: n}
	}
	rotate := matrix(func(i, j int) float32 {
		if j == (i+1)%n {
			return 1
		}
		return 0
	})
	x, y := matrix(func(i, j int) float32 { return float32(i*n + j) }), matrix(func(int, int) float32 { return 0 })
	before := dev.Stats()
	for range turns {
		ot.Check(t, MulBuffers(y, rotate, x))
		x, y = y, x
	}
	if after := dev.Stats(); after.BytesToDevice != before.BytesToDevice || after.BytesFromDevice != before.BytesFromDevice {
		t.Error("resident products moved data")
	}
	got := make([]float32, n*n)
	ot.Check(t, x.Data.Read(got))
	ot.Equal(t, got, ot.Make(n*n, func(e int) float32 { return float32((e + turns*n) % (n * n)) }))
}

func TestBlocksOfOneBuffer(t *testing.T) {
	for _, n := range []int{2, 9, ot.Scale(t, 801, 4)} {
		// The operands stand side by side, so their rows interleave.
		whole := filled[float32](seeded(21), shape{rows: n, cols: 3 * n, stride: 3 * n})
		data := whole.upload(ot.Device(t)).Data
		defer data.Close()
		block := func(i int) Matrix[float32] {
			return Matrix[float32]{Data: data, Rows: n, Cols: n, Stride: 3 * n, Offset: i * n}
		}
		ot.Check(t, MulBuffers(block(1), block(0), block(2)))
		got := whole
		got.data = make([]float32, data.Len())
		ot.Check(t, data.Read(got.data))
		want := whole.gonum()
		asBlock(want, n, 1).Mul(asBlock(whole.gonum(), n, 0), asBlock(whole.gonum(), n, 2))
		ot.Equal(t, got.gonum().RawMatrix().Data, want.RawMatrix().Data)
	}
}

func asBlock(m *mat.Dense, n, i int) *mat.Dense { return m.Slice(0, n, i*n, i*n+n).(*mat.Dense) }

func TestOverlapOfShapes(t *testing.T) {
	r := seeded(22)
	for range 5000 {
		s, u := anyShape(r, r.IntN(5), r.IntN(5)), anyShape(r, r.IntN(5), r.IntN(5))
		data, want := make([]float32, 100), false
		sample[float32]{s, data}.each(func(_, _ int, v *float32) { *v = 1 })
		sample[float32]{u, data}.each(func(_, _ int, v *float32) { want = want || *v == 1 })
		if s.overlaps(u) != want {
			t.Fatalf("%+v and %+v: want %v", s, u, want)
		}
	}
}

func TestRefusedResidentCalls(t *testing.T) {
	type matrix = Matrix[float32]
	dev, content := ot.Device(t), ot.Make(8, func(i int) float32 { return float32(i) })
	x, y, closed := ot.Must(buffers.From(dev, content)), ot.Must(buffers.From(dev, content)), ot.Must(buffers.From(dev, content))
	elsewhere := ot.Must(buffers.From(ot.Device(t, device.PoolLimit(0)), content))
	part := ot.Must(x.View(0, 6))
	for _, b := range []*buffers.Buffer[float32]{x, y, elsewhere, part} {
		defer b.Close()
	}
	ot.Check(t, closed.Close())

	dst, good := matrix{Data: x, Rows: 2, Cols: 2}, matrix{Data: y, Rows: 2, Cols: 2}
	for text, bad := range map[string]matrix{
		"its Data is nil":           {Rows: 2, Cols: 2},
		"the buffer is nil":         {Data: new(buffers.Buffer[float32]), Rows: 2, Cols: 2},
		"buffer: use after Close":   {Data: closed, Rows: 2, Cols: 2},
		"it is -2×2":                {Data: y, Rows: -2, Cols: 2},
		"its offset -1 is negative": {Data: y, Rows: 2, Cols: 2, Offset: -1},
		"its stride 1 is less":      {Data: y, Rows: 2, Cols: 2, Stride: 1},
		"from index 5 doesn't lie":  {Data: y, Rows: 2, Cols: 2, Offset: 5},
		"2×2 with stride 7":         {Data: y, Rows: 2, Cols: 2, Stride: 7},
		"within its 8 elements":     {Data: y, Rows: 2, Cols: 2, Stride: math.MaxInt, Offset: math.MaxInt},
		"on another device":         {Data: elsewhere, Rows: 2, Cols: 2},
	} {
		ot.Refused(t, MulBuffers(bad, good, good), "linalg: MulBuffers: ", text)
		ot.Refused(t, MulBuffers(dst, bad, good), "a: ", text)
		ot.Refused(t, MulBuffers(dst, good, bad), "b: ", text)
	}
	ot.Refused(t, MulBuffers(dst, dst, good), "a: it overlaps dst")
	ot.Refused(t, MulBuffers(dst, good, matrix{Data: x, Rows: 2, Cols: 2, Offset: 3}), "b: it overlaps dst")
	ot.Refused(t, MulBuffers(dst, good, matrix{Data: part, Rows: 2, Cols: 2}), "b: its buffer overlaps dst's")
	ot.Refused(t, MulBuffers(dst, matrix{Data: y, Rows: 3, Cols: 2, Transposed: true}, good), "a is 2×3 and b is 2×2")
	ot.Refused(t, MulBuffers(dst, matrix{Data: y, Rows: 3, Cols: 2}, good), "dst is 2×2, but the product is 3×2")
	got := make([]float32, 8)
	ot.Check(t, x.Read(got))
	ot.Equal(t, got, content)
}
