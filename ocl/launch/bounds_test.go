package launch_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

const sizesSource = `__kernel void next(__global float *in, __global float *out) {
	size_t i = get_global_id(0);
	out[i] = in[i + 1];
}
__kernel void transpose(__global const float *in, __global float *out, int w, int h) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x < w && y < h) out[x * h + y] = in[y * w + x];
}
__kernel void pairs(__global const float *in, __global float *out) {
	size_t i = get_global_id(0);
	out[2 * i] = in[2 * i + 1];
	out[2 * i + 1] = in[2 * i];
}
__kernel void stride(__global float *x, int n) {
	for (int i = get_global_id(0); i < n; i += get_global_size(0)) x[i] *= 2;
}
__kernel void two(__global float *a, __global float *b, int na, int nb) {
	int i = get_global_id(0);
	if (i < na) a[i] = 1;
	if (i < nb) b[i + 1] = 2;
}
__kernel void sum(__global float *a, __global float *b, __global float *out) {
	size_t i = get_global_id(0);
	out[i] = a[i] + b[i];
}`

func TestAnOverrunIsABoundsError(t *testing.T) {
	k, out := sample.Kernel(t, sizesSource, "next"), make([]float32, 8)
	whole := ot.Must(buffers.From(ot.Device(t), sample.Ramp(16)))
	want := ocl.BoundsError{Kernel: "next", Param: "in", File: "<source>", Line: 3, Index: 8, Len: 8}
	for _, in := range []any{sample.Ramp(8), ot.Must(whole.View(0, 8))} {
		_, err := k.Explain(in, out) // which runs nothing, should the check fail
		ot.Refused(t, err, "ocl: next: argument 1 (in): <source>:3 reads in[8] in work-item 7, but in has 8 elements; ")
		got, found := errors.AsType[*ocl.BoundsError](err)
		if _, blamed := errors.AsType[*ocl.ArgError](err); !blamed || !found || *got != want {
			t.Fatalf("got %#v in %v", got, err)
		}
		ot.Refused(t, k.Run(in, out), err.Error())
	}
	ot.Equal(t, out, make([]float32, 8))
	ot.Refused(t, &want, "<source>:3 reads in[8], but in has 8 elements")
}

func TestInferredSizesRun(t *testing.T) {
	const w, h = 37, 5
	in := sample.Ramp(w * h)
	transposed := ot.Make(w*h, func(i int) float32 { return in[i%h*w+i/h] })
	for _, options := range [][]any{nil, {ocl.LocalSize(8, 4)}, {ocl.Over(mat.NewDense(h, w, nil))}} {
		out := make([]float32, w*h)
		ot.Check(t, sample.Kernel(t, sizesSource, "transpose").Run(append([]any{in, out, w, h}, options...)...))
		ot.Equal(t, out, transposed)
	}

	out := make([]float32, 6)
	ot.Check(t, sample.Kernel(t, sizesSource, "pairs").Run(in, out))
	ot.Equal(t, out, []float32{2, 1, 4, 3, 6, 5})

	x := sample.Ramp(1000)
	ot.Check(t, sample.Kernel(t, sizesSource, "stride").Run(x, len(x)))
	ot.Equal(t, x, ot.Make(1000, func(i int) float32 { return 2 * float32(i+1) }))

	// The size follows the scalars from call to call, past the length of the array that is indexed by id.
	a, b := ot.Must(buffers.New[float32](ot.Device(t), 2)), ot.Must(buffers.New[float32](ot.Device(t), 6))
	two := sample.Kernel(t, sizesSource, "two")
	ot.Check(t, two.Run(a, b, 2, 1))
	ot.Equal(t, sample.Read(t, b), []float32{0, 2, 0, 0, 0, 0})
	ot.Check(t, two.Run(a, b, 2, 5))
	ot.Equal(t, sample.Read(t, b), []float32{0, 2, 2, 2, 2, 2})

	ot.Check(t, sample.Kernel(t, sizesSource, "next").Run(in, b, ocl.Over(a)))
	ot.Equal(t, sample.Read(t, b), []float32{2, 3, 2, 2, 2, 2})
}

func TestAPointerThatIsOnlyReadNeedsNoConst(t *testing.T) {
	k, x, out := sample.Kernel(t, sizesSource, "sum"), sample.Ramp(5), make([]float32, 4)
	ot.Check(t, k.Run(x[:4], x[1:], out))
	ot.Equal(t, out, []float32{3, 5, 7, 9})

	sym := mat.NewSymDense(2, []float64{1, 2, 2, 3})
	ot.Check(t, k.Run(ocl.Convert(sym), x[:4], out))
	ot.Equal(t, out, []float32{2, 4, 5, 7})
	ot.Refused(t, k.Run(x[:4], out, x[1:]), "overlaps")
}

func TestConvertTakesWhatTheKernelStored(t *testing.T) {
	const source = `__kernel void whole(__global float *x, int n) { size_t i = get_global_id(0); x[i] = floor(x[i]); }
	__kernel void first(__global float *x, int n) { int i = get_global_id(0); if (i < n) x[i] = floor(x[i]); }
	__kernel void even(__global float *x, int n) { int i = get_global_id(0); if (2 * i < n) x[2 * i] = floor(x[2 * i]); }
	__kernel void lanes(__global float2 *x, int n) { size_t i = get_global_id(0); ((__global float *)x)[2 * i + 1] = 3; }
	__kernel void maybe(__global float *x, int n) { size_t i = get_global_id(0); if (x[i] < 0) x[i] = 0; }`
	const old, n, length = 3 - 1e-9, 1001, 300_000 // as a float, old is 3
	ot.EachPath(t, func(t *testing.T, dev *device.Device) {
		length := ot.Scale(t, length, 2000)
		for name, stored := range map[string]func(i int) bool{
			"whole": func(int) bool { return true },
			"first": func(i int) bool { return i < n },
			"even":  func(i int) bool { return i < n && i%2 == 0 },
			"lanes": func(i int) bool { return i%2 == 1 },
			"maybe": func(int) bool { return false },
		} {
			x, args := sample.Constant(length, old), []any{n}
			if name == "lanes" {
				args = append(args, ocl.GlobalSize(length/2))
			}
			ot.Check(t, sample.Kernel(t, source, name, ocl.On(dev)).Run(append([]any{ocl.Convert(x)}, args...)...))
			ot.Equal(t, x, ot.Make(length, func(i int) float64 {
				if stored(i) {
					return math.Round(old)
				}
				return old
			}))
		}
	})
}
