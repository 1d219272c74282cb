package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl/linalg"
)

// A gonumWork is plain gonum code. residual returns a vector that is near 0 if its last step was right.
type gonumWork struct {
	name     string
	step     func() error
	residual func() (*mat.VecDense, error)
}

func randomDense(seed uint64, rows, cols int) *mat.Dense {
	r, data := rand.New(rand.NewPCG(seed, 0)), make([]float64, rows*cols)
	for i := range data {
		data[i] = r.NormFloat64()
	}
	return mat.NewDense(rows, cols, data)
}

// definite returns a matrix with a's upper triangle, and a diagonal that is large enough.
func definite(a *mat.Dense) *mat.SymDense {
	n, _ := a.Dims()
	s := mat.NewSymDense(n, mat.DenseCopyOf(a).RawMatrix().Data)
	for i := range n {
		s.SetSym(i, i, 3*math.Sqrt(float64(n))+5)
	}
	return s
}

// miss returns a·x - b.
func miss(a mat.Matrix, x, b mat.Vector) *mat.VecDense {
	var r mat.VecDense
	r.MulVec(a, x)
	r.SubVec(&r, b)
	return &r
}

func checkResidual(r *mat.VecDense, err error) error {
	if err == nil && !(r.Norm(math.Inf(1)) < 1e-6) {
		return errWrong
	}
	return err
}

func gonumWorks(n int) []gonumWork {
	a, b, v := randomDense(1, n, n), randomDense(2, n, n), randomDense(3, n, 1).ColView(0)
	s, c := definite(a), mat.NewDense(n, n, nil)
	var chol mat.Cholesky
	var lu mat.LU
	var qr mat.QR
	var x mat.VecDense
	times := func(m mat.Matrix) *mat.VecDense {
		var y mat.VecDense
		y.MulVec(m, v)
		return &y
	}
	return []gonumWork{
		{"Dense.Mul", func() error { c.Mul(a, b); return nil },
			func() (*mat.VecDense, error) { return miss(a, times(b), times(c)), nil }},
		{"Cholesky.Factorize", func() error { chol.Factorize(s); return nil },
			func() (*mat.VecDense, error) { err := chol.SolveVecTo(&x, v); return miss(s, &x, v), err }},
		{"LU.Factorize", func() error { lu.Factorize(a); return nil },
			func() (*mat.VecDense, error) { err := lu.SolveVecTo(&x, false, v); return miss(a, &x, v), err }},
		{"QR.Factorize", func() error { qr.Factorize(a); return nil },
			func() (*mat.VecDense, error) { err := qr.SolveVecTo(&x, false, v); return miss(a, &x, v), err }},
		{"Dense.Solve", func() error { return c.Solve(a, b) },
			func() (*mat.VecDense, error) { return miss(a, times(c), times(b)), nil }},
	}
}

// gonumEntrant runs w under linalg.Use, or without.
func (b *bench) gonumEntrant(name string, w gonumWork, onDevice bool) entrant {
	check := func() error { return checkResidual(w.residual()) }
	e := timed(name, nothing, w.step, nothing, check)
	return entrant{name, func(repeats int) (float64, error) {
		if onDevice {
			defer linalg.Use(b.dev)()
		}
		return e.run(repeats)
	}}
}

// largeGonum times gonum alone just once for each work, since that takes up to minutes.
func (b *bench) largeGonum() error {
	n := 2048
	if b.onGPU() {
		n = 4096
	}
	if b.small {
		n = 300
	}
	for _, w := range gonumWorks(n) {
		runtime.GC()
		start := time.Now()
		err := w.step()
		alone := time.Since(start).Seconds()
		t, failure := race(b.rounds, b.gonumEntrant("oclrun", w, true))
		if err := errors.Join(err, failure); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		for range t["oclrun"] {
			t["gonum"] = append(t["gonum"], alone)
		}
		b.compare(fmt.Sprintf("`%s`, %d, under `Use`", w.name, n), t, "oclrun", "gonum")
	}
	return nil
}

// smallGonum finds the size at which each work gains least.
func (b *bench) smallGonum() error {
	sizes := []int{2, 3, 8, 32, 64, 96, 128, 160, 200, 256, 320, 400, 512}
	if b.small {
		sizes = sizes[:2]
	}
	type result struct {
		n     int
		speed float64
		times times
	}
	worst := map[string]result{}
	for _, n := range sizes {
		rounds := b.rounds * min(max(1024/n, 1), 16) // many short turns tell small differences from noise
		for _, w := range gonumWorks(n) {
			t, err := raceInBatches(0.002, rounds, b.gonumEntrant("oclrun", w, true), b.gonumEntrant("gonum", w, false))
			if err != nil {
				return fmt.Errorf("%s at %d: %w", w.name, n, err)
			}
			speed := median(t.speeds("oclrun", "gonum"))
			log.Printf("%s at %d: %.2f×", w.name, n, speed)
			if n == sizes[0] || speed < worst[w.name].speed {
				worst[w.name] = result{n, speed, t}
			}
		}
	}
	for _, w := range gonumWorks(1) {
		b.compare(fmt.Sprintf("`%s` under `Use`, at its worst size: %d", w.name, worst[w.name].n), worst[w.name].times, "oclrun", "gonum")
	}
	return nil
}

// residentFactors times factorizations that copy their input first and report a failure, as cuSOLVER's do through CuPy.
func (b *bench) residentFactors() error {
	n := 1024
	var cusolver *peer
	if b.dev.Info().ComputeCapability > 0 {
		n, cusolver = 4096, startPython("cupy", pythonSource, "")
		defer cusolver.stop()
	}
	if b.small {
		n = 100
	}
	a, v := randomDense(1, n, n), randomDense(3, n, 1)
	for _, c := range []struct {
		name      string
		host      mat.Matrix
		factorize func(linalg.Matrix[float64]) (*linalg.Factors[float64], error)
	}{{"Cholesky", definite(a), linalg.Cholesky[float64]}, {"LU", a, linalg.LU[float64]}} {
		resident, err := linalg.Upload[float64](b.dev, c.host)
		if err != nil {
			return err
		}
		var f *linalg.Factors[float64]
		step := func() (err error) {
			if err = f.Close(); err == nil {
				f, err = c.factorize(resident)
			}
			return err
		}
		check := func() error {
			x, err := linalg.Upload[float64](b.dev, v)
			if err = errors.Join(err, f.Solve(x, x)); err != nil {
				return err
			}
			solution, err := x.Dense()
			if err != nil {
				return err
			}
			return checkResidual(miss(c.host, solution.ColView(0), v.ColView(0)), nil)
		}
		t, err := race(b.rounds, timed("oclrun", nothing, step, nothing, check), cusolver.entrant("cuSOLVER", c.name, n))
		if err = errors.Join(err, f.Close(), resident.Data.Close()); err != nil {
			return err
		}
		b.compare(fmt.Sprintf("resident float64 %s, %d", c.name, n), t, "oclrun", "cuSOLVER")
	}
	return nil
}
