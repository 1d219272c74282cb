package rt_test

import (
	"errors"
	"image"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	"github.com/oclrun/oclrun/internal/cltest/strict"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/cluster"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/linalg"
)

// deviceFault is a status that nothing tries again after.
const deviceFault cl.Status = -9999

// failNth makes the nth command from now on fail on the device, counting from 1. stop ends that, and says whether there was one.
func failNth(layer *strict.Layer, n int) (stop func() (failed bool)) {
	var commands atomic.Int64
	layer.FailCommands(func(cl.Func) cl.Status {
		if commands.Add(1) == int64(n) {
			return deviceFault
		}
		return 0
	})
	return func() bool {
		layer.FailCommands(nil)
		return commands.Load() >= int64(n)
	}
}

func wantFault(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, deviceFault) {
		t.Errorf("%s gave %v, want the device's failure", what, err)
	}
}

// Each scenario checks its values unless it has met an error, and every command of it counts for them.
func TestEveryCommandMayFailAlone(t *testing.T) {
	layer := ot.Strict(t)
	if layer == nil {
		return
	}
	plain, copied, staged, checked := ot.Device(t), ot.Forced(t, ot.Copied), ot.Forced(t, ot.Staged), ot.Device(t, device.Checked())
	kernels := map[*ocl.Device]*ocl.Kernel{}
	for _, dev := range []*ocl.Device{plain, copied, staged, checked} {
		kernels[dev] = sample.Kernel(t, sample.AddSource, "add", ocl.On(dev))
	}
	expect := func(a *attempt, got []int32, v int32) { ot.Equal(a.t, got, sample.Constant(len(got), v)) }
	host := func(n int) func(*attempt) {
		x, y := ot.Must(buffers.Pinned[int32](plain, n)), ot.Must(buffers.Pinned[int32](plain, n)) // for their alignment
		return func(a *attempt) {
			copy(x, sample.Constant(n, int32(1)))
			copy(y, x)
			a.do(kernels[a.dev].Run(x, y, 3))
			e, err := kernels[a.dev].Start(y, ocl.Out(x), 1)
			a.do(err)
			a.do(e.Wait(t.Context()))
			expect(a, x, 6)
		}
	}
	resident := func(n int) func(*attempt) {
		return func(a *attempt) {
			add, got := kernels[a.dev], make([]int32, n)
			x, y := keep(buffers.From(a.dev, sample.Constant(2*n, int32(1))))(a), keep(buffers.New[int32](a.dev, n))(a)
			z, far := keep(buffers.New[int32](a.dev, n))(a), keep(buffers.New[int32](copied, n))(a)
			half := keep(x.View(n, 2*n))(a)
			a.do(y.Fill(2))
			a.do(add.Enqueue(half, y, 1))
			_, err := add.Start(y, half, 1) // nobody asks its event
			a.do(err)
			a.do(add.Enqueue(half, ocl.Out(z), 1))
			a.do(y.CopyFrom(z))
			a.do(add.Enqueue(z, y, 1))
			a.do(far.CopyFrom(y))
			a.do(far.Read(got))
			expect(a, got, 15)
		}
	}
	for name, test := range map[string]struct {
		dev      *ocl.Device
		scenario func(*attempt)
	}{
		"in place": {plain, host(1 << 16)}, "copied": {copied, host(1009)}, "checked": {checked, host(64)},
		"packed": {staged, host(64)}, "staged": {staged, host(1 << 20)},
		"resident": {plain, resident(1024)}, "resident, checked": {checked, resident(1024)}, "resident, staged": {staged, resident(1 << 20)},
		"images": {plain, func(a *attempt) {
			src, dst := image.NewRGBA(image.Rect(0, 0, 2, 1)), image.NewRGBA(image.Rect(0, 0, 2, 1))
			src.Pix[0] = 9
			a.do(sample.Mirror("f", src, dst, ocl.GlobalSize(2, 1), ocl.On(a.dev)))
			ot.Equal(t, dst.Pix, []byte{0, 0, 0, 0, 9, 0, 0, 0})
		}},
		"linalg": {plain, func(a *attempt) {
			const n = 40
			ones, product := mat.NewDense(n, n, sample.Constant(n*n, 1.0)), mat.NewDense(n, n, nil)
			a.do(linalg.Mul(product, ones, ones, ocl.On(a.dev)))
			ot.Equal(t, product.RawMatrix().Data, sample.Constant(n*n, float64(n)))
		}},
		"cluster": {plain, func(a *attempt) {
			x, y := sample.Constant(64, int32(1)), sample.Constant(64, int32(2))
			a.do(keep(cluster.New(a.dev))(a).Run(sample.AddSource, cluster.Split(x), cluster.Split(y), 3))
			expect(a, y, 6)
		}},
	} {
		a := &attempt{t: t, dev: test.dev}
		ot.Check(t, a.run(test.scenario)) // it builds the programs
		for n := 1; ; n++ {
			stop := failNth(layer, n)
			err := a.run(test.scenario)
			_ = a.dev.Finish() // it may report the failure again
			if !stop() {
				ot.Check(t, err)
				t.Logf("%s has %d commands", name, n-1)
				break
			}
			if !errors.Is(err, deviceFault) {
				t.Fatalf("%s, with command %d failing: %v", name, n, err)
			}
		}
	}
}

func TestFailureSpoilsWhatDependsOnIt(t *testing.T) {
	ot.WithoutChecks(t)
	layer := ot.Strict(t)
	if layer == nil {
		return
	}
	dev, add, mul := ot.Device(t), sample.Kernel(t, sample.AddSource, "add"), sample.Kernel(t, sample.MulSource, "mul")
	const n = 1024
	ones, got := sample.Constant(n, int32(1)), make([]int32, n)
	input, x, y := ot.Must(buffers.From(dev, ones)), ot.Must(buffers.New[int32](dev, n)), ot.Must(buffers.New[int32](dev, n))
	failing := func(call func() error) error {
		defer failNth(layer, 1)()
		return call()
	}

	for name, replace := range map[string]func() error{
		"Write":    func() error { return x.Write(ones) },
		"Fill":     func() error { return x.Fill(1) },
		"CopyFrom": func() error { return x.CopyFrom(input) },
		"Out":      func() error { return add.Enqueue(input, ocl.Out(x), 0) },
	} {
		ot.Check(t, failing(func() error { return add.Enqueue(input, x, 1) }))
		ot.Check(t, add.Enqueue(x, y, 1))
		wantFault(t, "Finish", dev.Finish())
		ot.Check(t, dev.Finish())
		ot.Equal(t, sample.Read(t, input), ones)
		ot.Refused(t, x.Read(got), "content is lost", "Fill")
		ot.Refused(t, x.Write(ones[1:]), "elements")
		wantFault(t, "a write to a part", x.WriteAt(ones[1:], 0))
		wantFault(t, "a fill of a view", ot.Must(x.View(0, n/2)).Fill(1))
		wantFault(t, "a fill that fails too", failing(func() error { return x.Fill(1) }))
		wantFault(t, "a launch", add.Run(x, got, 0))
		ot.Check(t, replace())
		if !slices.Equal(sample.Read(t, x), ones) {
			t.Errorf("%s hasn't replaced the content", name)
		}
		wantFault(t, "a read of the later result", y.Read(got))
		ot.Check(t, errors.Join(y.Fill(0), dev.Finish()))
	}

	// A caller that has heard of a failure may go on as it sees fit.
	wantFault(t, "Run", failing(func() error { return add.Run(input, x, 1) }))
	ot.Equal(t, sample.Read(t, x), ones)
	var started *device.Event
	ot.Check(t, failing(func() (err error) {
		started, err = add.Start(input, x, 1)
		return err
	}))
	<-started.Done()
	wantFault(t, "a read before Wait", x.Read(got))
	wantFault(t, "Wait", started.Wait(t.Context()))
	ot.Equal(t, sample.Read(t, x), ones)

	// A kernel that is proved to overwrite a buffer replaces it too.
	a, c := ot.Must(buffers.From(dev, sample.Ramp(n))), ot.Must(buffers.New[float32](dev, n))
	ot.Check(t, failing(func() error { return mul.Enqueue(a, a, c) }))
	ot.Check(t, mul.Enqueue(a, a, c))
	ot.Equal(t, sample.Read(t, c), sample.Squares(sample.Ramp(n)))
	wantFault(t, "Finish", dev.Finish())
}

func TestFailureOutlastsCheckpoints(t *testing.T) {
	ot.WithoutChecks(t)
	layer := ot.Strict(t)
	if layer == nil {
		return
	}
	dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
	x := ot.Must(buffers.New[int32](dev, 1))
	handles := cl.Live()
	defer failNth(layer, 2)()
	for range 13_000 {
		ot.Check(t, add.Enqueue(x, x, 0))
	}
	if grown := cl.Live() - handles; grown > 2*4096 {
		t.Errorf("%d events are held", grown)
	}
	wantFault(t, "Read", x.Read([]int32{0}))
	wantFault(t, "Finish", dev.Finish())
}

// This needs no failure on the device, so it holds whatever the traits.
func TestFakeLaunchThatNeverRunsSpoilsItsBuffers(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.Unknown, cltest.NVIDIA}, func(t *testing.T, fake *cltest.Fake) {
		dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
		x, y, z := ot.Must(buffers.New[int32](dev, 1)), ot.Must(buffers.New[int32](dev, 1)), ot.Must(buffers.New[int32](dev, 1))
		resume := make(chan struct{})
		fake.OnKernel(func() { <-resume })
		first := ot.Must(add.Start(x, x, 1))
		second := ot.Must(add.Start(x, y, 1, ocl.After(first)))
		cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
			if fn == cl.FnEnqueueNDRangeKernel {
				return cltest.Refuse(fn, args, deviceFault)
			}
			return cl.Call(fn, args)
		})
		close(resume)
		<-second.Done()
		ot.Check(t, add.Enqueue(x, z, 1, ocl.After(second)))
		wantFault(t, "a read after the refused launch", y.Read([]int32{0}))
		wantFault(t, "a read after the one that followed it", z.Read([]int32{0}))
		ot.Equal(t, sample.Read(t, x), []int32{1})
	})
}

func TestLateAllocationFailureIsALackOfMemory(t *testing.T) {
	layer := ot.Strict(t)
	if layer == nil {
		return
	}
	dev := ot.Forced(t, ot.Copied)
	add := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev))
	for i, use := range []func(n int) error{
		func(n int) error {
			c := sample.Constant(n, int32(5))
			err := add.Run(sample.Constant(n, int32(1)), c, 1)
			if err == nil {
				ot.Equal(t, c, sample.Constant(n, int32(7)))
			}
			return err
		},
		func(n int) error {
			b, err := buffers.From(dev, iota32(n))
			if err == nil {
				ot.Equal(t, sample.Read(t, b), iota32(n))
			}
			return err
		},
	} {
		n := 4096 << i
		layer.FailAllocations(func(int) bool { return true })
		ot.Refused(t, use(n), "out of memory", "CL_MEM_OBJECT_ALLOCATION_FAILURE")
		var failed atomic.Bool
		layer.FailAllocations(func(int) bool { return !failed.Swap(true) })
		ot.Check(t, use(n)) // by the second try
	}

	// Start can't wait to find out, but the next one doesn't get the same memory.
	x, c := iota32(50_000), make([]int32, 50_000)
	layer.FailAllocations(func(int) bool { return true })
	ot.Refused(t, ot.Must(add.Start(x, ocl.Out(c), 0)).Wait(t.Context()), "out of memory")
	layer.FailAllocations(nil)
	ot.Check(t, ot.Must(add.Start(x, ocl.Out(c), 0)).Wait(t.Context()))
	ot.Equal(t, c, x)
}

func TestFailedProbeGivesNoMacros(t *testing.T) {
	layer := ot.Strict(t)
	if layer == nil {
		return
	}
	t.Setenv("OCL_CACHE", "off")
	const source = `#if __OPENCL_C_VERSION__ >= 100 && defined(__clang__) || 1
		__kernel void k(__global int *x) { *x = 7; }
		#endif`
	for n := 1; n <= 2; n++ { // its kernel, and its read
		stop := failNth(layer, n)
		_, err := ocl.Build(source)
		if !stop() {
			t.Fatal("the compiler wasn't asked")
		}
		wantFault(t, "Build", err)
	}
	x := []int32{0}
	ot.Check(t, ocl.Run(source, x))
	ot.Equal(t, x, []int32{7})
}
