package sigparse

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

func signatures(kernels []Kernel) string {
	var all []string
	for _, k := range kernels {
		var params []string
		for _, p := range k.Params {
			params = append(params, p.String()+" "+p.Name)
		}
		all = append(all, k.Name+"("+strings.Join(params, ", ")+")")
	}
	return strings.Join(all, " ")
}

var signatureCases = []struct{ source, want string }{
	{"kernel void a(void) {} void __kernel b() {} void c() {}", "a() b()"},
	{"kernel void k(float const global *restrict a, unsigned n, long unsigned int m, signed char c) {}", "k(__global const float* a, uint n, ulong m, char c)"},
	{"kernel void k(constant float a[], local volatile int b[const 4], global float (*c)[4], global int d[][2][3]) {}", "k(__constant float* a, __local volatile int* b, __global float[4]* c, __global int[2][3]* d)"},
	{"typedef float a; typedef a b, *c; typedef global b *d; kernel void k(d x, global b *a) {}", "k(__global b* x, __global b* a)"},
	{"kernel void k(image2d_t a, __write_only image3d_t b, sampler_t s, global half *h) {}", "k(__read_only image2d_t a, __write_only image3d_t b, sampler_t s, __global half* h)"},
	{"kernel void k(write_only pipe int a, pipe float4 b, int pipe) {}", "k(__write_only pipe int a, __read_only pipe float4 b, int pipe)"},
	{"struct s; enum e {A}; kernel void k(global struct s *a, enum e b, global void *c) {}", "k(__global struct s* a, enum e b, __global void* c)"},
	{"kernel void k(int); kernel void other(int a); void k(int b) {}", "k(int b)"},
	{"kernel void a(int n); kernel void b(float); kernel void a(int m);", "a(int m) b(float )"},
	{"__kernel_exec(64, float4) void (k)(int (a), int b __attribute__((unused)), int c) {}", "k(int a, int b, int c)"},
	{"struct r { int a; } f(void) {} kernel void k(struct r a) {}", "k(struct r a)"},
	{"@ junk; typedef mystery t; struct b { int x : 1; }; _Static_assert(1, \"\"); kernel void k(int a) { ` }", "k(int a)"},
}

func TestSignatures(t *testing.T) {
	for _, tc := range signatureCases {
		kernels, err := Parse(tc.source, Config{})
		if got := signatures(kernels); err != nil || got != tc.want {
			t.Errorf("%s:\n got %s (%v)\nwant %s", tc.source, got, err, tc.want)
		}
	}
}

func TestWorkGroupSize(t *testing.T) {
	const attribute = "__attribute__((vec_type_hint(float), __reqd_work_group_size__(N * 2, (1 ? 4 : 0), sizeof(short))))"
	for _, source := range []string{
		"@ kernel void k() {}", "kernel @ void k() {}", "kernel void @ k() {}", "kernel void k() @ {}",
		"kernel void k() @; kernel void k() {}",
	} {
		kernels, err := Parse("enum { N = 8 };"+strings.Replace(source, "@", attribute, 1), Config{})
		if err != nil || kernels[0].WorkGroupSize != [3]int{16, 4, 2} {
			t.Errorf("%s: got %+v, %v", source, kernels, err)
		}
	}
}

func TestErrorIsForOneKernel(t *testing.T) {
	doubling := "struct s0 { int a; };"
	chain := "typedef int t0;"
	for i := 1; i <= 100; i++ {
		doubling += fmt.Sprintf("struct s%d { struct s%d a, b; };", i, i-1)
		chain += fmt.Sprintf("typedef t%d t%d[1];", i-1, i)
	}
	for _, tc := range []struct{ types, params, want string }{
		{"", "global real *a", "<source>:2:24: kernel bad: unknown type name real"},
		{"", "int a int b", `<source>:2:23: kernel bad: unexpected "int"`},
		{"", "int a, ...", `unexpected "..."`},
		{"", "float *a", "the pointer a must be __global"},
		{"", "long long a", "no type long long"},
		{"typedef real t;", "t a", "<source>:1:9: kernel bad: unknown type name real"},
		{"struct s { int a : 3; };", "global struct s *a", "<source>:1:18: kernel bad: OpenCL C has no bit-fields"},
		{"typedef struct s t; struct s { int a[N]; };", "global t *a", "N is not a known integer constant"},
		{"struct s { struct s a; };", "struct s a", "has no size"},
		{"struct s { char a[1<<30][4]; };", "struct s a", "larger than"},
		{"typedef int t __attribute__((mode(QI)));", "t a", "mode is not supported"},
		{doubling, "struct s100 a", "more than 65536 parts"},
		{chain, "global t100 *a", "nested more than 64 deep"},
		{"", "int " + strings.Repeat("(", 100000) + "a" + strings.Repeat(")", 100000), "nested more than 64 deep"},
		{"", "global int a[" + strings.Repeat("sizeof(int[", 1000) + "1" + strings.Repeat("])", 1000) + "]", "nested more than 64 deep"},
	} {
		kernels, err := Parse(tc.types+"\nkernel void bad("+tc.params+") {}\nkernel void good(int a) {}", Config{})
		if e, ok := errors.AsType[*Error](err); !ok || !strings.Contains(e.Error(), tc.want) {
			t.Errorf("%.40s: got %v, want %s", tc.params, err, tc.want)
		}
		if signatures(kernels) != "bad() good(int a)" || kernels[0].Err == nil || kernels[1].Err != nil || !kernels[1].Usage.Known {
			t.Errorf("%.40s: got %+v", tc.params, kernels)
		}
	}
}

func TestErrorForTheSource(t *testing.T) {
	for source, want := range map[string]string{
		"kernel void k() {}\n#error no":  "<source>:2:2: #error no",
		"kernel void k() {\n":            `<source>:1:17: "{" is never closed`,
		"kernel void k() { a[1); }":      `<source>:1:22: unexpected ")"`,
		strings.Repeat("#if 1\n", 10000): "<source>:257:2: limit exceeded: conditionals nested more than 256 deep",
	} {
		kernels, err := Parse(source, Config{})
		if e, ok := errors.AsType[*Error](err); !ok || kernels != nil || e.Error() != want ||
			errors.Is(err, cpp.ErrLimit) != strings.Contains(want, "limit") {
			t.Errorf("got %v, %v; want %s", kernels, err, want)
		}
	}
	if _, err := ParseFile("none.cl", Config{FS: fstest.MapFS{}}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a missing file", err)
	}
}

const particles = `#include "my types.h"
int n; // not the doc

/**
 * step moves each particle by a café's width.
 */
KERNEL void step(global particle *p, \
	real dt, write_only image2d_t out) { p[get_global_id(0)].pos.x += dt; }

// Not this.

// One.
/// Two.
kernel void second() {}`

func parseParticles(t *testing.T, save func(string) string) []Kernel {
	t.Helper()
	kernels, err := ParseFile("my src/a.cl", Config{
		Defines: map[string]string{"real": "float", "KERNEL": "kernel"},
		FS: fstest.MapFS{
			"my src/a.cl": {Data: []byte(save(particles))},
			"my src/my types.h": {Data: []byte(save(
				"// é\ntypedef struct node particle;\nstruct node { char tag; float3 pos; global particle *next; };"))},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return kernels
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	want := parseParticles(t, strings.Clone)
	k := want[0]
	if k.Doc != "step moves each particle by a café's width." || want[1].Doc != "One.\nTwo." {
		t.Errorf("got the docs %q and %q", k.Doc, want[1].Doc)
	}
	fields := k.Params[0].Type.Elem.Fields
	if got := fmt.Sprint(k.Pos, k.Params[1].Pos, fields[1].Pos); got != "my src/a.cl:7:13 my src/a.cl:8:7 my src/my types.h:3:32" {
		t.Errorf("got the positions %s", got)
	}
	if next := fields[2]; next.Offset != 32 || !reflect.DeepEqual(next.Type.Elem, &Type{Kind: Opaque, Name: "particle"}) {
		t.Errorf("got the field %+v, to %+v", next, next.Type.Elem)
	}
	wide := func(low, high int) func(string) string {
		return func(s string) string {
			var b []byte
			for _, u := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(s, "\n", "\r\n"))) {
				b = append(b, byte(u>>low), byte(u>>high))
			}
			return string(b)
		}
	}
	for name, save := range map[string]func(string) string{
		"final newline": func(s string) string { return s + "\n" },
		"CRLF":          strings.NewReplacer("\n", "\r\n").Replace,
		"CR":            strings.NewReplacer("\n", "\r").Replace,
		"BOM":           func(s string) string { return "\ufeff" + s },
		"UTF-16 LE":     wide(0, 8),
		"UTF-16 BE":     wide(8, 0),
	} {
		if got := parseParticles(t, save); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	latin1 := strings.NewReplacer("é", "\xe9").Replace
	want[0].Doc = latin1(k.Doc)
	if got := parseParticles(t, latin1); !reflect.DeepEqual(got, want) {
		t.Errorf("Latin-1: got %+v", got)
	}
}

func TestJSON(t *testing.T) {
	kernels := parseParticles(t, strings.Clone)
	bad, _ := Parse("kernel void k(what a) {}", Config{})
	kernels = append(kernels, bad...)
	data, err := json.Marshal(kernels)
	if err != nil {
		t.Fatal(err)
	}
	var got []Kernel
	if err := json.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, kernels) {
		t.Errorf("got %+v, %v from %s", got, err, data)
	}
	for _, want := range []string{`"space":"global"`, `"access":"write_only"`, `"kind":"vector"`, `"by_id":true`} {
		if !strings.Contains(string(data), want) {
			t.Errorf("%s is missing from %s", want, data)
		}
	}
	if err := json.Unmarshal([]byte(`{"kind":"tensor"}`), new(Type)); err == nil {
		t.Error("an unknown kind was accepted")
	}
}

const library = `#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCALE(x) ((x) * FACTOR)
#define GONE 1
#undef GONE
typedef struct { float a[2]; } pair;
enum mode { FAST = 1 << 2 };
#pragma pack(push, 1)
static struct tight { char c; int i; } make(void) { struct tight secret = {0}; return secret; }
#pragma pack(pop)
constant float table[2] = {12345, 2}, other = 12345;
static constant int hidden = 12345;
constant sampler_t nearest = CLK_FILTER_NEAREST;
float twice(pair p);
float twice(pair p) { return SCALE(p.a[0]) + 12345; }
size_t row(void) { return get_global_id(1); }
void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
void clear(global float *p) { *p = 0; }
kernel void own(global float *p) { clear(p); }
`

const libraryUser = `kernel void k(global float *p, global float *q, struct tight t) {
	pair v = {{SCALE(table[1]), other + FAST}};
	clear(q);
	p[row()] = twice(v);
}`

func libraryInterface(t *testing.T) Interface {
	t.Helper()
	lib, err := ParseInterface(library, Config{Defines: map[string]string{"FACTOR": "2"}})
	if err != nil {
		t.Fatal(err)
	}
	return lib
}

func TestInterface(t *testing.T) {
	lib := libraryInterface(t)
	for _, private := range []string{"12345", "secret", "hidden", "make", "own", "GONE", "nearest"} {
		if strings.Contains(lib.Header, private) {
			t.Errorf("the header holds %s:\n%s", private, lib.Header)
		}
	}
	got := make(map[string]string)
	for name, usage := range lib.Funcs {
		got[name] = usage.summary()
	}
	if want := map[string]string{"twice": "", "row": "y1", "sync": "G", "clear": ""}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	kernels, err := Parse(lib.Header+libraryUser, Config{Linked: lib.Funcs})
	if err != nil {
		t.Fatal(err)
	}
	if k := kernels[0]; k.Usage.summary() != "y1" || k.Params[0].Use != (Use{NoID: [3]bool{true, false, true}}) || k.Params[1].Use != (Use{}) || k.Params[2].Type.Size != 5 {
		t.Errorf("got %+v", k)
	}
	if kernels, err = Parse(lib.Header+libraryUser, Config{}); err != nil || kernels[0].Usage.Known {
		t.Errorf("without Linked: got %+v, %v", kernels, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(library + libraryUser)
	f.Add(tenLines)
	for _, tc := range signatureCases {
		f.Add(tc.source)
	}
	for _, tc := range useCases {
		f.Add(tc.helpers + "\nkernel void k(global float *p, global int *q, int n) { int i = get_global_id(0); " + tc.body + " }")
	}
	for seed := range uint64(4) {
		g := newGenerator(seed)
		f.Add(g.types(3) + "kernel void k(global T2 *p, " + g.parameter("a") + ") {}")
	}
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, `"/`) || strings.Contains(source, "</") {
			t.Skip("an absolute path would lead to the disk")
		}
		cfg := Config{FS: fstest.MapFS{}}
		kernels, err := Parse(source, cfg)
		if _, ok := errors.AsType[*Error](err); err != nil && !ok {
			t.Errorf("the error %v has no position", err)
		}
		for _, k := range kernels {
			for _, p := range k.Params {
				if u := p.Use; p.Type == nil || !k.Usage.Known && u != (Use{}) || u.Overwritten && (u.ReadOnly || !u.Always) || u.Unused && u.ByID {
					t.Errorf("%s has the parameter %+v", k.Name, p)
				}
			}
		}
		if _, libErr := ParseInterface(source, cfg); libErr != nil && err == nil {
			t.Errorf("only ParseInterface fails: %v", libErr)
		}
	})
}
