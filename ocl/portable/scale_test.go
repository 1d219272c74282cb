package portable

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

// repeat joins n copies of a text, with each # replaced by the copy's number and each $ by the next.
func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "$", fmt.Sprint(i+1)).Replace(text))
	}
	return b.String()
}

// chain is n functions, each of which calls the next, and the last the first.
func chain(n int) string {
	return repeat(n, "void f#() { f$(); }\n") + fmt.Sprintf("void f%d() { f0(); }", n)
}

var shapes = map[string]func(n int) string{
	"kernels": func(n int) string {
		return repeat(n, "kernel void k#(global double *x) { local int a[4]; x[0] = a[1]; }\n")
	},
	"shared struct": func(n int) string {
		return "typedef struct {" + repeat(n/10, "bool f#;\n") + "} s;" + repeat(n, "kernel void k#(global s *x) { local s v; }\n")
	},
	"calls": chain,
	"nesting": func(n int) string {
		return body(strings.Repeat("if (*p) { int i = abs(", n)+"1"+strings.Repeat("); }", n)) + body(strings.Repeat("{ half h;", n)+strings.Repeat("}", n))
	},
	"operators": func(n int) string { return body("*p = 1" + strings.Repeat(" + ((global half *)p)[1]", n) + ";") },
}

func TestAllocationIsLinear(t *testing.T) {
	if testing.Short() {
		t.Skip("reads large sources")
	}
	const small, factor, slack = 500, 8, 1.5 // slices and maps grow in steps
	for name, shape := range shapes {
		measure := func(n int) float64 {
			source := shape(n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if found, err := check(source, "1.2"); err != nil || len(found) == 0 {
				t.Fatalf("%s: got %d findings, %v", name, len(found), err)
			}
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if ratio := measure(factor*small) / measure(small); ratio > factor*slack {
			t.Errorf("%s: %d times the source allocates %.1f times as much", name, factor, ratio)
		}
	}
}

func TestALongCycleNeedsNoDeepStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	found, err := check(chain(5000), "1.2")
	if err != nil || len(found) != 1 || !strings.HasPrefix(found[0].Message, "f0 is recursive") {
		t.Errorf("got %v, %v", found, err)
	}
}

func BenchmarkScale(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{5000, 20000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				source := shape(n)
				for b.Loop() {
					if _, err := check(source, "1.2"); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
