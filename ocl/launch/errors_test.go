package launch_test

import (
	"errors"
	"image"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestWrongCalls(t *testing.T) {
	const (
		scale    = `__kernel void scale(__global int *x, int n, uchar b, float f) { x[get_global_id(0)] = n + b + f; }`
		stride   = `__kernel void stride(__global float *a) { size_t i = get_global_id(0); a[2*i] = 0; }`
		plane    = `__kernel void plane(__global float *a) { a[get_global_id(0)] = get_global_id(1); }`
		distinct = `__kernel void distinct(__global const float *restrict a, __global float *b) { b[get_global_id(0)] = a[0]; }`
		vectors  = `__kernel void vectors(__global float4 *p, __global float3 *q, __constant double *m) { p[0] = q[0].x + (float)m[0]; }`
		doubles  = `__kernel void doubles(__global double *m) { m[get_global_id(0)] = 1; }`
		stencil  = `__kernel void stencil(__global float *a, __global float *b) { size_t i = get_global_id(0); b[i] = a[i] - a[0]; }`
		gather   = `__kernel void gather(__global float *a, __global float *b) { size_t i = get_global_id(0); b[i] = a[2*i]; }`
		opaque   = `__kernel void asks(__global float *a) { a[get_global_id(0)] = __builtin_constant_p(a); }`
	)
	dev, small := ot.Device(t), ot.Device(t, device.MemoryLimit(1<<20))
	a, c, x := sample.Ramp(8), sample.Constant(8, float32(7)), sample.Constant(8, int32(7))
	var none *mat.Dense
	var noBuffer *buffers.Buffer[float32]
	closed := ot.Must(buffers.From(dev, a))
	closed.Close()
	p4, p3, m := make([][4]float32, 1), make([][3]float32, 1), []float64{1}

	explained := 0
	tests := []struct {
		source string
		args   []any
		index  int // of the *ArgError, or -1 for another error
		texts  []string
	}{
		{sample.MulSource, []any{a, a}, 2, []string{"mul: argument 3 (c)", "__global float*", "got nothing", "call it as mul("}},
		{sample.MulSource, []any{a, a, c, 1}, 3, []string{"mul: argument 4", "wants 3", "int", "call it as mul("}},
		{sample.MulSource, []any{a, make([]float64, 8), c}, 1, []string{"ocl: mul: argument 2 (b): kernel wants __global const float*, got []float64; pass []float32, or wrap it in ocl.Convert"}},
		{scale, []any{make([]int, 8), 1, 1, 1}, 0, []string{"(x)", "__global int*", "[]int;", "pass []int32"}},
		{scale, []any{make([]uint32, 8), 1, 1, 1}, 0, []string{"[]uint32", "pass []int32"}},
		{scale, []any{x, 1.0, 1, 1}, 1, []string{"(n)", "wants int", "got float64", "pass an integer"}},
		{scale, []any{x, "1", 1, 1}, 1, []string{"got string"}},
		{scale, []any{x, x, 1, 1}, 1, []string{"got []int32", "pass an integer"}},
		{scale, []any{x, ocl.Out(1), 1, 1}, 1, []string{"ocl.Out(int)", "gives nothing back"}},
		{scale, []any{x, 1, 300, 1}, 2, []string{"(b)", "wants uchar", "got int", "300 is out of range", "pass a value"}},
		{scale, []any{x, 1, -1, 1}, 2, []string{"-1 is out of range"}},
		{scale, []any{x, 1, 1, 1<<24 + 1}, 3, []string{"16777217 has no exact value"}},
		{scale, []any{x, 1, 1, 1e39}, 3, []string{"out of range"}},
		{scale, []any{x, 1, 1, 1e-50}, 3, []string{"would become zero"}},
		{sample.MulSource, []any{a, float32(2), c}, 1, []string{"got float32", "pass []float32"}},
		{sample.MulSource, []any{a, "text", c}, 1, []string{"got string"}},
		{sample.MulSource, []any{a, nil, c}, 1, []string{"got nil", "pass []float32"}},
		{sample.MulSource, []any{a, ocl.In(nil), c}, 1, []string{"got ocl.In(nil)"}},
		{sample.MulSource, []any{a, ocl.Arg{}, c}, 1, []string{"(b)"}},
		{sample.MulSource, []any{a, ocl.Null(), c}, 1, []string{"reads b[", "but b is null; pass []float32"}},
		{sample.MulSource, []any{a, noBuffer, c}, 1, []string{"it is nil"}},
		{sample.MulSource, []any{a, closed, c}, 1, []string{"after Close"}},
		{sample.MulSource, []any{a, ot.Must(buffers.From(small, a)), c}, 1, []string{"another device", "CopyFrom"}},
		{sample.MulSource, []any{a, [][][]float32{{a}}, c}, 1, []string{"Go pointers", "pass []float32"}},
		{sample.MulSource, []any{a, &a, c}, 1, []string{"Go pointers"}},
		{sample.MulSource, []any{a, struct{ p *int }{}, c}, 1, []string{"Go pointers"}},
		{sample.MulSource, []any{a, image.NewGray(image.Rect(0, 0, 8, 1)), c}, 1, []string{"*image.Gray"}},
		{sample.MulSource, []any{a, ocl.LocalMem(8), c}, 1, []string{"ocl.LocalMem(8)", "pass []float32"}},
		{sample.MulSource, []any{a, ocl.Out(a), c}, 1, []string{"only reads it"}},
		{sample.MulSource, []any{a, a, ocl.In(ocl.Out(c))}, 2, []string{"both ways"}},
		{sample.MulSource, []any{a, a, [8]float32{}}, 2, []string{"can't receive results", "ocl.In"}},
		{sample.MulSource, []any{a, ocl.Convert(sample.Constant(8, 1e300)), ocl.Out(c)}, 1, []string{"element 0", "out of range"}},
		{sample.MulSource, []any{a, a[:7], c}, 1, []string{"7 elements", "a has 8", "ocl.GlobalSize"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalSize(9)}, 0, []string{"8 elements", "up to 8"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalSize(8), ocl.GlobalOffset(1)}, 0, []string{"8 elements"}},
		{sample.MulSource, []any{c[:7], a[:7], c[1:]}, 2, []string{"overlaps argument 1 (a)", "pass a copy"}},
		{sample.MulSource, []any{ocl.In(c), a, c}, 2, []string{"overlaps"}},
		{stencil, []any{a[:4], c}, 0, []string{"4 elements", "up to 7"}},
		{sample.MulSource, []any{a, struct{ *buffers.Buffer[float32] }{}, c}, 1, []string{"buffer is nil"}},
		{gather, []any{a, c}, 0, []string{"8 elements", "reads a[14] in work-item 7", "ocl.GlobalSize"}},
		{distinct, []any{c, c}, 1, []string{"restrict"}},
		{vectors, []any{c[:6], p3, m}, 0, []string{"not a multiple of 4"}},
		{vectors, []any{p3, p3, m}, 0, []string{"pass [][4]float32"}},
		{vectors, []any{p4, c, m}, 1, []string{"3 or 4 numbers", "[][3]float32"}},
		{vectors, []any{p4, p3, make([]float64, dev.Info().ConstantMemory/8+1)}, 2, []string{"constant memory"}},
		{doubles, []any{none}, 0, []string{"it is nil"}},
		{doubles, []any{mat.Transpose{}}, 0, []string{"can't be read"}},
		{doubles, []any{mat.NewSymDense(2, nil)}, 0, []string{"can't receive results"}},
		{sumSource, []any{a, c, a, ocl.LocalSize(8)}, 2, []string{"__local float*", "pass ocl.LocalMem(n)"}},
		{sumSource, []any{a, c, ocl.LocalMem(0), ocl.LocalSize(8)}, 2, []string{"at least one"}},
		{sumSource, []any{a, c, ocl.LocalMem(math.MaxInt), ocl.LocalSize(8)}, 2, []string{"bytes of local memory"}},
		{strings.Replace(sample.MulSource, "b[i]", "b[(int)a[i]]", 1), []any{a, make([]float32, 1<<19), c, ocl.On(small)}, 1, []string{"2097152 bytes", "largest buffer", "1048576"}},

		{stride, []any{c}, -1, []string{"stride: cannot infer the global size", "a is __global float*, got []float32", "pass ocl.GlobalSize(n)"}},
		{plane, []any{c}, -1, []string{"ocl: plane: cannot infer the global size: the kernel uses dimension 1, no guard ends", "pass ocl.GlobalSize(width, height)"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalOffset(1)}, -1, []string{"has an offset"}},
		{sumSource, []any{a, c, ocl.LocalMem(8)}, -1, []string{"sum:", "works with its group", "ocl.LocalSize(n)"}},
		{sample.MulSource, []any{a, a, c, ocl.LocalSize(3)}, -1, []string{"[3] doesn't divide", "[8]", "up to 9"}},
		{sample.MulSource, []any{a, a, c, ocl.LocalSize(1 << 20)}, -1, []string{"doesn't fit"}},
		{sample.MulSource, []any{a, a, c, ocl.LocalSize(0)}, -1, []string{"doesn't fit"}},
		{sample.MulSource, []any{a, a, c, ocl.LocalSize(2, 2)}, -1, []string{"dimensions"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalSize()}, -1, []string{"one to three"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalSize(1, 1, 1, 1)}, -1, []string{"one to three"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalSize(-1)}, -1, []string{"negative"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalSize(1), ocl.GlobalSize(2)}, -1, []string{"twice"}},
		{sample.MulSource, []any{a, a, c, ocl.GlobalSize(8, 1<<40, 1<<40)}, -1, []string{"can count"}},
		{sample.MulSource, []any{a, a, c, ocl.After(nil)}, -1, []string{"nil event"}},
		{sample.MulSource, []any{a, a, c, ocl.On(nil)}, -1, []string{"device is nil"}},
		{"float f(float x) { return x; }", nil, -1, []string{"no kernel", "__kernel"}},
		{"", nil, -1, []string{"no kernel"}},
		{sample.MulSource + stride, []any{c}, -1, []string{"several kernels (mul, stride)", "ocl.Build"}},
		{opaque, []any{c}, -1, []string{"can't be analysed", "<source>:1"}},
		{opaque, []any{c, ocl.GlobalSize(8)}, -1, []string{"may work with its group", "ocl.LocalSize()"}},
	}
	for _, test := range tests {
		err := ocl.Run(test.source, test.args...)
		if explainAgrees(t, test.source, test.args, err) {
			explained++
		}
		ot.Refused(t, err, test.texts...)
		index := -1
		if e, ok := errors.AsType[*ocl.ArgError](err); ok {
			index = e.Index
		}
		if index != test.index {
			t.Errorf("the index is %d, want %d: %v", index, test.index, err)
		}
		ot.Equal(t, a, sample.Ramp(8))
		ot.Equal(t, c, sample.Constant(8, float32(7)))
		ot.Equal(t, x, sample.Constant(8, int32(7)))
	}
	if rest := len(tests) - explained; rest != 4 {
		t.Errorf("%d calls didn't reach Explain; only those with no device, no kernel or several shouldn't", rest)
	}
}

func TestTooMuchLocalMemory(t *testing.T) {
	const source = `__kernel void k(__global int *x) { __local int t[1 << 24]; t[*x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *x = t[x[1]]; }`
	err := ocl.Run(source, []int32{0, 0}, ocl.LocalSize(1))
	if refusal, compilerKnows := errors.AsType[*ocl.BuildError](err); compilerKnows {
		ot.Refused(t, errors.New(refusal.Log), "uses too much shared data") // NVIDIA's ptxas
		return
	}
	ot.Refused(t, err, "67108864 bytes of local memory")
}
