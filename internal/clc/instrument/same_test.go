package instrument_test

import (
	"math"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestRightKernelsKeepTheirResults(t *testing.T) {
	const helpers = `
int next(int *n) { return ++*n; }
int sum(int a, int *b) { return a + *b; }
__constant int primes[] = {2, 3};
typedef struct { const float value; } fixed;
`
	tests := []struct {
		statement string
		want      float32
	}{
		// in[0] squared isn't a float, so only a fused operation leaves its last bits.
		{"x[0] = -in[1]; x[0] += in[0] * in[0];", 0},
		{"x[0] = in[1]; x[0] -= (float)(in[0] * in[0]);", 0},
		{"x[0] = in[1]; x[0] += -(in[0] * in[0]);", 0},
		{"int n = 0, a[2] = {5, 5}; a[next(&n)] = n; x[0] = a[1];", 0},
		{"int n = 0, a[3] = {0, 10, 20}; x[0] = sum(next(&n), &a[next(&n)]);", 21},
		{`for (int i = 0; i < one; i++) _Pragma("unroll") for (int j = 0; j < 3; j++) x[0]++;`, 3},
		{`do _Pragma("unroll") for (int j = 0; j < 3; j++) x[0]++; while (x[0] < 5);`, 6},
		{`__constant char *own[] = {one ? "a" : "b", "cde"}; x[0] = own[one][2] - 'a' + primes[one];`, 7},
		{"fixed f = ((__global const fixed *)in)[one + 1]; x[0] = f.value;", 1},
		{`int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8}, c[16], *kept[20] = {a + 4, b + 4};
			for (int i = 0; i < 16; i++) kept[2 + i] = c + i;
			kept[18] = a + 1, kept[19] = b + 1;
			x[0] = kept[one - 1][-1] + kept[one][-1];`, 12},
	}
	statements := ot.Make(len(tests), func(n int) string { return tests[n].statement })
	const start = "int one = in[2]; which += get_global_id(0);" // PoCL 7 aborts on these loops if it knows them to be uniform
	source := helpers + cases("__global const float *in, __global float *x", start, statements)
	plain, checked := kernelIn(t, deviceWith(t, off), source), kernelIn(t, deviceWith(t, all), source)
	in := []float32{1 + 0x1p-12, 1 + 0x1p-11, 1}
	for n, test := range tests {
		want, got := make([]float32, 1), make([]float32, 1)
		instrumented(t, checked, n, in, got, ocl.GlobalSize(1))
		ot.Check(t, plain.Run(n, in, want, ocl.GlobalSize(1)))
		ot.Check(t, checked.Run(n, in, got, ocl.GlobalSize(1)))
		if got[0] != want[0] || math.Abs(float64(got[0]-test.want)) > 0x1p-24 {
			t.Errorf("%s: got %v, and %v without checks; want %v", test.statement, got[0], want[0], test.want)
		}
	}
}
