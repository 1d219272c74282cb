package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// The search for a witness looks at no more boxes than these.
const (
	boxesForAccess = 256
	boxesForLaunch = 1024
)

// A finding is the end of a search.
type finding uint8

const (
	ruledOut finding = iota
	undecided
	witnessed
)

// A search looks for a point at which one access leaves its array, or a part of it.
type search struct {
	point
	access *access.Access
	inside interval    // the offsets that it may have
	side   int64       // 1 to look above them, -1 below
	within func() bool // narrows the solver to the work-items that count, unless it is nil
	budget int

	overrun Overrun
}

// run searches both sides of an array, where the access's range doesn't rule them out.
func (s *search) run(a *access.Access, size int64, offsets interval) finding {
	return s.leaves(a, interval{0, size - a.Width}, offsets)
}

// leaves is run for any range of offsets.
func (s *search) leaves(a *access.Access, inside, offsets interval) finding {
	s.access, s.inside = a, inside
	spare := max(s.budget-boxesForAccess, 0)
	s.budget -= spare
	found := ruledOut
	if offsets.hi > inside.hi {
		s.side = 1
		found = s.explore(wholeBox)
	}
	if offsets.lo < inside.lo && found != witnessed {
		s.side, s.budget = -1, max(s.budget, min(boxesForAccess/4, spare))
		found = max(found, s.explore(wholeBox))
	}
	s.budget += spare - 1
	return found
}

// narrowTo goes into the access's scope, at the points of a box that may overrun, and returns the offset.
func (s *search) narrowTo(b *box) (offset value, possible bool) {
	s.begin(b)
	if s.within != nil && !s.within() || !s.reach(s.access.Scope, b) {
		return offset, false
	}
	offset = s.exact(s.access.Offset)
	if s.side < 0 {
		return offset, offset.lo < s.inside.lo && s.atMost(offset.form, s.inside.lo-1)
	}
	first := s.inside.hi + 1
	return offset, offset.hi >= first && s.atMost(s.negated(offset.form), -first)
}

func (s *search) explore(b box) finding {
	if s.budget <= 0 || s.steps > maxSteps {
		return undecided
	}
	s.budget--
	offset, possible := s.narrowTo(&b)
	if !possible {
		return ruledOut
	}
	slot := s.narrowest(&b)
	if slot < 0 {
		return s.try(&b)
	}
	// The end at which the offset is furthest out comes first, then the other, then the halves between.
	r := b[slot]
	pull := s.side * s.coefficient(offset.form, s.slots[slot])
	highFirst := pull > 0 || pull == 0 && slot < counterSlots && s.side > 0
	middle := r.lo + (r.hi-r.lo)/2
	parts := [...]interval{single(r.lo), single(r.hi), {r.lo + 1, middle}, {middle + 1, r.hi - 1}}
	switch {
	case r.hi >= infinite:
		middle = min(2*r.lo, infinite-16) + 8
		parts = [...]interval{single(r.lo), {r.lo + 1, middle}, {middle + 1, infinite}, {1, 0}}
	case highFirst:
		parts[0], parts[1], parts[2], parts[3] = parts[1], parts[0], parts[3], parts[2]
	}
	found := ruledOut
	for _, part := range parts {
		if b[slot] = part; !part.empty() && found != witnessed {
			found = max(found, s.explore(b))
		}
	}
	return found
}

// narrowest sets b to the solver's ranges, and returns the slot that matters to the access and has the fewest
// values, but more than one. It returns -1 if there is none.
func (s *search) narrowest(b *box) int {
	matters := s.scopes[s.access.Scope].deps | s.deps[s.access.Offset]
	best := -1
	for slot, v := range s.slots[:counterSlots+s.loops] {
		b[slot] = s.vars[v].interval
		if r := b[slot]; r.lo < r.hi && s.vars[v].deps&matters != 0 && (best < 0 || r.hi-r.lo < b[best].hi-b[best].lo) {
			best = slot
		}
	}
	return best
}

// try evaluates the first point of a box, which stands for all.
func (s *search) try(b *box) finding {
	for slot := range s.at {
		s.at[slot] = b[slot].lo
	}
	s.moved()
	a := s.access
	reached, _ := s.reaches(a.Scope)
	offset := s.eval(a.Offset)
	inside := offset.n >= s.inside.lo && offset.n <= s.inside.hi
	switch {
	case reached.flaw == sound && reached.n == 0, offset.flaw == sound && inside:
		return ruledOut
	case reached.n == 0 || reached.flaw == unknown || offset.flaw > overflowed:
		return undecided
	case reached.flaw != sound && offset.flaw == sound:
		return undecided
	}
	array, size := &s.Arrays[a.Array], s.inside.hi+a.Width
	if offset.n >= 0 && !inside {
		offset.n = max(offset.n, size) // the first byte that lies outside
	}
	s.overrun = Overrun{
		Array: array, File: s.Files[a.File], Line: int(a.Line), Write: a.Write, Axis: int(a.Axis), WorkItem: s.workItem(),
		Index: offset.n / array.Elem, Len: size / array.Elem, Overflow: offset.flaw == overflowed,
	}
	if offset.n%array.Elem < 0 {
		s.overrun.Index--
	}
	return witnessed
}
