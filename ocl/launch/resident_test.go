package launch_test

import (
	"errors"
	"fmt"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// A call that repeats the one before skips some checks, and must notice any difference.
func TestNearlyRepeatedCalls(t *testing.T) {
	dev := ot.Device(t)
	add, zeros := sample.Kernel(t, sample.AddSource, "add"), ot.Must(buffers.New[int32](dev, 2))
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
	ot.Equal(t, append(sample.Read(t, x), sample.Read(t, y)...), []int32{3, 3, 92, 84})
}

func TestSwappedBuffers(t *testing.T) {
	dev := ot.Device(t)
	add := sample.Kernel(t, sample.AddSource, "add")
	x, y := ot.Must(buffers.From(dev, []int32{0, 0})), ot.Must(buffers.From(dev, []int32{1, 2}))
	for range 5 { // Fibonacci's numbers
		ot.Check(t, add.Enqueue(y, x, 0))
		ot.Check(t, add.Enqueue(x, y, 0))
	}
	ot.Equal(t, append(sample.Read(t, x), sample.Read(t, y)...), []int32{55, 110, 89, 178})
	ot.Refused(t, add.Enqueue(ot.Must(buffers.New[float32](dev, 2)), y, 0), "pass a *buffers.Buffer[int32]")
	ot.Check(t, add.Enqueue(x, y, 0))
	ot.Refused(t, add.Enqueue(ot.Must(buffers.New[int32](dev, 1)), y, 0), "both are indexed by id")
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
			err := ocl.Run(source, ok, arg, at, ocl.Unchecked())
			ot.Refused(t, err, "k: argument 2 (x)", fmt.Sprintf("wrote to x[%d], outside its 10", at))
			if e, found := errors.AsType[*ocl.BoundsError](err); !found || e.Param != "x" || e.Index != int64(at) || e.Len != 10 || !e.Write {
				t.Errorf("got %#v in %v", e, err)
			}
		}
	}
	ot.Equal(t, append(append(ok, x...), sample.Read(t, resident)...), make([]float32, 21))
	ot.Check(t, ocl.Run(source, ok, resident, 9))
	ot.Equal(t, sample.Read(t, resident), []float32{1, 0, 0, 0, 0, 0, 0, 0, 0, 1})
}
