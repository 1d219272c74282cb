package tune

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// byName returns the trials by their candidates' texts.
func byName(o Outcome) map[string]Trial {
	all := map[string]Trial{}
	for _, t := range o.Trials {
		all[t.Candidate.String()] = t
	}
	return all
}

func TestValuesOfAnyType(t *testing.T) {
	s := testSpace(t)
	s.Variants = []Variant{{Name: "cast", Source: strings.Replace(source, "FACTOR", "(REAL)FACTOR", 1)}}
	s.Defines, s.LocalSizes, s.Allow = nil, nil, nil
	s.Values = map[string][]any{"REAL": {"float", "unsigned int"}, "FACTOR": {float32(2.5), float32(math.Inf(-1))}}
	s.Allow = func(c Candidate) bool { return c.Values["REAL"] == "float" || c.Values["FACTOR"] == float32(2.5) }
	for _, reused := range []bool{false, true} {
		o := ot.Must(Search(t.Context(), s))
		ot.Equal(t, stages(o), []int{1, 0, 0, 2})
		if best := o.Best; best.Candidate.String() != `cast FACTOR=2.5f REAL="unsigned int"` || best.Reused != reused || best.Candidate.Values["FACTOR"] != float32(2.5) {
			t.Errorf("%+v won", best)
		}
	}

	s.Values["REAL"] = []any{[]int{1}}
	_, err := Search(t.Context(), s)
	ot.Refused(t, err, "REAL", "can't be a macro")
	s.Values["REAL"] = []any{1, "1"}
	_, err = Search(t.Context(), s)
	ot.Refused(t, err, "two Values of REAL are both 1")
	s.Values, s.Defines = map[string][]any{"A": {1}}, map[string][]int{"A": {1}}
	_, err = Search(t.Context(), s)
	ot.Refused(t, err, "A is in both")
}

func TestTwinsAreTimedOnce(t *testing.T) {
	const source = `
		int tile(void) { return TILE; }
		__kernel void naive(__global int *x, int n) { x[get_global_id(0)] = 1; }
		__kernel void tiled(__global int *x, int n) { x[get_global_id(0)] = tile() > 0; }`
	t.Setenv("OCL_CACHE", t.TempDir())
	x, checks := make([]int32, 8), 0
	s := Space{
		Name: "twins", Measure: Options{Time: time.Millisecond},
		Variants: []Variant{{"naive", source, "naive"}, {"tiled", source, "tiled"}, {"given", source, "naive"}, {"data", source, "naive"}},
		Defines:  map[string][]int{"TILE": {1, 2}},
		Args: func(c Candidate) []any {
			switch c.Variant { // the launches of these depend on the define
			case "given":
				return []any{x, c.Defines["TILE"]}
			case "data":
				return []any{slices.Repeat([]int32{int32(c.Defines["TILE"])}, 8), 0}
			}
			return []any{x, 0}
		},
		Check: func() error { checks++; return nil },
	}
	trials := byName(ot.Must(Search(t.Context(), s)))
	for name, trial := range trials {
		if (trial.SameAs != "") != (name == "naive TILE=2") {
			t.Errorf("%s is the same as %q", name, trial.SameAs)
		}
	}
	if twin := trials["naive TILE=2"]; twin.Result != trials[twin.SameAs].Result || twin.Result.Runs == 0 || checks != 8 {
		t.Errorf("after %d checks the twin is %+v", checks, twin)
	}
}

func TestALimitedSearchRepeatsItself(t *testing.T) {
	t.Setenv("OCL_CACHE", t.TempDir())
	x := make([]int32, 1)
	s := Space{
		Name: "limited", Measure: Options{Time: 1}, Strategy: Learning, MaxTrials: 30,
		Variants: []Variant{{Name: "k", Source: "__kernel void k(__global int *x) { *x = 1; }"}},
		Args:     func(Candidate) []any { return []any{x} },
		Check:    func() error { return nil },
	}
	// The driver sees one source, so this is quick.
	s.Variants = ot.Make(50, func(i int) Variant { return Variant{Name: fmt.Sprint(i), Source: s.Variants[0].Source} })
	names := func(o Outcome) []string {
		return ot.Make(len(o.Trials), func(i int) string { return o.Trials[i].Candidate.Variant })
	}
	first, second := ot.Must(Search(t.Context(), s)), ot.Must(Search(t.Context(), s))
	if len(byName(first)) != 30 || first.Complete || names(first)[0] != "0" || !slices.Equal(names(first), names(second)) ||
		slices.ContainsFunc(second.Trials, func(t Trial) bool { return !t.Reused }) {
		t.Errorf("it tried %v, and then %v", names(first), names(second))
	}
	s.Seed, s.Fresh = 1, true
	if other := ot.Must(Search(t.Context(), s)); slices.Equal(names(other)[:20], names(first)[:20]) {
		t.Error("another seed gave the same order")
	}
	s.MaxTrials = -1
	_, err := Search(t.Context(), s)
	ot.Refused(t, err, "MaxTrials is -1")
}

func TestLearningSeesEachKindOfChoice(t *testing.T) {
	s := Space{
		Name: "s", Variants: []Variant{{Name: "a"}, {Name: "b"}}, Defines: map[string][]int{"N": {4, 16}, "SAME": {1}},
		Values: map[string][]any{"T": {"x", "y"}}, LocalSizes: [][]int{{8}, {8, 2}},
		Args: func(Candidate) []any { return nil }, Check: func() error { return nil },
	}
	candidates := ot.Must(s.candidates())
	last := slices.IndexFunc(candidates, func(c Candidate) bool { return c.String() == "b N=16 SAME=1 T=y local=[8 2]" })
	points := s.points(candidates)
	ot.Equal(t, append(points[0], points[last]...), []float64{0, 3, 0, 1, 1, 5, 1, 2})
}

func TestOutcomeAsText(t *testing.T) {
	timed := func(name string, d time.Duration) Trial {
		return Trial{Candidate: Candidate{Variant: name}, Result: Result{Kernel: Timing{d, 10}, GBPerSecond: 6000 / float64(d)}}
	}
	o := Outcome{Trials: []Trial{
		timed("slow", 3000), timed("quickest", 2000), {SameAs: "slow", Reused: true},
		{Candidate: Candidate{Variant: "bad"}, Failed: Build, Error: "the build failed:\nk.cl:3: error: no such type\nin line 3"},
	}}
	ot.Equal(t, strings.Split(o.String(), "\n"), []string{
		"candidate  kernel  spread  over the best",
		"quickest   2µs     10ns    1.00×, 3 GB/s",
		"slow       3µs     10ns    1.50×, 2 GB/s",
		"bad failed its build: k.cl:3: error: no such type",
		"trials: 2 timed, 1 failed, 1 the same as another; 1 from an earlier search; not every candidate was tried",
	})
	alone := timed("twin", 1000)
	alone.SameAs = "one that has left the space"
	ot.Refused(t, errors.New(Outcome{Trials: []Trial{alone}}.String()), "twin       1µs")
}

func TestNear(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		got, want []float64
		tolerance Tolerance
		near      bool
	}{
		{[]float64{0, 0}, []float64{1e-7, 2e-7}, Tolerance{Relative: 1e-3}, false},
		{[]float64{0, 0}, []float64{1e-7, 2e-7}, Tolerance{Absolute: 1e-6}, true},
		{[]float64{1e9, 1e9, 0.01}, []float64{1e9, 1e9, 0}, Tolerance{}, true}, // a sum that cancels
		{[]float64{1e9, 1e9, 0.01}, []float64{1e9, 1e9, 0}, Tolerance{Absolute: -1}, false},
		{[]float64{1e300, 0, 0}, []float64{1e300, 1, 2}, Tolerance{}, false},
		{[]float64{1 + 1e-9}, []float64{1}, Tolerance{}, false},
		{[]float64{1 + 1e-12}, []float64{1}, Tolerance{Relative: -1}, false},
		{[]float64{1e-300}, []float64{0}, Tolerance{}, false},
		{[]float64{nan, inf, 5e-324}, []float64{nan, inf, 5e-324}, Tolerance{}, true},
		{[]float64{nan}, []float64{1}, Tolerance{Absolute: inf}, false},
		{[]float64{-inf}, []float64{inf}, Tolerance{}, false},
		{nil, []float64{1}, Tolerance{}, false},
	} {
		if err := Near(c.got, c.want, c.tolerance); (err == nil) != c.near {
			t.Errorf("%+v: %v", c, err)
		}
	}
	ot.Check(t, Near([]float32{1.00005e-7}, []float32{1e-7}, Tolerance{}))
	ot.Refused(t, Near([]float32{1, 1.001}, []float32{1, 1}, Tolerance{}), "element 1 is 1.001, not 1")
}

func TestMeasureFunc(t *testing.T) {
	dev := ot.Device(t)
	k := ot.Must(ot.Must(ocl.Build(source, ocl.Define("FACTOR", 2), ocl.On(dev))).Kernel("scale"))
	x, y, calls := constant(1), ot.Must(buffers.From(dev, constant(0))), 0
	r := ot.Must(MeasureFunc(t.Context(), quick, func(run RunFunc) error {
		calls++
		own := ot.Must(buffers.New[float32](dev, n/2))
		defer own.Close()
		err := errors.Join(run(k, x[:n/2], own), run(k, x, y), run(k, x, y))
		if got := ot.Must(y.ReadAll()); got[0] != 4+8 || got[n-1] != 2+4 {
			t.Errorf("call %d gave %v and %v", calls, got[0], got[n-1])
		}
		time.Sleep(time.Millisecond)
		return err
	}))
	if r.Runs != calls-1 || r.Kernel.Median <= 0 || r.Total.Median < r.Kernel.Median+time.Millisecond {
		t.Errorf("%d calls gave %+v", calls, r)
	}
	_, err := MeasureFunc(t.Context(), quick, func(run RunFunc) error { return errors.Join(run(k, x, y), run(k, x)) })
	ot.Refused(t, err, "scale")
	ot.Equal(t, append(x, ot.Must(y.ReadAll())...), append(constant(1), constant(0)...))
	_, err = MeasureFunc(t.Context(), quick, func(RunFunc) error { return nil })
	ot.Refused(t, err, "launched nothing")
}

func TestMeasureFuncPutsBackWhatTheFunctionChanges(t *testing.T) {
	dev := ot.Device(t)
	const source = "__kernel void next(__global const float *a, __global float *b) { b[get_global_id(0)] = a[get_global_id(0)] + 1; }"
	k := ot.Must(ot.Must(ocl.Build(source, ocl.On(dev))).Kernel("next"))
	host, input, parent := constant(1), ot.Must(buffers.From(dev, constant(2))), ot.Must(buffers.From(dev, constant(3)))
	ot.Must(MeasureFunc(t.Context(), quick, func(run RunFunc) error {
		view, out := ot.Must(parent.View(1, n)), make([]float32, n)
		defer view.Close()
		err := errors.Join(run(k, host, out), run(k, input, out), input.Write(out), run(k, out[1:], view))
		copy(host, out)
		return err
	}))
	ot.Equal(t, slices.Concat(host, ot.Must(input.ReadAll()), ot.Must(parent.ReadAll())), slices.Concat(constant(1), constant(2), constant(3)))
}

func TestMeasureFuncCopiesNoSteadyInputAndKeepsNoClosedBuffer(t *testing.T) {
	ot.WithoutChecks(t)
	dev := ot.Forced(t, ot.Copied)
	k := ot.Must(ot.Must(ocl.Build("__kernel void k(__global const float *a, __global float *b) { *b = *a; }", ocl.On(dev))).Kernel("k"))
	input, calls := ot.Must(buffers.From(dev, constant(2))), 0
	r := ot.Must(MeasureFunc(t.Context(), quick, func(run RunFunc) error {
		own := ot.Must(buffers.New[float32](dev, 1))
		err := run(k, input, own, ocl.GlobalSize(1))
		held := dev.Stats().BytesHeld
		if own.Close(); dev.Stats().BytesHeld >= held {
			t.Error("a closed buffer keeps its memory")
		}
		return err
	}))
	// The input is copied once and compared three times, however many runs there are.
	if read := dev.Stats().BytesFromDevice; read > int64(4*4*n+4*(r.Runs+1)) {
		t.Errorf("%d runs read %d bytes", r.Runs, read)
	}
	_, err := MeasureFunc(t.Context(), quick, func(run RunFunc) error {
		err := run(k, input, []float32{0}, ocl.GlobalSize(1))
		if calls++; calls == 2 {
			return input.Write(constant(5))
		}
		return err
	})
	ot.Refused(t, err, "changed a, but not in its first call")
	ot.Equal(t, ot.Must(input.ReadAll()), constant(2))
}

func TestMeasureFuncPutsBackDataWhateverLaterCallsDo(t *testing.T) {
	dev := ot.Device(t)
	const source = "__kernel void add(__global const float *a, __global float *b) { b[get_global_id(0)] += *a; }"
	k := ot.Must(ot.Must(ocl.Build(source, ocl.On(dev))).Kernel("add"))
	input, x, calls := []float32{1}, constant(1), 0
	ot.Must(MeasureFunc(t.Context(), quick, func(run RunFunc) error {
		if calls++; calls == 1 {
			ot.Check(t, run(k, input, x))
		}
		return run(k, input, x[1:])
	}))
	ot.Equal(t, x, constant(1))

	calls = 0
	defer func() {
		if recover() == nil || input[0] != 1 {
			t.Errorf("after a panic the input is %v", input)
		}
	}()
	ot.Must(MeasureFunc(t.Context(), quick, func(run RunFunc) error {
		err := run(k, input, x)
		if calls++; calls == 2 {
			input[0] = 99
			panic("in the second call")
		}
		return err
	}))
}

func TestMeasureFuncReadsAnOutputOnlyInItsFirstCall(t *testing.T) {
	ot.WithoutChecks(t)
	dev := ot.Forced(t, ot.Copied)
	k := ot.Must(ot.Must(ocl.Build("__kernel void k(__global float *x) { x[get_global_id(0)]++; }", ocl.On(dev))).Kernel("k"))
	x := ot.Must(buffers.From(dev, constant(2)))
	r := ot.Must(MeasureFunc(t.Context(), quick, func(run RunFunc) error { return run(k, x) }))
	if read := dev.Stats().BytesFromDevice; read > 3*4*n {
		t.Errorf("%d runs read %d bytes", r.Runs, read)
	}
	ot.Equal(t, ot.Must(x.ReadAll()), constant(2))
}
