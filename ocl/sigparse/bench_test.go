package sigparse

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/cltest"
)

const tenLines = `// saxpy computes y = a*x + y, clamped.
__kernel void saxpy(const float a, __global const float *x,
                    __global float *y, const int n)
{
	const int i = get_global_id(0);
	if (i >= n)
		return;
	float v = a * x[i] + y[i];
	y[i] = clamp(v, 0.0f, 1.0f);
}
`

func BenchmarkTenLines(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if k, err := Parse(tenLines, Config{}); err != nil || !k[0].Params[1].Use.ByID {
			b.Fatal(k, err)
		}
	}
}

func BenchmarkDarktable(b *testing.B) {
	files := darktableFiles(b)
	b.ReportAllocs()
	for b.Loop() {
		for _, path := range files {
			if _, err := ParseFile(path, Config{}); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkDarktableDriver is the yardstick for BenchmarkDarktable. For a cold build, set POCL_KERNEL_CACHE=0.
func BenchmarkDarktableDriver(b *testing.B) {
	files := darktableFiles(b)
	oracle := cltest.Oracle(b)
	for b.Loop() {
		for _, path := range files {
			text, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			program, err := oracle.Build(string(text), "-w -I "+filepath.Dir(path))
			if err != nil {
				b.Fatal(err)
			}
			program.Release()
		}
	}
}

// largest returns darktable's largest file, with its headers, n times over. Macros give each copy's
// functions names of their own, so that all are analysed.
func largest(t testing.TB, n int) string {
	t.Helper()
	dir := corpus(t, "darktable")
	res, err := cpp.Run([]cpp.Source{{Name: filepath.Join(dir, "all"), Text: `#include "basic.cl"`}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(res, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	var b strings.Builder
	for i := range n {
		for _, e := range unit.Externals {
			for _, d := range e.Declared {
				if d.Name != "" {
					fmt.Fprintf(&b, "#define %s %[1]s_%d\n", d.Name, i)
				}
			}
			for _, tag := range unit.File.DefinedTags(e.Span) {
				fmt.Fprintf(&b, "#define %s %[1]s_%d\n", unit.File.Text(tag), i)
			}
		}
		b.WriteString(res.Flat)
	}
	return b.String()
}

func parseLargest(t testing.TB, source string) int {
	kernels, err := Parse(source, Config{})
	if err != nil || slices.ContainsFunc(kernels, func(k Kernel) bool { return !k.Usage.Known }) {
		t.Fatalf("not everything was understood: %v", err)
	}
	return len(kernels)
}

func BenchmarkLargest(b *testing.B) {
	for _, n := range []int{1, 10} {
		b.Run(fmt.Sprint("x", n), func(b *testing.B) {
			source := largest(b, n)
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				parseLargest(b, source)
			}
		})
	}
}

func TestMemoryIsLinear(t *testing.T) {
	measure := func(n int) (kernels int, bytes uint64) {
		source := largest(t, n)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		kernels = parseLargest(t, source)
		runtime.ReadMemStats(&after)
		return kernels, after.TotalAlloc - before.TotalAlloc
	}
	kernels, bytes := measure(1)
	if kernels10, bytes10 := measure(10); kernels10 != 10*kernels || bytes10 > 12*bytes {
		t.Errorf("%d kernels take %d bytes, but %d take %d", kernels, bytes, kernels10, bytes10)
	}
}
