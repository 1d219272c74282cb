package instrument_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// cases returns a kernel that runs the statement that which selects. Statement n stands on line n + 2.
func cases(params, start string, statements []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "__kernel void k(int which, %s) { %s\n", params, start)
	for n, s := range statements {
		fmt.Fprintf(&b, "if (which == %d) { %s }\n", n, s)
	}
	return b.String() + "}"
}

func TestFaultsWithinAnArray(t *testing.T) {
	onlyOnCPU(t)
	tests := []struct {
		statement, param string
		good, bad        int32
		index, len       int64
		write            bool
		text             string
	}{
		{"x[0] = (*(__global int4 *)(x + i)).y;", "x", 4, 1, 1, 16, false, "misaligned pointer: byte 4, where its type needs a multiple of 16"},
		{"*(__global long *)(x + i) = 1;", "x", 2, 3, 3, 16, true, "a multiple of 8"},
		{"x[0] = vloada_half4(0, (__global half *)(x + i)).x;", "x", 2, 1, 1, 16, false, "a multiple of 8"},
		{"x[0] = vload4(0, x + i).x;", "x", 12, 13, 16, 16, false, "read x[16], outside its 16 elements"},
		{"vstore3((int3)(1), i, x);", "x", 4, 5, 16, 16, true, ""},
		{"x[0] = x[(long)i << 62];", "x", 0, 1, 1 << 62, 16, false, ""},
		{"atomic_inc(&x[(long)i << 63]);", "x", 0, 1, math.MinInt64, 16, true, ""},
		{"x[0] = *(x - ((long)i << 62));", "x", 0, 1, -1 << 62, 16, false, ""},
		{"x[0] = vload2(0, x + ((long)i << 62)).x;", "x", 0, 1, 1 << 62, 16, false, ""},
		{"int t[3][4] = {{0}}; t[1][i] = 1; x[0] = t[1][3];", "t", 3, 4, 4, 4, true, "wrote to t[1][4], outside its 4 elements"},
		{"struct { int a[2], b; } s = {{1, 2}, 3}; x[0] = s.a[i];", "s", 1, 2, 2, 2, false, "read s.a[2]"},
		{"if (i) x[0] = none[i];", "none", 0, 1, 1, 0, false, "read none, a null pointer"},
		{"__global int *p = i ? 0 : x; *p = 1;", "p", 0, 1, 0, 0, true, "wrote to p, a null pointer"},
	}
	statements := ot.Make(len(tests), func(n int) string { return tests[n].statement })
	k := kernelIn(t, deviceWith(t, on), cases("__global int *x, __global const int *at, __global int *none", "int i = at[0];", statements))
	for n, test := range tests {
		ot.Check(t, k.Run(n, make([]int32, 16), []int32{test.good}, ocl.Null()))
		want := ocl.BoundsError{Kernel: "k", Param: test.param, File: "test.cl", Line: n + 2, Index: test.index, Len: test.len, Write: test.write}
		found(t, k.Run(n, make([]int32, 16), []int32{test.bad}, ocl.Null()), want, test.text)
	}
}

func TestImageCoordinates(t *testing.T) {
	onlyOnCPU(t)
	const start = "int2 p = (int2)(at[0], at[1]); const sampler_t raw = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST, edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;"
	statements := []string{
		"x[0] = read_imagef(in, p).x;",
		"x[0] = read_imagef(in, raw, p).x;",
		"x[0] = read_imagef(in, raw, convert_float2(p) + 0.5f).x;",
		"write_imagef(out, p, (float4)(9)); x[0] = 8;",
		"x[0] = read_imagef(in, edge, p).x;",
		"x[0] = read_imagef(in, given, p).x;",
	}
	const params = "__read_only image2d_t in, __write_only image2d_t out, sampler_t given, __global const int *at, __global float *x"
	k := kernelIn(t, deviceWith(t, on), cases(params, start, statements))
	run := func(n int, x, y int32) (float32, error) {
		in, result := ot.Make(4*4*3, func(i int) float32 { return float32(i / 4) }), make([]float32, 1)
		err := k.Run(n, buffers.Pixels(in, 4, 3), buffers.Pixels(make([]float32, 4*4*3), 4, 3), buffers.Sampler{}, []int32{x, y}, result)
		return result[0], err
	}
	for n := range statements {
		if got, err := run(n, 0, 2); got != 8 || err != nil {
			t.Errorf("%s: got %v, %v", statements[n], got, err)
		}
		for _, p := range []struct{ x, y, index, len int32 }{{4, 0, 4, 4}, {0, 3, 3, 3}, {-1, 0, -1, 4}, {0, 1 << 20, 1 << 20, 3}} {
			_, err := run(n, p.x, p.y)
			if n >= 4 { // the sampler clamps
				ot.Check(t, err)
				continue
			}
			want := ocl.BoundsError{Kernel: "k", Param: "in", File: "test.cl", Line: n + 2, Index: int64(p.index), Len: int64(p.len)}
			if n == 3 {
				want.Param, want.Write = "out", true
			}
			found(t, err, want, "pixels")
		}
	}
}

func TestNonFiniteStores(t *testing.T) {
	statements := []string{
		"x[id] = v;",
		"x[id] += v;",
		"if (id == 2) vstore2((float2)(1, v), 0, x + 1);",
		"if (id == 2) ((__global float4 *)x)[0].z = v;",
		"if (id == 2) ((__global float4 *)x)[0].wz = (float2)(1, v);",
		"if (id == 2) ((__global float4 *)x)[0].even = (float2)(1, v);",
		"if (id == 2) ((__global float4 *)x)[0][id] = v;",
		"if (id == 2) ((__global float4 *)x)[0].wzyx.lo.s1 = v;",
		"atomic_xchg(x + id, v);",
		"if (id == 2) { struct s { float a[2]; } t = {{v, 0}}; ((__global struct s *)x)[1] = t; }",
	}
	source := cases("__global const float *in, __global float *x", "int id = get_global_id(0); float v = in[id], own[1] = {NAN};", statements)
	checked, plain := kernelIn(t, deviceWith(t, nonFinite), source, ocl.Flags("-cl-finite-math-only")), kernelIn(t, deviceWith(t, on), source)
	for n, statement := range statements {
		for what, v := range map[string]float64{"a NaN": math.NaN(), "an infinity": math.Inf(-1)} {
			in, x := []float32{1, 1, float32(v), math.MaxFloat32}, make([]float32, 4)
			err := checked.Run(n, in, x, ocl.GlobalSize(4))
			ot.Refused(t, err, fmt.Sprintf("argument 3 (x): test.cl:%d stored %s in x[2], in work-item 2:", n+2, what), statement)
			if _, isBounds := errors.AsType[*ocl.BoundsError](err); isBounds {
				t.Errorf("%v is a BoundsError", err)
			}
			ot.Equal(t, x, make([]float32, 4))
			ot.Check(t, plain.Run(n, in, x, ocl.GlobalSize(4)))
		}
		x := make([]float32, 4)
		ot.Check(t, checked.Run(n, []float32{1, 1, 5, math.MaxFloat32}, x, ocl.GlobalSize(4)))
		ot.Equal(t, x[2:3], []float32{5})
	}
}

func TestADivisorKeepsItsCheck(t *testing.T) {
	onlyOnCPU(t)
	statements := []string{
		"out[0] = 1000 / x[i];",
		"int d = x[i], n = 2125; n %= 250 * d; out[0] = n;",
		"out[0] = 1000; out[0] /= x[i];",
		"out[0] = ((uchar2)(250) / (uchar)(x[i] / 4)).y;",
		"out[0] = (1000 / vload2(0, x + i)).x;",
	}
	k := kernelIn(t, deviceWith(t, on), cases("__global const int *x, __global const int *at, __global int *out", "int i = at[0];", statements))
	for n := range statements {
		x, out := []int32{8, 8}, make([]int32, 1)
		instrumented(t, k, n, x, []int32{0}, out, ocl.GlobalSize(1))
		ot.Check(t, k.Run(n, x, []int32{0}, out, ocl.GlobalSize(1)))
		ot.Equal(t, out, []int32{125})
		err := k.Run(n, x, []int32{1 << 28}, out, ocl.GlobalSize(1))
		found(t, err, ocl.BoundsError{Kernel: "k", Param: "x", File: "test.cl", Line: n + 2, Index: 1 << 28, Len: 2})
	}
}
