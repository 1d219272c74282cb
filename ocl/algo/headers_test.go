package algo

import (
	"bytes"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestAtomicHeader(t *testing.T) {
	const source = `#include <oclrun/atomic.h>
	__kernel void add(__global const int *bins, __global float *narrow, __global double *wide) {
		__local float narrow_share;
		__local double wide_share;
		if (get_local_id(0) == 0) narrow_share = wide_share = 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		int bin = bins[get_global_id(0)];
		oclrun_atomic_add_float(narrow + bin, bin - 1.0f);
		oclrun_atomic_add_double(wide + bin, bin == 2 ? NAN : 0x1p30 + 0.5);
		oclrun_atomic_add_local_float(&narrow_share, 0.25f);
		oclrun_atomic_add_local_double(&wide_share, -0.25);
		barrier(CLK_LOCAL_MEM_FENCE);
		if (get_local_id(0) == 0) {
			oclrun_atomic_add_float(narrow + 3, narrow_share);
			oclrun_atomic_add_double(wide + 3, wide_share);
		}
	}`
	each := ot.Scale(t, 1<<18, 1<<7)
	narrow, wide := []float32{1, 1, 1, 1}, []float64{0, 1, 0, 0}
	bins := ot.Make(3*each, func(i int) int32 { return int32(i % 3) })
	ot.Check(t, ocl.Run(source, bins, narrow, wide, ocl.Over(bins), ocl.LocalSize(64), ocl.On(usual(t).Device)))
	n := float64(each)
	ot.Equal(t, narrow, []float32{float32(1 - n), 1, float32(1 + n), float32(1 + 0.75*n)})
	for i, want := range []float64{n * (0x1p30 + 0.5), 1 + n*(0x1p30+0.5), math.NaN(), -0.75 * n} {
		near(t, "an atomic sum", each, wide[i], want, 0)
	}
}

func TestGroupHeader(t *testing.T) {
	const source = `#include <oclrun/group.h>
	#define THEN(a, b) ((uint2)((a).x * (b).x, (a).y * (b).x + (b).y))
	OCLRUN_GROUP_FUNCTIONS(then, uint2, THEN, (uint2)(1, 0))

	__kernel void k(__global const float *x, __global const uint2 *maps, __global float4 *out, __global uint2 *composed,
	                __local float *floats, __local uint2 *pairs) {
		size_t i = get_group_id(0) * oclrun_group_size() + oclrun_group_place();
		float sum = oclrun_group_sum_float(x[i], floats);
		float sums = oclrun_group_scan_sum_float(x[i], floats);
		float least = oclrun_group_exclusive_scan_min_float(x[i], floats);
		out[i] = (float4)(sum, sums, least, oclrun_group_max_float(x[i], floats));
		composed[i] = oclrun_group_scan_then(maps[i], pairs);
	}`
	shapes := [][]int{{5, 3, 2}, {1, 1, 1}, {256, 1, 1}}
	if testing.Short() && ot.Traits(t).CompilesPerShape {
		shapes = shapes[:1]
	}
	for _, shape := range shapes {
		size := shape[0] * shape[1] * shape[2]
		random, steps := seeded(size), affines(2*size)
		x := ot.Make(2*size, func(int) float32 { return float32(random.IntN(200) - 100) })
		maps := ot.Make(2*size, func(i int) [2]uint32 { return [2]uint32{steps[i].Scale, steps[i].Shift} })
		out, composed := make([][4]float32, 2*size), make([][2]uint32, 2*size)
		ot.Check(t, ocl.Run(source, x, maps, out, composed, ocl.LocalMem(size), ocl.LocalMem(size),
			ocl.GlobalSize(2*shape[0], shape[1], shape[2]), ocl.LocalSize(shape...), ocl.On(usual(t).Device)))
		for first := 0; first < len(x); first += size {
			group, sum, least, all := x[first:first+size], float32(0), float32(math.Inf(1)), affine{1, 0}
			for i, v := range group {
				sum, all = sum+v, all.then(steps[first+i])
				ot.Equal(t, out[first+i][:], []float32{out[first+size-1][1], sum, least, slices.Max(group)})
				ot.Equal(t, composed[first+i][:], []uint32{all.Scale, all.Shift})
				least = min(least, v)
			}
		}
	}
}

// With enough groups for a CPU's threads to run several at once.
func TestGroupsKeepTheirLocalArraysApart(t *testing.T) {
	const source = `#include <oclrun/group.h>
	#include <oclrun/atomic.h>
	__kernel void k(__global float4 *out) {
		__local float scratch[64], share;
		float x = get_group_id(0);
		if (get_local_id(0) == 0) share = 0;
		float once = oclrun_group_sum_float(x, scratch), twice = oclrun_group_sum_float(2 * x, scratch);
		oclrun_atomic_add_local_float(&share, x);
		oclrun_atomic_add_local_float(&share, 2 * x);
		float before = oclrun_group_exclusive_scan_sum_float(x, scratch);
		if (get_local_id(0) == 63) out[get_group_id(0)] = (float4)(once, twice, share, before);
	}`
	out := make([][4]float32, ot.Scale(t, 20_000, 20))
	ot.Check(t, ocl.Run(source, out, ocl.GlobalSize(64*len(out)), ocl.LocalSize(64), ocl.On(usual(t).Device)))
	ot.Equal(t, out, ot.Make(len(out), func(i int) [4]float32 {
		x := float32(i)
		return [4]float32{64 * x, 128 * x, 192 * x, 63 * x}
	}))
}

func TestComplexHeader(t *testing.T) {
	checkComplexHeader[complex64](t, "c", 1e-5, 1e30)
	ot.NotInShort(t, "builds")
	checkComplexHeader[complex128](t, "z", 1e-13, 1e300)
}

func checkComplexHeader[C complex64 | complex128](t *testing.T, letter string, tolerance, huge float64) {
	type results struct{ Mul, Div, Conj, Polar, Exp, Log, Sqrt C }
	numbers := []complex128{0, 1, -4, 2i, complex(-4, math.Copysign(0, -1)), 3 - 4i, -0.1 + 20i, complex(huge, -huge), complex(1/huge, 2/huge)}
	var x, y []C
	for _, a := range numbers {
		for _, b := range numbers[1:] {
			x, y = append(x, C(a)), append(y, C(b))
		}
	}
	got := make([]results, len(x))
	ot.Check(t, Map(`r.mul = F(mul)(x, y); r.div = F(div)(x, y); r.conj = F(conj)(x); r.polar = F(polar)(F(abs)(x), F(arg)(x));
		r.exp = F(exp)(x); r.log = F(log)(x); r.sqrt = F(sqrt)(x)`,
		Vars{"r": got, "x": x, "y": y}, ocl.Define("F(name)", "oclrun_"+letter+"##name"), ocl.On(usual(t).Device)))
	for i, r := range got {
		a, b := complex128(x[i]), complex128(y[i])
		wanted := []complex128{a * b, a / b, cmplx.Conj(a), a, cmplx.Exp(a), cmplx.Log(a), cmplx.Sqrt(a)}
		for k, have := range []C{r.Mul, r.Div, r.Conj, r.Polar, r.Exp, r.Log, r.Sqrt} {
			want := complex128(C(wanted[k]))
			if cmplx.IsInf(want) || cmplx.IsNaN(want) {
				continue
			}
			if miss := cmplx.Abs(complex128(have) - want); !(miss <= tolerance*cmplx.Abs(want)) {
				t.Errorf("function %d of %v and %v gives %v, want %v", k, a, b, have, want)
			}
		}
	}
}

func TestHeadersInLibrariesAndBundles(t *testing.T) {
	ot.NotInShort(t, "builds")
	const all = "#include <oclrun/random.h>\n#include <oclrun/atomic.h>\n#include <oclrun/group.h>\n#include \"oclrun/complex.h\"\n"
	on := ocl.On(usual(t).Device)
	library := ot.Must(ocl.Compile(all+"float first(ulong seed) { return oclrun_uniform_float4(seed, 0, 0).x; }", on))
	defer library.Close()
	linked := ot.Must(ocl.Build(all+all+"__kernel void k(__global float2 *x) { *x = (float2)(first(9), oclrun_uniform_float4(9, 0, 0).y); }", on, ocl.Link(library)))
	defer linked.Close()
	var bundle bytes.Buffer
	ot.Check(t, linked.ExportWithSource(&bundle))
	loaded := ot.Must(ocl.Load(&bundle, on))
	defer loaded.Close()
	x := make([]float32, 2)
	ot.Check(t, loaded.Run("k", x))
	ot.Equal(t, x, []float32{uniformAt[float32](9, 0), uniformAt[float32](9, 1)})
	if log := linked.Log(); log != "" {
		t.Errorf("the headers cause warnings:\n%s", log)
	}
}
