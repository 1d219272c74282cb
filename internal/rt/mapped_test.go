package rt_test

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestAShortCallIsOneLaunchAndOneWait(t *testing.T) {
	ot.NotOnOclgrind(t, "it reports every access to mapped memory")
	dev := ot.Forced(t, ot.Mapped)
	call := func() {
		sample.CheckMul(t, 1024, func(args ...any) error { return sample.RunMul(append(args, ocl.On(dev))...) })
	}
	call()
	if (*rt.Handle)(dev).Device().Transfers.MappingFailed() {
		t.Skip("this driver's kernels don't see mapped memory")
	}
	calls := cltest.Count(call)
	if calls[cl.FnEnqueueNDRangeKernel] != 1 || calls[cl.FnEnqueueWriteBuffer]+calls[cl.FnEnqueueReadBuffer]+calls[cl.FnSetKernelArg] > 0 {
		t.Errorf("it made the calls %v", calls)
	}
	one := []int32{0}
	ot.Check(t, ot.Must(buffers.From(dev, []int32{5, 6})).ReadAt(one, 1))
	ot.Equal(t, one, []int32{6})
}

// The driver here maps a copy, as the specification allows.
func TestTheSelfTestGuardsMappedMemory(t *testing.T) {
	ot.NotOnOclgrind(t, "it reports the unmapping of a copy")
	dev, copies := ot.Forced(t, ot.Mapped), map[uintptr][]byte{}
	k := sample.Kernel(t, sample.MulSource, "mul", ocl.On(dev))
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn != cl.FnEnqueueMapBuffer {
			return cl.Call(fn, args)
		}
		copies[args[1]] = make([]byte, args[5])
		return uintptr(unsafe.Pointer(&copies[args[1]][0]))
	})
	sample.CheckMul(t, 1024, k.Run)
	if plan := ot.Must(k.Explain(sample.Ramp(8), sample.Ramp(8), sample.Ramp(8))); len(copies) != 1 || strings.Contains(plan.String(), "pinned") {
		t.Errorf("%d buffers were mapped, and the plan is\n%v", len(copies), plan)
	}
}

func TestMappedMemoryIsBounded(t *testing.T) {
	dev := ot.Forced(t, ot.Mapped)
	engine, total := (*rt.Handle)(dev).Device().Transfers, 0
	var taken []*transfer.Mapped
	for _, size := range []int{1, 3 << 20, 1 << 20} { // idle ones of the size before must make room
		for _, m := range taken {
			engine.PutMapped(m)
		}
		taken, total = nil, 0
		for range 12 + transfer.MappedLimit/(1<<20)*min(size>>20, 1) {
			if m := ot.Must(engine.GetMapped(size)); m != nil {
				taken, total = append(taken, m), total+len(m.Data)
			}
		}
		if total > transfer.MappedLimit || size > 1 && total < transfer.MappedLimit {
			t.Errorf("buffers of %d bytes come to %d", size, total)
		}
	}
	sample.CheckMul(t, 1024, func(args ...any) error { return sample.RunMul(append(args, ocl.On(dev))...) }) // with none left
	for _, m := range taken {
		engine.PutMapped(m)
	}
}
