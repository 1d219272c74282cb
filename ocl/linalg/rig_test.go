package linalg

import (
	"bytes"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

// A rig is a backend with no size thresholds, which fails the test if its device fails.
type rig struct {
	*backend
	blas   *deviceBLAS
	lapack *deviceLAPACK
	// most is the order of a matrix that reaches every level of each recursion.
	most int
}

// eager returns a backend that gives its device every call.
func eager(t testing.TB, dev *ocl.Device) *backend {
	b := newBackend(rt.NewHandle(ot.Must((*rt.Handle)(dev).Acquire())))
	b.speeds, b.restFactor = speeds{hostPerWork: 1, hostThreads: 1}, 0
	t.Cleanup(b.close)
	return b
}

func rigOn(t testing.TB, dev *ocl.Device, most int) rig {
	b, log := eager(t, dev), captureLog(t)
	t.Cleanup(func() {
		if bytes.Contains(log.Bytes(), []byte("linalg:")) {
			t.Errorf("it logged: %s", log)
		}
	})
	return rig{b, &deviceBLAS{backend: b}, &deviceLAPACK{backend: b}, most}
}

func captureLog(t testing.TB) *bytes.Buffer {
	log, before := new(bytes.Buffer), slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	t.Cleanup(func() { slog.SetDefault(before) })
	return log
}

func usualRig(t testing.TB) rig {
	if testing.Short() {
		return rigOn(t, ot.Device(t), 70)
	}
	return rigOn(t, ot.Device(t), 300)
}

// smallRig has a GPU's kind of steps, at sizes that small matrices exceed.
func smallRig(t testing.TB) rig {
	r := rigOn(t, ot.Device(t, device.PoolLimit(1<<26+17)), 13) // its options keep the device from being shared
	sizes := stepSizes{leaf: 4, panel: 2, reflectors: 8, panelGroup: 4, leafCols: 1, lanes: 1, swapCols: 1}.inBlocks(4, 4, 8)
	ot.Check(t, runOn(r.dev.Device(), func(j *job[float64]) { j.steps, j.families = sizes, nil }))
	ot.Check(t, runOn(r.dev.Device(), func(j *job[float32]) { j.steps, j.families = sizes, nil }))
	return r
}

// eachRig runs f with the device's own kernels and with small ones. In short tests the simulator gets only those.
func eachRig(t *testing.T, f func(*testing.T, rig)) {
	simulated := ot.Traits(t).Simulator
	if !simulated {
		t.Run("usual", func(t *testing.T) { f(t, usualRig(t)) })
	}
	if simulated || !testing.Short() {
		t.Run("small", func(t *testing.T) { f(t, smallRig(t)) })
	}
}

// install makes r gonum's BLAS and LAPACK, until restore is called or the test ends.
func (r rig) install(t testing.TB) (restore func()) {
	restore = install(r.backend)
	t.Cleanup(restore)
	return restore
}

// byDevice calls f, and fails unless the device has done all the calls that it got, and some.
func (b *backend) byDevice(t testing.TB, f func()) {
	t.Helper()
	tried, done := b.tried.Load(), b.done.Load()
	f()
	if tried, done = b.tried.Load()-tried, b.done.Load()-done; done == 0 || done != tried {
		t.Errorf("the device did %d of the %d calls that it got", done, tried)
	}
}

// size returns one up to r.most: the first is that, and others are often tiny or beside a multiple of 16.
func (r rig) size(random *rand.Rand, round int) int {
	if round == 0 {
		return r.most
	}
	return near(random, 16, r.most)
}

// strided returns random numbers in rows×cols, with NaNs between the rows.
func strided[T float](r *rand.Rand, rows, cols int) sample[T] {
	x := blank[T](shape{rows: rows, cols: cols, stride: cols + r.IntN(2)*r.IntN(5)})
	x.each(func(_, _ int, v *T) { *v = T(r.NormFloat64()) })
	return x
}

// dominant returns a square matrix whose triangles are well conditioned. As a symmetric one it is positive definite.
func dominant[T float](r *rand.Rand, n int) sample[T] {
	x := strided[T](r, n, n)
	x.each(func(i, j int, v *T) {
		if *v /= T(2*n + 4); i == j {
			*v += 2
		}
	})
	return x
}

// spoilt returns x with NaNs outside one half, and if unit on the diagonal too.
func (x sample[T]) spoilt(upper, unit bool) sample[T] {
	x.each(func(i, j int, v *T) {
		if i == j && unit || i != j && i < j != upper {
			*v = T(math.NaN())
		}
	})
	return x
}

func (x sample[T]) clone() sample[T] { return sample[T]{x.shape, slices.Clone(x.data)} }

// agree fails unless got is within a share of want's largest number, and has its NaNs.
func agree[T float](t testing.TB, what string, got, want []T, share float64) {
	t.Helper()
	largest := 0.0
	for _, w := range want {
		if size := math.Abs(float64(w)); size > largest && !math.IsInf(size, 0) {
			largest = size
		}
	}
	for i, w := range want {
		g, w := float64(got[i]), float64(w)
		if !(g == w || math.Abs(g-w) <= share*largest || math.IsNaN(g) && math.IsNaN(w)) {
			t.Fatalf("%s: index %d is %v, want %v", what, i, g, w)
		}
	}
}

func pick[E any](r *rand.Rand, choices ...E) E { return choices[r.IntN(len(choices))] }

// conditioned returns a matrix whose singular values fall evenly, in their logarithms, from 1 to 1/cond.
func conditioned(r *rand.Rand, rows, cols int, cond float64, symmetric bool) *mat.Dense {
	orthogonal := func(n int) *mat.Dense {
		var qr mat.QR
		var q mat.Dense
		qr.Factorize(normal(r, n, n))
		qr.QTo(&q)
		return &q
	}
	u, v, s := orthogonal(rows), orthogonal(cols), mat.NewDense(rows, cols, nil)
	if symmetric {
		v = u
	}
	for i := range cols {
		s.Set(i, i, math.Pow(cond, -float64(i)/float64(cols-1)))
	}
	var a mat.Dense
	a.Product(u, s, v.T())
	return &a
}

// symmetric returns the matrix that has a's upper triangle.
func symmetric(a *mat.Dense) *mat.SymDense {
	n, _ := a.Dims()
	return mat.NewSymDense(n, mat.DenseCopyOf(a).RawMatrix().Data)
}
