package ocl_test

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestBuffers(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		step := dev.Info().BaseAlign / 4
		b, want := ot.Must(buffers.New[int32](dev, 3*step)), make([]int32, 3*step)
		ot.Equal(t, read(t, b), want)
		ot.Check(t, b.WriteAt([]int32{1, 2, 3}, 1))
		copy(want[1:], []int32{1, 2, 3})

		low, mid, high := ot.Must(b.View(0, step)), ot.Must(b.View(step, 2*step)), ot.Must(ot.Must(b.View(step, 3*step)).View(step, 2*step))
		ot.Check(t, mid.Fill(10))
		add := kernel(t, addSource, "add", ocl.On(dev))
		ot.Check(t, add.Enqueue(low, mid, 100))
		ot.Check(t, high.CopyFrom(mid))
		ot.Check(t, add.Enqueue(high, high, 0))
		ot.Check(t, add.Enqueue(mid, ocl.In(high), 5)) // changes only a copy
		ot.Check(t, add.Enqueue(mid, ocl.Out(low), 1))
		for i := range step {
			v := want[i] + 110
			want[i], want[step+i], want[2*step+i] = v+1, v, 2*v
		}
		ot.Equal(t, read(t, b), want)
		part := make([]int32, 2)
		ot.Check(t, high.ReadAt(part, 1))
		ot.Equal(t, part, []int32{222, 224})

		_, err := b.View(1, 2)
		ot.Refused(t, err, fmt.Sprint("multiple of ", 4*step))
		_, err = b.View(0, 4*step)
		ot.Refused(t, err, "within")
		ot.Refused(t, b.Read(part), "2 elements", "ReadAt")
		ot.Refused(t, b.WriteAt(part, 3*step-1), "within")
		ot.Refused(t, b.CopyFrom(low), "View")
		ot.Refused(t, add.Run(b, mid, 0, ocl.GlobalSize(step)), "overlaps")
		ot.Refused(t, add.Enqueue(part, mid, 0, ocl.GlobalSize(1)), "(a)", "no host arrays")
		ot.Refused(t, add.Run(ot.Must(buffers.New[uint32](dev, step)), mid, 0), "Buffer[uint32]", "int32")

		ot.Check(t, b.Close())
		ot.Check(t, b.Close())
		ot.Refused(t, b.Read(want), "after Close")
		ot.Equal(t, read(t, mid), want[step:2*step])
	})
}

// A call that repeats the one before skips some checks, and must notice any difference.
func TestNearlyRepeatedCalls(t *testing.T) {
	dev := ot.Device(t)
	add, zeros := kernel(t, addSource, "add"), ot.Must(buffers.New[int32](dev, 2))
	x, y, closed := ot.Must(buffers.New[int32](dev, 2)), ot.Must(buffers.New[int32](dev, 2)), ot.Must(buffers.New[int32](dev, 2))
	ot.Check(t, add.Run(closed, x, 0))
	closed.Close()
	ot.Refused(t, add.Run(closed, x, 0), "after Close")
	for _, wrong := range [][]any{
		{zeros, x, 1 << 40}, {zeros, x, 1.0}, {zeros, x, nil}, {zeros, x, x}, {zeros, 1, 1}, {zeros, x}, {zeros, x, 1, 1},
		{zeros, x, ocl.LocalMem(0)}, {zeros, x, 1, ocl.GlobalSize(3)}, {zeros, x, 1, ocl.Define("N", 1)},
	} {
		ot.Check(t, add.Run(zeros, x, 0))
		ot.Refused(t, add.Run(wrong...), "ocl: add: ")
	}
	for _, args := range [][]any{
		{zeros, x, 1}, {zeros, x, int8(2)}, {zeros, y, 4}, {zeros, y, 8, ocl.GlobalSize(1)}, {zeros, y, 16}, {zeros, ocl.In(y), 32}, {zeros, y, 64},
	} {
		ot.Check(t, add.Enqueue(args...))
	}
	ot.Equal(t, append(read(t, x), read(t, y)...), []int32{3, 3, 92, 84})
}

func TestOddBuffers(t *testing.T) {
	dev := ot.Device(t)
	triples := ot.Must(buffers.New[[3]int16](dev, 200_001))
	ot.Check(t, triples.Fill([3]int16{1, 2, 3}))
	ot.Equal(t, read(t, triples), constant(200_001, [3]int16{1, 2, 3}))

	empty := ot.Must(buffers.From(dev, []float32{}))
	ot.Check(t, empty.Fill(1))
	ot.Check(t, empty.CopyFrom(empty))
	ot.Check(t, runMul(empty, empty, empty))
	ot.Check(t, ocl.Run(`__kernel void k(__global float *x, int n) { for (int i = 0; i < n; i++) x[i] = 1; }`, empty, 0))
	ot.Equal(t, read(t, empty), nil)

	_, err := buffers.New[string](dev, 1)
	ot.Refused(t, err, "Go pointers")
	_, err = buffers.New[float64](dev, 1<<62)
	ot.Refused(t, err, "largest buffer")
	_, err = buffers.New[float64](dev, -1)
	ot.Refused(t, err, "-1 elements")
}

func TestMixingWithAnotherLibrary(t *testing.T) {
	dev := ot.Device(t)
	h := dev.Handles()
	context := ot.Must(cl.NewContext(cl.Platform(h.Platform), cl.Device(h.Device)))
	queue, mem := ot.Must(context.NewQueue(cl.Device(h.Device), 0)), ot.Must(context.NewBuffer(cl.MemReadWrite, 16, nil))
	defer context.Release()
	defer queue.Release()
	defer mem.Release()
	_, err := buffers.Adopt[int32](dev, uintptr(mem))
	ot.Refused(t, err, "another context")

	adopted := ot.Must(device.Adopt(device.Handles{Queue: uintptr(queue)}))
	b, again := ot.Must(buffers.Adopt[int32](adopted, uintptr(mem))), ot.Must(buffers.Adopt[int32](adopted, uintptr(mem)))
	data := []int32{1, 2, 3, 4}
	ot.Check(t, queue.Write(mem, false, 0, 16, unsafe.Pointer(&data[0]), nil))
	p := ot.Must(ocl.Build(addSource, ocl.On(adopted)))
	ot.Check(t, ot.Must(p.Kernel("add")).Enqueue(b, again, 1))
	got := make([]int32, 4)
	ot.Check(t, queue.Read(cl.Mem(b.Handle()), true, 0, 16, unsafe.Pointer(&got[0]), nil))
	ot.Equal(t, got, []int32{3, 5, 7, 9})

	for _, closer := range []func() error{adopted.Close, b.Close, again.Close, p.Close} {
		ot.Check(t, closer())
	}
	ot.Check(t, queue.Read(mem, true, 0, 16, unsafe.Pointer(&data[0]), nil)) // they are still the other library's
	ot.Equal(t, data, got)
}

func TestCheckedMode(t *testing.T) {
	// The overruns are small, and stay off the GPU.
	if !ot.Isolate(t, ot.PoCL(t, "OCL_CHECK=1")...) {
		return
	}
	const source = `__kernel void k(__global float *ok, __global float *x, int at) { ok[0] = 1; x[0] = 1; x[at] += 1; }`
	ok, x := make([]float32, 1), make([]float32, 10)
	resident := ot.Must(buffers.From(ot.Device(t), x))
	for _, at := range []int{-1, 10, 13, -200} {
		for _, arg := range []any{x, resident} {
			ot.Refused(t, ocl.Run(source, ok, arg, at), "k: argument 2 (x)", fmt.Sprintf("wrote to x[%d], outside its 10", at))
		}
	}
	ot.Equal(t, append(append(ok, x...), read(t, resident)...), make([]float32, 21))
	ot.Check(t, ocl.Run(source, ok, resident, 9))
	ot.Equal(t, read(t, resident), []float32{1, 0, 0, 0, 0, 0, 0, 0, 0, 1})
}

func TestPoolIsBounded(t *testing.T) {
	const limit = 20 << 10
	dev := ot.Device(t, device.PoolLimit(limit))
	for n := 1; n < 10000; n *= 3 {
		x := ramp(n)
		ot.Check(t, runMul(ocl.Convert(x), ocl.Convert(make([]float64, n)), make([]float32, n), ocl.On(dev)))
		if held := dev.Stats().BytesHeld; held == 0 && n == 1 || held > limit {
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
	ot.Check(t, runMul(big, big, big, ocl.GlobalSize(1), ocl.On(dev)))
	held := ot.Must(buffers.New[byte](dev, 900<<10)) // the pool has to go
	ot.Refused(t, runMul(big, big, big, ocl.On(dev)), "mul", "needs 409600 bytes", "921600 are held", "1048576")
	_, err := buffers.New[byte](dev, 200<<10)
	ot.Refused(t, err, "needs 204800 bytes")
	held.Close()
	ot.Check(t, runMul(big, big, big, ocl.GlobalSize(1), ocl.On(dev)))

	// A driver that allocates lazily says so only at the first use.
	copying := ot.Forced(t, ot.Copied)
	checkMul(t, 5000, func(args ...any) error { return runMul(append(args, ocl.On(copying))...) })
	failed := false
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnEnqueueNDRangeKernel && !failed {
			failed = true
			return cltest.Refuse(fn, args, cl.AllocationFailure)
		}
		return cl.Call(fn, args)
	})
	checkMul(t, 64, func(args ...any) error { return runMul(append(args, ocl.On(copying))...) })
	if held := copying.Stats().BytesHeld; !failed || held > 3*4096 {
		t.Errorf("the pool still holds %d bytes", held)
	}
}

func TestUnreachableThingsAreFreed(t *testing.T) {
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
		ot.Check(t, ot.Must(ocl.Build(mulSource, ocl.On(dev))).Run("mul", a, a, ot.Must(buffers.New[float32](dev, 100))))
	}()
	ot.Eventually(t, "all handles to be released", func() bool { return cl.Live() == 0 })
}

func TestClosingOneHandleDisturbsNoOther(t *testing.T) {
	first, second := ot.Must(ocl.Default()), ot.Device(t)
	p, q := ot.Must(ocl.Build(mulSource, ocl.On(first))), ot.Must(ocl.Build(mulSource, ocl.On(second)))
	k, b := ot.Must(p.Kernel("mul")), ot.Must(buffers.From(first, ramp(3)))
	first.Close()
	checkMul(t, 3, k.Run)
	p.Close()
	checkMul(t, 3, runMul)
	ot.Check(t, q.Run("mul", b, b, b))
	ot.Equal(t, read(t, b), squares(ramp(3)))
	for _, err := range []error{k.Run(b, b, b), p.Run("mul", b, b, b), first.Finish(), runMul(b, b, b, ocl.On(first))} {
		ot.Refused(t, err, "after Close")
	}
}
