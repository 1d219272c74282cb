package gotype

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

func TestTake(t *testing.T) {
	take := func(s *Scope, names, want string) {
		t.Helper()
		var got []string
		for name := range strings.FieldsSeq(names) {
			got = append(got, s.Take(name))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
	var outer Scope
	outer.Reserve("a_3")
	take(&outer, "a a a a_2 func len len", "a a_2 a_4 a_2_2 func_2 len_2 len_3")
	take(outer.Inner(), "a a b func", "a_5 a_6 b func_3")
	take(outer.Inner(), "a b", "a_5 b")
	take(&outer, "a b", "a_5 b")
}

func TestASharedStructIsMappedOnce(t *testing.T) {
	const fields, uses = 100, 10
	source := "typedef struct {"
	for i := range fields {
		source += fmt.Sprintf("int f%d;", i)
	}
	source += "} big; typedef big other;"
	for i := range uses {
		source += fmt.Sprintf("kernel void k%d(global const big *a, other b) {}", i)
	}
	kernels, err := sigparse.Parse(source, sigparse.Config{})
	if err != nil {
		t.Fatal(err)
	}
	allocations := func(kernels []sigparse.Kernel) float64 {
		return testing.AllocsPerRun(1, func() {
			var m Mapper
			for _, k := range kernels {
				for _, p := range k.Params {
					if got, err := m.Param(p); got.Expr != "Big" {
						t.Fatalf("got %v, %v", got, err)
					}
				}
			}
		})
	}
	if one, all := allocations(kernels[:1]), allocations(kernels); all > 2*one {
		t.Errorf("%v allocations for one kernel, and %v for %d", one, all, uses)
	}
}
