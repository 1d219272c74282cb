package ocl_test

import (
	"bytes"
	"errors"
	"image"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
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
	a, c, x := ramp(8), constant(8, float32(7)), constant(8, int32(7))
	var none *mat.Dense
	var noBuffer *buffers.Buffer[float32]
	closed := ot.Must(buffers.From(dev, a))
	closed.Close()
	p4, p3, m := make([][4]float32, 1), make([][3]float32, 1), []float64{1}

	for _, test := range []struct {
		source string
		args   []any
		index  int // of the *ArgError, or -1 for another error
		texts  []string
	}{
		{mulSource, []any{a, a}, 2, []string{"mul: argument 3 (c)", "__global float*", "got nothing", "call it as mul("}},
		{mulSource, []any{a, a, c, 1}, 3, []string{"mul: argument 4", "wants 3", "int", "call it as mul("}},
		{mulSource, []any{a, make([]float64, 8), c}, 1, []string{"ocl: mul: argument 2 (b): kernel wants __global const float*, got []float64; pass []float32, or wrap it in ocl.Convert"}},
		{scale, []any{make([]int, 8), 1, 1, 1}, 0, []string{"(x)", "__global int*", "[]int;", "pass []int32"}},
		{scale, []any{make([]uint32, 8), 1, 1, 1}, 0, []string{"[]uint32", "pass []int32"}},
		{scale, []any{x, 1.0, 1, 1}, 1, []string{"(n)", "wants int", "got float64", "pass an integer"}},
		{scale, []any{x, true, 1, 1}, 1, []string{"got bool"}},
		{scale, []any{x, x, 1, 1}, 1, []string{"got []int32", "pass an integer"}},
		{scale, []any{x, ocl.Out(1), 1, 1}, 1, []string{"ocl.Out(int)", "gives nothing back"}},
		{scale, []any{x, 1, 300, 1}, 2, []string{"(b)", "wants uchar", "got int", "300 is out of range", "pass a value"}},
		{scale, []any{x, 1, -1, 1}, 2, []string{"-1 is out of range"}},
		{scale, []any{x, 1, 1, 1<<24 + 1}, 3, []string{"16777217 has no exact value"}},
		{scale, []any{x, 1, 1, 1e39}, 3, []string{"out of range"}},
		{scale, []any{x, 1, 1, 1e-50}, 3, []string{"would become zero"}},
		{mulSource, []any{a, float32(2), c}, 1, []string{"got float32", "pass []float32"}},
		{mulSource, []any{a, "text", c}, 1, []string{"got string"}},
		{mulSource, []any{a, nil, c}, 1, []string{"got nil", "ocl.Null()"}},
		{mulSource, []any{a, ocl.In(nil), c}, 1, []string{"got ocl.In(nil)"}},
		{mulSource, []any{a, ocl.Arg{}, c}, 1, []string{"(b)"}},
		{mulSource, []any{a, ocl.Null(), c}, 1, []string{"every work-item uses it"}},
		{mulSource, []any{a, noBuffer, c}, 1, []string{"it is nil"}},
		{mulSource, []any{a, closed, c}, 1, []string{"after Close"}},
		{mulSource, []any{a, ot.Must(buffers.From(small, a)), c}, 1, []string{"another device", "CopyFrom"}},
		{mulSource, []any{a, [][]float32{a}, c}, 1, []string{"Go pointers", "pass []float32"}},
		{mulSource, []any{a, &a, c}, 1, []string{"Go pointers"}},
		{mulSource, []any{a, struct{ p *int }{}, c}, 1, []string{"Go pointers"}},
		{mulSource, []any{a, image.NewGray(image.Rect(0, 0, 8, 1)), c}, 1, []string{"*image.Gray"}},
		{mulSource, []any{a, ocl.LocalMem(8), c}, 1, []string{"ocl.LocalMem(8)", "pass []float32"}},
		{mulSource, []any{a, ocl.Out(a), c}, 1, []string{"only reads it"}},
		{mulSource, []any{a, a, ocl.In(ocl.Out(c))}, 2, []string{"both ways"}},
		{mulSource, []any{a, a, [8]float32{}}, 2, []string{"can't receive results", "ocl.In"}},
		{mulSource, []any{a, ocl.Convert(constant(8, 1e300)), ocl.Out(c)}, 1, []string{"element 0", "out of range"}},
		{mulSource, []any{a, a[:7], c}, 1, []string{"7 elements", "a has 8", "ocl.GlobalSize"}},
		{mulSource, []any{a, a, c, ocl.GlobalSize(9)}, 0, []string{"8 elements", "up to 8"}},
		{mulSource, []any{a, a, c, ocl.GlobalSize(8), ocl.GlobalOffset(1)}, 0, []string{"8 elements"}},
		{mulSource, []any{c[:7], a[:7], c[1:]}, 2, []string{"overlaps argument 1 (a)", "pass a copy"}},
		{mulSource, []any{ocl.In(c), a, c}, 2, []string{"overlaps"}},
		{stencil, []any{a[:4], c}, 0, []string{"4 elements", "up to 7"}},
		{mulSource, []any{a, struct{ *buffers.Buffer[float32] }{}, c}, 1, []string{"buffer is nil"}},
		{gather, []any{a, c}, 0, []string{"8 elements", "2 times the id", "ocl.GlobalSize"}},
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
		{mulSource, []any{a, make([]float32, 1<<19), c, ocl.On(small)}, 1, []string{"2097152 bytes", "largest buffer", "1048576"}},

		{stride, []any{c}, -1, []string{"stride: cannot infer the global size", "a is __global float*, got []float32", "pass ocl.GlobalSize(n)"}},
		{plane, []any{c}, -1, []string{"ocl: plane: cannot infer the global size: the kernel uses dimension 1; pass ocl.GlobalSize(width, height)"}},
		{mulSource, []any{a, a, c, ocl.GlobalOffset(1)}, -1, []string{"has an offset"}},
		{sumSource, []any{a, c, ocl.LocalMem(8)}, -1, []string{"sum:", "works with its group", "ocl.LocalSize(n)"}},
		{mulSource, []any{a, a, c, ocl.LocalSize(3)}, -1, []string{"[3] doesn't divide", "[8]", "up to 9"}},
		{mulSource, []any{a, a, c, ocl.LocalSize(1 << 20)}, -1, []string{"doesn't fit"}},
		{mulSource, []any{a, a, c, ocl.LocalSize(0)}, -1, []string{"doesn't fit"}},
		{mulSource, []any{a, a, c, ocl.LocalSize(2, 2)}, -1, []string{"dimensions"}},
		{mulSource, []any{a, a, c, ocl.GlobalSize()}, -1, []string{"one to three"}},
		{mulSource, []any{a, a, c, ocl.GlobalSize(1, 1, 1, 1)}, -1, []string{"one to three"}},
		{mulSource, []any{a, a, c, ocl.GlobalSize(-1)}, -1, []string{"negative"}},
		{mulSource, []any{a, a, c, ocl.GlobalSize(1), ocl.GlobalSize(2)}, -1, []string{"twice"}},
		{mulSource, []any{a, a, c, ocl.GlobalSize(8, 1<<40, 1<<40)}, -1, []string{"can count"}},
		{mulSource, []any{a, a, c, ocl.After(nil)}, -1, []string{"nil event"}},
		{mulSource, []any{a, a, c, ocl.On(nil)}, -1, []string{"device is nil"}},
		{"float f(float x) { return x; }", nil, -1, []string{"no kernel", "__kernel"}},
		{"", nil, -1, []string{"no kernel"}},
		{mulSource + stride, []any{c}, -1, []string{"several kernels (mul, stride)", "ocl.Build"}},
		{opaque, []any{c}, -1, []string{"can't be analysed", "<source>:1"}},
		{opaque, []any{c, ocl.GlobalSize(8)}, -1, []string{"may work with its group", "ocl.LocalSize()"}},
	} {
		err := ocl.Run(test.source, test.args...)
		ot.Refused(t, err, test.texts...)
		index := -1
		if e, ok := errors.AsType[*ocl.ArgError](err); ok {
			index = e.Index
		}
		if index != test.index {
			t.Errorf("the index is %d, want %d: %v", index, test.index, err)
		}
		ot.Equal(t, a, ramp(8))
		ot.Equal(t, c, constant(8, float32(7)))
		ot.Equal(t, x, constant(8, int32(7)))
	}
}

func TestTooMuchLocalMemory(t *testing.T) {
	const source = `__kernel void k(__global int *x) { __local int t[1 << 24]; t[*x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *x = t[x[1]]; }`
	err := ocl.Run(source, []int32{0, 0}, ocl.LocalSize(1))
	if _, compilerKnows := errors.AsType[*ocl.BuildError](err); !compilerKnows {
		ot.Refused(t, err, "67108864 bytes of local memory")
	}
}

func TestNilAndZeroValuesGiveErrors(t *testing.T) {
	var (
		k *ocl.Kernel
		p *ocl.Program
		l *ocl.Library
		d *ocl.Device
		e *ocl.Event
		b *buffers.Buffer[int32]
		i *buffers.Image
	)
	second := func(_ any, err error) error { return err }
	for n, err := range []error{
		ocl.Run(k), new(ocl.Kernel).Enqueue(), p.Run("k"), new(ocl.Program).Export(nil), l.Export(nil), d.Finish(),
		new(ocl.Device).Finish(), e.Wait(t.Context()), b.Read(nil), new(buffers.Buffer[int32]).Fill(1), b.CopyFrom(b),
		i.Read(image.NewGray(image.Rect(0, 0, 1, 1))), second(ocl.Load(nil)), second(ocl.Load((*bytes.Buffer)(nil))), second(ocl.BuildFS(nil, "k.cl")),
		second(ocl.Build(mulSource, ocl.Link(l))), second(buffers.New[int32](d, 1)), second(ocl.BuildSources(nil)),
		kernel(t, mulSource, "mul").Run(ocl.Define("N", 1)),
	} {
		if err == nil {
			t.Errorf("call %d gave no error", n)
		}
	}
	ot.Check(t, errors.Join(p.Close(), l.Close(), d.Close(), b.Close(), i.Close()))
}
