package clc

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

func unitOf(t *testing.T, text string) *Unit {
	t.Helper()
	src, err := cpp.Run([]cpp.Source{{Name: "t.cl", Text: text}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	u, failure := Read(src, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	return u
}

func TestForeignCodeProvesNothing(t *testing.T) {
	for before, known := range map[string]bool{
		"namespace m { float sin(float &x) { return x = 1; } } using namespace m;": false,
		`extern "C" { void f(); }`:                                         false,
		"template <class T> T sin(T &x) { return x; }":                     false,
		"#pragma redefine_extname sin other\n":                             false,
		`_Pragma("weak sin = other")`:                                      false,
		"typedef int class; class f(void) { return 1; }\n#pragma unroll\n": true,
	} {
		k := unitOf(t, before+"kernel void k(global float *x) { sin(x[0]); }").Kernels().Kernel("k")
		if k.Usage.Known != known || k.Needs.Complete != known || k.Params[0].Use.ReadOnly != known {
			t.Errorf("after %s: %+v, %+v", before, k.Usage, k.Params[0].Use)
		}
	}
}

func TestDeclarationWithoutATypeProvesNothing(t *testing.T) {
	k := unitOf(t, "kernel void k(global int *x) { const old = x[0]++; }").Kernels().Kernel("k")
	if k.Usage.Known || k.Params[0].Use.ReadOnly {
		t.Errorf("%+v, %+v", k.Usage, k.Params[0].Use)
	}
}

func TestUnknownLayoutIsAnError(t *testing.T) {
	for _, pragma := range []string{
		"#pragma options align=packed", `_Pragma("align=packed")`, "#pragma ms_struct on", "#pragma pack(1) more", "#pragma pack(UNKNOWN)",
		"#pragma pack(push, 1, label)",
	} {
		set := unitOf(t, "struct a { char c; int i; };\n"+pragma+`
			struct b { char c; int i; };
			kernel void early(struct a x) {}
			kernel void late(global struct b *x) {}`).Kernels()
		if early, late := set.Kernel("early"), set.Kernel("late"); early.Err != nil || late.Err == nil || !strings.Contains(late.Err.Msg, "not supported") {
			t.Errorf("%s: got %v and %v", pragma, early.Err, late.Err)
		}
	}
	if k := unitOf(t, "struct s { static int n; int i; }; kernel void k(struct s x) {}").Kernels().Kernel("k"); k.Err == nil {
		t.Error("a static member has a place")
	}
}

func TestVariables(t *testing.T) {
	for want, sources := range map[sig.Variables][]string{
		sig.NoVariables: {
			"constant int t[2][2] = {0}; const sampler_t s = 0; struct a { int n; }; enum { e }; typedef int i; int f(global int *);",
			"void f(int a[static 1]) { static constant int n = 1; constant static int m = 2; }", "constant char *constant name = 0;",
			"static global int *f(int &x);", "struct s { int a @ 1; };",
			"void f(void) { static constant char *constant a = 0, *constant b = 0, c = 2 * 3; }",
			"typedef struct { int n; } s; constant s one = (s){1}; constant int *constant p = (constant int[]){1};",
		},
		sig.ReadOnlyVariables: {
			"const global int t[] = {1};", "global int t[2][2]; int f(int i) { return abs(t[i][0]) + 1; }", "void f(void) { static const int n = 1; }",
		},
		sig.UnknownVariables: {
			"namespace m { int n; }", "void f(void) { extern int g(void); }",
			"class c { int n; }; c one{5};", "class c {}; int n(5);", "class c {}; constant int m = 5; int n(m);", "class c {}; auto n = 5;",
		},
		sig.WrittenVariables: {
			"int n; void f(void) { n++; }", "int n; void f(void) { --((n)); }", "global int t[2]; void f(void) { (t[1]) |= 1; }",
			"global int t[2]; void f(void) { g(t); }", "global int t[2][2]; void f(void) { g(t[0]); }", "int n; global int *constant p = &n;",
			"int2 v; void f(void) { v.x = 1; }", "struct { int a[1]; } s; void f(void) { g(s.a); }", "constant int *p; void f(void) { p = 0; }",
			"void f(void) { static int n; }", "void f(void) { static constant int *p; }", "global int n @ 3;",
			"void f(void) { static const int n = 1, *p = 0; }", "global int *const p = (global int[]){5};",
			"int n; void f(void) { ++__extension__ n; }", "int n, m; void f(void) { __builtin_choose_expr(1, n, m) = 1; }",
			"int n; void f(void) { _Generic(0, int: n)++; }",
		},
	} {
		for _, source := range sources {
			if got, _ := unitOf(t, source).Variables(); got != want {
				t.Errorf("%s: got %d, want %d", source, got, want)
			}
		}
	}
}
