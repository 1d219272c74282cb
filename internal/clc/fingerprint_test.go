package clc

import "testing"

func TestFingerprintChangesWithWhatAKernelConsults(t *testing.T) {
	const other = "__kernel void other(__global int *x) { _Pragma(\"unroll N\") for (int i = 0; i < N; i++) x[i] = 0; }\n"
	for text, changes := range map[string]bool{
		"__kernel void k(__global int *x) { *x = 1; }":                                                          false,
		"int f(void) { return N; }\n__kernel void k(__global int *x) { *x = 1; }":                               false,
		"__kernel void k(__global int *x) {\n#pragma unroll 4\nfor (int i = 0; i < 4; i++) x[i] = 1; }":         false,
		"int g(void) { return N; } int f(void) { return g(); }\n__kernel void k(__global int *x) { *x = f(); }": true,
		"__kernel void k(__global int *x) { other(x); }":                                                        true,
		"__constant int n = N;\n__kernel void k(__global int *x) { *x = n; }":                                   true,
		"__kernel __attribute__((reqd_work_group_size(N, 1, 1))) void k(__global int *x) {}":                    true,
		"__kernel void k(__global int *x) {\n#if N > 1\n*x = 1;\n#endif\n}":                                     true,
		"#if N > 1\n#pragma OPENCL FP_CONTRACT OFF\n#endif\n__kernel void k(__global float *x) {}":              true,
		"#if N > 1\n#pragma clang fp reassociate(on)\n#endif\nvoid f(void) {}\n__kernel void k(void) {}":        true,
		"void f(void) {\n#if N > 1\n#pragma clang optimize off\n#endif\n}\n__kernel void k(void) {}":            true,
		"__kernel void k(__global int *x) {\n#pragma unroll N\nfor (int i = 0; i < 4; i++) x[i] = 1; }":         true,
	} {
		one, two := read(t, "k.cl", "#define N 1\n"+other+text).Fingerprint("k"), read(t, "k.cl", "#define N 2\n"+other+text).Fingerprint("k")
		if same := one == two && one != ""; same == changes {
			t.Errorf("%s: the fingerprints are %q and %q", text, one, two)
		}
	}
}
