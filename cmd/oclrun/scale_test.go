package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// A shape is a way in which a source grows.
type shape struct {
	name string
	// source returns the text for size n. It may write more files into the working folder.
	source func(tb testing.TB, n int) string
	// refused says that the commands fail on it.
	refused bool
}

// repeat joins n copies of text, with each # replaced by the copy's number.
func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return b.String()
}

func repeated(text string) func(testing.TB, int) string {
	return func(_ testing.TB, n int) string { return repeat(n, text) }
}

var shapes = []shape{
	{name: "kernels", source: repeated("kernel void k#(global float *x, float by) { x[get_global_id(0)] *= by; }\n")},
	{name: "structs", source: repeated("typedef struct { char c; float v; } s#;\nkernel void k#(global s# *x) {}\n")},
	{name: "backquotes", source: repeated("// Keeps `x`.\nkernel void k#(global float *x) {}\n")},
	{name: "mistakes", source: repeated("kernel void k#(thing t) {}\n"), refused: true},
	{name: "collisions", source: func(_ testing.TB, n int) string {
		// Every kernel's Go name is the same, and so is that of its type parameter.
		var b strings.Builder
		spell := strings.NewReplacer("0", "_a", "1", "A")
		for i := range n {
			fmt.Fprintf(&b, "kernel void x%s(global float *x%s) {}\n", spell.Replace(fmt.Sprintf("%016b", i)), strings.Repeat("A", 16))
		}
		return b.String()
	}},
	{name: "parameters", source: func(_ testing.TB, n int) string {
		return "kernel void k(" + repeat(n, "global float *a#, local int *l#, ") + "int last) {}\n"
	}},
	{name: "includes", source: func(tb testing.TB, n int) string {
		var b strings.Builder
		for i := range n {
			name := fmt.Sprintf("h%d.h", i)
			ocltest.Check(tb, os.WriteFile(name, fmt.Appendf(nil, "kernel void k%d(global float *x) {}\n", i), 0o600))
			fmt.Fprintf(&b, "#include %q\n", name)
		}
		return b.String()
	}},
}

// readers are the command lines that only read a source.
var readers = [][]string{{"gen", "-bare", "-o", "-", "k.cl"}, {"sig", "k.cl"}, {"check", "-no-build", "k.cl"}}

// prepare writes a source of size n, and returns a function that runs a command line on it in this process.
func (s shape) prepare(tb testing.TB, n int) func(line []string) {
	tb.Chdir(tb.TempDir())
	ocltest.Check(tb, os.WriteFile("k.cl", []byte(s.source(tb, n)), 0o600))
	return func(line []string) {
		err := dispatch(io.Discard, line[0], line[1:])
		if errors.Is(err, errReported) {
			return // check has findings
		}
		if (err != nil) != s.refused {
			tb.Fatalf("%s: got %.200v", line, err)
		}
		if err != nil {
			_ = message(err) // spelling it is part of the work
		}
	}
}

func BenchmarkScale(b *testing.B) {
	for _, s := range shapes {
		for _, line := range readers {
			for _, n := range []int{5000, 20000} {
				b.Run(fmt.Sprintf("%s/%s/%d", s.name, line[0], n), func(b *testing.B) {
					run := s.prepare(b, n)
					b.ReportAllocs()
					for b.Loop() {
						run(line)
					}
				})
			}
		}
	}
}

func allocatedBytes(f func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestAllocationIsLinear(t *testing.T) {
	if testing.Short() {
		t.Skip("reads large sources")
	}
	const small, factor, slack = 250, 8, 1.5 // slices and maps grow in steps
	for _, s := range shapes {
		for _, line := range readers {
			t.Run(s.name+"/"+line[0], func(t *testing.T) {
				measure := func(n int) float64 {
					run := s.prepare(t, n)
					return allocatedBytes(func() { run(line) })
				}
				if ratio := measure(factor*small) / measure(small); ratio > factor*slack {
					t.Errorf("%d times the source allocates %.1f times as much", factor, ratio)
				}
			})
		}
	}
}
