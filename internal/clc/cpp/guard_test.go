package cpp

import (
	"slices"
	"testing"
)

// Here the compiler is the preprocessor itself, with other macros.
func TestGuardedLeadsToTheCompilersBranches(t *testing.T) {
	const text = `#if A
a
#ifndef B
notB
#endif
#elif B /* two
lines */
#elif __LINE__ == 8 && C
c __LINE__
#else
#error neither
#endif
#ifdef C
#include "h"
#endif
end`
	fsys := files("h", "#if B\nhb\n#endif\nh")
	for _, defines := range []map[string]string{{"A": "1"}, {"A": "1", "B": "1", "C": "1"}, {"B": "1"}, {"C": "1"}} {
		want, err := runText(text, Config{FS: fsys, Defines: defines})
		if err != nil {
			t.Fatal(err)
		}
		cfg := Config{FS: fsys, Overruled: map[int]bool{}}
		for {
			res, _ := runText(text, cfg)
			_, refusal := runText(res.Guarded(), Config{Defines: defines})
			if refusal == nil {
				if !slices.Equal(placed(res), placed(want)) {
					t.Errorf("with %v: got %q, want %q", defines, placed(res), placed(want))
				}
				break
			}
			n, ok := Disputed(refusal.Error())
			if !ok || cfg.Overruled[n] {
				t.Fatalf("with %v and %v: %v", defines, cfg.Overruled, refusal)
			}
			cfg.Overruled[n] = true
		}
	}
}

func TestSearches(t *testing.T) {
	res, err := runText("#include \"a\"\n#if __has_include(<no>)\n#endif", Config{FS: files("a", "#include \"b\"\n", "b", "x\n")})
	want := []Search{{0, `include "a"`, true, "#include \"b\"\n"}, {1, `include "b"`, true, "x\n"}, {0, "__has_include(<no>)", false, ""}}
	if err != nil || !slices.Equal(res.Searches, want) {
		t.Errorf("got %+v, %v", res.Searches, err)
	}
}
