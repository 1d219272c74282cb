package tune

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// A Stage is where a candidate failed.
type Stage string

// The stages.
const (
	Build  Stage = "build"
	Launch Stage = "launch"
	Check  Stage = "check"
)

// A Trial is what became of one candidate.
type Trial struct {
	Candidate Candidate `json:"candidate"`
	// Failed is "" for a candidate that was right, and has a Result. Otherwise Error says why.
	Failed Stage  `json:"failed,omitempty"`
	Error  string `json:"error,omitempty"`
	Result Result `json:"result,omitzero"`
	// Reused says that it comes from an earlier search.
	Reused bool `json:"-"`
}

// An Outcome is a search's trials, in order, and the right one with the least kernel time.
type Outcome struct {
	Best   Trial
	Trials []Trial
	// Complete says that every candidate has a trial.
	Complete bool
}

// Search finds the fastest candidate that builds, launches and passes Check.
//
// It stores its trials, and a later search of the same problem on a like device
// reuses them: it tries only candidates that are new or had failed, and checks the winner again.
// A variant is tried afresh once an included file, a library or the driver's settings have changed its code.
//
// If ctx ends, or no candidate is right, it returns the trials so far, and any
// best of them, with an error.
func Search(ctx context.Context, s Space) (Outcome, error) {
	if ctx == nil {
		return Outcome{}, errNoContext
	}
	candidates, err := s.candidates()
	if err != nil {
		return Outcome{}, fmt.Errorf("tune: %w", err)
	}
	set := option.Merge(s.Build)
	dev := (*ocl.Device)(set.Device)
	if !set.HasDevice {
		dev, err = ocl.Default()
		if err != nil {
			return Outcome{}, err
		}
		defer dev.Close()
	}
	opened := (*rt.Handle)(dev).Device()
	store := openStore(&s, dev.Info().Identity, opened != nil && opened.Options.Check.On)
	if s.Fresh {
		store.Trials = nil
		clear(store.Samples)
	}
	store.dropOutdated(&s)
	o := s.explore(ctx, candidates, store)
	for ctx.Err() == nil {
		best := fastest(o.Trials)
		if best == nil {
			return o, fmt.Errorf("tune: none of %d candidates is right; the first, %v, failed its %s: %s", len(o.Trials), o.Trials[0].Candidate, o.Trials[0].Failed, o.Trials[0].Error)
		}
		if best.Reused {
			// An included file or the reference may have changed.
			if again := s.try(ctx, best.Candidate, false); again.Failed != "" && ctx.Err() == nil {
				*best = again
				store.record(&s, again)
				continue
			}
		}
		o.Best = *best
		slog.Debug("ocl: tuned", "problem", s.Name, "best", best.Candidate.String(), "why", fmt.Sprint("the least kernel time of ", len(o.Trials), " trials"), "reused", best.Reused)
		return o, nil
	}
	if best := fastest(o.Trials); best != nil {
		o.Best = *best
	}
	return o, fmt.Errorf("tune: %w", ctx.Err())
}

func (s *Space) explore(ctx context.Context, candidates []Candidate, store *store) (o Outcome) {
	bar := newProgressBar(s.Progress, s.Name, len(candidates))
	defer bar.close()
	start := time.Now()
	for _, c := range candidates {
		// What failed may work now: an included file or the reference may have been mended.
		t, stored := store.find(c)
		if !stored || t.Failed != "" {
			overBudget := s.Budget > 0 && time.Since(start) > s.Budget
			if (overBudget && len(o.Trials) > 0) || ctx.Err() != nil {
				continue
			}
			t = s.try(ctx, c, true)
			if ctx.Err() != nil {
				continue
			}
			store.record(s, t)
		}
		o.Trials = append(o.Trials, t)
		bar.step()
	}
	o.Complete = len(o.Trials) == len(candidates)
	return o
}

func fastest(trials []Trial) (best *Trial) {
	for i := range trials {
		if t := &trials[i]; t.Failed == "" && (best == nil || t.Result.Kernel.Median < best.Result.Kernel.Median) {
			best = t
		}
	}
	return best
}

// try builds, launches and checks c, and then measures it if asked to.
func (s *Space) try(ctx context.Context, c Candidate, measure bool) Trial {
	t, stage := Trial{Candidate: c}, Build
	err := s.withKernel(c, func(k *ocl.Kernel) error {
		args := slices.Clone(s.Args(c))
		if c.Local != nil {
			args = append(args, ocl.LocalSize(c.Local...))
		}
		stage = Launch
		return withHarness(k, args, func(h *harness) (err error) {
			if err := s.Check(); err != nil {
				stage = Check
				return err
			}
			if measure {
				t.Result, err = h.measure(ctx, s.Measure)
			}
			return err
		})
	})
	if err != nil {
		t.Failed, t.Error = stage, err.Error()
	}
	return t
}

func (s *Space) withKernel(c Candidate, f func(*ocl.Kernel) error) error {
	v := s.Variants[s.variant(c.Variant)]
	p, err := ocl.Build(v.Source, slices.Concat(s.Build, c.Options())...)
	if err != nil {
		return err
	}
	defer p.Close()
	if v.Kernel == "" {
		if n := len(p.Signatures()); n != 1 {
			return fmt.Errorf("the source has %d kernels; set Variant.Kernel", n)
		}
		v.Kernel = p.Signatures()[0].Name
	}
	k, err := p.Kernel(v.Kernel)
	if err != nil {
		return err
	}
	return f(k)
}
