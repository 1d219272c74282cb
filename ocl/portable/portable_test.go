package portable

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

func check(source string, target Target, assumed ...string) ([]Finding, error) {
	return Check("k.cl", target, sigparse.Config{
		FS:         fstest.MapFS{"k.cl": {Data: []byte(source)}},
		Predefined: func(name string) (string, bool) { return "1", len(assumed) > 0 && assumed[0] == name },
	})
}

func body(text string) string { return "kernel void k(global int *p) { " + text + " }" }

func params(n int, typ string) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf("%s a%d", typ, i)
	}
	return "kernel void k(" + strings.Join(list, ", ") + ") {}"
}

func guarded(macro, text string) string { return "#ifdef " + macro + "\n" + text + "\n#endif\n" }

func TestRules(t *testing.T) {
	const images = "__IMAGE_SUPPORT__"
	for _, c := range []struct {
		rule          string
		target        Target
		fires, silent string
		assume        string
	}{
		{"version", "1.0", body("float3 v;"), body("float4 v;"), ""},
		{"version", "1.0", body("atomic_add(p, 1);"), "#if __OPENCL_VERSION__ >= 110\n" + body("atomic_add(p, 1);") + "\n#endif", ""},
		{"version", "1.1", body("*p = popcount(*p);"), "int popcount(int x) { return x; }" + body("*p = popcount(*p);"), ""},
		{"version", "1.1", "static int f() { return 1; }", "inline int f() { return 1; }", ""},
		{"version", "1.2", body("*p = ctz(*p);"), body("int ctz = 1, pipe = 2, generic = 3; *p = ctz + pipe + generic;"), ""},
		{"version", "1.2", body("float4 v; v.r = 1;"), body("struct { int r; } v; v.r = 1;"), ""},
		{"version", "1.2", "#define F(...) __VA_ARGS__", "#define F(x) x", ""},
		{"version", "1.2", "global int counter;", "constant int one = 1;", ""},
		{"version", "1.1", "kernel void k(image2d_t i) { read_imagef(i, (int2)(0, 0)); }", "kernel void k(image2d_t i, sampler_t s) { read_imagef(i, s, (int2)(0, 0)); }", images},
		{"double", "1.2", body("double d;"), guarded("cl_khr_fp64", body("double d;")), ""},
		{"double", "3.0", body("*p = M_PI;"), body("*p = M_PI_F; /* double */"), ""},
		{"half", "1.2", body("half h;"), "kernel void k(global half *h) { vstore_half(vload_half(0, &h[1]), 0, h); }", ""},
		{"half", "1.2", "typedef half real; kernel void k(global real *h) { h[0] = 1; }", "typedef half real; kernel void k(global real *h) {}", ""},
		{"half", "1.2", body("*p = 1.0h;"), body("*p = 1.0f;"), ""},
		{"images", "1.2", params(1, "image2d_t"), guarded(images, params(1, "image2d_t")), ""},
		{"atomics", "1.0", body("atom_inc(p);"), guarded("cl_khr_global_int32_base_atomics", body("atom_inc(p);")), ""},
		{"atomics", "1.2", "kernel void k(global ulong *q) { atom_add(&q[1], 1); }", body("atom_add(&p[1], 1);"), ""},
		{"atomics", "3.0", body("atomic_load(p);"), body("atomic_load_explicit(p, memory_order_relaxed, memory_scope_work_group);"), ""},
		{"extension", "1.2", "#pragma OPENCL EXTENSION cl_amd_printf : enable", "#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable", ""},
		{"extension", "1.0", "kernel void k(global uchar *c) { c[0] = 1; }", body("global uchar *c = 0; p[0] = c[0];"), ""},
		{"extension", "3.0", body("*p = work_group_reduce_add(1);"), body("*p = get_global_linear_id();"), ""},
		{"extension", "1.2", "kernel void k(write_only image3d_t i) { write_imagef(i, 0, 0); }", "kernel void k(write_only image2d_t i) { write_imagef(i, 0, 0); }", images},
		{"language", "1.2", body("register int i;"), body("int i;"), ""},
		{"language", "1.2", body("long long i;"), body("unsigned long i;"), ""},
		{"language", "1.2", body(`asm("exit;");`), guarded("__NV_CL_C_VERSION", body(`asm("exit;");`)), ""},
		{"language", "1.2", "int g(int); int f(int x) { return g(x); } int g(int x) { return f(x); }", "int g(int x) { return x; } int f(int x) { return g(g(x)); }", ""},
		{"libc", "1.2", body("memcpy(p, p + 1, 4);"), "void memcpy(global int *a) {}" + body("memcpy(p);"), ""},
		{"libc", "1.2", body("*p = sqrtf(2);"), body("*p = sqrt(2.0f) + erf(1.0f);"), ""},
		{"libc", "1.2", "#include <stdio.h>", guarded("HOST", "#include <stdio.h>"), ""},
		{"host-type", "1.2", params(1, "bool"), body("bool b;"), ""},
		{"host-type", "1.2", params(1, "global size_t *"), params(1, "local size_t *"), ""},
		{"host-type", "1.2", "struct s { global int *q; };" + params(1, "global struct s *"), "struct s { global int *q; };" + body("struct s v;"), ""},
		{"parameters", "1.0", params(5, "float16"), params(4, "float16"), ""},
		{"parameters", "1.2", params(17, "float16"), params(16, "float16"), ""},
		{"parameters", "1.2", params(9, "constant int *"), params(8, "constant int *"), ""},
		{"parameters", "1.2", params(9, "write_only image2d_t"), params(8, "write_only image2d_t"), images},
		{"parameters", "1.2", params(17, "sampler_t"), params(16, "sampler_t"), images},
		{"local-memory", "1.0", body("local int a[4097];"), body("local int a[4096]; local int *q, *r; local int *s = a;"), ""},
		{"local-memory", "1.2", "typedef float4 cell;" + body("const int n = 32; if (*p) {} local cell a[n][n], b[n][n + 1];"), body("local float4 a[32][32], b[32][32];"), ""},
		{"work-group", "1.2", "__attribute__((reqd_work_group_size(64, 1, 1))) " + body(""), "__attribute__((work_group_size_hint(64, 1, 1))) " + body(""), ""},
		{"source", "1.2", "#ifndef cl_khr_fp16\n#error no half\n#endif", "#ifndef cl_khr_fp64\n#error no double\n#endif\n" + body("double d;"), "cl_khr_fp64"},
		{"source", "1.2", params(1, "unknown"), params(1, "int"), ""},
	} {
		found, err := check(c.fires, c.target, c.assume)
		ok := err == nil && len(found) > 0
		for _, f := range found {
			ok = ok && f.Rule == c.rule
		}
		if !ok {
			t.Errorf("%s at %s: got %v, %v; want only %s", c.fires, c.target, found, err, c.rule)
		}
		if found, err := check(c.silent, c.target, c.assume); err != nil || len(found) > 0 {
			t.Errorf("%s at %s: got %v, %v; want nothing", c.silent, c.target, found, err)
		}
	}
}

func TestOneFindingForAFeature(t *testing.T) {
	found, err := check("\n  double f(double x) {\nreturn convert_double(1); }", "1.2")
	const want = "[k.cl:2:3: double needs cl_khr_fp64, which is optional in OpenCL 1.2; guard it with #ifdef cl_khr_fp64 (first of 2 lines) [double]]"
	if got := fmt.Sprint(found); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	if _, err := check("", "2.5"); err == nil {
		t.Error("no error for an unknown target")
	}
	if _, err := Check("none.cl", "1.2", sigparse.Config{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if _, err := check("kernel void k( {", "1.2"); !errors.As(err, new(*sigparse.Error)) {
		t.Errorf("unmatched brackets: %v", err)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("typedef struct s { half h; } t; __attribute__((x)) " + body("local t a[2], *b; for (int i;;) atom_add((global long *)p, i);"))
	f.Add("int __attribute__")
	f.Add("int (*q)[2]; int *f(global int *g) { return f(g); }" + body("static int n, a[n]; struct { int *m; char c; } v = {p}; v.c++; @ pipe; l: goto l;"))
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, "include") || strings.Contains(source, "import") {
			t.Skip("an absolute path would lead to the disk")
		}
		found, _ := check(source, "1.0")
		for _, finding := range found {
			if finding.Lines < 1 || finding.Message == "" {
				t.Errorf("malformed: %#v", finding)
			}
		}
	})
}
