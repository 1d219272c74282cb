package device_test

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestMain(m *testing.M) { ot.Main(m) }

func TestPoolIsBounded(t *testing.T) {
	const limit = 20 << 10
	dev := ot.Device(t, device.PoolLimit(limit))
	for n := 1; n < 10000; n *= 3 {
		x := sample.Ramp(n)
		ot.Check(t, sample.RunMul(ocl.Convert(x), ocl.Convert(make([]float64, n)), make([]float32, n), ocl.On(dev)))
		if held := dev.Stats().BytesHeld; held == 0 && n == 1 && !ot.Traits(t).MapsHostMemory || held > limit {
			t.Fatalf("%d bytes are held after a call of %d elements", held, n)
		}
	}
}

func TestOutOfMemory(t *testing.T) {
	dev := ot.Device(t, device.MemoryLimit(1<<20))
	for range 100 { // never closed, and far more than fits
		ot.Must(buffers.New[byte](dev, 300<<10))
	}
	big := ocl.Convert(make([]float64, 100<<10))
	ot.Check(t, sample.RunMul(big, big, big, ocl.GlobalSize(1), ocl.On(dev)))
	held := ot.Must(buffers.New[byte](dev, 900<<10)) // the pool has to go
	whole := strings.Replace(sample.MulSource, "b[i]", "get_global_size(0)", 1)
	ot.Refused(t, ocl.Run(whole, big, big, big, ocl.On(dev)), "mul", "needs 409600 bytes", "921600 are held", "1048576", "can't run in chunks")
	_, err := buffers.New[byte](dev, 200<<10)
	ot.Refused(t, err, "needs 204800 bytes")
	held.Close()
	ot.Check(t, sample.RunMul(big, big, big, ocl.GlobalSize(1), ocl.On(dev)))

	// A driver that allocates lazily says so only at the first use.
	copying := ot.Forced(t, ot.Copied)
	sample.CheckMul(t, 5000, func(args ...any) error { return sample.RunMul(append(args, ocl.On(copying))...) })
	failed := false
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnEnqueueNDRangeKernel && !failed {
			failed = true
			return cltest.Refuse(fn, args, cl.AllocationFailure)
		}
		return cl.Call(fn, args)
	})
	sample.CheckMul(t, 64, func(args ...any) error { return sample.RunMul(append(args, ocl.On(copying))...) })
	if held := copying.Stats().BytesHeld; !failed || held > 3*4096 {
		t.Errorf("the pool still holds %d bytes", held)
	}
}

func TestUnreachableThingsAreFreed(t *testing.T) {
	ot.NotInShort(t, "it allocates gigabytes")
	if !ot.Isolate(t) {
		return
	}
	func() {
		dev := ot.Must(ocl.Open(""))
		size := min(32<<20, int(dev.Info().GlobalMemory/256))
		for range 100 {
			ot.Must(buffers.New[byte](dev, size))
		}
		if peak := dev.Stats().PeakBytesHeld; peak > 400<<20 {
			t.Errorf("garbage grew to %d bytes", peak)
		}
		a := ot.Must(buffers.Pinned[float32](dev, 100))
		ot.Check(t, ot.Must(ocl.Build(sample.MulSource, ocl.On(dev))).Run("mul", a, a, ot.Must(buffers.New[float32](dev, 100))))
	}()
	ot.Eventually(t, "all handles to be released", func() bool { return cl.Live() == 0 })
}

func TestClosingOneHandleDisturbsNoOther(t *testing.T) {
	first, second := ot.Must(ocl.Default()), ot.Device(t)
	p, q := ot.Must(ocl.Build(sample.MulSource, ocl.On(first))), ot.Must(ocl.Build(sample.MulSource, ocl.On(second)))
	k, b := ot.Must(p.Kernel("mul")), ot.Must(buffers.From(first, sample.Ramp(3)))
	first.Close()
	sample.CheckMul(t, 3, k.Run)
	p.Close()
	sample.CheckMul(t, 3, sample.RunMul)
	ot.Check(t, q.Run("mul", b, b, b))
	ot.Equal(t, sample.Read(t, b), sample.Squares(sample.Ramp(3)))
	for _, err := range []error{k.Run(b, b, b), p.Run("mul", b, b, b), first.Finish(), sample.RunMul(b, b, b, ocl.On(first))} {
		ot.Refused(t, err, "after Close")
	}
}
