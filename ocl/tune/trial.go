package tune

import (
	"context"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/launch"
	"github.com/oclrun/oclrun/ocl/program"
)

// try checks c, and measures it unless a twin has been.
func (s *search) try(ctx context.Context, c Candidate) entry {
	t, key := Trial{Candidate: c}, ""
	e := s.verify(c, func(h *harness) (err error) {
		key = h.twinKey(c)
		if twin, ok := s.timed[key]; ok {
			t.Result, t.SameAs = twin.Result, twin.Candidate.String()
		} else if t.Result, err = measure(ctx, s.Measure, 0, h.launch); err == nil && key != "" {
			s.timed[key] = t
		}
		return err
	})
	if e.Trial.Failed == "" {
		e.Trial, e.Twin = t, key
	}
	return e
}

// verify builds, launches and checks c, and if it is right calls then.
func (s *search) verify(c Candidate, then func(*harness) error) entry {
	e, stage := entry{Key: c.String(), Trial: Trial{Candidate: c}}, Build
	p, err := program.Build(s.source(c), s.buildOptions(c)...)
	e.Program = s.programOf(c, false)
	if err == nil {
		defer p.Close()
		built := s.builtProgram(p)
		e.Program, e.Built = built, built != e.Program
		stage, err = s.launchAndCheck(p, c, then)
	}
	if err != nil {
		e.Trial.Failed, e.Trial.Error = stage, err.Error()
	}
	return e
}

// launchAndCheck returns the stage that it has reached with its error.
func (s *Space) launchAndCheck(p *program.Program, c Candidate, then func(*harness) error) (Stage, error) {
	name := s.Variants[s.variant(c.Variant)].Kernel
	if name == "" {
		if n := len(p.Signatures()); n != 1 {
			return Build, fmt.Errorf("the source has %d kernels; set Variant.Kernel", n)
		}
		name = p.Signatures()[0].Name
	}
	k, err := launch.NewKernel(p, name)
	if err != nil {
		return Build, err
	}
	args, stage := slices.Clone(s.Args(c)), Launch
	if c.Local != nil {
		args = append(args, ocl.LocalSize(c.Local...))
	}
	err = withHarness(k, args, func(h *harness) error {
		if err := s.Check(); err != nil {
			stage = Check
			return err
		}
		return then(h)
	})
	return stage, err
}

func (s *Space) source(c Candidate) string { return s.Variants[s.variant(c.Variant)].Source }

func (s *Space) buildOptions(c Candidate) []ocl.BuildOption {
	return slices.Concat(s.Build, c.Options())
}

// unreadable is the program of a candidate that can't be preprocessed.
const unreadable = "none"

// programOf returns the entry.Program that c has today. Unless it is to build c, it only preprocesses it.
func (s *search) programOf(c Candidate, build bool) string {
	if build {
		if p, err := program.Build(s.source(c), s.buildOptions(c)...); err == nil {
			defer p.Close()
			return s.builtProgram(p)
		}
	}
	key, err := option.KeyOf(s.source(c), option.Merge(s.buildOptions(c)))
	if err != nil {
		return unreadable
	}
	return fmt.Sprint(key, " ", s.units)
}

func (s *search) builtProgram(p *program.Program) string {
	held, err := (*rt.ProgramHandle)(p).Acquire()
	if err != nil {
		return unreadable
	}
	defer held.Leave()
	return fmt.Sprintf("%x %d", held.Origin.Key(), s.units)
}
