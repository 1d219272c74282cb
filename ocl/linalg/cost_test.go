package linalg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestWhichCallsGain(t *testing.T) {
	for _, info := range []driver.Info{{Type: "gpu", ComputeUnits: 132}, {Type: "cpu", ComputeUnits: 8}} {
		s := speedsOf(&info)
		s.hostThreads = 8
		for _, c := range []struct {
			m, n, k int
			want    bool
		}{{32, 32, 32, false}, {1000, 1000, 1000, true}, {8000, 1, 8000, false}, {8000, 8000, 2, false}, {50, 50, 1e6, true}} {
			if got := s.mayGain(c.m, c.n, c.k) && s.gains(productCost(c.m, c.n, c.k), c.m*c.n+(c.m+c.n)*c.k, 1); got != c.want {
				t.Errorf("on a %s, %+v: got %v", info.Type, c, got)
			}
		}
	}
}

func TestThinAndSparseCallsStayWithGonum(t *testing.T) {
	b := eager(t, ot.Device(t))
	b.speeds = speedsOf(&driver.Info{Type: "cpu", ComputeUnits: 2})
	defer install(b)()
	n := 1000
	band, thin := mat.NewDense(n, n, nil), normal(seeded(1), 20000, 24)
	for i := range n {
		band.Set(i, i, 4)
		band.Set(i, max(i-1, 0), 1)
	}
	var x, y mat.Dense
	ot.Check(t, errors.Join(x.Solve(band, normal(seeded(2), n, n)), y.Solve(thin, thin.ColView(0))))
	ot.Equal(t, []int64{b.tried.Load()}, []int64{0})
}

// BenchmarkCrossover is for setting the speeds. It gives the device's speed over gonum's, and whether the device is chosen.
func BenchmarkCrossover(b *testing.B) {
	r := usualRig(b)
	always, usual := r.speeds, speedsOf(&r.dev.Device().Info)
	work, lwork := make([]float64, 1<<17), 1<<17
	var n int
	var a, c, x []float64
	var pivots []int
	routines := map[string]func(blas.Float64, lapack.Float64){
		"gemm": func(b blas.Float64, _ lapack.Float64) {
			b.Dgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, x, n, 0, c, n)
		},
		"rank16": func(b blas.Float64, _ lapack.Float64) {
			b.Dgemm(blas.NoTrans, blas.Trans, n, n, 16, 1, a, n, x, n, 1, c, n)
		},
		"syrk": func(b blas.Float64, _ lapack.Float64) { b.Dsyrk(blas.Upper, blas.NoTrans, n, n, 1, a, n, 0, c, n) },
		"trsm": func(b blas.Float64, _ lapack.Float64) {
			b.Dtrsm(blas.Left, blas.Upper, blas.NoTrans, blas.NonUnit, n, n, 1, a, n, c, n)
		},
		"getrf": func(_ blas.Float64, l lapack.Float64) { l.Dgetrf(n, n, c, n, pivots) },
		"getri": func(_ blas.Float64, l lapack.Float64) { l.Dgetri(n, c, n, pivots, work, lwork) },
		"potrf": func(_ blas.Float64, l lapack.Float64) { l.Dpotrf(blas.Upper, n, c, n) },
		"geqrf": func(_ blas.Float64, l lapack.Float64) { l.Dgeqrf(n, n, c, n, x[:n], work, lwork) },
	}
	for _, name := range slices.Sorted(maps.Keys(routines)) {
		for _, n = range []int{64, 96, 128, 192, 256, 384, 512, 768} {
			a = dominant[float64](seeded(1), n).gonum().RawMatrix().Data
			c, x, pivots = slices.Clone(a), slices.Clone(a), ot.Make(n, func(i int) int { return i })
			timed := func(b blas.Float64, l lapack.Float64) time.Duration {
				copy(c, a)
				start := time.Now()
				routines[name](b, l)
				return time.Since(start)
			}
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				tried := r.tried.Load()
				r.speeds = usual
				timed(r.blas, r.lapack)
				chosen := r.tried.Load() - tried
				r.speeds = always
				timed(r.blas, r.lapack)
				var device, host time.Duration
				for b.Loop() {
					device += timed(r.blas, r.lapack)
					host += timed(gonum.Implementation{}, own{})
				}
				b.ReportMetric(float64(device)/float64(b.N), "ns/op")
				b.ReportMetric(float64(host)/float64(device), "speed")
				b.ReportMetric(float64(chosen), "chosen")
			})
		}
	}
}
