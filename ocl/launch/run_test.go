package launch_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestMain(m *testing.M) { ot.Main(m) }

// shorter returns n, or less under -short.
func shorter(n, less int) int {
	if testing.Short() {
		return less
	}
	return n
}

// compilesMuch leaves a test out under -short, except on a simulator, which compiles in no time.
func compilesMuch(t *testing.T) {
	if ot.InChild() { // the parent has decided, and a child may need to be first to open the device
		return
	}
	if testing.Short() && !ot.Traits(t).Simulator {
		t.Skip("it compiles many kernels")
	}
}

func TestLengths(t *testing.T) {
	for _, n := range []int{0, 1, 2, 7, 63, 64, 65, 257, 1009, 4096, 65521, 65535, 65536, 65537, ot.Scale(t, 1000003, 3)} {
		sample.CheckMul(t, n, sample.RunMul)
	}
}

func TestOutAndIn(t *testing.T) {
	const histogram = `__kernel void histogram(__global const uchar *data, __global uint *bins) {
		atomic_inc(&bins[data[get_global_id(0)]]);
	}`
	const scratch = `__kernel void scratch(__global float *work, __global float *sum) {
		size_t i = get_global_id(0);
		work[i] *= 2;
		sum[i] = work[i] + 1;
	}`
	const jumps = `__kernel void jumps(__global float *p) { __global float *q; int k = 0; L: if (k) q[0] = 42; q = p; if (!k++) goto L; }`
	const casts = `__kernel void casts(__global const float *a) { ((__global float *)a)[get_global_id(0)] = 0; }`
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		data, want := ot.Make(5003, func(i int) byte { return byte(i * i % 251) }), make([]uint32, 256)
		for _, d := range data {
			want[d]++
		}
		bins := ot.Must(buffers.Pinned[uint32](dev, 256)) // aligned, so that it can be used in place
		for range 2 {
			ot.Check(t, ocl.Run(histogram, data, ocl.Out(bins), ocl.On(dev)))
			ot.Equal(t, bins, want)
		}
		resident := ot.Must(buffers.From(dev, bins))
		ot.Check(t, ocl.Run(histogram, data[:0], ocl.Out(bins), ocl.On(dev)))
		ot.Check(t, ocl.Run(histogram, data[:0], ocl.Out(resident), ocl.On(dev)))
		ot.Equal(t, append(sample.Read(t, resident), bins...), make([]uint32, 512))

		work, sum := sample.Ramp(1024), make([]float32, 1024)
		ot.Check(t, ocl.Run(scratch, ocl.In(work), sum, ocl.On(dev)))
		ot.Check(t, ocl.Run(casts, work, ocl.GlobalSize(1024), ocl.On(dev)))
		ot.Check(t, ocl.Run(jumps, ocl.In(work), ocl.On(dev)))
		ot.Equal(t, work, sample.Ramp(1024))
		ot.Equal(t, sum, ot.Make(1024, func(i int) float32 { return 2*work[i] + 1 }))

		// Where the launch doesn't reach, Out shows zeros and a plain slice its old content.
		a, c := sample.Ramp(8), sample.Constant(8, float32(5))
		ot.Check(t, sample.RunMul(a, a, c, ocl.GlobalSize(2), ocl.GlobalOffset(1), ocl.On(dev)))
		ot.Equal(t, c, []float32{5, 4, 9, 5, 5, 5, 5, 5})
		ot.Check(t, sample.RunMul(a, a, ocl.Out(c), ocl.GlobalSize(2), ocl.On(dev)))
		ot.Equal(t, c, []float32{1, 4, 0, 0, 0, 0, 0, 0})
	})
}

func TestSameSliceIsOneBuffer(t *testing.T) {
	const source = `__kernel void k(__global float *p, __global const float *q, __global float *r) {
		size_t i = get_global_id(0);
		p[i] = q[i] + 1;
		r[i] = q[i] * 2;
	}`
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		x, r := []float32{1, 2, 3}, make([]float32, 3)
		ot.Check(t, ocl.Run(source, x, x, r, ocl.On(dev)))
		ot.Equal(t, x, []float32{2, 3, 4})
		ot.Equal(t, r, []float32{4, 6, 8})
		ot.Check(t, sample.RunMul(x[:2], x[1:], r[:2], ocl.On(dev))) // inputs may overlap
		ot.Equal(t, r, []float32{6, 12, 8})
	})
}

func TestDimensions(t *testing.T) {
	const source = `__kernel void k(__global int *count, int w, int h) {
		count[(get_global_id(2) * h + get_global_id(1)) * w + get_global_id(0)] += 1;
	}`
	for _, size := range [][]int{{67}, {131, 7}, {3, 257}, {300, 16}, {67, 4, 3}, {5, 0, 2}} {
		n, h := 1, append(size, 1)[1]
		for _, s := range size {
			n *= s
		}
		count := make([]int32, n+1)
		ot.Check(t, ocl.Run(source, ocl.GlobalSize(size...), count, size[0], h))
		ot.Equal(t, count, append(sample.Constant(n, int32(1)), 0))
	}
}

func TestKernelThatSeesItsGridIsNotSplit(t *testing.T) {
	const source = `__kernel void k(__global int *n) { n[get_global_id(0)] = get_global_size(0); }`
	for _, n := range []int{1009, 1032} {
		got := make([]int32, n)
		ot.Check(t, ocl.Run(source, got))
		ot.Equal(t, got, sample.Constant(n, int32(n)))
	}
}

func TestOnlyArraysIndexedByIDGiveTheSize(t *testing.T) {
	evens := make([]float32, 3)
	ot.Check(t, ocl.Run(`__kernel void k(__global float *a, __global float *b) { size_t i = get_global_id(0); b[i] = a[2*i]; }`, sample.Ramp(5), evens))
	ot.Equal(t, evens, []float32{1, 3, 5})
}

func TestKernelWithoutIDRunsOnce(t *testing.T) {
	var count int32
	ot.Check(t, ocl.Run(`__kernel void k(__global int *n) { atomic_inc(n); }`, &count))
	ot.Equal(t, []int32{count}, []int32{1})
}

const sumSource = `__kernel void sum(__global const float *x, __global float *sums, __local float *part) {
	size_t l = get_local_id(0);
	part[l] = x[get_global_id(0)];
	for (size_t s = get_local_size(0) / 2; s > 0; s /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l < s) part[l] += part[l + s];
	}
	if (l == 0) sums[get_group_id(0)] = part[0];
}`

func TestLocalMemory(t *testing.T) {
	want := []float32{32 * 33 / 2, 64*65/2 - 32*33/2}
	sums := make([]float32, 2)
	ot.Check(t, ocl.Run(sumSource, sample.Ramp(64), ocl.Out(sums), ocl.LocalMem(32), ocl.LocalSize(32)))
	ot.Equal(t, sums, want)
	ot.Check(t, ocl.Run("__attribute__((reqd_work_group_size(32, 1, 1)))"+sumSource, sample.Ramp(64), ocl.Out(sums), ocl.LocalMem(32)))
	ot.Equal(t, sums, want)
}

func TestScalars(t *testing.T) {
	const source = `__kernel void k(__global double *out, char a, uchar b, long c, uint d, float e, double f, float g) {
		out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g;
	}`
	type celsius float64
	var out [7]float64
	ot.Check(t, ocl.Run(source, &out, -128, uint64(255), int8(-3), math.MaxUint32, 1<<24, celsius(0.1), math.Inf(-1)))
	ot.Equal(t, out[:], []float64{-128, 255, -3, math.MaxUint32, 1 << 24, 0.1, math.Inf(-1)})
}

func TestNull(t *testing.T) {
	const source = `__kernel void k(__global const float *bias, __global float *x) {
		size_t i = get_global_id(0);
		x[i] = bias ? bias[i] : -1;
	}`
	x := make([]float32, 2)
	for _, bias := range []any{ocl.Null(), sample.Ramp(2), ocl.Null()} {
		ot.Check(t, ocl.Run(source, bias, x))
		want, ok := bias.([]float32)
		if !ok {
			want = []float32{-1, -1}
		}
		ot.Equal(t, x, want)
	}
}

func TestOpenCL10(t *testing.T) {
	compilesMuch(t)
	if !ot.Isolate(t) {
		return
	}
	cltest.HoldTo10()
	dev := ot.Device(t)
	for _, n := range []int{1, 1009, 4096, 70001} {
		sample.CheckMul(t, n, sample.RunMul)
	}
	a, c := sample.Ramp(5), sample.Ramp(5)
	ot.Check(t, sample.RunMul(a, a, ocl.Out(c), ocl.GlobalSize(2)))
	ot.Equal(t, c, []float32{1, 4, 0, 0, 0})
	if err := sample.RunMul(a, a, c, ocl.GlobalSize(2), ocl.GlobalOffset(1)); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("an offset gave %v", err)
	}

	ones, sum := ot.Must(buffers.From(dev, sample.Constant(9, int32(1)))), ot.Must(buffers.New[int32](dev, 9))
	add := sample.Kernel(t, sample.AddSource, "add")
	ot.Must(add.Start(ones, sum, 1))
	ot.Check(t, add.Enqueue(ones, sum, 2)) // on another queue
	ot.Equal(t, sample.Read(t, sum), sample.Constant(9, int32(5)))

	sample.CheckLinked(t, ot.Must(ocl.Compile(sample.LibrarySource(3))))
}

func TestPoCLRecompilesRarely(t *testing.T) {
	compilesMuch(t)
	if !ot.Isolate(t, ot.PoCL(t, "POCL_CACHE_DIR="+t.TempDir(), "OCL_CACHE="+t.TempDir())...) {
		return
	}
	for i, n := 0, 1; i < 40; i, n = i+1, n+n/3+i {
		sample.CheckMul(t, n, sample.RunMul)
	}
	compiled := ot.Must(filepath.Glob(os.Getenv("POCL_CACHE_DIR") + "/*/*/mul/*/mul.so"))
	t.Log(len(compiled), "compilations")
	if len(compiled) == 0 || len(compiled) > 6 {
		t.Errorf("PoCL compiled %d times: %v", len(compiled), compiled)
	}
}

func TestRepeatedCallsDoLittle(t *testing.T) {
	dev := ot.Forced(t, ot.Copied)
	k := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev))
	a, c := make([]int32, 1024), make([]int32, 1024)
	x, y := ot.Must(buffers.From(dev, a)), ot.Must(buffers.From(dev, c))
	for name, test := range map[string]struct {
		run   func(...any) error
		args  []any
		calls int
	}{
		"Enqueue":  {k.Enqueue, []any{x, y, 1}, 2}, // launch, and a flush on some drivers
		"resident": {k.Run, []any{x, y, 1}, 3},     // launch, wait, release
		"host":     {k.Run, []any{a, c, 1}, 6},     // and two writes and a read
		"source":   {func(args ...any) error { return ocl.Run(sample.AddSource, args...) }, []any{a, c, 1, ocl.On(dev)}, 6},
	} {
		run := func() { ot.Check(t, test.run(test.args...)) }
		run()
		counts, total := cltest.Count(run), 0
		delete(counts, cl.FnGetEventInfo)                                  // on PoCL a short wait is by polling
		if !ot.Traits(t).HidesNoFailure && counts[cl.FnReleaseEvent] > 1 { // each command has an event then
			counts[cl.FnReleaseEvent] -= counts[cl.FnEnqueueWriteBuffer] + counts[cl.FnEnqueueReadBuffer]
		}
		for _, n := range counts {
			total += n
		}
		if total > test.calls || counts[cl.FnSetKernelArg]+counts[cl.FnCreateBuffer] > 0 {
			t.Errorf("%s called %v", name, counts)
		}
		if n := testing.AllocsPerRun(50, run); n > 0 && !ot.RaceDetector {
			t.Errorf("%s allocates %v times", name, n)
		}
		ot.Check(t, dev.Finish())
	}
}
