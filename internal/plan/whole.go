package plan

import (
	"slices"

	"github.com/oclrun/oclrun/internal/bounds"
)

// A launch over several devices is bound once as a whole, with Cluster as the
// caller. The methods here settle what all its parts have in common. What
// depends on a device's limits is left to the plan of each part.

// WholeSize returns the whole launch's global size, or nil if it is neither
// given nor follows from the arrays that are split.
func (p *Plan) WholeSize() []int {
	if given := &p.given[GlobalSize]; given.given {
		p.start(GlobalGiven, given.dims)
		copy(p.Whole.Global[:], given.n[:given.dims])
	} else if !p.inferWhole() {
		return nil
	}
	return firstOf(p.Whole.Global, p.Whole.Dims)
}

// inferWhole infers the size that one device would, if it had the whole launch as its part.
func (p *Plan) inferWhole() bool {
	byLength := p.inferGlobal() == nil && p.GlobalRule != GlobalOnce
	// A guard on Length would bear out any size that Length was taken to be.
	hasLength := slices.ContainsFunc(p.Args, func(a Argument) bool { return a.Given == any(Length) })
	hasSplit := slices.ContainsFunc(p.Args, func(a Argument) bool { return a.IsSplit() })
	if p.checker == nil || hasLength || !hasSplit || p.given[GlobalOffset].given || p.Sig.Usage.Dims == [3]bool{} {
		return byLength
	}
	p.bindChecker()
	for i := range p.Args {
		p.facts[i].GivesNoSize = !p.Args[i].IsSplit() || p.Args[i].Halo != 0
	}
	p.checker.Bind(p.facts)
	size := p.checker.Size(p.sizeRequest())
	switch {
	case size.Rule == bounds.NoRule, size.Rule == bounds.ByStride, slices.Contains(size.Global[:], 0):
		return byLength
	case byLength && size.Global[0] <= p.Whole.Global[0]:
		return true
	}
	p.start(inferredRules[size.Rule], size.Dims)
	p.Whole.Global = size.Global
	return true
}

// GroupSize returns what a part's global size in dimension d must be a multiple
// of, so that it is whole work-groups. It follows WholeSize, and sets Whole.Local.
func (p *Plan) GroupSize(d int) (int, error) {
	local, rule := p.askedLocal()
	if rule == LocalLeftToDriver && !p.anyLocalWillDo() {
		return 0, p.localNeeded()
	}
	if min(local[0], local[1], local[2]) == 0 {
		return 1, nil
	}
	if err := p.checkLocalOption(); err != nil {
		return 0, err
	}
	for dim := range local {
		if err := p.checkLocalDivides(local, dim); err != nil {
			return 0, err
		}
	}
	p.Whole.Local = local
	return local[d], nil
}

// CheckPlaceholders refuses a parameter that can't hold the largest value of its Placeholder.
func (p *Plan) CheckPlaceholders(largest int) error {
	for i := range p.Args {
		a := &p.Args[i]
		if !a.has(placeholder) {
			continue
		}
		a.value = largest
		if err := p.bindValue(a); err != nil {
			return err
		}
	}
	return nil
}
