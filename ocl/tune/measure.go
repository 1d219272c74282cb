// Package tune measures kernels, and searches for their fastest configuration.
// Every run starts from the same inputs, and the caller's data ends unchanged;
// it does hold results meanwhile, so nothing else may use it.
package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
)

// Options say how to measure. The zero value is ready to use.
type Options struct {
	// Bytes and Flops are what one launch of the kernel moves and computes, for the rates.
	Bytes, Flops float64
	// Time bounds the repetitions, after the first three. The default is a second.
	Time time.Duration
}

// A Timing sums up repeated times.
type Timing struct {
	Median time.Duration `json:"median_ns"`
	// Spread is the range of the middle half.
	Spread time.Duration `json:"spread_ns"`
}

// A Result is a kernel's times. Upload, Kernel and Download are by the device's
// clock, and Total is the whole call by the host's.
type Result struct {
	Runs     int    `json:"runs"`
	Upload   Timing `json:"upload"`
	Kernel   Timing `json:"kernel"`
	Download Timing `json:"download"`
	Total    Timing `json:"total"`
	// Stable says that the kernel's median settled within 2% before time ran out.
	Stable bool `json:"stable"`
	// GBPerSecond and GFlopsPerSecond are over the kernel's time; 0 if Options doesn't give the work.
	GBPerSecond     float64 `json:"gb_per_second"`
	GFlopsPerSecond float64 `json:"gflops_per_second"`
}

func (r Result) String() string {
	return fmt.Sprintf("kernel %v ± %v, upload %v, download %v, total %v", r.Kernel.Median, r.Kernel.Spread/2, r.Upload.Median, r.Download.Median, r.Total.Median) + r.rates()
}

// rates returns those that are known, each after a comma.
func (r Result) rates() (s string) {
	if r.GBPerSecond > 0 {
		s += fmt.Sprintf(", %.4g GB/s", r.GBPerSecond)
	}
	if r.GFlopsPerSecond > 0 {
		s += fmt.Sprintf(", %.4g GFLOP/s", r.GFlopsPerSecond)
	}
	return s
}

// A harness launches a kernel again and again from the same inputs.
type harness struct {
	kernel *ocl.Kernel
	args   []any
	plan   *plan.Plan
	inputs snapshot
}

// withHarness calls f after one launch, whose results are in place, and then restores the data.
func withHarness(k *ocl.Kernel, args []any, f func(*harness) error) (err error) {
	defer runtime.KeepAlive(args)
	h := &harness{kernel: k, args: args}
	if h.plan, err = planOf(k, args); err != nil {
		return err
	}
	if h.inputs, err = takeSnapshot(h.plan); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.inputs.restoreAll()) }()
	if err := k.Run(args...); err != nil { // a driver may compile in the first launch
		return err
	}
	return f(h)
}

func (h *harness) launch() (times, error) {
	if err := h.inputs.restoreInputs(); err != nil {
		return times{}, err
	}
	return timeLaunch(h.kernel, h.args)
}

// times are those of one repetition.
type times struct{ upload, kernel, download, total time.Duration }

func timeLaunch(k *ocl.Kernel, args []any) (times, error) {
	start := time.Now()
	e, err := k.Start(args...)
	if err != nil {
		return times{}, err
	}
	t, err := e.Times()
	return times{t.Upload, t.Kernel, t.Download, time.Since(start)}, err
}

// A series holds the times of all repetitions.
type series struct{ uploads, kernels, downloads, totals []time.Duration }

func (s *series) add(t times) {
	s.uploads, s.kernels = append(s.uploads, t.upload), append(s.kernels, t.kernel)
	s.downloads, s.totals = append(s.downloads, t.download), append(s.totals, t.total)
}

func summarize(times []time.Duration) Timing {
	s, last := slices.Sorted(slices.Values(times)), len(times)-1
	return Timing{Median: (s[last/2] + s[(last+1)/2]) / 2, Spread: s[last-last/4] - s[last/4]}
}

// settled reports whether the two halves of times have medians within 2% of each other.
func settled(times []time.Duration) bool {
	const fewest = 10
	if len(times) < fewest {
		return false
	}
	a, b := summarize(times[:len(times)/2]).Median, summarize(times[len(times)/2:]).Median
	return (a - b).Abs() <= a/50
}

func (s *series) result(opts Options) Result {
	r := Result{
		Runs: len(s.totals), Stable: settled(s.kernels),
		Upload: summarize(s.uploads), Kernel: summarize(s.kernels), Download: summarize(s.downloads), Total: summarize(s.totals),
	}
	r.setRates(opts)
	return r
}

func (r *Result) setRates(opts Options) {
	if ns := float64(r.Kernel.Median); ns > 0 {
		r.GBPerSecond, r.GFlopsPerSecond = opts.Bytes/ns, opts.Flops/ns
	}
}

// patience is how long Measure goes on though its times look stable. On a CPU, a kernel can keep one speed for tens of
// milliseconds and then take half or twice as long. A search has too many candidates to wait for that.
const patience = 400 * time.Millisecond

// measure repeats some work until its kernel time is stable, and some least time has passed.
func measure(ctx context.Context, opts Options, least time.Duration, repeat func() (times, error)) (Result, error) {
	var all series
	const fewest, most = 3, 10_000
	start, limit := time.Now(), cmp.Or(opts.Time, time.Second)
	nextLook := 10 // at ever longer intervals, since looking sorts all the times
	for n := 0; n < fewest || n < most && time.Since(start) < limit; n++ {
		if n == nextLook {
			if time.Since(start) >= least && settled(all.kernels) {
				break
			}
			nextLook += nextLook / 2
		}
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		t, err := repeat()
		if err != nil {
			return Result{}, err
		}
		all.add(t)
	}
	return all.result(opts), nil
}

var errNoContext = errors.New("tune: the context is nil; pass context.Background()")

// Measure warms the kernel up, then launches it until its time is stable, but for at least 0.4 s or 10,000 launches
// if Options.Time allows. args are those of Kernel.Run.
func Measure(ctx context.Context, k *ocl.Kernel, opts Options, args ...any) (r Result, err error) {
	if ctx == nil {
		return r, errNoContext
	}
	err = withHarness(k, args, func(h *harness) (err error) {
		r, err = measure(ctx, opts, patience, h.launch)
		return err
	})
	return r, err
}

// Benchmark is the whole body of a Go benchmark of a kernel. Beside ns/op, which
// is for the whole call, it reports the device's times and the rates in the
// form that benchstat reads.
func Benchmark(b *testing.B, k *ocl.Kernel, opts Options, args ...any) {
	b.Helper()
	err := withHarness(k, args, func(h *harness) error {
		var all series
		for b.Loop() {
			t, err := h.launch()
			if err != nil {
				return err
			}
			all.add(t)
		}
		r := all.result(opts)
		for unit, t := range map[string]Timing{"ns/op": r.Total, "upload-ns/op": r.Upload, "kernel-ns/op": r.Kernel, "download-ns/op": r.Download} {
			b.ReportMetric(float64(t.Median), unit)
		}
		for unit, rate := range map[string]float64{"GB/s": r.GBPerSecond, "GFLOP/s": r.GFlopsPerSecond} {
			if rate > 0 {
				b.ReportMetric(rate, unit)
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}
