package tune

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestMain(m *testing.M) { ot.Main(m) }

const source = `__kernel void scale(__global float *x, __global float *y) {
	size_t i = get_global_id(0);
	x[i] *= FACTOR;
	y[i] += x[i];
}`

const n = 4096

func constant(v float32) []float32 { return slices.Repeat([]float32{v}, n) }

var quick = Options{Bytes: 16 * n, Flops: 2 * n, Time: 20 * time.Millisecond}

func TestMeasure(t *testing.T) {
	dev := ot.Device(t)
	k := ot.Must(ot.Must(ocl.Build(source, ocl.Define("FACTOR", 2))).Kernel("scale"))
	x, y := slices.Repeat([]float64{0.1}, n), ot.Must(buffers.From(dev, constant(1)))
	before := dev.Stats().Launches
	r := ot.Must(Measure(t.Context(), k, quick, ocl.Convert(x), y))
	if launches := dev.Stats().Launches - before; r.Runs < 3 || launches != int64(r.Runs)+1 ||
		min(r.Upload.Median, r.Kernel.Median, r.Download.Median) <= 0 || r.Total.Median < r.Kernel.Median ||
		r.GBPerSecond != 16*n/float64(r.Kernel.Median) || r.GFlopsPerSecond != r.GBPerSecond/8 {
		t.Errorf("%d launches gave %+v", launches, r)
	}
	got := make([]float32, n)
	ot.Check(t, y.Read(got))
	ot.Equal(t, got, constant(1))
	ot.Equal(t, x, slices.Repeat([]float64{0.1}, n))

	_, err := Measure(t.Context(), k, quick, x, y)
	ot.Refused(t, err, "[]float64")

	line := testing.Benchmark(func(b *testing.B) { Benchmark(b, k, quick, got, y) }).String()
	ot.Refused(t, errors.New(line), " ns/op", " kernel-ns/op", " upload-ns/op", " GB/s", " GFLOP/s")
	ot.Equal(t, got, constant(1))
}

func TestAStableStartDoesNotEndAMeasurement(t *testing.T) {
	for least, want := range map[time.Duration]time.Duration{0: 200, time.Hour: 100} {
		runs := 0
		r := ot.Must(measure(t.Context(), Options{Time: time.Hour}, least, func() (times, error) {
			if runs++; runs <= 50 {
				return times{kernel: 200}, nil
			}
			return times{kernel: 100}, nil
		}))
		if r.Kernel.Median != want || !r.Stable {
			t.Errorf("with at least %v: %+v", least, r)
		}
	}
}

func TestStatistics(t *testing.T) {
	if got := summarize([]time.Duration{9, 1, 1000, 5, 7}); got != (Timing{Median: 7, Spread: 4}) {
		t.Errorf("got %+v", got)
	}
	warming := []time.Duration{200, 180, 160, 140, 120, 100, 100, 100, 100, 100}
	if settled(warming) || settled(warming[5:]) || !settled(slices.Repeat(warming[5:], 2)) {
		t.Error("settled is wrong")
	}
	nan, inf := math.NaN(), math.Inf(1)
	for pair, want := range map[[2]float64]bool{{1, 1.05}: true, {1, 1.2}: false, {105, 100}: true, {nan, 1}: false, {1, nan}: false, {nan, nan}: true, {inf, inf}: true, {1, inf}: false, {inf, 1}: false} {
		if got := Agree(pair[:1], pair[1:], 0.1) == nil; got != want {
			t.Errorf("%v agree: %v", pair, got)
		}
	}
}

func testSpace(t *testing.T) Space {
	t.Setenv("OCL_CACHE", t.TempDir())
	x, y := constant(3), constant(1)
	t.Cleanup(func() { ot.Equal(t, append(x, y...), append(constant(3), constant(1)...)) })
	return Space{
		Name:       "scale",
		Variants:   []Variant{{Name: "plain", Source: source}, {Name: "broken", Source: source + "oops"}},
		Defines:    map[string][]int{"FACTOR": {2, 1, 5}},
		LocalSizes: [][]int{{64}, {3}, {16}},
		Allow:      func(c Candidate) bool { return c.Defines["FACTOR"] < 5 && (c.Variant == "plain" || c.Local[0] == 64) },
		Args:       func(Candidate) []any { return []any{x, y} },
		Check:      func() error { return Agree(y, constant(7), 0) },
		Measure:    quick,
	}
}

func stages(o Outcome) []int {
	counts := map[Stage]int{}
	for _, t := range o.Trials {
		counts[t.Failed]++
	}
	return []int{counts[""], counts[Build], counts[Launch], counts[Check]}
}

func TestSearch(t *testing.T) {
	s := testSpace(t)
	var progress bytes.Buffer
	s.Progress = &progress
	first := ot.Must(Search(t.Context(), s))
	ot.Equal(t, stages(first), []int{2, 2, 2, 2})
	for _, trial := range first.Trials {
		if trial.Failed == "" && trial.Result.Kernel.Median < first.Best.Result.Kernel.Median || first.Best.Candidate.Defines["FACTOR"] != 2 {
			t.Errorf("%+v won over %+v", first.Best, trial)
		}
	}
	if !first.Complete || !strings.Contains(progress.String(), "8/8") {
		t.Errorf("the progress was %q", &progress)
	}

	before := ot.Device(t).Stats().Launches
	second := ot.Must(Search(t.Context(), s))
	if launches := ot.Device(t).Stats().Launches - before; launches != 1+2 || !second.Best.Reused || second.Best.Result != first.Best.Result {
		t.Errorf("%d launches gave %+v", launches, second.Best)
	}

	strict := s.Check
	s.Check = func() error { return nil }
	ot.Equal(t, stages(ot.Must(Search(t.Context(), s))), []int{4, 2, 2, 0})
	s.Check = strict
	if best := ot.Must(Search(t.Context(), s)).Best; best.Candidate.Defines["FACTOR"] != 2 {
		t.Errorf("%+v won", best)
	}

	s.Check = func() error { return errors.New("a new reference") }
	third, err := Search(t.Context(), s)
	ot.Refused(t, err, "none of 8", "a new reference")
	ot.Equal(t, stages(third), []int{0, 2, 2, 4})
}

func TestChangedCodeIsTriedAfresh(t *testing.T) {
	s, dir := testSpace(t), t.TempDir()
	s.Variants = []Variant{{Name: "plain", Source: "#include <extra.h>\n" + source}}
	s.Defines, s.LocalSizes = map[string][]int{"FACTOR": {2}}, [][]int{{64}}
	include := func(text string) { ot.Check(t, os.WriteFile(filepath.Join(dir, "extra.h"), []byte(text), 0o600)) }
	link := func(text string) {
		lib := ot.Must(ocl.Compile(text))
		t.Cleanup(func() { lib.Close() })
		s.Build = []ocl.BuildOption{ocl.IncludeDir(dir), ocl.Link(lib)}
	}
	include("#define UNUSED 1")
	link("int f(void) { return 1; }")
	ot.Must(Search(t.Context(), s))
	for what, change := range map[string]func(){
		"an included file": func() { include("#define UNUSED 2") },
		"a library":        func() { link("int f(void) { return 2; }") },
		"the environment":  func() { t.Setenv("AMD_OCL_BUILD_OPTIONS_APPEND", "-O0") },
	} {
		change()
		first, second := ot.Must(Search(t.Context(), s)), ot.Must(Search(t.Context(), s))
		if first.Best.Reused || !second.Best.Reused {
			t.Errorf("after a change of %s, reused: %t, then %t", what, first.Best.Reused, second.Best.Reused)
		}
	}
}

func TestCheckedTrialsAreKeptApart(t *testing.T) {
	s := testSpace(t)
	s.Variants, s.Defines, s.LocalSizes = s.Variants[:1], map[string][]int{"FACTOR": {2}}, [][]int{{64}}
	for _, check := range []string{"1", ""} {
		t.Setenv("OCL_CHECK", check)
		if first, second := ot.Must(Search(t.Context(), s)), ot.Must(Search(t.Context(), s)); first.Best.Reused || !second.Best.Reused {
			t.Errorf("with OCL_CHECK=%s, reused: %t, then %t", check, first.Best.Reused, second.Best.Reused)
		}
	}
}

func TestSearchEndsEarly(t *testing.T) {
	s := testSpace(t)
	s.Budget = time.Nanosecond
	if o := ot.Must(Search(t.Context(), s)); len(o.Trials) != 1 || o.Complete {
		t.Errorf("got %+v", o)
	}
	ctx, cancel := context.WithCancel(t.Context())
	s.Budget, s.Check = 0, func() error { cancel(); return nil }
	if o, err := Search(ctx, s); !errors.Is(err, context.Canceled) || o.Complete || len(o.Trials) == 0 {
		t.Errorf("got %+v, %v", o, err)
	}
	s.Defines = map[string][]int{"A": make([]int, 2000), "B": make([]int, 2000)}
	_, err := Search(t.Context(), s)
	ot.Refused(t, err, "more than")
	_, err = Search(t.Context(), Space{})
	ot.Refused(t, err, "needs Name")
}

// The sample was written by format 1, and must never be made anew.
func TestSampleOfFormat1(t *testing.T) {
	root := t.TempDir()
	ot.Check(t, os.CopyFS(filepath.Join(root, "tune"), os.DirFS("testdata/v1")))
	t.Setenv("OCL_CACHE", root)
	s := &Space{Name: "sample", Variants: []Variant{{"plain", "text", "k"}}, Build: []ocl.BuildOption{ocl.Define("N", 1), ocl.Flags("-w")}}
	id := device.Identity{Platform: "P", Name: "Abacus", AddressBits: 64}
	right, wrong := Candidate{Variant: "plain", Defines: map[string]int{"B": 2, "A": 1}, Local: []int{8, 4}}, Candidate{Variant: "plain"}
	want := Result{3, Timing{1, 2}, Timing{3, 4}, Timing{5, 6}, Timing{7, 8}, true, 9, 10}
	store := openStore(s, id, false)
	if e, ok := store.find(right, sampleProgram); !ok || e.Trial.Result != want {
		t.Errorf("got %+v", e)
	}
	if e, ok := store.find(wrong, sampleProgram); !ok || e.Trial.Failed != Check || e.Trial.Error != "off by one" {
		t.Errorf("got %+v", e)
	}

	ot.Check(t, os.Remove(store.logPath())) // it has carried them over
	ot.Check(t, os.WriteFile(store.path, []byte(`{"version": 1, "tri`), 0o600))
	if _, ok := openStore(s, id, false).find(right, sampleProgram); ok {
		t.Error("a damaged file gave a trial")
	}
}
