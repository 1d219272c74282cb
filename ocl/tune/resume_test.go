package tune

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// smallSpace has a candidate for each value of N, and an empty cache.
func smallSpace(t *testing.T, body string, values ...int) Space {
	t.Setenv("OCL_CACHE", t.TempDir())
	x := make([]int32, 1)
	return Space{
		Name: "small", Measure: Options{Time: 1}, Defines: map[string][]int{"N": values},
		Variants: []Variant{{Name: "k", Source: "__kernel void k(__global int *x) {\n" + body + "\n}"}},
		Args:     func(Candidate) []any { return []any{x} },
		Check:    func() error { return nil },
	}
}

// wantReused searches, and compares the values of N whose trials come from the store.
func wantReused(t *testing.T, s Space, want ...int) Outcome {
	t.Helper()
	o, got := ot.Must(Search(t.Context(), s)), []int{}
	for _, trial := range o.Trials {
		if trial.Reused {
			got = append(got, trial.Candidate.Defines["N"])
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("it reused %v, not %v", got, want)
	}
	return o
}

func TestEachTrialFollowsItsOwnIncludes(t *testing.T) {
	s, dir := smallSpace(t, "#if N == 1\n#include <a.h>\n#else\n#include <b.h>\n#endif", 1, 2), t.TempDir()
	s.Build = []ocl.BuildOption{ocl.IncludeDir(dir)}
	write := func(name, text string) { ot.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	write("a.h", "*x = 1;")
	write("b.h", "*x = 2;")
	wantReused(t, s)
	write("b.h", "*x = 3;")
	wantReused(t, s, 1)
	ot.Check(t, os.Remove(filepath.Join(dir, "b.h")))
	ot.Refused(t, errors.New(wantReused(t, s, 1).String()), "N=2 failed its build", "b.h")
	write("b.h", "*x = 2;")
	wantReused(t, s, 1, 2)
	stored := openStore(&s, ot.Device(t).Info().Identity, os.Getenv("OCL_CHECK") != "").entries
	ot.Equal(t, []int{len(stored["k N=1"]), len(stored["k N=2"])}, []int{1, 3})
	for _, byProgram := range stored {
		for _, e := range byProgram {
			if e.Built {
				t.Errorf("a later search would have to build %+v", e)
			}
		}
	}
}

func TestATrialFollowsTheBranchThatTheCompilerTook(t *testing.T) {
	s, dir := smallSpace(t, "#if __is_identifier(work)\n#include <a.h>\n#endif", 1), t.TempDir()
	s.Build = []ocl.BuildOption{ocl.IncludeDir(dir)}
	for _, text := range []string{"*x = 1;", "*x = 2;"} {
		ot.Check(t, os.WriteFile(filepath.Join(dir, "a.h"), []byte(text), 0o600))
		wantReused(t, s)
		wantReused(t, s, 1)
	}
}

func TestFreshKeepsOtherTrials(t *testing.T) {
	s := smallSpace(t, "*x = N;", 1, 2)
	wantReused(t, s)
	part := s
	part.Fresh, part.Defines = true, map[string][]int{"N": {2}}
	again := wantReused(t, part).Best
	if got := byName(wantReused(t, s, 1, 2))["k N=2"]; got.Result != again.Result {
		t.Errorf("got %+v, not %+v", got, again)
	}
}

func TestStoredTrialsGetNewRatesAndTwins(t *testing.T) {
	s := smallSpace(t, "*x = 1;", 1)
	wantReused(t, s)
	s.Defines["N"], s.Measure.Flops = []int{2, 1}, 1000
	trials := byName(wantReused(t, s, 1))
	if r := trials["k N=1"].Result; r.GFlopsPerSecond != 1000/float64(r.Kernel.Median) || trials["k N=2"].SameAs != "k N=1" {
		t.Errorf("got %+v", trials)
	}
}

func TestOldFailuresDoNotUseUpTheBudget(t *testing.T) {
	s := smallSpace(t, "*x = N;", 1, 2, 3)
	s.Budget, s.Check = time.Nanosecond, func() error { return errors.New("wrong") }
	for want := 1; want <= 3; want++ {
		o, err := Search(t.Context(), s)
		ot.Refused(t, err, "none of")
		ot.Equal(t, stages(o), []int{0, 0, 0, want})
	}
	s.Check = func() error { return nil }
	ot.Equal(t, stages(ot.Must(Search(t.Context(), s))), []int{1, 0, 0, 2})
}

func TestAWrongWinnerIsDroppedAsTheContextEnds(t *testing.T) {
	s := smallSpace(t, "*x = N;", 1)
	wantReused(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	s.Check = func() error { cancel(); return errors.New("wrong") }
	if o, err := Search(ctx, s); !errors.Is(err, context.Canceled) || o.Best.Result.Runs > 0 {
		t.Errorf("got %+v, %v", o.Best, err)
	}
}
