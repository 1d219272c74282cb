package linalg

import (
	"runtime"

	"github.com/oclrun/oclrun/internal/driver"
)

// A cost is what a call takes, on a device and in gonum.
type cost struct {
	// work counts its multiply-adds.
	work float64
	// launches is roughly how many kernels run one after the other.
	launches int
	// threads is how many gonum could keep busy.
	threads int
}

// workOf returns the work of a product of m×k and k×n.
func workOf(m, n, k int) float64 { return float64(m) * float64(n) * float64(k) }

// productCost is that of gemm, for which gonum gives a thread each 64×64 results.
func productCost(m, n, k int) cost { return cost{workOf(m, n, k), 3, max(m/64, 1) * max(n/64, 1)} }

// serialCost is that of a product which gonum does on one thread.
func serialCost(work float64) cost { return cost{work, 4, 1} }

// solveCost is that of some triangles of order n, on cols columns.
func solveCost(triangles, n, cols int) cost {
	return cost{float64(triangles) * workOf(n, n, cols) / 2, triangles * (1 + n/8), 1}
}

// factorCost is that of a factorization or an inverse with n steps. Part of gonum's work there is in gemm.
func factorCost(work float64, n int) cost { return cost{work, 4 + n/2, max(n/1024, 1)} }

// speeds say what a device and gonum take, in seconds. They come from the kind of device and not from a clock, so that a
// program's calls go the same way, and give the same bits, in every run. They flatter gonum, and not the device.
type speeds struct {
	perCall, perLaunch, perElement, perWork float64
	// hostPerWork is on one of the host's threads.
	hostPerWork float64
	hostThreads int
	// leastWork spares small calls the whole question.
	leastWork float64
}

func speedsOf(info *driver.Info) speeds {
	procs := runtime.GOMAXPROCS(0)
	procs = max(procs/2, min(procs, 2)) // more of gonum's threads gain less, and often share a core
	s := speeds{perCall: 200e-6, perLaunch: 16e-6, perElement: 1.5e-9, perWork: 1 / 100e9, hostPerWork: 1 / 4e9, hostThreads: procs}
	if info.Type == "cpu" {
		s.perWork = 1 / (8e9 * float64(max(info.ComputeUnits, 1)))
	}
	s.leastWork = s.perCall / s.hostPerWork
	return s
}

// mayGain is a first, quick test of a call that has at most the work of a product of m×k and k×n.
func (s *speeds) mayGain(m, n, k int) bool { return workOf(m, n, k) > s.leastWork }

// gains reports whether the device is faster at a call whose matrices have this many elements.
func (s *speeds) gains(c cost, elements int) bool {
	device := s.perCall + s.perLaunch*float64(c.launches) + s.perElement*float64(elements) + s.perWork*c.work
	return device < s.hostPerWork*c.work/float64(min(c.threads, s.hostThreads))
}
