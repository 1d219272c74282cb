package tune

import (
	"context"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/ocl"
)

// try checks c, and measures it unless a twin has been. With a time it also returns the twinKey.
func (s *search) try(ctx context.Context, c Candidate) (_ Trial, key string) {
	timed := Trial{Candidate: c}
	checked := s.verify(c, func(h *harness) (err error) {
		key = h.twinKey(c)
		if twin, ok := s.timed[key]; ok {
			timed.Result, timed.SameAs = twin.Result, twin.Candidate.String()
		} else if timed.Result, err = measure(ctx, s.Measure, 0, h.launch); err == nil && key != "" {
			s.timed[key] = timed
		}
		return err
	})
	if checked.Failed != "" {
		return checked, ""
	}
	return timed, key
}

// verify builds, launches and checks c, and if it is right calls then.
func (s *Space) verify(c Candidate, then func(*harness) error) Trial {
	stage := Build
	err := s.withKernel(c, func(k *ocl.Kernel) error {
		args := slices.Clone(s.Args(c))
		if c.Local != nil {
			args = append(args, ocl.LocalSize(c.Local...))
		}
		stage = Launch
		return withHarness(k, args, func(h *harness) error {
			if err := s.Check(); err != nil {
				stage = Check
				return err
			}
			return then(h)
		})
	})
	if err != nil {
		return Trial{Candidate: c, Failed: stage, Error: err.Error()}
	}
	return Trial{Candidate: c}
}

func (s *Space) buildOptions(c Candidate) []ocl.BuildOption {
	return slices.Concat(s.Build, c.Options())
}

func (s *Space) withKernel(c Candidate, f func(*ocl.Kernel) error) error {
	v := s.Variants[s.variant(c.Variant)]
	p, err := ocl.Build(v.Source, s.buildOptions(c)...)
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
