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
	}{{"Enqueue", k.Enqueue, resident}, {"Run", k.Run, resident}, {"RunSource", sample.RunMul, host}} {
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
