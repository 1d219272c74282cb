package needs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

const overloadable = "__attribute__((overloadable)) "

func read(t *testing.T, source string, linked map[string]sig.Usage) *clc.Unit {
	t.Helper()
	flat, err := cpp.Run([]cpp.Source{{Name: "<source>", Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(flat, linked)
	if failure != nil {
		t.Fatal(failure)
	}
	return unit
}

func kernel(body string) string {
	return "\nkernel void k(read_only image2d_t m, write_only image2d_t w, sampler_t s, int n) { int2 at = 0; " + body + " }"
}

func inOneSource(t *testing.T, helpers, body string) sig.Needs {
	t.Helper()
	return read(t, helpers+kernel(body), nil).Kernels().Kernel("k").Needs
}

func linkedTo(t *testing.T, library sig.Interface, body string) sig.Needs {
	t.Helper()
	unit := read(t, library.Header+kernel(body), library.Funcs)
	unit.Link(library)
	return unit.Kernels().Kernel("k").Needs
}

// spell gives each use as its image, its texel, ? if it is conditional, and its sampler.
func spell(n sig.Needs) string {
	var uses []string
	for _, u := range n.Images {
		use := fmt.Sprint([]string{"m", "w"}[u.Param], ":", u.Texel, map[sig.ImageKind]string{sig.HiddenUse: "hidden", sig.TypeQuery: "type"}[u.Kind])
		if u.Conditional {
			use += "?"
		}
		if u.Linear {
			use += " linear"
		}
		if u.Sampler != 0 {
			use += fmt.Sprint(" by ", u.Sampler)
		}
		uses = append(uses, use)
	}
	return strings.Join(uses, ", ")
}

func TestImageUses(t *testing.T) {
	const pair = overloadable + "void f(image2d_t p, float x, long y) { read_imagef(p, (int2)0); }" +
		overloadable + "void f(image2d_t p, uint x, long y) { read_imageui(p, (int2)0); }"
	for _, test := range []struct{ helpers, body, want string }{
		{"", "get_image_width(m); (void)w; n = sizeof(read_imagei(m, at));", ""},
		{"", "write_imageh(w, at, read_imagei((m), s, at));", "m:i by 3, w:f"},
		{"", "__typeof__(read_imagef(m, at)) v = convert_float4(read_imageui(m, at));", "m:ui"},
		{"enum { smooth = CLK_FILTER_LINEAR };", "read_imagei(m, CLK_ADDRESS_NONE | smooth, at);", "m:i linear"},
		{"", "auto v = read_imageui(m, at); const auto u = w;", "m:ui, w:hidden"},
		{"", "read_imagef(m, at); read_imageui(m, at);", "m:f, m:ui"},
		{"", "if (n) return; read_imagef(m, at);", "m:f"},
		{"", "n ? read_imagef(m, at).x : read_imageui(m, at).x;", "m:f?, m:ui?"},
		{"", "if (sizeof(int) == 4) read_imagef(m, at); else read_imageui(m, at);", "m:f"},
		{"", "switch (get_image_channel_data_type(m)) { case 1: read_imagei(m, at); }", "m:type, m:i?"},
		{"", "{ int m = 0; m++; } struct { int w; } v; v.w = 0;", ""},
		{"", `asm("nop"); read_imageui(m, at);`, "m:ui"},
		{"", `asm("tex" : : "l"(m));`, "m:hidden"},
		{"", "acme_read(m);", "m:hidden"},
		{"", "uint (^f)(void) = ^{ return read_imageui(m, at).x; }; f();", "m:ui"},
		{"float f(image2d_t p, int u) { if (u) return read_imageui(p, (int2)0).x; return read_imagef(p, (int2)0).x; }", "f(m, n);", "m:ui?, m:f?"},
		{"void g(sampler_t a, image2d_t b) { read_imageui(b, a, (float2)0); } void f(image2d_t p, sampler_t q) { g(q, p); }", "f(m, s);", "m:ui by 3"},
		{"void f(image2d_t p, sampler_t q) { read_imagei(p, q, (float2)0); }", "f(m, CLK_ADDRESS_NONE | CLK_FILTER_LINEAR);", "m:i linear"},
		{"constant sampler_t l = CLK_FILTER_LINEAR; void f(image2d_t p) { read_imagei(p, l, (float2)0); }", "f(m);", "m:i linear"},
		{"", "const sampler_t l = (CLK_FILTER_LINEAR), o = l; read_imagei(m, o, at);", "m:i linear"},
		{"", "read_imagei(m, 0x22, at); read_imageui(m, 0x12, at);", "m:i linear, m:ui"},
		{"", "const sampler_t l = 0 ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST; read_imagei(m, l, at);", "m:i"},
		{pair, "f(m, 1.0f, 1L);", "m:f"},
		{pair, "f(m, 1u, 1);", "m:ui"},
		{overloadable + "void f(image2d_t p, int x) { read_imagei(p, (int2)0); }" + overloadable + "void f(image2d_t p, float x) { read_imagef(p, (int2)0); }",
			"f(m, (short)1);", "m:i"},
		{overloadable + "void f(image2d_t p, const int *x) { read_imagei(p, (int2)0); }" + overloadable + "void f(image2d_t p, float *x) { read_imagef(p, (int2)0); }",
			"f(m, &n);", "m:i"},
		{pair, "f(m, acme(), 1);", "m:f?, m:ui?"},
		{overloadable + "void f(read_only image2d_t p) { read_imagei(p, (int2)0); }" +
			overloadable + "void f(write_only image2d_t p) { write_imagef(p, (int2)0, 0); }", "f(w); f(m);", "w:f, m:i"},
		{overloadable + "float4 read_imagef(image2d_t p, int x, int y, int z) { return convert_float4(read_imageui(p, (int2)0)); }", "read_imagef(m, 0, 0, 0);", "m:ui"},
		{overloadable + "float4 read_imagef(image2d_t p) { return 0; }", "read_imagef(m, s, at);", "m:f by 3"},
		{"void f(image2d_t p) { f(p); }", "f(m);", "m:hidden"},
	} {
		if got := spell(inOneSource(t, test.helpers, test.body)); got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.helpers, test.body, got, test.want)
		}
		if got := spell(linkedTo(t, read(t, test.helpers, nil).Interface(), test.body)); got != test.want {
			t.Errorf("%s %s, linked: got %q, want %q", test.helpers, test.body, got, test.want)
		}
	}
}

func TestCodeThatIsNotAtHand(t *testing.T) {
	const body = "f(m); write_imagei(w, at, 0);"
	old := read(t, "void f(image2d_t p) { read_imagef(p, (int2)0); }", nil).Interface()
	old.Needs = nil
	for name, needs := range map[string]sig.Needs{
		"an old library": linkedTo(t, old, body),
		"a prototype":    inOneSource(t, "void f(image2d_t p);", body),
		"a weak symbol":  inOneSource(t, "__attribute__((weak)) void f(image2d_t p) { read_imagef(p, (int2)0); }", body),
	} {
		if needs.Complete || !needs.Hides(0) || needs.Texel(0) != "" || needs.Texel(1) != "i" {
			t.Errorf("%s: got %+v", name, needs)
		}
	}
}

func TestLibraryThatCallsOutside(t *testing.T) {
	const (
		inner = `void g(sampler_t q, image2d_t p) { float t[100]; read_imageui(p, q, (float2)0); }
		void h(image2d_t p) { read_imagef(p, (int2)0); }`
		prototypes = "void g(sampler_t q, image2d_t p); void h(image2d_t p); void missing(image2d_t p);"
	)
	for _, test := range []struct {
		outer, want string
		most        int
		complete    bool
	}{
		{"g(q, p); g(q, p);", "m:ui by 3", 800, true},
		{"g(CLK_FILTER_LINEAR, p);", "m:ui linear", 400, true},
		{"if (n) { h(p); return; } read_imagei(p, (int2)0);", "m:i?, m:f?", 0, true},
		{"missing(p); h(p);", "m:hidden, m:f", 0, false},
	} {
		outer := read(t, prototypes+"void f(int n, image2d_t p, sampler_t q) {"+test.outer+"}", nil).Interface()
		second := read(t, inner, nil).Interface()
		both, own := read(t, outer.Header+second.Header+kernel("f(n, m, s);"), nil), read(t, outer.Header+inner+kernel("f(n, m, s);"), nil)
		both.Link(outer)
		both.Link(second)
		own.Link(outer)
		for where, unit := range map[string]*clc.Unit{"a library": both, "the program": own} {
			got := unit.Kernels().Kernel("k").Needs
			if spell(got) != test.want || got.Private.Most != test.most || got.Complete != test.complete {
				t.Errorf("%s, defined in %s: got %q in %+v", test.outer, where, spell(got), got)
			}
		}
	}
}

func TestRecursionThroughALibraryEnds(t *testing.T) {
	library := read(t, "void g(image2d_t p); void f(image2d_t p) { g(p); g(p); }", nil).Interface()
	library.Header += "void g(image2d_t p) { f(p); }"
	if needs := linkedTo(t, library, "f(m);"); needs.Complete || !needs.Hides(0) {
		t.Errorf("got %+v", needs)
	}
}

func TestQueue(t *testing.T) {
	const helpers = `void launch(void) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }
	void f(void) { launch(); }
	void g(void) {}`
	for body, want := range map[string]bool{"g();": false, "f();": true, "if (n) get_default_queue();": true} {
		if one, linked := inOneSource(t, helpers, body), linkedTo(t, read(t, helpers, nil).Interface(), body); one.Queue != want || linked.Queue != want {
			t.Errorf("%s: got %t, and %t with a library", body, one.Queue, linked.Queue)
		}
	}
}

func TestAnArrayOfUnknownLengthCountsAsLarge(t *testing.T) {
	for _, body := range []string{"int t[] = {[49999] = 0}; n = t[n];", "int t[sizeof(1.0f) * 12500]; t[n] = 1;"} {
		if got := inOneSource(t, "", body); got.Private.Most < 200_000 {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestPrivateMemory(t *testing.T) {
	const array = "float t[100]; t[n] = 1; n = t[n + 1];"
	long := strings.Repeat("n = n * n + 1;", 20)
	for _, test := range []struct {
		helpers, body          string
		most, inlined, largest int
	}{
		{"", "float4 v; local float l[100]; constant int c[8] = {1}; l[n] = c[n];", 0, 0, 0},
		{"", array, 400, 400, 400},
		{"", `asm("nop");` + array, 400, 400, 400},
		{"", "{" + array + "} if (n) {" + array + "}", 800, 800, 400},
		{"", "if (0) {" + array + "}", 0, 0, 0},
		{"", "float t[100]; t[1] = n; n = t[1] + sizeof t;", 400, 0, 0},
		{"", "float t[100]; t[n] = n;", 400, 0, 0},
		{"", "const int t[100] = {1}; n = t[n] + t[n + 1];", 400, 0, 0},
		{"", "float t[1 << 20][1 << 10]; t[n][n] = 1; n = t[1][n];", 1 << 32, 1 << 32, 1 << 32},
		{"", "float t[100], *p = t; p[n] = 1; n = p[1];", 400, 400, 400},
		{"", "double16 v = 0; v += v;", 128, 0, 0},
		{"typedef struct { int n; float t[9][11]; } box;", "box b; b.t[n][0] = 1; n = b.n;", 400, 400, 400},
		{"typedef struct { float t[100]; } box; box f(box b) { return b; }", "box b; b = f(b);", 1200, 0, 0},
		{"void f(float *p, int n) { p[n] = 1; }", "float t[100]; f(t, n); n = t[3];", 400, 400, 400},
		{"int f(int n) {" + array + "return n; }", "n = f(n) + f(1);", 800, 800, 400},
		{"int f(int n) {" + array + long + "return n; }", "n = f(n) + f(1);", 800, 0, 400},
		{"int f(int n) {" + array + long + "return get_global_id(0); }", "n = f(n) + f(1);", 800, 800, 400},
		{"__attribute__((noinline)) int f(int n) {" + array + "return n; }", "n = f(n);", 400, 0, 400},
	} {
		want := sig.PrivateMemory{Most: test.most, Inlined: test.inlined, Largest: test.largest}
		one, linked := inOneSource(t, test.helpers, test.body), linkedTo(t, read(t, test.helpers, nil).Interface(), test.body)
		if one.Private != want || linked.Private != want || !one.Complete || !linked.Complete {
			t.Errorf("%s %s: got %+v, and %+v with a library; want %+v", test.helpers, test.body, one, linked, want)
		}
	}
}

func TestSumsStayPositive(t *testing.T) {
	helpers := "void f0(void) { float t[100]; }"
	for i := range 100 {
		helpers += fmt.Sprintf("void f%d(void) { f%d(); f%[2]d(); }", i+1, i)
	}
	if got := inOneSource(t, helpers, "f100();").Private.Most; got != 1<<40 {
		t.Errorf("got %d", got)
	}
}
