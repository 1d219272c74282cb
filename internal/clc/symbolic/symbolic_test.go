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
	const other = "for (size_t j = get_global_id(0); j < n; j += get_global_size(0)) "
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

		other + "a[j] = 1;" + other + "b[j] = a[j];":                                           true,
		"for (int r = 0; r < m; r++) f *= f;" + loop + "a[i] = f;":                             true,
		loop + "for (int r = 0; r < m; r++) a[i] += b[i + r];":                                 true,
		loop + other + "a[i * n + j]++;":                                                       false,
		loop + "{ int t[1] = {0};" + other + "t[0]++; a[i] = t[0]; }":                          false,
		other + "m += b[j];" + loop + "a[i] = m;":                                              false,
		"for (size_t r = 0; r < 3; r++) m += i + r * get_global_size(0);" + loop + "a[i] = m;": false,

		"for (; i < n; i += get_local_size(0) * get_num_groups(0)) a[i]++;":                                           true,
		"for (; i < n; i += get_local_size(1) * get_num_groups(0)) a[i]++;":                                           false,
		"for (int j = get_local_id(0) + get_group_id(0) * get_local_size(0); j < m; j += get_global_size(0)) a[j]++;": true,
		"for (int j = get_local_id(1) + get_group_id(0) * get_local_size(0); j < m; j += get_global_size(0)) a[j]++;": false,
		"for (int j = get_local_id(0); j < m; j += get_global_size(0)) a[j]++;":                                       false,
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

// The trial of a loop must not rely on what only holds of a variable in the first round.
func TestLaterRoundsCount(t *testing.T) {
	const loop = "for (int j = 0; j < m; j++) "
	for _, body := range []string{
		"global int *p;" + loop + "{ a[i] = 1; if (j == 0) p = b; i += p - b; p++; }",
		"global int *p;" + loop + "{ a[i] = 1; if (j == 0) p = 0; if (!p) i++; p = n ? b : 0; }",
		"int t[1], *p = t;" + loop + "{ a[i] = 1; if (p) i++; p = 0; }",
		"int t[1], *p = t;" + loop + "if (b[j]) { p = 0; break; } if (!p) a[b[0]] = 1;",
		"switch (n) { int k; case 1:" + loop + "{ a[i] = 1; if (j == 0) k = 0; i += k++; } }",
	} {
		if record := recordOf(t, around(body)); record.Bounded()[1] {
			t.Errorf("%s: a is bounded:\n%v", body, record)
		}
	}
	body := "global int *p;" + loop + "if (b[j]) { p = a + j; *p = 1; }"
	if record := recordOf(t, around(body)); !record.Bounded()[1] {
		t.Errorf("%s: a isn't bounded:\n%v", body, record)
	}
}

func TestAGroupFunctionInAHelperSeesIDs(t *testing.T) {
	const helper = "float wait(float v) { barrier(CLK_GLOBAL_MEM_FENCE); return v; }\n"
	record := recordOf(t, helper+around("for (; i < n; i += get_global_size(0)) a[i] = wait(f);"))
	if record.Strided || record.Observed&access.AnyIDDep == 0 {
		t.Errorf("strided is %v, and %b is observed", record.Strided, record.Observed)
	}
}

func TestWhatDiverges(t *testing.T) {
	const helpers = `#define B barrier(CLK_LOCAL_MEM_FENCE)
		float meet(float v) { B; return v; }
		void skip(global int *p, size_t i) { if (i > 3) return; p[i] = 1; }
		void jump(size_t i) { if (i) goto end; B; end:; }
	`
	for body, want := range map[string]bool{
		"if (i >= n) return; a[i] = 1;":        false,
		"B; if (i >= n) return; a[i] = 1;":     false,
		"if (i < n && b[i]) a[i] = 1; B;":      false,
		"skip(a, i); B;":                       false,
		"if (get_group_id(0) >= n) return; B;": false,
		"for (int s = get_local_size(0); s > 0; s /= 2) { if (get_local_id(0) < s) a[i]++; B; }": false,

		"if (i >= n) return; B;":                                        true,
		"if (get_local_id(1)) B;":                                       true,
		"if (b[i]) B;":                                                  true,
		"if (i < n) a[i] = meet(f);":                                    true,
		"for (;;) { B; if (i++ > n) break; }":                           true,
		"for (int j = 0; j < m; j++) if (i == j) return; B;":            true,
		"local int t[4]; if (i < n) async_work_group_copy(t, b, 4, 0);": true,
		"jump(i);": true,
	} {
		if got := recordOf(t, helpers+around(body)).Diverges; got != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}
