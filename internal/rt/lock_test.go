package rt_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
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

// independentWork takes each of a device's locks, with a kernel and buffers of its own.
func independentWork(dev *ocl.Device, add *ocl.Kernel) error {
	x, err := buffers.From(dev, []int32{1})
	if err != nil {
		return err
	}
	defer x.Close()
	got := []int32{10}
	err = errors.Join(add.Enqueue(x, x, 1), add.Run(x, got, 100))
	if err == nil && (got[0] != 113 || dev.Stats().Launches < 2) {
		err = fmt.Errorf("got %d, after %d launches", got[0], dev.Stats().Launches)
	}
	return err
}

// A driver may block in any call. So every call of a scenario is held up in turn,
// until independent work on the same device has been done.
func TestFakeDriverMayBlockInAnyCall(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.Unknown, cltest.Unknown11, cltest.NVIDIA, cltest.PoCL3}, func(t *testing.T, _ *cltest.Fake) {
		dev, elsewhere := ot.Device(t, device.PoolLimit(8<<10)), ot.Device(t)
		add, addElsewhere := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev)), sample.Kernel(t, sample.AddSource, "add", ocl.On(elsewhere))
		// It has a name of its own, since kernels of one name share their gates.
		own := sample.Kernel(t, strings.Replace(sample.AddSource, "add", "own", 1), "own", ocl.On(dev))
		z := ot.Must(buffers.New[int32](elsewhere, 64))

		var blocking atomic.Bool
		var mu sync.Mutex
		var blocked []cl.Func
		cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
			if blocking.CompareAndSwap(false, true) {
				done := make(chan error)
				go func() { done <- independentWork(dev, own) }()
				select {
				case err := <-done:
					if err != nil {
						t.Errorf("during %v: %v", fn, err)
					}
				case <-time.After(20 * time.Second):
					panic(fmt.Sprint("independent work waits for ", fn))
				}
				mu.Lock()
				blocked = append(blocked, fn)
				mu.Unlock()
				blocking.Store(false)
			}
			return cl.Call(fn, args)
		})

		x, y := ot.Must(buffers.New[int32](dev, 128)), ot.Must(buffers.New[int32](dev, 128))
		half := ot.Must(y.View(64, 128))
		ot.Check(t, errors.Join(add.Enqueue(x, x, 1), add.Enqueue(y, y, 2)))
		ot.Check(t, add.Enqueue(x, y, 0)) // two queues meet, and before OpenCL 1.2 the host waits
		ot.Check(t, addElsewhere.Enqueue(z, z, 1))
		ot.Check(t, add.Enqueue(x, y, 1, ocl.GlobalSize(64), ocl.GlobalOffset(64))) // on PoCL 3 it waits at a gate
		ot.Check(t, ot.Must(add.Start(x, x, 0)).Wait(t.Context()))                  // on a queue that isn't made yet
		ot.Equal(t, sample.Read(t, half), sample.Constant(64, int32(5)))
		checkAdd(t, add, 5000) // the pool overflows
		ot.Check(t, errors.Join(dev.Finish(), half.Close(), x.Close(), y.Close()))
		cl.Intercept(nil)

		mu.Lock()
		defer mu.Unlock()
		for _, fn := range []cl.Func{cl.FnCreateCommandQueue, cl.FnEnqueueNDRangeKernel, cl.FnEnqueueMarker, cl.FnCreateSubBuffer, cl.FnReleaseMemObject} {
			if !slices.Contains(blocked, fn) {
				t.Errorf("the scenario never calls %v", fn)
			}
		}
	})
}

func TestFakeNVIDIAsFullQueueHoldsUpNoOtherWork(t *testing.T) {
	ot.OnFake(t, onlyNVIDIA, func(t *testing.T, fake *cltest.Fake) {
		dev := ot.Device(t)
		add, own := sample.Kernel(t, sample.AddSource, "add"), sample.Kernel(t, sample.AddSource, "add", ocl.Define("OWN", 1))
		ones, sum := ot.Must(buffers.From(dev, []int32{1})), ot.Must(buffers.New[int32](dev, 1))
		var stuck atomic.Bool
		resume := make(chan struct{})
		fake.OnKernel(func() {
			if !stuck.Swap(true) {
				<-resume
			}
		})
		launches := 2 * cltest.NVIDIA.QueueLength
		var wg sync.WaitGroup
		wg.Go(func() {
			for range launches {
				if err := add.Enqueue(ones, sum, 0); err != nil {
					t.Error(err)
				}
			}
		})
		ot.Eventually(t, "the queue to fill", func() bool { return dev.Stats().Launches > int64(cltest.NVIDIA.QueueLength) })
		ot.Check(t, independentWork(dev, own))
		close(resume)
		wg.Wait()
		ot.Equal(t, sample.Read(t, sum), []int32{int32(launches)})
	})
}
