package rt_test

import (
	"bytes"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

var onlyNVIDIA = []cltest.Vendor{cltest.NVIDIA}

func iota32(n int) []int32 { return ot.Make(n, func(i int) int32 { return int32(i) }) }

// checkAdd runs add on host arrays of n elements, and checks the result.
func checkAdd(t *testing.T, add *ocl.Kernel, n int, options ...any) {
	t.Helper()
	c := sample.Constant(n, int32(5))
	ot.Check(t, add.Run(append(options, iota32(n), c, 1)...))
	ot.Equal(t, c, ot.Make(n, func(i int) int32 { return int32(i + 6) }))
}

// large is a number of elements that is staged, with a tail.
const large = 1<<20 + 3

func TestFakeVendorsGiveRightValues(t *testing.T) {
	ot.OnFake(t, cltest.Vendors, func(t *testing.T, _ *cltest.Fake) {
		dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
		for _, n := range []int{1, 1009, 4096, 70_001, large} {
			checkAdd(t, add, n)
		}
		for _, n := range []int{1009, 70_001} {
			x, wide := iota32(n), sample.Constant(n, 2)
			first := ot.Must(add.Start(x, ocl.Convert(wide), 3))
			b := ot.Must(buffers.New[int32](dev, n+32))
			view := ot.Must(b.View(32, n+32))
			second := ot.Must(add.Start(ocl.Convert(wide), view, 1, ocl.After(first)))
			ot.Check(t, add.Enqueue(view, view, 0))
			ot.Check(t, device.WaitAll(t.Context(), first, second))
			ot.Equal(t, sample.Read(t, b)[32:], ot.Make(n, func(i int) int32 { return int32(2 * (i + 6)) }))
		}
	})
}

func TestFakeVendorsUnderManyGoroutines(t *testing.T) {
	ot.OnFake(t, cltest.Vendors, func(t *testing.T, _ *cltest.Fake) { stress(t, 2000) })
}

func TestFakeVendorsGetOnlyTheCallsTheyNeed(t *testing.T) {
	type calls struct{ flushes, finishes, checkpoints, blockingReads int }
	want := map[string]calls{
		cltest.Unknown.Name: {flushes: 5000, checkpoints: 1},
		cltest.PoCL6.Name:   {checkpoints: 1},
		cltest.NVIDIA.Name:  {finishes: 1, blockingReads: 1},
	}
	ot.OnFake(t, []cltest.Vendor{cltest.Unknown, cltest.PoCL6, cltest.NVIDIA}, func(t *testing.T, _ *cltest.Fake) {
		dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
		ones, sum := ot.Must(buffers.From(dev, sample.Constant(64, int32(1)))), ot.Must(buffers.New[int32](dev, 64))
		var got calls
		events := 0
		cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
			switch {
			case fn == cl.FnFlush:
				got.flushes++
			case fn == cl.FnFinish:
				got.finishes++
			case fn == cl.FnEnqueueMarker:
				got.checkpoints++
			case fn == cl.FnEnqueueReadBuffer && args[2] != 0:
				got.blockingReads++
			case fn == cl.FnReleaseEvent:
				events++
			}
			return cl.Call(fn, args)
		})
		for range 5000 {
			ot.Check(t, add.Enqueue(ones, sum, 0))
		}
		ot.Check(t, add.Run(ones, sum, 1))
		ot.Equal(t, sample.Read(t, sum), sample.Constant(64, int32(5002)))
		if want := want[dev.Info().Name]; got != want || (events == 0) != (want.finishes > 0) {
			t.Errorf("got %+v and %d events, want %+v", got, events, want)
		}
	})
}

func TestFakeNVIDIAStagesAndPacks(t *testing.T) {
	ot.OnFake(t, onlyNVIDIA, func(t *testing.T, _ *cltest.Fake) {
		dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
		small := cltest.Count(func() { checkAdd(t, add, 1000) })
		if small[cl.FnEnqueueWriteBuffer] != 1 || small[cl.FnCreateSubBuffer] != 2 {
			t.Errorf("two small inputs took %v", small)
		}
		staged := cltest.Count(func() { checkAdd(t, add, large) })
		if staged[cl.FnEnqueueMapBuffer] == 0 || staged[cl.FnEnqueueWriteBuffer] < 4 || staged[cl.FnEnqueueReadBuffer] < 2 {
			t.Errorf("two large inputs took %v", staged)
		}
		x := ot.Must(buffers.Pinned[int32](dev, large))
		copy(x, iota32(large))
		pinned := cltest.Count(func() { ot.Check(t, ot.Must(add.Start(x, x, 1)).Wait(t.Context())) })
		if pinned[cl.FnEnqueueWriteBuffer] != 1 || pinned[cl.FnEnqueueReadBuffer] != 1 {
			t.Errorf("a pinned array took %v", pinned)
		}
		streamed := cltest.Count(func() { ot.Check(t, add.Run(x, x, 0)) })
		if chunks := streamed[cl.FnEnqueueWriteBuffer]; chunks < 2 || streamed[cl.FnEnqueueReadBuffer] != chunks {
			t.Errorf("a streamed array took %v", streamed)
		}
		ot.Equal(t, x, ot.Make(large, func(i int) int32 { return int32(4*i + 2) }))
	})
}

func TestFakeNVIDIAStagesForManyGoroutines(t *testing.T) {
	ot.OnFake(t, onlyNVIDIA, func(t *testing.T, _ *cltest.Fake) {
		add := sample.Kernel(t, sample.AddSource, "add")
		var wg sync.WaitGroup
		for g := range 4 {
			wg.Go(func() {
				checkAdd(t, add, large+g)
				checkAdd(t, add, 100+g)
			})
		}
		wg.Wait()
	})
}

func TestFakeNVIDIAAloneExceedsTheReportedGroup(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.NVIDIA, cltest.Unknown}, func(t *testing.T, _ *cltest.Fake) {
		add, x := sample.Kernel(t, sample.AddSource, "add"), iota32(2048)
		if ot.Device(t).Info().Name == cltest.NVIDIA.Name {
			checkAdd(t, add, 2048, ocl.LocalSize(1024))
			ot.Refused(t, add.Run(x, x, 0, ocl.LocalSize(2048)), "from 1 to 1024 work-items")
		} else {
			ot.Refused(t, add.Run(x, x, 0, ocl.LocalSize(1024)), "from 1 to 256 work-items")
		}
	})
}

func TestFakePoCLOverlapsShapesOnlyFromVersion6(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.PoCL3, cltest.PoCL6}, func(t *testing.T, fake *cltest.Fake) {
		dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
		x, y := ot.Must(buffers.New[int32](dev, 128)), ot.Must(buffers.New[int32](dev, 128))
		var started atomic.Int32
		resume := make(chan struct{})
		fake.OnKernel(func() {
			started.Add(1)
			<-resume
		})
		ot.Check(t, add.Enqueue(x, x, 1, ocl.GlobalSize(64)))
		ot.Check(t, add.Enqueue(y, y, 2, ocl.GlobalSize(64), ocl.GlobalOffset(64)))
		if dev.Info().Name == cltest.PoCL6.Name {
			ot.Eventually(t, "both launches to run", func() bool { return started.Load() == 2 })
		} else {
			time.Sleep(50 * time.Millisecond) // for the fake to panic, if the second launch starts
		}
		close(resume)
		ot.Equal(t, append(sample.Read(t, x)[63:65], sample.Read(t, y)[63:65]...), []int32{1, 0, 0, 2})
	})
}

func TestFakeUnknownVendorIsLogged(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.Unknown}, func(t *testing.T, _ *cltest.Fake) {
		var log bytes.Buffer
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
		ot.Device(t)
		ot.Refused(t, errors.New(log.String()), "ocl: traits", "only what the specification promises")
	})
}
