package cpp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func runText(text string, cfg Config) (*Result, error) { return Run([]Source{{"<source>", text}}, cfg) }

func texts(toks []Token) string {
	var words []string
	for _, t := range toks {
		if t.Kind != EOF {
			words = append(words, t.Text)
		}
	}
	return strings.Join(words, " ")
}

func placed(r *Result) []string {
	var out []string
	for _, t := range r.Tokens[:len(r.Tokens)-1] {
		out = append(out, t.Text+"@"+r.Position(t).String())
	}
	return out
}

// checkFlat checks that Flat and Guarded, with no file in reach, give the same tokens at the same positions.
func checkFlat(t *testing.T, res *Result, cfg Config) {
	t.Helper()
	cfg.FS, cfg.IncludeDirs = fstest.MapFS{}, nil
	for _, flat := range []string{res.Flat, res.Guarded()} {
		again, err := Run([]Source{{"flat", flat}}, cfg)
		if err != nil {
			t.Fatalf("%v in\n%s", err, flat)
		}
		if got, want := placed(again), placed(res); !slices.Equal(got, want) {
			t.Fatalf("the text gives\n%q, not\n%q; it is\n%s", got, want, flat)
		}
	}
}

func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		fsys[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return fsys
}

var expansions = []struct{ name, text, want string }{
	{"self reference", "#define a a b\n#define b a\na b", "a a a b"},
	{"rescan takes later tokens", "#define f(x) x*g\n#define g(x) f(x)\nf(2)(9)", "2 * 9 * g"},
	{"name without call", "#define f(x) x\nf + f\n(1)", "f + 1"},
	{"painted in argument", "#define f(x) x\n#define g f(g\ng)", "g"},
	{"stringify", "#define s(x) #x\ns( a  +\n\"b\\n\" '\"' ) s()", `"a + \"b\\n\" '\"'" ""`},
	{"paste", "#define c(a,b,d) a##b##d\nc(x,,1) c(,,) c(<,<,=) c(1,e,+)", "x1 <<= 1e+"},
	{"paste is not expanded first", "#define A 1\n#define AB 2\n#define c(a,b) a##b\nc(A,B)", "2"},
	{"variadic", "#define v(a,...) a(__VA_ARGS__) #__VA_ARGS__\nv(f,1,(2,3)) v(g)", `f ( 1 , ( 2 , 3 ) ) "1,(2,3)" g ( ) ""`},
	{"named variadic", "#define v(a,rest...) f(a,##rest)\nv(1) v(1,2) v(1,)", "f ( 1 ) f ( 1 , 2 ) f ( 1 , )"},
	{"va_opt", "#define v(a,...) a __VA_OPT__(,(__VA_ARGS__))\nv(1) v(1,2)", "1 1 , ( 2 )"},
	{"conditional in argument", "#define f(x) x\nf(\n#if 0\na\n#else\nb\n#endif\n)", "b"},
	{"elif", "#if 0\na\n#elif defined X || !defined(Y)\nb\n#elif 1/0\n#else\nc\n#endif", "b"},
	{"unsigned", "#if -1 > 0u && -1 < 0 && (1 ? -1 : 0u) > 0 && '\\377' < 0 && 1<<40\ny\n#endif", "y"},
	{"short circuit", "#if 0 && 1/0 || (1 ? 1 : 1%0)\ny\n#endif", "y"},
	{"true", "#if true && !false\ny\n#endif", "y"},
	{"skipped junk", "#if 0\nit's\n#bad\n#include <no>\n#if (\n#endif\n#endif\ny", "y"},
	{"splices", "#def\\\nine A 1\\ \n2\nA // c\\\nhidden\nb\\\n", "12 b"},
	{"digraphs and trigraphs", "%:define A <: ??) <% ??>\nA", "[ ] { }"},
	{"line", "__LINE__\n#line 10 \"a\\\\b.cl\"\n__LINE__ __FILE__\n# 5 \"c\"\n__LINE__", `1 10 "a\\b.cl" 5`},
	{"counter", "__COUNTER__ __COUNTER__", "0 1"},
	{"pragmas", "#define P(x) _Pragma(#x)\na P(unroll 4) b\n#pragma x y\nc", "a b c"},
	{"push_macro", "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"},
	{"standard macros", "#if __OPENCL_VERSION__ >= CL_VERSION_1_2 && defined M_PI_F\n__OPENCL_VERSION__ M_PI_F\n#endif", "120 M_PI_F"},
	{"no-break space", "a\u00a0b é", "a b é"},
}

func TestExpansion(t *testing.T) {
	for _, tc := range expansions {
		t.Run(tc.name, func(t *testing.T) {
			res, err := runText(tc.text, Config{})
			if got := texts(res.Tokens); err != nil || got != tc.want {
				t.Fatalf("got %s (%v), want %s", got, err, tc.want)
			}
			checkFlat(t, res, Config{})
		})
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\n #error no  fp64":          "<source>:2:3: #error no fp64",
		"a\n/* b":                     "<source>:2:1: unterminated comment",
		"#if 1":                       "<source>:1:2: #if without #endif",
		"#endif":                      "<source>:1:2: #endif without #if",
		"#if 1\n#else\n#else\n#endif": "<source>:3:2: #else after #else",
		"#if 1 2\n#endif":             `<source>:1:7: #if: unexpected "2"`,
		"#if 1/0\n#endif":             "division by zero",
		"#define f(x) x\nf(1,2)":      "<source>:2:1: macro f takes 1 arguments, not 2",
		"#define f(x) x\nf(1":         "<source>:2:1: unterminated call",
		"#define f(x) #y":             "# must be followed by a parameter",
		"#define f(x,x)":              "bad parameter list",
		"#define f +##-\nf":           "does not give one token",
		"#frob":                       "unknown directive #frob",
		"#include \"none.h\"":         `<source>:1:2: "none.h": file does not exist`,
		"a\n\x00b":                    "line 2 holds a NUL byte",
	} {
		res, err := runText(text, Config{FS: files()})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrLimit) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
		if !strings.Contains(res.Flat, text) {
			t.Errorf("%q: Flat lacks the text: %q", text, res.Flat)
		}
	}
}

func TestIncludes(t *testing.T) {
	cfg := Config{
		IncludeDirs: []string{"inc", "more"},
		Defines:     map[string]string{"S(x)": "#x", "EMPTY": ""},
		FS: files(
			"my src/a.h", "\ufeff#pragma once\r\na\r\n#include \"../b.h\"",
			"b.h", "b \\",
			"inc/c.h", "c\n#include_next <c.h>\n",
			"more/c.h", "#line 7 \"gen\"\nd\n",
			"inc/it's.h", "e",
		),
	}
	main := `#include "a.h"
#include "./a.h" // again
#if 1
#define H <c.h>
#include \
 H
x EMPTY
#else
#include "secret.h"
#endif
y
#line 100
#if __has_include(<c.h>) || \
   1
#include <it's.h>
#endif
#if __has_include("a.h") && !__has_include("no.h")
#include S(../b.h)
#endif
z`
	res, err := Run([]Source{{"my src/m?\".cl", main}, {"second", "w"}}, cfg)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"a@my src/a.h:2:1", "b@b.h:1:1", "c@inc/c.h:1:1", "d@gen:7:1", `x@my src/m?".cl:7:1`, `y@my src/m?".cl:11:1`,
		"e@inc/it's.h:1:1", "b@b.h:1:1", `z@my src/m?".cl:107:1`, "w@second:1:1",
	}
	if got := placed(res); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if want := []string{"my src/a.h", "b.h", "inc/c.h", "more/c.h", "inc/it's.h"}; !slices.Equal(res.Files, want) {
		t.Errorf("Files = %q, want %q", res.Files, want)
	}
	for _, gone := range []string{"#include", "secret", "once", "__has_include", "#define S"} {
		if strings.Contains(res.Flat, gone) {
			t.Errorf("Flat holds %q:\n%s", gone, res.Flat)
		}
	}
	checkFlat(t, res, cfg)
}

// A driver whose own macros lead it into another branch must read no file, and still count lines right.
func TestFlatInAnotherBranch(t *testing.T) {
	res, err := runText("#ifndef A\n#include \"a.h\"\n#else\nx\n#endif\ny\n#ifdef B\n#include \"a.h\"\n#endif\n",
		Config{FS: files("a.h", "1\n2\n3\n")})
	if err != nil {
		t.Fatal(err)
	}
	other, err := runText(res.Flat, Config{Defines: map[string]string{"A": ""}})
	if got := placed(other); err != nil || len(got) != 2 || got[1] != "y@<source>:6:1" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := runText(res.Flat, Config{Defines: map[string]string{"B": ""}}); err == nil || !strings.Contains(err.Error(), ":8:2: #error") {
		t.Errorf("got %v, want an #error on line 8", err)
	}
}

func TestIncludeFromDisk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "with space")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "folder.h"), 0o700),
		os.WriteFile(filepath.Join(dir, "a.h"), []byte("#pragma once\n#include \"b.h\"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "b.h"), []byte("b"), 0o600),
		os.Symlink("a.h", filepath.Join(dir, "link.h")),
	); err != nil {
		t.Fatal(err)
	}
	cfg := Config{IncludeDirs: []string{dir}, FS: files("b.h", "wrong")}
	if res, err := runText("#include <a.h>\n#include \"link.h\"\n", cfg); err != nil || texts(res.Tokens) != "b" {
		t.Errorf("got %q, %v", texts(res.Tokens), err)
	}
	if _, err := runText("#include <folder.h>", cfg); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("including a folder: %v", err)
	}
}

func TestPredefined(t *testing.T) {
	var asked []string
	cfg := Config{Predefined: func(name string) (string, bool) {
		asked = append(asked, name)
		value, ok := map[string]string{"cl_khr_fp64": "1", "__V__": "(W+1)", "W": "2", "__has_builtin(b)": "1", "SELF": "SELF"}[name]
		return value, ok
	}}
	res, err := runText(`#define MINE
#undef GONE
#if defined MINE && !defined GONE && __V__ == 3 && __has_builtin(b) && !__has_feature(f) && defined SELF && !SELF
__kernel plain __V__ __OTHER__
#endif
#ifdef cl_khr_fp64
cl_khr_fp64
#elif NEVER
#endif`, cfg)
	if got := texts(res.Tokens); err != nil || got != "__kernel plain ( W + 1 ) __OTHER__ 1" {
		t.Errorf("got %s, %v", got, err)
	}
	if want := []string{"__V__", "W", "__has_builtin(b)", "__has_feature(f)", "SELF", "__OTHER__", "cl_khr_fp64"}; !slices.Equal(asked, want) {
		t.Errorf("asked about %q, want %q", asked, want)
	}
}

func doubling(first, step string, n int) string {
	text := first
	for i := 1; i <= n; i++ {
		text += fmt.Sprintf(step, i, i-1)
	}
	return text
}

func TestLimits(t *testing.T) {
	fsys := files("self.h", "#include \"self.h\"\n", "big.h", strings.Repeat(" ", 8<<20), "0.h", "")
	for i := 1; i <= 40; i++ {
		fsys[fmt.Sprint(i, ".h")] = &fstest.MapFile{Data: []byte(strings.Repeat(fmt.Sprintf("#include \"%d.h\"\n", i-1), 2))}
	}
	tokens := doubling("#define A0 x\n", "#define A%d A%d A%[2]d\n", 60)
	nothing := doubling("#define A0\n", "#define A%d A%d A%[2]d\n", 60)
	slow := map[string]bool{"size": true, "many tokens": true, "much work": true}
	for name, text := range map[string]string{
		"include cycle":       `#include "self.h"`,
		"include fan":         `#include "40.h"`,
		"size":                strings.Repeat("#include \"big.h\"\n", 9),
		"exponential":         tokens + "A60",
		"exponential nothing": nothing + "A60",
		"in a condition":      tokens + "#if A60\n#endif",
		"many tokens":         tokens + strings.Repeat("A17 ", 40),
		"much work":           nothing + strings.Repeat("A18 ", 100),
		"arguments":           "#define D(x) x x\n" + strings.Repeat("D(", 60) + "1" + strings.Repeat(")", 60),
		"paste":               "#define P(x) x##x\n#define D(x) P(x)\n" + strings.Repeat("D(", 60) + "a" + strings.Repeat(")", 60),
		"stringify":           "#define P(x) #x\n#define D(x) P(x)\n" + strings.Repeat("D(", 60) + "a" + strings.Repeat(")", 60),
		"long token":          "#define A " + strings.Repeat("a", 1<<20) + "\n" + strings.Repeat("A ", 1<<20),
		"nested calls":        "#define I(x) x\n" + strings.Repeat("I(", 300) + strings.Repeat(")", 300),
		"conditionals":        strings.Repeat("#if 1\n", 300),
		"parentheses":         "#if " + strings.Repeat("(", 100000) + "\n#endif",
	} {
		if testing.Short() && slow[name] {
			continue
		}
		start := time.Now()
		if _, err := runText(text, Config{FS: fsys}); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %.200v", name, err)
		}
		t.Logf("%s: %v", name, time.Since(start))
	}
}

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "\n",
		"a\r\nb\rc\n\nd":                    "a\nb\nc\n\nd\n",
		"\xef\xbb\xbfa\n":                   "a\n",
		"\xff\xfea\x00\r\x00\n\x00\xe9\x00": "a\né\n",
		"\xfe\xff\x00a\xd8\x3d\xde\x00":     "a😀\n",
		"// caf\xe9 é\n":                    "// caf\xe9 é\n",
		"\xef\xbb\xbf\"\xe9\"":              "\"\xe9\"\n",
		"\xff\xfea":                         "\ufffd\n",
		"a\n\x1a":                           "a\n",
	} {
		if got, err := Decode([]byte(text)); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"\x00a\x00b", "a\x00b\x00"} {
		if got, err := Decode([]byte(text)); err == nil {
			t.Errorf("%q: got %q, want an error", text, got)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, tc := range expansions {
		f.Add(tc.text, "#pragma once\n#define H(x) x\nh")
		f.Add("#if 1\n#include \"h\"\n#else\n#include <h>\n#endif\nx", tc.text)
	}
	f.Fuzz(func(t *testing.T, text, header string) {
		if both := text + header; strings.Contains(both, `"/`) || strings.Contains(both, "</") {
			t.Skip("an absolute path would lead to the disk")
		}
		cfg := Config{FS: files("h", header)}
		if res, err := runText(text, cfg); err == nil {
			checkFlat(t, res, cfg)
		}
	})
}
