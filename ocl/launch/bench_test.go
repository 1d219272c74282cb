package launch_test

import (
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// BenchmarkOverhead times the library alone: the driver's commands return at once.
func BenchmarkOverhead(b *testing.B) {
	dev := ot.Forced(b, ot.Copied)
	k, x := sample.Kernel(b, sample.MulSource, "mul", ocl.On(dev)), sample.Ramp(1024)
	resident := ot.Make(3, func(int) any { return ot.Must(buffers.From(dev, x)) })
	host := []any{x, sample.Ramp(1024), sample.Ramp(1024), ocl.On(dev)}
	ot.Check(b, sample.RunMul(host...))
	mapped := append(host[:3:3], ocl.On(ot.Forced(b, ot.Mapped)))
	ot.Check(b, sample.RunMul(mapped...))
	ot.Check(b, k.Run(resident...))
	cltest.Intercept(b, func(fn cl.Func, args []uintptr) uintptr {
		switch fn {
		case cl.FnEnqueueNDRangeKernel, cl.FnEnqueueWriteBuffer, cl.FnEnqueueReadBuffer, cl.FnFinish:
			return 0
		}
		return cl.Call(fn, args)
	})
	for _, call := range []struct {
		name string
		run  func(...any) error
		args []any
	}{{"Enqueue", k.Enqueue, resident}, {"Run", k.Run, resident}, {"RunSource", sample.RunMul, host}, {"RunMapped", sample.RunMul, mapped}} {
		b.Run(call.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := call.run(call.args...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkCheckedSteps times the library alone on a simulation's launches, whose bounds are checked.
func BenchmarkCheckedSteps(b *testing.B) {
	const source = `__kernel void step(__global const float *u, __global float *next, int w, int h, int t) {
		int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
		if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
		next[i] = (u[i - 1] + u[i + 1] + u[i - w] + u[i + w]) / 4 + t;
	}`
	dev := ot.Forced(b, ot.Copied)
	k := sample.Kernel(b, source, "step", ocl.On(dev))
	u, v := ot.Must(buffers.New[float32](dev, 1<<16)), ot.Must(buffers.New[float32](dev, 1<<16))
	ot.Check(b, k.Run(u, v, 256, 256, 0))
	cltest.Intercept(b, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnEnqueueNDRangeKernel || fn == cl.FnSetKernelArg {
			return 0
		}
		return cl.Call(fn, args)
	})
	for _, series := range []struct {
		name string
		call func(i int) []any
	}{
		{"Same", func(int) []any { return []any{u, v, 256, 256, 0} }},
		{"NewTime", func(i int) []any { return []any{u, v, 256, 256, i} }},
		{"Swapped", func(i int) []any { return [][]any{{u, v, 256, 256, i}, {v, u, 256, 256, i}}[i%2] }},
		{"NewShape", func(i int) []any { return []any{u, v, 256, 256 - i, 0} }},
	} {
		calls := ot.Make(16, series.call)
		b.Run(series.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if err := k.Enqueue(calls[i%len(calls)]...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
