package symbolic_test

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// around returns a kernel with that body. A record calls n, m and f arg2, arg3 and arg4.
func around(body string) string {
	return "kernel void k(global int *a, global int *b, ulong n, int m, float f) { size_t i = get_global_id(0); " + body + " }"
}

// recordOf returns the record of a source's kernel k, or nil. The source must be understood.
func recordOf(t *testing.T, source string) *access.Kernel {
	t.Helper()
	flat, err := cpp.Run([]cpp.Source{{Name: "t.cl", Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(flat, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	set := unit.Kernels()
	k, record := set.Kernel("k"), set.Record("k")
	if !k.Usage.Known {
		t.Fatalf("%.200s: %s", source, k.Usage.Why)
	}
	if record != nil {
		if err := record.Check(len(k.Params)); err != nil {
			t.Fatalf("%.200s: %v", source, err)
		}
	}
	return record
}

// A form is a source, and its record as it prints. That is indented by tabs, which don't count.
type form struct{ name, source, want string }

func checkForms(t *testing.T, forms []form) {
	t.Helper()
	for _, f := range forms {
		record := recordOf(t, f.source)
		if record == nil {
			t.Errorf("%s: no record", f.name)
			continue
		}
		got, want := strings.TrimSpace(record.String()), strings.TrimSpace(strings.ReplaceAll(f.want, "\t", ""))
		if got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", f.name, got, want)
		}
	}
}
