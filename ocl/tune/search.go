package tune

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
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
// A candidate is tried afresh once an included file, a library or the driver's settings have changed its code.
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
	run := &search{Space: &s, units: dev.Info().ComputeUnits, start: time.Now(), timed: map[string]Trial{}}
	run.store = openStore(&s, dev.Info().Identity, opened != nil && opened.Options.Check.On)
	return run.chooseBest(ctx, run.explore(ctx, candidates))
}

// A search is the state of one call of Search.
type search struct {
	*Space
	store *store
	units int // the device's compute units
	start time.Time
	tried int
	timed map[string]Trial // by their twinKey
}

// explore goes through the candidates until a limit is reached, and then adds the others' stored times.
func (s *search) explore(ctx context.Context, candidates []Candidate) (o Outcome) {
	limit := min(cmp.Or(s.MaxTrials, len(candidates)), len(candidates))
	bar := progress.New(s.Progress, s.Name, limit)
	defer bar.Close()
	order, stored := s.order(candidates), s.stored(candidates)
	var failedBefore []int // places in o.Trials
	for len(o.Trials) < limit && ctx.Err() == nil {
		i := order.Next()
		t, ok := stored[i]
		if !ok {
			if t, ok = s.tryInTime(ctx, candidates[i]); !ok {
				break
			}
		}
		if t.Reused && t.Failed != "" {
			failedBefore = append(failedBefore, len(o.Trials))
		} else {
			bar.Step()
		}
		delete(stored, i)
		order.Tell(i, t.cost())
		o.Trials = append(o.Trials, t)
	}
	// What failed may work now, if the reference has been mended. It comes last, or it could use up every budget,
	// and in another order each time, so that each gets its turn.
	rand.Shuffle(len(failedBefore), func(i, j int) { failedBefore[i], failedBefore[j] = failedBefore[j], failedBefore[i] })
	for _, at := range failedBefore {
		t, ok := s.tryInTime(ctx, o.Trials[at].Candidate)
		if !ok {
			break
		}
		o.Trials[at] = t
		bar.Step()
	}
	for i := range candidates {
		if t, ok := stored[i]; ok && t.Failed == "" {
			o.Trials = append(o.Trials, t)
		}
	}
	o.Complete = len(o.Trials) == len(candidates)
	return o
}

// stored returns the trials of earlier searches that still hold, by their candidates' places.
func (s *search) stored(candidates []Candidate) map[int]Trial {
	all := map[int]Trial{}
	if s.Fresh || len(s.store.entries) == 0 {
		return all
	}
	for i, c := range candidates {
		e, ok := s.store.find(c, s.programOf)
		if !ok {
			continue
		}
		e.Trial.Result.setRates(s.Measure)
		all[i] = e.Trial
		if e.Twin != "" && e.Trial.SameAs == "" {
			s.timed[e.Twin] = e.Trial
		}
	}
	return all
}

// tryInTime makes and stores c's trial, unless the budget or ctx has ended.
func (s *search) tryInTime(ctx context.Context, c Candidate) (_ Trial, ok bool) {
	if ctx.Err() != nil || s.Budget > 0 && time.Since(s.start) > s.Budget && s.tried > 0 {
		return Trial{}, false
	}
	s.tried++
	e := s.try(ctx, c)
	if ctx.Err() != nil {
		return Trial{}, false
	}
	s.store.record(e)
	return e.Trial, true
}

// chooseBest takes the fastest trial. It checks a stored one again, since the reference may have changed.
func (s *search) chooseBest(ctx context.Context, o Outcome) (Outcome, error) {
	for ctx.Err() == nil {
		best := fastest(o.Trials)
		if best == nil {
			return o, fmt.Errorf("tune: none of %d candidates is right; the first, %v, failed its %s: %s", len(o.Trials), o.Trials[0].Candidate, o.Trials[0].Failed, o.Trials[0].Error)
		}
		if best.Reused {
			if again := s.verify(best.Candidate, func(*harness) error { return nil }); again.Trial.Failed != "" {
				*best = again.Trial
				if ctx.Err() == nil { // or else that may be why it failed
					s.store.record(again)
				}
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

func fastest(trials []Trial) (best *Trial) {
	for i := range trials {
		if t := &trials[i]; t.Failed == "" && (best == nil || t.Result.Kernel.Median < best.Result.Kernel.Median) {
			best = t
		}
	}
	return best
}
