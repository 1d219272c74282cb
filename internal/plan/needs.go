package plan

import (
	"errors"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// Needs is what a launch needs of the arrays whose lengths are open.
type Needs struct {
	// Global is the launch's size, before any rounding up. With ErrNoSize it is the one that all guards end in, or nil.
	Global []int
	// Arrays has one for each parameter.
	Arrays []Need
	// AllProved says that arrays of those lengths hold every access.
	AllProved bool
}

// A Need is what a launch touches of one array.
type Need struct {
	Bounds
	// Strides are the steps of its indices, in rising order.
	Strides []int
}

// ErrNoSize says that nothing but the open lengths could give the global size.
var ErrNoSize = errors.New("the global size can't be worked out")

// roomy is the length that an open array is taken to have. A longer one would change what an overflowing index means.
const roomy = 1 << 31

// FindNeeds works out the lengths of the pointers and the local memory for which open is set, whatever args holds for
// them. The plan is of no further use.
func (p *Plan) FindNeeds(args []any, open []bool) (Needs, error) {
	if err := p.Bind(args, BuiltKernel); err != nil {
		return Needs{}, err
	}
	needs := Needs{Arrays: make([]Need, len(p.Args))}
	if p.checker == nil {
		return needs, nil
	}
	if err := p.settleOpenGeometry(open); err != nil {
		if guarded := p.inferred.Guarded[:p.inferred.Dims]; len(guarded) > 0 && slices.Min(guarded) > 0 {
			needs.Global = slices.Clone(guarded)
		}
		return needs, err
	}
	result := p.checker.Check(p.wholeLaunch())
	p.verdicts, needs.AllProved = result.Args, result.AllProved
	if a := result.Overrun.Array; a != nil && (a.Kind != access.Argument || !open[a.Param]) {
		return Needs{}, p.refuseOverrun(&result.Overrun)
	}
	for i := range p.Args {
		if b := p.Bounds(&p.Args[i]); b.Proved && p.Args[i].Param.Type.Kind == sig.Pointer {
			needs.Arrays[i] = Need{b, p.checker.Strides(i)}
		}
	}
	needs.Global = p.UnpaddedSize()
	return needs, nil
}

// assumeLength has the checker take each open array to have n elements.
func (p *Plan) assumeLength(open []bool, n int64) {
	p.bindChecker()
	for i := range p.Args {
		if open[i] {
			p.facts[i].Size, p.facts[i].GivesNoSize = n*int64(max(p.Args[i].Param.Type.Elem.Size, 1)), true
		}
	}
	p.checker.Bind(p.facts)
}

func (p *Plan) settleOpenGeometry(open []bool) error {
	p.assumeLength(open, roomy/2)
	shorterFits := p.settleGlobal() == nil
	withShorter := p.Whole.Global
	p.assumeLength(open, roomy)
	err := p.settleGlobal()
	_, rule := p.askedLocal()
	switch {
	case err != nil && !p.given[GlobalSize].given && p.inferred.Other < 0 && (rule != LocalLeftToDriver || p.anyLocalWillDo()):
		return ErrNoSize
	case err != nil:
		return err
	case p.GlobalRule == GlobalByShapes && (!shorterFits || withShorter != p.Whole.Global): // the stores fill the made-up length
		return ErrNoSize
	case rule == LocalLeftToDriver && p.anyLocalWillDo(): // no length may depend on the size that is chosen
		return nil
	}
	return p.settleLocal()
}

// MayStore reports whether the launch may write to any array. A store that no work-item can reach doesn't count.
func (p *Plan) MayStore() bool {
	for i := range p.Args {
		if a := &p.Args[i]; !a.IsArray() || !a.Changes {
			continue
		}
		if p.checker == nil {
			return true
		}
		v := p.verdicts[i]
		if unseen := !v.Proved && !v.Touched; unseen || v.Written {
			return true
		}
	}
	return false
}

// Traffic returns the bytes that the launch reads plus those that it writes, counting each once, if all ranges are proved.
func (p *Plan) Traffic() (bytes int64, known bool) {
	for i := range p.Args {
		a := &p.Args[i]
		if !a.IsArray() || a.AliasOf != nil {
			continue
		}
		b := p.Bounds(a)
		if !b.Proved || p.Record == nil {
			return 0, false
		}
		size := int64(a.Size)
		if a.Image == nil {
			size = int64(b.High-b.Low) * int64(max(a.Param.Type.Elem.Size, 1))
		}
		for _, write := range []bool{false, true} {
			if slices.ContainsFunc(p.Record.Accesses, func(use access.Access) bool {
				array := &p.Record.Arrays[use.Array]
				return use.Write == write && array.Param == i && (array.Kind == access.Argument || array.Kind == access.Image)
			}) {
				bytes += size
			}
		}
	}
	return bytes, true
}
