package linalg

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestGonumStandsInForALackingDevice(t *testing.T) {
	found := ot.Must(rt.Describe(cl.Device(ot.Device(t).Handles().Device)))
	found.Double = false
	single := (*ocl.Device)(rt.NewHandle(ot.Must(rt.Process.Open(found, rt.Options{PoolLimit: 2}))))
	defer single.Close()
	a := dominant[float64](seeded(42), 100).gonum()
	want := resultsOf(a)
	for text, dev := range map[string]*ocl.Device{"no double precision": single, "10000 elements of 8 bytes": ot.Device(t, device.MemoryLimit(1<<16))} {
		log, restore := captureLog(t), install(eager(t, dev))
		for name, got := range resultsOf(a) {
			agree(t, name, got, want[name], 0)
		}
		restore()
		if strings.Count(log.String(), "WARN") != 1 || !strings.Contains(log.String(), text) {
			t.Errorf("want one warning of %q, got %s", text, log)
		}
	}
}

func TestADeviceRestsAfterAFailure(t *testing.T) {
	captureLog(t)
	b := eager(t, ot.Device(t, device.MemoryLimit(1<<16)))
	b.restFactor = 1e7
	defer install(b)()
	a := dominant[float64](seeded(42), 100).gonum()
	resultsOf(a)
	ot.Equal(t, []int64{b.tried.Load()}, []int64{1})
}

func TestAFailureAtEachDriverCall(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	if !ot.Isolate(t) {
		return
	}
	log, b := captureLog(t), eager(t, ot.Device(t))
	a := dominant[float64](seeded(43), 34).gonum()
	want := resultsOf(a)
	defer install(b)()
	for name, program := range plainPrograms {
		if testing.Short() && name != "Mul" && name != "Inverse" {
			continue
		}
		b.byDevice(t, func() { program(a) })
		calls := 0
		for failed := "none yet"; failed != ""; {
			calls++
			stop := cltest.FailCall(calls, cl.OutOfResources)
			got := program(a)
			failed = stop()
			agree(t, fmt.Sprintf("%s with call %d (%s) failing", name, calls, failed), got, want[name], 1e-12)
		}
		b.byDevice(t, func() { agree(t, name, program(a), want[name], 1e-12) })
		t.Logf("%s: %d calls", name, calls-1)
	}
	if n := strings.Count(log.String(), "WARN msg=\"linalg"); n != 1 {
		t.Errorf("%d warnings: %s", n, log)
	}
}

// A device's first call also makes its queues, programs and memory.
func TestAFailureAtEachCallOfAColdStart(t *testing.T) {
	ot.NotInShort(t, "it builds from source when a binary fails")
	ot.NotOnOclgrind(t, "too slow")
	if !ot.Isolate(t) {
		return
	}
	captureLog(t)
	raw, program := cltest.Oracle(t), plainPrograms["LogDet"]
	a := dominant[float64](seeded(44), 6).gonum()
	want, baseline := program(a), cl.Live()
	for n, failed := 0, ""; n <= 1 || failed != ""; n++ { // the first turn fills the disk cache
		dev := rt.NewHandle(ot.Must(rt.Process.Adopt(raw.Device, raw.Context, 0, rt.Options{})))
		b := newBackend(dev)
		b.speeds, b.restFactor = speeds{hostPerWork: 1, hostThreads: 1}, 0
		uninstall, stop := install(b), cltest.FailCall(n, cl.OutOfResources)
		got := program(a)
		failed = stop()
		agree(t, fmt.Sprintf("with call %d (%s) failing", n, failed), got, want, 1e-12)
		b.byDevice(t, func() { agree(t, "after that", program(a), want, 1e-12) })
		uninstall()
		b.close()
	}
	ot.Eventually(t, "all handles to be released", func() bool { return cl.Live() == baseline })
}

// Some drivers let a command fail alone, and go on with the later ones.
func TestAFailureOfEachCommand(t *testing.T) {
	ot.NotInShort(t, "its kernels are slow to compile")
	layer := ot.Strict(t)
	if layer == nil {
		return
	}
	captureLog(t)
	b, a := eager(t, ot.Device(t)), dominant[float64](seeded(45), 34).gonum()
	want := resultsOf(a)
	defer install(b)()
	resultsOf(a) // a failure to commit new memory would be tried again
	defer layer.FailCommands(nil)
	for _, name := range []string{"Mul", "Solve", "Cholesky"} {
		var left atomic.Int64
		layer.FailCommands(func(cl.Func) cl.Status {
			if left.Add(-1) == 0 {
				return cl.OutOfResources
			}
			return 0
		})
		for n := int64(1); left.Load() <= 0; n++ {
			left.Store(n)
			failures := b.tried.Load() - b.done.Load()
			agree(t, fmt.Sprintf("%s with command %d failing", name, n), plainPrograms[name](a), want[name], 1e-12)
			if noticed := b.tried.Load()-b.done.Load() > failures; noticed != (left.Load() <= 0) {
				t.Errorf("%s with command %d failing: the failure was noticed: %v", name, n, noticed)
			}
		}
	}
}
