package ocl_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestMain(m *testing.M) { ot.Main(m) }

const mulSource = `__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
	size_t i = get_global_id(0);
	c[i] = a[i] * b[i];
}`

const addSource = cltest.FakeSource

func ramp(n int) []float32 { return ot.Make(n, func(i int) float32 { return float32(i%1000 + 1) }) }

func constant[T any](n int, v T) []T { return slices.Repeat([]T{v}, n) }

func squares(a []float32) []float32 {
	return ot.Make(len(a), func(i int) float32 { return a[i] * a[i] })
}

func kernel(t testing.TB, source, name string, opts ...ocl.BuildOption) *ocl.Kernel {
	t.Helper()
	p, err := ocl.Build(source, opts...)
	ot.Check(t, err)
	t.Cleanup(func() { p.Close() })
	return ot.Must(p.Kernel(name))
}

func read[T any](t testing.TB, b *buffers.Buffer[T]) []T {
	t.Helper()
	s := make([]T, b.Len())
	ot.Check(t, b.Read(s))
	return s
}

func checkMul(t testing.TB, n int, run func(args ...any) error) {
	t.Helper()
	a, c := ramp(n), constant(n+1, float32(-1))
	ot.Check(t, run(a, slices.Clone(a), c[:n]))
	ot.Equal(t, c, append(squares(a), -1))
}

func runMul(args ...any) error { return ocl.Run(mulSource, args...) }

func TestLengths(t *testing.T) {
	for _, n := range []int{0, 1, 2, 7, 63, 64, 65, 257, 1009, 4096, 65521, 65535, 65536, 65537, ot.Scale(t, 1000003, 3)} {
		checkMul(t, n, runMul)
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
		ot.Equal(t, append(read(t, resident), bins...), make([]uint32, 512))

		work, sum := ramp(1024), make([]float32, 1024)
		ot.Check(t, ocl.Run(scratch, ocl.In(work), sum, ocl.On(dev)))
		ot.Check(t, ocl.Run(casts, work, ocl.GlobalSize(1024), ocl.On(dev)))
		ot.Check(t, ocl.Run(jumps, ocl.In(work), ocl.On(dev)))
		ot.Equal(t, work, ramp(1024))
		ot.Equal(t, sum, ot.Make(1024, func(i int) float32 { return 2*work[i] + 1 }))

		// Where the launch doesn't reach, Out shows zeros and a plain slice its old content.
		a, c := ramp(8), constant(8, float32(5))
		ot.Check(t, runMul(a, a, c, ocl.GlobalSize(2), ocl.GlobalOffset(1), ocl.On(dev)))
		ot.Equal(t, c, []float32{5, 4, 9, 5, 5, 5, 5, 5})
		ot.Check(t, runMul(a, a, ocl.Out(c), ocl.GlobalSize(2), ocl.On(dev)))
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
		ot.Check(t, runMul(x[:2], x[1:], r[:2], ocl.On(dev))) // inputs may overlap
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
		ot.Equal(t, count, append(constant(n, int32(1)), 0))
	}
}

func TestKernelThatSeesItsGridIsNotSplit(t *testing.T) {
	const source = `__kernel void k(__global int *n) { n[get_global_id(0)] = get_global_size(0); }`
	for _, n := range []int{1009, 1032} {
		got := make([]int32, n)
		ot.Check(t, ocl.Run(source, got))
		ot.Equal(t, got, constant(n, int32(n)))
	}
}

func TestOnlyArraysIndexedByIDGiveTheSize(t *testing.T) {
	evens := make([]float32, 3)
	ot.Check(t, ocl.Run(`__kernel void k(__global float *a, __global float *b) { size_t i = get_global_id(0); b[i] = a[2*i]; }`, ramp(5), evens))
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
	ot.Check(t, ocl.Run(sumSource, ramp(64), ocl.Out(sums), ocl.LocalMem(32), ocl.LocalSize(32)))
	ot.Equal(t, sums, want)
	ot.Check(t, ocl.Run("__attribute__((reqd_work_group_size(32, 1, 1)))"+sumSource, ramp(64), ocl.Out(sums), ocl.LocalMem(32)))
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
	for _, bias := range []any{ocl.Null(), ramp(2), ocl.Null()} {
		ot.Check(t, ocl.Run(source, bias, x))
		want, ok := bias.([]float32)
		if !ok {
			want = []float32{-1, -1}
		}
		ot.Equal(t, x, want)
	}
}

func TestOpenCL10(t *testing.T) {
	if !ot.Isolate(t) {
		return
	}
	cltest.HoldTo10()
	dev := ot.Device(t)
	for _, n := range []int{1, 1009, 4096, 70001} {
		checkMul(t, n, runMul)
	}
	a, c := ramp(5), ramp(5)
	ot.Check(t, runMul(a, a, ocl.Out(c), ocl.GlobalSize(2)))
	ot.Equal(t, c, []float32{1, 4, 0, 0, 0})
	if err := runMul(a, a, c, ocl.GlobalSize(2), ocl.GlobalOffset(1)); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("an offset gave %v", err)
	}

	ones, sum := ot.Must(buffers.From(dev, constant(9, int32(1)))), ot.Must(buffers.New[int32](dev, 9))
	add := kernel(t, addSource, "add")
	ot.Must(add.Start(ones, sum, 1))
	ot.Check(t, add.Enqueue(ones, sum, 2)) // on another queue
	ot.Equal(t, read(t, sum), constant(9, int32(5)))

	sample.CheckLinked(t, ot.Must(ocl.Compile(sample.LibrarySource(3))))
}

func TestNoOpenCL(t *testing.T) {
	if !ot.InChild() {
		ot.NotOnOclgrind(t, "it is preloaded")
		ot.Child(t, "OCL_LIBRARY=libNoSuchOpenCL.so", "WANT=libNoSuchOpenCL.so")
		ot.Child(t, "OCL_LIBRARY=libOpenCL.so.1", "OCL_ICD_FILENAMES=", "OCL_ICD_VENDORS="+t.TempDir(), "WANT=no platform")
		ot.Child(t, "OCL_DEVICE=abacus", "WANT="+ot.Device(t).Info().Name)
		return
	}
	err := runMul(ramp(1), ramp(1), ramp(1))
	if !errors.Is(err, ocl.ErrNoDevice) {
		t.Fatalf("got %v", err)
	}
	ot.Refused(t, err, os.Getenv("WANT"), "install")
}

// Debian's loader ignores OCL_ICD_FILENAMES, so to it this driver is as unknown
// as NVIDIA's is in a container.
func TestUnregisteredDriver(t *testing.T) {
	if ot.Isolate(t, ot.PoCL(t, "OCL_ICD_VENDORS="+t.TempDir(), "OCL_ICD_FILENAMES=libpocl.so.2")...) {
		checkMul(t, 1009, runMul)
	}
}

func TestPoCLRecompilesRarely(t *testing.T) {
	if !ot.Isolate(t, ot.PoCL(t, "POCL_CACHE_DIR="+t.TempDir(), "OCL_CACHE="+t.TempDir())...) {
		return
	}
	for i, n := 0, 1; i < 40; i, n = i+1, n+n/3+i {
		checkMul(t, n, runMul)
	}
	compiled := ot.Must(filepath.Glob(os.Getenv("POCL_CACHE_DIR") + "/*/*/mul/*/mul.so"))
	if t.Log(len(compiled), "compilations"); len(compiled) == 0 || len(compiled) > 6 {
		t.Errorf("PoCL compiled %d times: %v", len(compiled), compiled)
	}
}

func TestRepeatedCallsDoLittle(t *testing.T) {
	dev := ot.Forced(t, ot.Copied)
	k := kernel(t, addSource, "add", ocl.On(dev))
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
		"source":   {func(args ...any) error { return ocl.Run(addSource, args...) }, []any{a, c, 1, ocl.On(dev)}, 6},
	} {
		run := func() { ot.Check(t, test.run(test.args...)) }
		run()
		counts, total := cltest.Count(run), 0
		delete(counts, cl.FnGetEventInfo) // on PoCL a short wait is by polling
		for _, n := range counts {
			total += n
		}
		if total > test.calls || counts[cl.FnSetKernelArg]+counts[cl.FnCreateBuffer] > 0 {
			t.Errorf("%s called %v", name, counts)
		}
		if n := testing.AllocsPerRun(50, run); n > 0 && !raceDetector {
			t.Errorf("%s allocates %v times", name, n)
		}
		ot.Check(t, dev.Finish())
	}
}
