package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/linalg"
)

// entry gives small integers, so that every product is exact.
func entry(i int) int { return i*7%13 - 6 }

func square[T float32 | float64](n int) []T {
	x := make([]T, n*n)
	for i := range x {
		x[i] = T(entry(i))
	}
	return x
}

// checkProduct checks a sample of the entries of square(n) times itself.
func checkProduct[T float32 | float64](c []T, n int) error {
	for i := len(c) - 1; i >= 0; i -= 37*n + 11 {
		want := 0
		for k := range n {
			want += entry(i/n*n+k) * entry(k*n+i%n)
		}
		if c[i] != T(want) {
			return errWrong
		}
	}
	return nil
}

func residentProduct[T float32 | float64](name string, dev *ocl.Device, n int) (entrant, error) {
	host := square[T](n)
	var m [3]linalg.Matrix[T]
	for i := range m {
		data, err := buffers.From(dev, host)
		if err != nil {
			return entrant{}, err
		}
		m[i] = linalg.Matrix[T]{Data: data, Rows: n, Cols: n}
	}
	return timed(name,
		func() error { return m[0].Data.Fill(0) },
		func() error { return linalg.MulBuffers(m[0], m[1], m[2]) },
		dev.Finish,
		func() error { return errors.Join(m[0].Data.Read(host), checkProduct(host, n)) }), nil
}

func residentProducts[T float32 | float64](b *bench, cublas *peer, n int) error {
	work, even := fmt.Sprintf("%T", T(0)), fmt.Sprint("oclrun at ", n)
	ours, err1 := residentProduct[T](even, b.dev, n)
	odd, err2 := residentProduct[T]("odd", b.dev, n-1)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	t, err := race(b.rounds, ours, odd, b.c.entrant("CLBlast", work, n), cublas.entrant("cuBLAS", work, n))
	if err != nil {
		return err
	}
	title := fmt.Sprintf("resident %s product, %d (%.0f GFLOP/s)", work, n, 2e-9*float64(n*n*n)/median(t[even]))
	if b.compare(title, t, even, "CLBlast"); b.onGPU() {
		b.compare(title, t, even, "cuBLAS")
	}
	b.compare(fmt.Sprintf("resident %s product, %d", work, n-1), t, "odd", even)
	return nil
}

func (b *bench) matmuls() error {
	n := 1024
	var cublas *peer
	if b.onGPU() {
		n = 4096
	}
	if b.small {
		n = 128
	}
	if b.dev.Info().ComputeCapability > 0 {
		cublas = startPython("cupy", pythonSource, "")
		defer cublas.stop()
	}
	if err := errors.Join(residentProducts[float32](b, cublas, n), residentProducts[float64](b, cublas, n)); err != nil {
		return err
	}
	x, y, z := mat.NewDense(n, n, square[float64](n)), mat.NewDense(n, n, square[float64](n)), mat.NewDense(n, n, nil)
	reset := func() error { z.Zero(); return nil }
	check := func() error { return checkProduct(z.RawMatrix().Data, n) }
	t, err := race(min(b.rounds, 3),
		timed("oclrun", reset, func() error { return linalg.Mul(z, x, y) }, nothing, check),
		timed("gonum", reset, func() error { z.Mul(x, y); return nil }, nothing, check))
	if err == nil {
		b.compare(fmt.Sprintf("`linalg.Mul`, %d, host to host", n), t, "oclrun", "gonum")
	}
	return err
}
