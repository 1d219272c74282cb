package linalg

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// eachShape reports the rate of the product that prepare returns. Its first call builds, and isn't timed.
func eachShape(b *testing.B, prepare func(b *testing.B, m, k, n int) func()) {
	n := 4096
	if ot.Device(b).Info().Type == "cpu" {
		n = 1024
	}
	for _, s := range [][3]int{{n, n, n}, {n - 1, n - 1, n - 1}, {64, 64, 64}, {1000, 17, 3001}, {1, n, n}, {n, n, 1}, {64, 64 * n, 64}} {
		b.Run(fmt.Sprintf("%dx%dx%d", s[0], s[1], s[2]), func(b *testing.B) {
			mul := prepare(b, s[0], s[1], s[2])
			mul()
			for b.Loop() {
				mul()
			}
			b.ReportMetric(2e-9*float64(s[0])*float64(s[1]*s[2])*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
}

func BenchmarkMul(b *testing.B) {
	eachShape(b, func(b *testing.B, m, k, n int) func() {
		x, y, z := normal(seeded(1), m, k), normal(seeded(2), k, n), mat.NewDense(m, n, nil)
		return func() { ot.Check(b, Mul(z, x, y)) }
	})
}

func BenchmarkMulBuffers(b *testing.B) {
	b.Run("float32", func(b *testing.B) { eachShape(b, residentProduct[float32]) })
	b.Run("float64", func(b *testing.B) { eachShape(b, residentProduct[float64]) })
}

func residentProduct[T float](b *testing.B, m, k, n int) func() {
	dev, r := ot.Device(b), seeded(1)
	matrix := func(rows, cols int) Matrix[T] {
		data := ot.Must(buffers.From(dev, ot.Make(rows*cols, func(int) T { return T(r.NormFloat64()) })))
		b.Cleanup(func() { data.Close() })
		return Matrix[T]{Data: data, Rows: rows, Cols: cols}
	}
	x, y, z := matrix(m, k), matrix(k, n), matrix(m, n)
	return func() {
		ot.Check(b, MulBuffers(z, x, y))
		ot.Check(b, dev.Finish())
	}
}
