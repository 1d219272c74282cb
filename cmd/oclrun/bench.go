package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/call"
	"github.com/oclrun/oclrun/ocl/sigparse"
	"github.com/oclrun/oclrun/ocl/tune"
)

var benchCommand = &command{
	name:     "bench",
	operands: "FILE [NAME=VALUE]...",
	summary:  "time a kernel, or search for its fastest form",
	details: "Bench times a kernel and its transfers. An array that isn't given holds random numbers.\n" + valuesHelp + "\n\n" +
		"Lists for -kernel, -D, -local or -device make a search, in which each candidate's results must agree with the first's.\n" +
		"A list for a number sweeps over it. Each candidate runs in a process of its own, so one may crash or hang.",
	examples: "oclrun bench blur.cl w=4096 h=4096\noclrun bench matmul.cl -kernel naive,tiled n=1024 -D TILE=8,16,32 -local 8x8,16x16\n" +
		"oclrun bench matmul.cl -kernel naive,tiled n=256,512,1024 -D TILE=16 -plot times.png\noclrun bench blur.cl w=4096 h=4096 -benchstat > new.txt",
	setup: func(set *flag.FlagSet) action {
		b := &benchJob{cfg: sourceFlags(set)}
		b.commonFlags(set)
		listFlag(set, &b.kernels, "kernel", "compare the kernels `NAME,...`; by default each is timed by itself")
		listFlag(set, &b.devices, "device", "try the devices that `SELECTOR,...` match: gpu, cpu, an index or part of a name")
		set.Func("local", "try work-groups of `SIZE,...`, such as 8x8,16x16", b.addLocals)
		b.Want = fileFlag(set, "want", "compare an array with `NAME=FILE`, and not with the first candidate's")
		listFlag(set, &b.Ignore, "ignore", "don't compare the arrays `NAME,...`, such as scratch memory")
		toleranceFlag(set, &b.Tolerance.Relative, "rtol", "allow a relative error of `R` (default: by the type)")
		toleranceFlag(set, &b.Tolerance.Absolute, "atol", "allow an absolute error of `A` (default: by the reference's scale)")
		set.DurationVar(&b.Time, "time", time.Second, "repeat a candidate for up to `DURATION`")
		set.DurationVar(&b.timeout, "timeout", 2*time.Minute, "end a candidate after `DURATION`, its build included")
		set.IntVar(&b.trials, "trials", 0, "try only `N` candidates, learning which are promising")
		set.IntVar(&b.Count, "count", 0, "measure `N` times for -benchstat (default 6)")
		set.BoolVar(&b.benchstat, "benchstat", false, "print the format of Go's benchmarks")
		set.StringVar(&b.plot, "plot", "", "draw the times over the swept number in `FILE`: .png, .svg or .pdf")
		b.asJSON = jsonFlag(set)
		return b.run
	},
}

// A benchJob is a command line of bench. Its trial is what all candidates share.
type benchJob struct {
	trial
	cfg              *sigparse.Config
	kernels, devices []string
	locals           [][]int
	timeout          time.Duration
	trials           int
	plot             string
	benchstat        bool
	asJSON           *bool
}

func (b *benchJob) addLocals(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		size, err := call.ParseSize(text)
		if err != nil {
			return err
		}
		b.locals = append(b.locals, size)
	}
	return nil
}

func (b *benchJob) check() error {
	switch {
	case b.Time <= 0 || b.timeout <= 0 || b.trials < 0 || b.Count < 0:
		return usagef("-time, -timeout, -trials and -count must be positive")
	case b.benchstat && *b.asJSON:
		return usagef("drop -json or -benchstat")
	case b.Count > 0 && !b.benchstat:
		return usagef("-count is for -benchstat")
	case b.benchstat:
		b.Count = cmp.Or(b.Count, 6)
	default:
		b.Count = 1
	}
	return nil
}

// toleranceFlag declares a flag for a field of tune.Tolerance, in which 0 would stand for the default.
func toleranceFlag(set *flag.FlagSet, field *float64, name, usage string) {
	set.Func(name, usage, func(text string) error {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || x < 0 || math.IsNaN(x) || math.IsInf(x, 0) {
			return errors.New("it must be finite, and not negative")
		}
		*field = cmp.Or(x, -1)
		return nil
	})
}

// checkCompared refuses the names and files of -want and -ignore that don't exist.
func (b *benchJob) checkCompared(s *space) error {
	for _, name := range slices.Concat(b.Ignore, slices.Sorted(maps.Keys(b.Want))) {
		if firstParam(s.kernels, name) == nil {
			return fmt.Errorf("no kernel has an array %s", name)
		}
		if path, wanted := b.Want[name]; wanted {
			if _, err := os.Stat(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *benchJob) run(out io.Writer, operands []string) error {
	if err := cmp.Or(b.takeOperands(operands), b.check()); err != nil {
		return err
	}
	s, err := b.space()
	if err == nil {
		err = cmp.Or(b.checkPlot(s), b.checkCompared(s))
	}
	if err != nil {
		return err
	}
	rows, err := b.search(s)
	if errors.Is(err, errInterrupted) && len(rows) > 0 {
		return errors.Join(b.print(out, rows), b.draw(s, rows), err)
	}
	if err != nil {
		return err
	}
	if len(rows) == 1 && rows[0].Failed != "" && !*b.asJSON {
		return errors.New(rows[0].Error)
	}
	if err := cmp.Or(b.print(out, rows), b.draw(s, rows)); err != nil {
		return err
	}
	for contest := range s.contests {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.contest == contest && r.Failed == "" }) {
			return errReported
		}
	}
	return nil
}

// The stages at which a candidate fails, beside those of package tune.
const (
	crashed  tune.Stage = "crash"
	timedOut tune.Stage = "timeout"
)
