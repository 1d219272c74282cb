package tune

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/progress"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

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
	store.dropOutdated(&s)
	o := s.explore(ctx, candidates, store)
	for ctx.Err() == nil {
		best := fastest(o.Trials)
		if best == nil {
			return o, fmt.Errorf("tune: none of %d candidates is right; the first, %v, failed its %s: %s", len(o.Trials), o.Trials[0].Candidate, o.Trials[0].Failed, o.Trials[0].Error)
		}
		if best.Reused {
			// An included file or the reference may have changed.
			if again := s.try(ctx, best.Candidate, nil); again.Failed != "" && ctx.Err() == nil {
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

// explore tries candidates until a limit is reached, and then adds the others' stored trials.
func (s *Space) explore(ctx context.Context, candidates []Candidate, store *store) (o Outcome) {
	limit := min(cmp.Or(s.MaxTrials, len(candidates)), len(candidates))
	bar := progress.New(s.Progress, s.Name, limit)
	defer bar.Close()
	start, order, timed := time.Now(), s.order(candidates), map[string]Trial{}
	done := make([]bool, len(candidates))
	for len(o.Trials) < limit && ctx.Err() == nil {
		i := order.Next()
		// What failed may work now: an included file or the reference may have been mended.
		t, stored := store.find(candidates[i])
		if !stored || t.Failed != "" {
			if s.Budget > 0 && time.Since(start) > s.Budget && len(o.Trials) > 0 {
				break
			}
			if t = s.try(ctx, candidates[i], timed); ctx.Err() != nil {
				break
			}
			store.record(s, t)
		}
		order.Tell(i, t.cost())
		o.Trials, done[i] = append(o.Trials, t), true
		bar.Step()
	}
	for i, c := range candidates {
		if t, stored := store.find(c); !done[i] && stored && t.Failed == "" {
			o.Trials = append(o.Trials, t)
		}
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

// try builds, launches and checks c. Unless timed is nil it then measures c, or finds a twin's result there.
func (s *Space) try(ctx context.Context, c Candidate, timed map[string]Trial) Trial {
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
			if timed == nil {
				return nil
			}
			key := h.twinKey(c)
			if twin, ok := timed[key]; ok {
				t.Result, t.SameAs = twin.Result, twin.Candidate.String()
			} else if t.Result, err = measure(ctx, s.Measure, 0, h.launch); err == nil && key != "" {
				timed[key] = t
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
