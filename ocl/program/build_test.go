package program_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt/built"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestMain(m *testing.M) { ot.Main(m) }

func write(t testing.TB, path, text string) string {
	ot.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	ot.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

const valueSource = `__kernel void value(__global double *out) { *out = VALUE; }`

func value(t testing.TB, p *ocl.Program, err error) (v float64) {
	t.Helper()
	ot.Check(t, err)
	defer p.Close()
	ot.Check(t, p.Run("value", &v))
	return v
}

func TestBuiltOnceForManyGoroutines(t *testing.T) {
	t.Setenv("OCL_CACHE", "off")
	dev := ot.Device(t, device.PoolLimit(45678))
	before := dev.Stats().Compiles
	var wg sync.WaitGroup
	for i := range 32 {
		wg.Go(func() {
			var v float64
			if err := ocl.Run(valueSource, &v, ocl.Define("VALUE", 700+i%2), ocl.On(dev)); err != nil || v != float64(700+i%2) {
				t.Errorf("got %v, %v", v, err)
			}
		})
	}
	wg.Wait()
	if n := dev.Stats().Compiles - before; n != 2 {
		t.Errorf("two programs took %d compilations", n)
	}
}

func TestMemoryCacheIsBounded(t *testing.T) {
	if !ot.Isolate(t, "OCL_CACHE=off", "OCL_DEVICE=", "OCL_CHECK=") {
		return
	}
	cltest.UseFake()
	dev := ot.Device(t)
	held := sample.Kernel(t, sample.AddSource, "add")
	run := func(i int) { ot.Check(t, ocl.Run(sample.AddSource, []int32{1}, []int32{1}, 1, ocl.Define("N", i))) }
	for i := range 4 * built.MaxPrograms {
		run(i)
		run(0) // in use, so it stays
	}
	if n := cl.Live(); n > 2*built.MaxPrograms+10 {
		t.Errorf("%d handles are live", n)
	}
	if n := dev.Stats().Compiles; n != 4*built.MaxPrograms+1 {
		t.Errorf("%d compilations", n)
	}
	ot.Check(t, held.Run([]int32{1}, []int32{1}, 1))
}

func TestBuildErrorNamesTheUsersLine(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my kernels")
	write(t, filepath.Join(dir, "bad.h"), "\n\nint f(void) { return in_header; }\n")
	for want, build := range map[string]func() (*ocl.Program, error){
		"<source>:2:": func() (*ocl.Program, error) {
			return ocl.Build("__kernel void k(void) {\n oops; }", ocl.Define("A", 1), ocl.Define("B", 2))
		},
		"my kernels/bad.h:3:": func() (*ocl.Program, error) {
			return ocl.BuildFile(write(t, filepath.Join(dir, "a.cl"), "#include \"bad.h\"\n"))
		},
		"second.cl:2:": func() (*ocl.Program, error) {
			return ocl.BuildSources([]ocl.Source{{Name: "first.cl", Text: "\n\n\n"}, {Name: "second.cl", Text: "\nint f(void) { return oops; }"}})
		},
		"expected":    func() (*ocl.Program, error) { return ocl.Build("__kernel void k(int a { }") },
		"nowhere.h":   func() (*ocl.Program, error) { return ocl.Build("#include \"nowhere.h\"") },
		"told you so": func() (*ocl.Program, error) { return ocl.Build("#ifndef SET\n#error told you so\n#endif") },
	} {
		_, err := build()
		if e, ok := errors.AsType[*ocl.BuildError](err); !ok || !strings.Contains(e.Log, want) {
			t.Errorf("want a BuildError with %q, got %v", want, err)
		}
	}
	_, err := ocl.BuildFile(write(t, filepath.Join(dir, "loop.cl"), "#include \"loop.cl\"\n"))
	ot.Refused(t, err, "loop.cl:1", "limit")
	_, err = ocl.BuildFile(filepath.Join(dir, "absent.cl"))
	if !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestParameterCountMustMatchTheDriver(t *testing.T) {
	binary := ot.Must(ot.Must(ocl.Build(sample.MulSource)).Binary())
	p := ot.Must(ocl.LoadBinary(binary, "__kernel void mul(__global float *a);"))
	_, err := p.Kernel("mul")
	ot.Refused(t, err, "mul", "has 1 parameters", "the driver's kernel has 3")
	_, err = p.Kernel("div")
	ot.Refused(t, err, "div", "no such kernel", "mul")
}

// PoCL renames its built-in functions by macros, and such kernels with them.
func TestKernelNamedLikeABuiltIn(t *testing.T) {
	ot.NotInShort(t, "it starts another compiler")
	if ot.Isolate(t, ot.PoCL(t)...) {
		var x float32
		ot.Check(t, ocl.Run(`__kernel void step(__global float *length) { *length = 3; }`, &x))
		ot.Equal(t, []float32{x}, []float32{3})
	}
}

func TestIncludes(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	const top = "#include <sub/outer.h>\n" + valueSource
	files := fstest.MapFS{
		"k/top.cl":           {Data: []byte(top)},
		"my lib/sub/outer.h": {Data: []byte("#pragma once\n#include \"inner.h\"")},
		"my lib/sub/inner.h": {Data: []byte("#define VALUE 41")},
	}
	p, err := ocl.BuildFS(files, "k/top.cl", ocl.IncludeDir("my lib"))
	got := []float64{value(t, p, err)}

	dir := t.TempDir()
	ot.Check(t, os.CopyFS(dir, files))
	lib := filepath.Join(dir, "my lib")
	for _, opt := range []ocl.BuildOption{ocl.IncludeDir(lib), ocl.Flags("-I", lib), ocl.Flags("-w -I " + lib + " -DX"), ocl.Flags(`-I"` + lib + `"`)} {
		p, err := ocl.BuildFile(filepath.Join(dir, "k/top.cl"), opt)
		got = append(got, value(t, p, err))
	}
	for _, text := range []string{"42", "43"} { // Run notices a changed header too
		write(t, filepath.Join(lib, "sub/inner.h"), "#define VALUE "+text)
		var v float64
		ot.Check(t, ocl.Run(top, &v, ocl.IncludeDir(lib)))
		got = append(got, v)
	}
	ot.Equal(t, got, []float64{41, 41, 41, 41, 41, 42, 43})
}

func TestDefines(t *testing.T) {
	tests := []struct {
		value any
		use   string
		want  float64
	}{
		{2.0, "sizeof(X)", 8}, {float32(2), "sizeof(X)", 4}, {int64(1), "sizeof(X)", 8}, {int32(math.MinInt32), "sizeof(X)", 4},
		{-3, "1-X", 4}, {-0.5, "1-X", 1.5}, {0.1, "X", 0.1}, {float32(0.1), "X", float64(float32(0.1))}, {1e300, "X", 1e300},
		{uint32(1), "X-2 > 0", 1}, {uint64(math.MaxUint64), "X", 1 << 64}, {math.MinInt64, "X", -1 << 63},
		{math.Inf(-1), "X", math.Inf(-1)}, {math.NaN(), "isnan(X)", 1}, {true, "X", 1}, {nil, "X", 1},
		{"1 -DY", "X", -4}, {"3 // three\n + 1", "X", 4}, {`sizeof("a \" // b")`, "X", 9},
	}
	source, opts, want := "#define DY 5\n__kernel void k(__global double *out) {\n", []any{}, []float64{}
	for i, test := range tests {
		name := fmt.Sprint("X", i)
		source += fmt.Sprintf("out[%d] = %s;\n", i, strings.ReplaceAll(test.use, "X", name))
		opts, want = append(opts, ocl.Define(name, test.value)), append(want, test.want)
	}
	source += fmt.Sprintf("out[%d] = SQR(A) + B + C; }", len(tests))
	opts, want = append(opts, ocl.Define("SQR(x)", "((x)*(x))"), ocl.Flags("-DA=1 + 2 -D B", "-D", "C=7", "-UC -DC=10")), append(want, 20)
	got := make([]float64, len(want))
	ot.Check(t, ocl.Run(source, append(opts, got)...))
	ot.Equal(t, got, want)

	for text, opt := range map[string]ocl.BuildOption{
		"not a macro's name": ocl.Define("X -DY", 1), "stray /*": ocl.Define("X", "1 /*"), `stray \`: ocl.Define("X", `1 \`),
		"can't be a macro": ocl.Define("X", []int{}), "needs a value": ocl.Flags("-I"), "not a compiler flag": ocl.Flags("fast"),
		"behind the parser": ocl.Flags("-include x.h"),
	} {
		_, err := ocl.Build(sample.MulSource, opt)
		ot.Refused(t, err, text)
	}
}

// The parser must take the compiler's branch, whichever that is.
func TestCompilersOwnMacros(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	for _, condition := range []string{
		"__OPENCL_C_VERSION__ >= 300", "defined __NV_CL_C_VERSION", "defined cl_khr_fp64 && __OPENCL_VERSION__ >= 120",
		"defined POCL_DEVICE_ADDRESS_BITS", "defined sin", "defined MY_GUARD_H", "defined __FAST_RELAXED_MATH__",
		"__has_builtin(__builtin_clz)", "FLT_DIG == 6 && __clang_major__ > 10",
	} {
		source := "#if " + condition + "\n#define T long\n#else\n#define T short\n#endif\n__kernel void k(__global int *size, T x) { *size = sizeof x; }"
		k := sample.Kernel(t, source, "k", ocl.Flags("-cl-fast-relaxed-math"))
		var size int32
		ot.Check(t, k.Run(&size, 1))
		if parsed := k.Signature().Params[1].Type.Size; parsed != int(size) {
			t.Errorf("#if %s: the parser has %d bytes, the compiler %d", condition, parsed, size)
		}
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	const text = "// caf\u00e9\n#define VALUE \\\n __LINE__\n" + valueSource
	wide := []byte{0xFF, 0xFE}
	for _, u := range utf16.Encode([]rune(strings.ReplaceAll(text, "\n", "\r\n"))) {
		wide = append(wide, byte(u), byte(u>>8))
	}
	for _, saved := range []string{
		text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		strings.ReplaceAll(text, "\u00e9", "\xe9"), string(wide),
	} {
		p, err := ocl.BuildFile(write(t, filepath.Join(t.TempDir(), `a "b" c.cl`), saved))
		if line := value(t, p, err); line != 4 {
			t.Errorf("%q: line %v", saved, line)
		}
	}
}

func TestConcurrentBuildsForSeveralDevices(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	var wg sync.WaitGroup
	for d, dev := range ot.AllDevices(t) {
		for i := range 3 {
			wg.Go(func() {
				var v float64
				if err := ocl.Run(valueSource, &v, ocl.Define("VALUE", 10*d+i), ocl.On(dev)); err != nil || v != float64(10*d+i) {
					t.Errorf("%s: got %v, %v", dev.Info().Name, v, err)
				}
			})
		}
	}
	wg.Wait()
}
