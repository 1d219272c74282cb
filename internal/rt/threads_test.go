package rt_test

import (
	"errors"
	"runtime/pprof"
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

// In a real driver each call that blocks takes a thread.
func TestFakeDriverHoldsFewOfManyWaitingGoroutines(t *testing.T) {
	vendors := []cltest.Vendor{cltest.Unknown, cltest.Unknown11, cltest.NVIDIA, cltest.PoCL6}
	ot.OnFake(t, vendors, func(t *testing.T, fake *cltest.Fake) {
		const rounds = 100
		dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
		zero, counter := ot.Must(buffers.New[int32](dev, 1)), ot.Must(buffers.New[int32](dev, 1))
		own := ot.Make(rounds, func(int) *buffers.Buffer[int32] { return ot.Must(buffers.New[int32](dev, 1)) })
		other := ot.Device(t, device.PoolLimit(12345))

		var inDriver, most, calls atomic.Int64
		cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
			calls.Add(1)
			if fn == cl.FnWaitForEvents || fn == cl.FnFinish || fn == cl.FnEnqueueReadBuffer && args[2] != 0 {
				most.Store(max(most.Load(), inDriver.Add(1)))
				defer inDriver.Add(-1)
			}
			return cl.Call(fn, args)
		})
		resume := make(chan struct{})
		fake.OnKernel(func() { <-resume })
		ot.Check(t, add.Enqueue(zero, counter, 0))

		var wg sync.WaitGroup
		sums := make([]int32, rounds)
		for i := range rounds {
			for _, call := range []func() error{
				func() error { return add.Run(zero, counter, 1) },
				func() error { return add.Run(zero, own[i], i) },
				func() error { return add.Run([]int32{1}, sums[i:i+1], i) },
				func() error { return ot.Must(add.Start(zero, counter, 1)).Wait(t.Context()) },
				func() error { return counter.Read([]int32{0}) },
				dev.Finish,
			} {
				wg.Go(func() {
					if err := call(); err != nil {
						t.Error(err)
					}
				})
			}
		}
		for seen := int64(-1); seen != calls.Load(); time.Sleep(20 * time.Millisecond) {
			seen = calls.Load()
		}
		// The waiting ones don't keep others from the driver.
		ot.Equal(t, sample.Read(t, ot.Must(buffers.From(other, []int32{7}))), []int32{7})
		close(resume)
		wg.Wait()
		if most.Load() > 80 {
			t.Errorf("%d calls waited in the driver at once", most.Load())
		}
		ot.Equal(t, sample.Read(t, counter), []int32{2 * rounds})
		ot.Equal(t, sums, ot.Make(rounds, func(i int) int32 { return int32(i + 1) }))
		ot.Equal(t, ot.Make(rounds, func(i int) int32 { return sample.Read(t, own[i])[0] }), iota32(rounds))
	})
}

func TestManyWaitsTakeFewThreads(t *testing.T) {
	ot.NotOnOclgrind(t, "its calls take turns anyway")
	const source = `__kernel void count(__global uint *x, int steps) {
		uint v = x[1];
		for (int i = 0; i < steps; i++) v = v * v + i;
		x[0]++, x[1] = v;
	}`
	const goroutines = 1000
	dev, count := ot.Device(t), sample.Kernel(t, source, "count")
	x, one := ot.Must(buffers.New[uint32](dev, 2)), ocl.GlobalSize(1)
	ot.Check(t, count.Run(x, 1, one))
	before := pprof.Lookup("threadcreate").Count()
	ot.Check(t, count.Enqueue(x, 100_000_000, one))
	var wg sync.WaitGroup
	errs := make([]error, goroutines)
	for i := range errs {
		wg.Go(func() { errs[i] = count.Run(x, 1, one) })
	}
	wg.Wait()
	ot.Check(t, errors.Join(errs...))
	if threads := pprof.Lookup("threadcreate").Count() - before; threads > 300 {
		t.Errorf("they took %d threads", threads)
	}
	ot.Equal(t, sample.Read(t, x)[:1], []uint32{goroutines + 2})
}
