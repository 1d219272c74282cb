package linalg

import (
	"log/slog"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// Use makes the device gonum's BLAS and LAPACK, until restore is called:
//
//	defer linalg.Use(dev)()
//
// Large products, triangular solves and factorizations then run on it, from any
// number of goroutines. gonum's own code does all else, and also any call for
// which the device fails, lacks memory or lacks double precision; the first such
// call logs a warning. So does a dev that is nil or closed.
//
// Like blas64.Use, neither Use nor restore may run while another goroutine is in gonum.
func Use(dev *ocl.Device) (restore func()) {
	d, err := (*rt.Handle)(dev).Acquire()
	if err != nil {
		slog.Warn("linalg: gonum does all the work itself", "error", err)
		return func() {}
	}
	b := newBackend(rt.NewHandle(d))
	uninstall := install(b)
	return sync.OnceFunc(func() {
		uninstall()
		b.close()
	})
}

// installed holds the calls of Use that haven't been undone. The last one counts.
var installed struct {
	sync.Mutex
	backends []*backend
	// What gonum had before the first. lapack64 doesn't tell.
	blas64 blas.Float64
	blas32 blas.Float32
}

func install(b *backend) (uninstall func()) {
	installed.Lock()
	defer installed.Unlock()
	if len(installed.backends) == 0 {
		installed.blas64, installed.blas32 = blas64.Implementation(), blas32.Implementation()
	}
	installed.backends = append(installed.backends, b)
	handOver()
	return func() {
		installed.Lock()
		defer installed.Unlock()
		installed.backends = slices.DeleteFunc(installed.backends, func(other *backend) bool { return other == b })
		handOver()
	}
}

// handOver gives gonum the implementations that count now.
func handOver() {
	if len(installed.backends) == 0 {
		blas64.Use(installed.blas64)
		blas32.Use(installed.blas32)
		lapack64.Use(gonum.Implementation{})
		return
	}
	b := installed.backends[len(installed.backends)-1]
	blas64.Use(&deviceBLAS{backend: b})
	blas32.Use(&deviceBLAS{backend: b})
	lapack64.Use(&deviceLAPACK{backend: b})
}
