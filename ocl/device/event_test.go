package device_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestStart(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		add := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev))
		for _, n := range []int{0, 100, ot.Scale(t, 1_100_000, 7)} {
			ones, x, y := sample.Constant(n, int32(1)), make([]int32, n), make([]int32, n)
			b := ot.Must(buffers.New[int32](dev, n))
			first := ot.Must(add.Start(ones, x, 1))
			second := ot.Must(add.Start(x, b, 1, ocl.After(first)))
			third := ot.Must(add.Start(b, y, 1)) // it follows second, through b
			ot.Check(t, device.WaitAll(t.Context(), first, second, third))
			ot.Equal(t, y, sample.Constant(n, int32(4)))
			if times := ot.Must(first.Times()); n > 100 && (times.Kernel <= 0 || dev.Stats().BytesShared == 0 && times.Upload*times.Download == 0) {
				t.Errorf("the times are %+v", times)
			}
			ot.Must(add.Start(ones, y, 0))
			ot.Check(t, dev.Finish())
			ot.Equal(t, y, sample.Constant(n, int32(5)))
		}
		failing := ot.Must(add.Start([]int32{1000}, ocl.Convert([]int8{0}), 0))
		ot.Refused(t, failing.Wait(t.Context()), "out of range")
		ot.Refused(t, add.Run([]int32{1}, []int32{1}, 1, ocl.After(failing)), "an earlier launch failed")
	})
}

func TestTimesThatADriverGivesLate(t *testing.T) {
	ot.WithoutChecks(t)
	const notAvailable cl.Status = -7
	add := sample.Kernel(t, sample.AddSource, "add", ocl.On(ot.Forced(t, ot.Copied)))
	var awaited sync.Map
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		switch fn {
		case cl.FnWaitForEvents:
			awaited.Store(*(*uintptr)(cl.Pointer(args[1])), true)
		case cl.FnGetEventProfilingInfo:
			if _, ok := awaited.Load(args[0]); !ok {
				return cltest.Refuse(fn, args, notAvailable)
			}
		}
		return cl.Call(fn, args)
	})
	const n = 1 << 14
	started := ot.Must(add.Start(make([]int32, n), make([]int32, n), 1))
	if times := ot.Must(started.Times()); times.Kernel <= 0 {
		t.Errorf("the times are %+v", times)
	}
}

func TestWaitingAndClosingDuringALaunch(t *testing.T) {
	ot.WithoutChecks(t)
	dev := ot.Must(ocl.Open("", device.PoolLimit(12345)))
	p, ones := ot.Must(ocl.Build(sample.AddSource, ocl.On(dev))), ot.Must(buffers.From(dev, []int32{1}))
	add, x, y := ot.Must(p.Kernel("add")), []int32{1}, []int32{2}
	stalled, release := cltest.Stall(t)
	slow := ot.Must(add.Start(ones, x, 1))
	<-stalled

	quick := ot.Must(add.Start(ones, y, 1)) // independent work gets past it
	if i, err := device.WaitAny(t.Context(), slow, quick); i != 1 || err != nil {
		t.Errorf("WaitAny gave %d, %v", i, err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := slow.Wait(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("Wait gave %v", err)
	}
	ot.Check(t, quick.Wait(ended))
	ot.Check(t, errors.Join(dev.Close(), ones.Close(), p.Close(), p.Close(), dev.Close()))
	release()
	<-slow.Done()
	ot.Check(t, slow.Wait(ended))
	ot.Equal(t, append(x, y...), []int32{3, 4})
}
