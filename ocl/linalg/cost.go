package linalg

import (
	"math/rand/v2"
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
	// panelWork is the multiply-adds, or their like, that one work-group does alone.
	panelWork float64
}

// workOf returns the work of a product of m×k and k×n.
func workOf(m, n, k int) float64 { return float64(m) * float64(n) * float64(k) }

// productCost is that of gemm, for which gonum gives a thread each 64×64 results.
func productCost(m, n, k int) cost {
	return cost{work: workOf(m, n, k), launches: 3, threads: max(m/64, 1) * max(n/64, 1)}
}

// serialCost is that of a product which gonum does on one thread.
func serialCost(work float64) cost { return cost{work: work, launches: 4, threads: 1} }

// solveCost is that of some triangles of order n, on cols columns.
func solveCost(triangles, n, cols int) cost {
	return cost{work: float64(triangles) * workOf(n, n, cols) / 2, launches: triangles * (1 + n/8), threads: 1}
}

// factorCost is that of a factorization or an inverse with n steps. Part of gonum's work there is in gemm.
func factorCost(work float64, n int) cost {
	return cost{work: work, launches: 4 + n/2, threads: max(n/1024, 1)}
}

// withPanels adds a share of what the panels of an m×n matrix's QR factorization take. That is most of a thin one's time.
func (c cost) withPanels(m, n int, share float64) cost {
	c.panelWork = share * workOf(m, n, min(m, n, 16)) * (1 - float64(min(m, n))/float64(2*max(m, n)))
	return c
}

// density estimates the share of h's elements that aren't 0, from a fixed sample. In a square each stands for its mirror
// image too, since one half may not count.
func (h hostMatrix[T]) density() float64 {
	const samples = 64
	found, r := 0, rand.New(rand.NewPCG(1, 1))
	for range samples {
		i, j := r.IntN(h.rows), r.IntN(h.cols)
		if h.data[i*h.stride+j] != 0 || h.rows == h.cols && h.data[j*h.stride+i] != 0 {
			found++
		}
	}
	return float64(found) / samples
}

// speeds say what a device and gonum take, in seconds. They come from the kind of device and not from a clock, so that a
// program's calls go the same way, and give the same bits, in every run. They flatter gonum, and not the device.
type speeds struct {
	perCall, perLaunch, perElement, perWork, perPanelWork float64
	// hostPerWork is on one of the host's threads.
	hostPerWork float64
	hostThreads int
	// leastWork spares small calls the whole question.
	leastWork float64
}

func speedsOf(info *driver.Info) speeds {
	procs := runtime.GOMAXPROCS(0)
	procs = max(procs/2, min(procs, 2)) // more of gonum's threads gain less, and often share a core
	s := speeds{perCall: 200e-6, perLaunch: 16e-6, perElement: 1.5e-9, perWork: 1 / 100e9, perPanelWork: 0.6e-9, hostPerWork: 1 / 4e9, hostThreads: procs}
	if info.ComputeCapability > 0 {
		s.perWork, s.perPanelWork = 1/200e9, 0.4e-9
	}
	if info.Type == "cpu" {
		s.perWork = 1 / (8e9 * float64(max(info.ComputeUnits, 1)))
	}
	s.leastWork = s.perCall / s.hostPerWork
	return s
}

// mayGain is a first, quick test of a call that has at most the work of a product of m×k and k×n.
func (s *speeds) mayGain(m, n, k int) bool { return workOf(m, n, k) > s.leastWork }

// gains reports whether the device is faster at a call whose matrices have this many elements. gonum passes over
// the zeros of the first, which has a density.
func (s *speeds) gains(c cost, elements int, density float64) bool {
	device := s.perCall + s.perLaunch*float64(c.launches) + s.perElement*float64(elements) + s.perWork*c.work + s.perPanelWork*c.panelWork
	return device < s.hostPerWork*c.work*max(density, 1.0/16)/float64(min(c.threads, s.hostThreads))
}
