package launch_test

import (
	"bytes"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/program"
)

func TestKernelsThatEnqueueWork(t *testing.T) {
	dev := ot.Device(t)
	if dev.Info().OpenCL < 200 || ot.Must(cl.Device(dev.Handles().Device).Numbers(cl.DeviceMaxOnDeviceQueues))[0] == 0 {
		t.Skip("the device has no device queues")
	}
	const (
		library = `void twice(__global const int *from, __global int *to, int n) {
			enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(n), ^{ to[get_global_id(0)] = 2 * from[get_global_id(0)]; });
		}`
		head   = "__kernel void k(__global const int *from, __global int *to)"
		kernel = head + " { twice(from, to, 3); }"
	)
	standard := ocl.Flags("-cl-std=CL2.0")
	// Each runs on a device of its own, so that no other's queue serves it.
	run := func(load func(on program.Option) *ocl.Program) {
		p := load(ocl.On(ot.Forced(t, ot.Copied)))
		defer p.Close()
		to := make([]int32, 3)
		ot.Check(t, p.Run("k", []int32{1, 2, 3}, to, ocl.GlobalSize(1), ocl.LocalSize(1)))
		ot.Equal(t, to, []int32{2, 4, 6})
	}
	var binary []byte
	run(func(on program.Option) *ocl.Program {
		p := ot.Must(ocl.Build(library+kernel, standard, on))
		binary = ot.Must(p.Binary())
		return p
	})
	run(func(on program.Option) *ocl.Program {
		lib := ot.Must(ocl.Compile(library, standard, on))
		defer lib.Close()
		return ot.Must(ocl.Build(kernel, standard, ocl.Link(lib)))
	})
	run(func(on program.Option) *ocl.Program {
		return ot.Must(ocl.LoadBinary(binary, head+";", standard, on))
	})
	ot.Refused(t, ocl.Run("__kernel void k(queue_t q) {}", 0, standard), "(q)", "get_default_queue()")

	withoutQueues := ot.Must(ocl.Build(library+kernel, standard, ocl.On(ot.Forced(t, ot.Copied))))
	defer withoutQueues.Close()
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnGetDeviceInfo && cl.Param(args[1]) == cl.DeviceMaxOnDeviceQueues {
			return 0 // and the number stays 0
		}
		return cl.Call(fn, args)
	})
	ot.Refused(t, withoutQueues.Run("k", []int32{1, 2, 3}, make([]int32, 3), ocl.GlobalSize(1), ocl.LocalSize(1)), "no device queues")
}

// Each work-item has 32 KiB in a library's struct, so 256 of them fill a usual stack.
const (
	privateLibrary = `typedef struct { int count; float at[8192]; } table;
	float pick(int n) {
		int i = get_global_id(0);
		table t;
		for (t.count = 0; t.count < n; t.count++) t.at[t.count] = i + t.count;
		return t.at[i % n];
	}`
	privateKernel = "__kernel void k(__global float *out, int n) { out[get_global_id(0)] = pick(n); }"
)

func TestLargePrivateArrays(t *testing.T) {
	if ot.Device(t).Info().Type != "cpu" {
		t.Skip("only a CPU keeps private arrays on a thread's stack")
	}
	if !ot.InChild() {
		ot.Child(t)
		if runtime.GOOS == "linux" && ot.Traits(t).GroupOnThreadStack {
			withStackLimit(t, "1024")
		}
		return
	}
	lib := ot.Must(ocl.Compile(privateLibrary))
	linked := ot.Must(ocl.Build(privateKernel, ocl.Link(lib)))
	p := ot.Must(ocl.Load(exported(t, func(b *bytes.Buffer) error { return linked.ExportWithSource(b) })))
	n := 1<<16 + 3
	if ot.Traits(t).Simulator {
		n = 67
	}
	out := make([]float32, n)
	ot.Check(t, p.Run("k", out, 5))
	ot.Equal(t, out, ot.Make(n, func(i int) float32 { return float32(i + i%5) }))
	if ot.Traits(t).GroupOnThreadStack && cl.ThreadStack() <= 32<<20 {
		ot.Refused(t, p.Run("k", out[:1024], 5, ocl.LocalSize(1024)), "32772 bytes of private variables", "ocl.LocalSize of at most")
	}
}

// withStackLimit runs the calling test in a process whose ulimit -s is some KiB.
func withStackLimit(t *testing.T, kib string) {
	child := ot.Command(t)
	cmd := exec.Command("sh", append([]string{"-c", `ulimit -s "$0" && exec "$@"`, kib}, child.Args...)...)
	cmd.Env = child.Env
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("with ulimit -s %s: %v\n%s", kib, err, out)
	}
}
