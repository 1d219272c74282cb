package program_test

import (
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
)

func TestWarmRunAnalysesOnlyItsKernel(t *testing.T) {
	ot.NotOnOclgrind(t, "its programs stay out of the disk cache")
	const source = sample.MulSource + sample.AddSource + sample.ParticleSource
	run := func(dev *ocl.Device) {
		p := ot.Must(ocl.Build(source, ocl.On(dev)))
		defer p.Close()
		sample.CheckMul(t, 64, func(args ...any) error { return p.Run("mul", args...) })
	}
	run(ot.Device(t))
	dev := ot.Device(t, device.PoolLimit(56789)) // another device, so the program comes from the disk cache
	run(dev)
	if n := dev.Stats().Compiles; n != 0 {
		t.Errorf("the warm build compiled %d times", n)
	}

	handle := ot.Must(program.Build(source, program.On(dev)))
	defer handle.Close()
	built := ot.Must((*rt.ProgramHandle)(handle).Acquire())
	defer built.Leave()
	if n := built.Sigs.Pending(); n != 2 {
		t.Errorf("%d of the two kernels that didn't run are left unanalysed", n)
	}
}

func TestHandlesShareOneKernel(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.Unknown}, func(t *testing.T, _ *cltest.Fake) {
		dev := ot.Device(t)
		p, q := ot.Must(ocl.Build(sample.AddSource)), ot.Must(ocl.Build(sample.AddSource, ocl.On(dev)))
		x := []int32{0}
		args := []any{[]int32{1}, x, 0}
		ot.Check(t, p.Run("add", args...))
		calls := cltest.Count(func() {
			ot.Check(t, q.Run("add", args...))
			ot.Check(t, ocl.Run(sample.AddSource, args...))
		})
		if n := calls[cl.FnBuildProgram] + calls[cl.FnCreateKernel] + calls[cl.FnSetKernelArg]; n > 0 {
			t.Errorf("other ways to the same kernel called %v", calls)
		}
		ot.Equal(t, x, []int32{3})
	})
}

func TestRunByNameAllocatesNothing(t *testing.T) {
	ot.WithoutChecks(t)
	if ot.RaceDetector {
		t.Skip("sync.Pool drops objects on purpose")
	}
	p := ot.Must(ocl.Build(sample.AddSource))
	defer p.Close()
	x := ot.Must(buffers.New[int32](ot.Device(t), 64))
	args := []any{x, x, 1}
	if n := testing.AllocsPerRun(50, func() { ot.Check(t, p.Run("add", args...)) }); n > 0 {
		t.Errorf("it allocates %v times", n)
	}
}

func TestRunFollowsTheEnvironment(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.Unknown}, func(t *testing.T, _ *cltest.Fake) {
		plain, checked := ot.Device(t), ot.Device(t, device.Checked())
		run := func() error { return ocl.Run(sample.AddSource, []int32{1}, []int32{1}, 1) }
		for _, check := range []string{"", "1", "off", "1", "0"} {
			t.Setenv("OCL_CHECK", check)
			ot.Check(t, run())
		}
		ot.Equal(t, []int64{plain.Stats().Launches, checked.Stats().Launches}, []int64{3, 2})
		t.Setenv("OCL_DEVICE", "abacus")
		ot.Refused(t, run(), "abacus", "OCL_DEVICE")
	})
}
