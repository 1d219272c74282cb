package symbolic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/access"
)

func TestWhatIsBounded(t *testing.T) {
	for body, want := range map[string]bool{
		"":                         true,
		"if (b[i]) a[i] = 1;":      true,
		"a[b[i]] = 1;":             false,
		"a[(int)(f * m)] = 1;":     false,
		"b[0] = (size_t)a;":        false,
		"*(b[i] ? a : b) = 1;":     true,
		"while (b[0]) a[i] = 1;":   true,
		"while (b[0]) a[i++] = 1;": false,
		"for (int j = 0; j < b[0]; j++) a[j] = 1;":         false,
		"for (int j = 0; j < m && b[j]; j++) a[j] = 1;":    true,
		"for (int j = 0; j < m; j++) i += 2; a[i] = 1;":    true,
		"for (int j = 0; j < b[0]; j++) i += 2; a[i] = 1;": false,
		"for (int j = 0; j < m; j++) i += b[j]; a[i] = 1;": false,
	} {
		if got := recordOf(t, around(body)).Bounded()[1]; got != want {
			t.Errorf("%s: a is bounded: %v, want %v", body, got, want)
		}
	}
}

func TestWhatIsStrided(t *testing.T) {
	const loop = "for (; i < n; i += get_global_size(0)) "
	for body, want := range map[string]bool{
		loop + "a[i] += b[i];":                          true,
		loop + "atomic_inc(a + b[i]);":                  true,
		loop + "a[i] = get_global_size(0);":             false,
		loop + "a[i] = get_global_id(0);":               false,
		loop + "a[i] = a[i + 1];":                       false,
		loop + "a[i] = m++;":                            false,
		loop + "a[0] = b[i];":                           false,
		loop + "{ if (b[i]) break; a[i] = 1; }":         false,
		loop + "(get_global_id(0) & 1 ? a : b)[i] = 1;": false,
		loop + "a[i] = 1; b[0] = 1;":                    false,
	} {
		if got := recordOf(t, around(body)).Strided; got != want {
			t.Errorf("%s: strided is %v, want %v", body, got, want)
		}
	}
}

func TestWhetherTheIDFlowsIntoData(t *testing.T) {
	for body, want := range map[string]bool{
		"a[i] = b[i] + m;": false,
		"a[0] = i;":        true,
		"a[0] = f * i;":    true,
		"int s = 0; for (size_t j = 0; j < i; j++) s++; a[0] = s;": true,
		"int s = 0; for (int j = 0; j < m; j++) s ^= i; a[0] = s;": true,
	} {
		if got := recordOf(t, around(body)).Observed&access.AnyIDDep != 0; got != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

func TestTooManyAlternativesLoseTheirArrays(t *testing.T) {
	record := recordOf(t, around("global int *p = a;"+strings.Repeat("if (b[0]) p = b; if (b[1]) p = a;", 20)+"*p = 1;"))
	if !record.Arrays[1].Lost || !record.Arrays[2].Lost {
		t.Errorf("got\n%v", record)
	}
}

// Without the limits, the first two would take years.
func TestTooHardHasNoRecord(t *testing.T) {
	calls := "void f0(global int *p) { *p = 1; }\n"
	for i := range 60 {
		calls += fmt.Sprintf("void f%d(global int *p) { f%d(p); f%[2]d(p + 1); }\n", i+1, i)
	}
	for name, source := range map[string]string{
		"calls that double": calls + around("f60(a);"),
		"nested loops":      around(strings.Repeat("for (int j = 0; j < m; j++) ", 60) + "*a = 1;"),
		"nested guards":     around(strings.Repeat("if (*b) return; ", access.MaxScopeDepth+1) + "*a = 1;"),
		"many accesses":     around(strings.Repeat("*a++ = 1;", access.MaxAccesses+1)),
		"goto":              around("again: a[i++] = 1; if (i < n) goto again;"),
		"a case in a loop":  around("switch (m) { case 0: do { *a++ = 1; case 1: *a++ = 2; } while (--n); }"),
	} {
		if record := recordOf(t, source); record != nil {
			t.Errorf("%s: got a record of %d accesses", name, len(record.Accesses))
		}
	}
}
