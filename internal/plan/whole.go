package plan

// A launch over several devices is bound once as a whole, with Cluster as the
// caller. The methods here settle what all its parts have in common. What
// depends on a device's limits is left to the plan of each part.

// WholeSize returns the whole launch's global size, or nil if it is neither
// given nor follows from the arrays that are split.
func (p *Plan) WholeSize() []int {
	if given := &p.given[GlobalSize]; given.given {
		p.start(GlobalGiven, given.dims)
		copy(p.Whole.Global[:], given.n[:given.dims])
	} else if p.inferGlobal() != nil || p.GlobalRule == GlobalOnce {
		return nil
	}
	return firstOf(p.Whole.Global, p.Whole.Dims)
}

// GroupSize returns what a part's global size in dimension d must be a multiple
// of, so that it is whole work-groups. It follows WholeSize.
func (p *Plan) GroupSize(d int) (int, error) {
	local, rule := p.askedLocal()
	if rule == LocalLeftToDriver && !p.anyLocalWillDo() {
		return 0, p.localNeeded()
	}
	if local[d] == 0 {
		return 1, nil
	}
	return local[d], p.checkLocalDivides(local, d)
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
