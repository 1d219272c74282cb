package oracle

import (
	bytesOf "encoding/binary"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/cpp"
)

var (
	launches        = flag.Int("launches", 6000, "how many launches of random kernels to check")
	firstSeed       = flag.Uint64("seed", 1, "that of the first kernel")
	showMisses      = flag.Bool("misses", false, "print the overruns that aren't refused")
	kernelsOnDevice = flag.Int("ondevice", 8, "how many kernels to run on a device")
	routedKernels   = flag.Int("routed", 8, "how many kernels to run by every route")
	checkedKernels  = flag.Int("checked", 6, "how many kernels to run in checked mode and under Oclgrind")
)

// What the tally counts.
const (
	allLaunches    = "launches"
	rightCalls     = "right calls"
	provedCalls    = "right calls with every array proved"
	overruns       = "overruns"
	refused        = "overruns that are refused"
	undefinedCalls = "launches that are undefined or too long, and show no overrun"
	paddings       = "paddings allowed"
	storedBytes    = "bytes claimed as stored"
	overwritten    = "arrays claimed as overwritten"
	narrowSpans    = "spans of chunks that are narrower than the launch's"
	largerLaunches = "larger launches compared with an inferred size"
)

var ruleNames = [...]string{bounds.ByLength: "sizes by length", bounds.ByGuards: "sizes by guards", bounds.ByShapes: "sizes by shapes", bounds.ByStride: "sizes by stride"}

func TestClaimsHoldForRandomKernels(t *testing.T) {
	tally, failures := map[string]int{}, 0
	for seed := *firstSeed; tally[allLaunches] < *launches && failures < 40; seed++ {
		tally["kernels"]++
		if !newTrial(t, seed, tally).run() {
			failures++
		}
	}
	for _, what := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%8d %s", tally[what], what)
	}
	if tally[allLaunches] < 5000 {
		return
	}
	if tally[refused]*100 < tally[overruns]*90 {
		t.Errorf("only %d of %d overruns are refused, want 90%%", tally[refused], tally[overruns])
	}
	if tally[provedCalls]*100 < tally[rightCalls]*80 {
		t.Errorf("only %d of %d right calls are proved, want 80%%", tally[provedCalls], tally[rightCalls])
	}
	for _, what := range append([]string{rightCalls, overruns, paddings, storedBytes, overwritten, narrowSpans, largerLaunches}, ruleNames[1:]...) {
		if tally[what] < 50 {
			t.Errorf("only %d %s, too few to tell anything", tally[what], what)
		}
	}
}

// A trial is one kernel's launches. They share a checker, so that what it remembers is tested too.
type trial struct {
	*generator
	t       *testing.T
	seed    uint64
	tally   map[string]int
	record  *access.Kernel
	indexed *bounds.Kernel
	checker *bounds.Checker

	call   call
	args   []bounds.Arg
	failed bool
}

func newTrial(t *testing.T, seed uint64, tally map[string]int) *trial {
	x := &trial{generator: newGenerator(seed), t: t, seed: seed, tally: tally}
	tokens, err := cpp.Run([]cpp.Source{{Name: "k.cl", Text: x.source}}, cpp.Config{})
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, x.source)
	}
	unit, failure := clc.Read(tokens, nil)
	if failure != nil {
		t.Fatalf("seed %d: %v\n%s", seed, failure, x.source)
	}
	kernels := unit.Kernels()
	if x.record = kernels.Record("k"); x.record == nil {
		t.Fatalf("seed %d: no record: %s\n%s", seed, kernels.Kernel("k").Usage.Why, x.source)
	}
	x.indexed = bounds.NewKernel(kernels.Kernel("k"), x.record)
	x.checker = x.indexed.NewChecker()
	x.call = call{sizes: make([]int64, len(x.arrays)), scalars: make([]int64, len(x.scalars))}
	x.args = make([]bounds.Arg, len(x.arrays)+len(x.scalars))
	for i, s := range x.scalars {
		x.args[len(x.arrays)+i].Bytes = make([]byte, s.t.bits/8, 8)
	}
	return x
}

// fail reports a kernel's first failure.
func (x *trial) fail(l bounds.Launch, format string, args ...any) {
	if !x.failed {
		x.t.Errorf("seed %d: %s\n%+v, %v\n%s", x.seed, fmt.Sprintf(format, args...), l, &x.call, x.source)
	}
	x.failed = true
}

func (x *trial) run() (passed bool) {
	for range 3 {
		l := x.launch()
		x.call.null = nil
		if x.chance(4) {
			x.call.null = x.arrays[x.IntN(2)]
		}
		for i := range x.scalars {
			x.call.scalars[i] = x.scalar(i, l)
		}
		t := x.kernel.run(l, &x.call)
		for range 2 {
			x.fit(&x.call, t)
			x.bind()
			x.checkAll(l, t)
		}

		// Another value for one scalar, and then the first again.
		i := x.IntN(len(x.scalars))
		first := x.call.scalars[i]
		x.call.scalars[i] = x.scalar(i, l)
		x.bindValues()
		x.checkAll(l, x.kernel.run(l, &x.call))
		x.call.scalars[i] = first
		x.bindValues()
		x.checkMemory(l)
	}
	return !x.failed
}

func (x *trial) storeScalars() {
	for i, v := range x.call.scalars {
		bytesOf.LittleEndian.PutUint64(x.args[len(x.arrays)+i].Bytes[:8], uint64(v))
	}
}

func (x *trial) bind() {
	for i, a := range x.arrays {
		x.args[i] = bounds.Arg{Size: x.call.sizes[i], Null: a == x.call.null}
	}
	x.storeScalars()
	x.checker.Bind(x.args)
}

func (x *trial) bindValues() {
	x.storeScalars()
	x.checker.BindValues()
}

// checkAll tests every kind of claim about one launch. The checker may not be told the local size.
func (x *trial) checkAll(l bounds.Launch, t *trace) {
	if x.chance(50) && (!x.seesGroups || x.chance(10)) {
		l.Local = [3]int{}
	}
	x.checkVerdicts(l, t)
	x.checkPadding(l, t)
	x.checkStored(l, t)
	x.checkFootprints(l, t)
	x.checkSize(l.Local)
}

// checkMemory compares the checker with one that has seen nothing yet.
func (x *trial) checkMemory(l bounds.Launch) {
	fresh := x.indexed.NewChecker()
	fresh.Bind(x.args)
	got, want := x.checker.Check(l), fresh.Check(l)
	if !slices.Equal(got.Args, want.Args) || got.Overrun != want.Overrun && (got.Overrun.Array != nil || want.Overrun.Array != nil) {
		x.fail(l, "a used checker says %+v, a new one %+v", got, want)
	}
}
