package portable

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/cltest"
)

// A pair is a source that breaks one rule, and one like it that breaks none.
type pair struct {
	rule          string
	target        Target
	fires, silent string
	assume        string
}

func (p pair) check(t *testing.T) {
	t.Helper()
	found, err := check(p.fires, p.target, p.assume)
	if err != nil || len(found) != 1 || found[0].Rule != p.rule {
		t.Errorf("%s at %s: got %v, %v; want one of %s", p.fires, p.target, found, err, p.rule)
	}
	if found, err := check(p.silent, p.target, p.assume); err != nil || len(found) > 0 {
		t.Errorf("%s at %s: got %v, %v; want nothing", p.silent, p.target, found, err)
	}
}

// spaces gives a source whose @ is first no address space, and then the right one.
func spaces(rule, source, space string) pair {
	return pair{rule, "1.2", strings.ReplaceAll(source, "@", ""), strings.ReplaceAll(source, "@", space), ""}
}

// refusals are the pairs that a compiler for OpenCL C 1.2 tells apart too, by the words of its error.
var refusals = map[string][]pair{
	"changes address space": {
		spaces("version", "void f(@ int *q) {}"+body("f(p + 1);"), "global"),
		spaces("version", "void f(int n, @ int q[]) {}"+body("local int a[2][2]; f(1, a[1]);"), "local"),
		spaces("version", "typedef struct { int a[2]; } s; void f(@ int *q) {}"+body("f(((global s *)p)->a);"), "global"),
		spaces("version", body("@ int *q = &p[1];"), "global"),
		spaces("version", body("@ int *q; q = *p ? p : 0;"), "global"),
		spaces("version", body("struct { int n; @ int *q[1]; } v = {1, {p}};"), "global"),
		spaces("version", body("*p = *(@ short *)p;"), "global"),
		spaces("version", "@ int *f(global int *q) { return q; }", "global"),
		spaces("language", "void f(@ const char *s) {}"+body(`f("text");`), "constant"),
		spaces("version", body("@ int *q = {p};"), "global"),
		spaces("version", body("struct { @ int *q; } v = {{p}};"), "global"),
		spaces("version", "global int *f(@ int *q) { return (global int *)q; }", "global"),
		spaces("language", "global int *f(@ int *q) { return q; }", "global"),
		{"language", "1.2", body("int i; p = &i;"), body("p = (void *)0; p = (global int *)0;"), ""},
		{"language", "1.2", body("int a[2]; p = (global int *)a;"), body("int a[2]; p = (global int *)(size_t)a;"), ""},
		{"language", "1.2", "void f(local int *q) {}" + body("f(p);"), "void f(local int *q) {}" + body("local int a[2]; f(a);"), ""},
		{"language", "1.2", body("constant int *q = p;"), body(`constant char *q = "a";`), ""},
		{"language", "1.2", "void f(constant int *q, global int *p) { p = q; }", "void f(constant int *q, constant int *p) { p = q; }", ""},
		{"language", "1.2", body("private int *q = p;"), body("int i; private int *q = &i;"), ""},
	},
	"address space of nested pointer": {
		spaces("language", body("@ int **q = &p;"), "global"),
		{"language", "1.2", body("global int **q = &p; local int ***r = &q;"), body("int **q = (int **)&p;"), ""},
	},
	"non-overlapping address spaces": {
		spaces("version", body("@ int *q = 0; *p = q == p;"), "global"),
		{"language", "1.2", body("local int a[2]; *p = p < a;"), body("*p = p != (void *)0;"), ""},
	},
	"variable length arrays": {
		{"language", "1.2", body("int a[__builtin_clz(*p)];"), body("local int a[32 - __builtin_clz(256)][1 << __builtin_ctz(4)];"), ""},
		{"language", "1.2", body("int a[popcount(7)];"), body("const int n = __builtin_popcount(7); local int a[n];"), ""},
		{"language", "1.2", body("int a[1 ? 4 : *p];"), body("local int b[__builtin_choose_expr(1, 4, *p)];"), ""},
		{"language", "1.2", body("int a[*p + 1];"), "typedef struct { int a, p; } s;" + body("local int a[__builtin_offsetof(s, p)];"), ""},
		{"language", "1.2", body("int a[*p];"), body("int a[sizeof *p];"), ""},
		{"language", "1.2", body("const int n = *p; int a[2][n];"), body("const int n = 2; int a[2][n];"), ""},
		{"language", "1.2", "void f(int n, int (*a)[n]) {}", "void f(int n, int (*a)[2]) {}", ""},
	},
	"constant address space": {
		{"version", "1.2", "global int *p;", "global int *constant p = 0;", ""},
		{"version", "1.2", `constant char *names[] = {"a"};`, `constant char *constant names[] = {"a"};`, ""},
		{"version", "1.2", "const int one = 1;", "typedef constant int fixed; fixed one = 1;", ""},
	},
	"static": {
		{"version", "1.2", body("static constant int one = 1;"), body("constant int one = 1;"), ""},
	},
	"storage class specifier": {
		{"language", "1.2", body("register int i;"), body("int i;"), ""},
	},
	"variadic macros": {
		{"version", "1.2", "#pragma clang diagnostic error \"-Wpedantic\"\n#define F(...) 1\nvoid f(void) {}\n", "#define F(x) 1\n", ""},
	},
	"cannot be used as the type of a kernel parameter": {
		{"host-type", "1.2", params(1, "size_t"), params(1, "ulong"), ""},
	},
}

func TestRulesThatACompilerConfirms(t *testing.T) {
	for _, pairs := range refusals {
		for _, p := range pairs {
			p.check(t)
		}
	}
	if testing.Short() {
		return
	}
	oracle := cltest.Oracle(t)
	if !strings.HasPrefix(oracle.Name, "pthread") && !strings.HasPrefix(oracle.Name, "cpu") {
		t.Skip("the causes are in the words of PoCL's compiler")
	}
	for cause, pairs := range refusals {
		for _, p := range pairs {
			if _, err := oracle.Build(p.fires, "-cl-std=CL1.2"); !strings.Contains(fmt.Sprint(err), cause) {
				t.Errorf("%s: got %v; want a refusal for %q", p.fires, err, cause)
			}
			program, err := oracle.Build(p.silent, "-cl-std=CL1.2")
			if err != nil {
				t.Errorf("%s: %v", p.silent, err)
				continue
			}
			program.Release()
		}
	}
}

func TestRulesByType(t *testing.T) {
	const (
		generic = "__opencl_c_generic_address_space"
		globals = "__opencl_c_program_scope_global_variables"
		held    = "const memory_order a = memory_order_acquire, b = *p ? a : memory_order_relaxed;"
		fields  = "typedef struct { ulong n; uchar c; float4 v; half h; } s;"
	)
	fence := func(order string) string {
		return body("atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, " + order + ", memory_scope_work_group);")
	}
	for _, p := range []pair{
		{"extension", "3.0", body("int *q = p;"), guarded(generic, body("int *q = p;")), ""},
		{"language", "3.0", body("private int *q = p;"), body("int *q = p;"), generic},
		{"language", "3.0", "int *f(constant int *q) { return q; }", "int *f(local int *q) { return q; }", generic},
		{"extension", "3.0", "global int *p;", "const sampler_t s = 0;", "__IMAGE_SUPPORT__"},
		{"extension", "3.0", body("static int n;"), body("static constant int n = 1;"), ""},
		{"language", "3.0", body("int a[*p];"), "global int *q;" + body("static int n;"), globals},
		{"version", "1.2", body("extern constant int n;"), "extern constant int n;" + body("extern int f(void);"), ""},
		{"version", "1.2", body("p = NULL;"), "#ifndef NULL\n#define NULL 0\n#endif\n" + body("p = NULL;"), ""},
		{"language", "3.0", body("auto int i;"), body("p = NULL;"), ""},
		{"parameters", "1.1", params(129, "char"), params(128, "char"), ""},
		{"parameters", "3.0", params(129, "char"), params(128, "char"), ""},
		{"parameters", "1.0", params(257, "char"), params(256, "char"), ""},
		{"parameters", "3.0", params(65, "write_only image2d_t"), params(64, "write_only image2d_t"), "__IMAGE_SUPPORT__"},
		{"atomics", "3.0", fence("memory_order_seq_cst"), fence("*p ? memory_order_acquire : (memory_order_release)"), ""},
		{"atomics", "3.0", body("atomic_load_explicit(p, memory_order_acquire, memory_scope_work_group);"), fence("memory_order_acq_rel"), ""},
		{"atomics", "3.0", body(held + "atomic_load_explicit(p, b, memory_scope_work_group);"), body(held + "atomic_work_item_fence(0, b, memory_scope_work_group);"), ""},
		{"language", "3.0", "global int *f(int *q) { return q; }", "global int *f(int *q) { return (global int *)q; }", generic},
		{"language", "3.0", body("int **q = &p;"), body("int *q = p; *p = q == p;"), generic},
		{"atomics", "1.2", body("struct { global ulong *n; } v; atom_inc(v.n);"), body("struct { ulong n; global int *i; } v; atom_inc(v.i);"), ""},
		{"atomics", "1.0", body("local int a[2]; atom_inc(1 + a);"), body("local int a[2]; atom_inc(a[0] + p);"), "cl_khr_global_int32_base_atomics"},
		{"version", "1.2", body("*p = vload4(0, p).r;"), body("struct { int r; } v[1]; *p = v->r;"), ""},
		{"half", "1.2", body("*p = *(global half *)p;"), body("*p = sizeof(*(global half *)p);"), ""},
		{"half", "1.2", body("*p = (half)1;"), "void f(global half h[]) { h = &(h[1]); }", ""},
		{"extension", "1.0", fields + "void f(global s *q) { q->c++; }", fields + "void f(global s *q) { q->n = q->c; }", "cl_khr_fp16"},
		{"extension", "1.0", "void f(global uchar2 *q) { q[0].x = 1; }", "void f(uchar2 v, uchar c) { v.x = c = 1; }", ""},
		{"language", "1.2", "__attribute__((overloadable)) int f(int x) { return f(x); }",
			"__attribute__((overloadable)) int f(int x) { return x; } __attribute__((overloadable)) int f(long x) { return f((int)x); }", ""},
		{"local-memory", "1.0", body("enum { N = 64 }; local int a[N][N], *local q;"), body("enum { N = 64 }; local int a[N][N], *q;"), ""},
		{"source", "1.2", body("local int a[UNKNOWN];"), body("local thing *a;"), ""},
		{"version", "1.2", body("queue_t q;"), body("struct pipe { int queue_t; } v; goto generic; generic:;"), ""},
	} {
		p.check(t)
	}
}

func TestExplicitAtomicsWithoutScope(t *testing.T) {
	for _, call := range []string{
		"atomic_load_explicit(p", "atomic_flag_clear_explicit(p", "atomic_store_explicit(p, 1", "atomic_fetch_add_explicit(p, 1",
		"atomic_compare_exchange_weak_explicit(p, p, 1, memory_order_relaxed",
	} {
		call += ", memory_order_relaxed"
		pair{"atomics", "3.0", body(call + ");"), body(call + ", memory_scope_work_group);"), ""}.check(t)
	}
}

func TestCodeThatIsNotUnderstood(t *testing.T) {
	for _, p := range []pair{
		{"double", "1.2", body("@ (double)1;"), body("int pipe; @ pipe;"), ""},
		{"libc", "1.2", body("int i = @ strlen(p);"), body("int i = @ p->strlen(p);"), ""},
		{"version", "1.2", "int f(@) { return ctz(1); }", "int ctz(@) { return 1; } int f() { return ctz(1); }", ""},
		{"version", "1.2", "constant int @ = ctz(1);", "constant int @ = clz(1);", ""},
		{"atomics", "1.0", body("@ atom_inc(p);"), body("@ atom_inc;"), ""},
		{"language", "1.2", "int f(@) { @ f(); }", "int f(@) { @ g(); }", ""},
		{"source", "1.2", body("local int @;"), body("@ (local int *)p;"), ""},
	} {
		p.check(t)
	}
}

func TestTheFirstUseGivesThePosition(t *testing.T) {
	// The constant is found among the tokens, after the variable is found in the tree.
	found, err := check(body("*p = 1.0h;\nhalf h;\nh = 2.0h;"), "1.2")
	if err != nil || len(found) != 1 || found[0].Pos.Line != 1 || found[0].Lines != 3 || !strings.HasPrefix(found[0].Message, "the constant 1.0h") {
		t.Errorf("got %v, %v", found, err)
	}
}
