// Package sample has the kernels and the data that the tests of several packages run.
package sample

import (
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// MulSource is a kernel, mul, that stores the products of two arrays in a third.
const MulSource = `__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
	size_t i = get_global_id(0);
	c[i] = a[i] * b[i];
}`

// AddSource is a kernel, add, that the fake driver runs too: c[i] += a[i] + v.
const AddSource = cltest.FakeSource

// Ramp returns 1, 2, 3 and so on, starting again after 1000.
func Ramp(n int) []float32 { return ot.Make(n, func(i int) float32 { return float32(i%1000 + 1) }) }

// Constant returns n times v.
func Constant[T any](n int, v T) []T { return slices.Repeat([]T{v}, n) }

// Squares returns the squares of a.
func Squares(a []float32) []float32 {
	return ot.Make(len(a), func(i int) float32 { return a[i] * a[i] })
}

// Kernel builds a kernel that works until the test ends.
func Kernel(t testing.TB, source, name string, opts ...ocl.BuildOption) *ocl.Kernel {
	t.Helper()
	p, err := ocl.Build(source, opts...)
	ot.Check(t, err)
	t.Cleanup(func() { p.Close() })
	return ot.Must(p.Kernel(name))
}

// Read returns a buffer's content.
func Read[T any](t testing.TB, b *buffers.Buffer[T]) []T {
	t.Helper()
	s := make([]T, b.Len())
	ot.Check(t, b.Read(s))
	return s
}

// CheckMul checks a way of running MulSource on n elements, and that it leaves the next one alone.
func CheckMul(t testing.TB, n int, run func(args ...any) error) {
	t.Helper()
	a, c := Ramp(n), Constant(n+1, float32(-1))
	ot.Check(t, run(a, slices.Clone(a), c[:n]))
	ot.Equal(t, c, append(Squares(a), -1))
}

// RunMul runs MulSource in one call.
func RunMul(args ...any) error { return ocl.Run(MulSource, args...) }

const mirrorSource = `__kernel void mirror(__read_only image2d_t src, __write_only image2d_t dst, sampler_t s) {
	int x = get_global_id(0), y = get_global_id(1);
	WRITE(dst, (int2)(x, y), READ(src, s, (int2)(get_image_width(src) - 1 - x, y)));
}`

// Mirror copies an image from right to left, with the read and write functions of a suffix.
func Mirror(suffix string, args ...any) error {
	return ocl.Run(mirrorSource, append(args, buffers.Sampler{}, ocl.Define("READ", "read_image"+suffix), ocl.Define("WRITE", "write_image"+suffix))...)
}

// ParticleSource is a kernel, move, that takes structs with padding.
const ParticleSource = `typedef struct { float mass; float4 pos; float4 vel_now; } particle;
__kernel void move(__global particle *p) { size_t i = get_global_id(0); p[i].pos += p[i].mass * p[i].vel_now; }`
