package bounds

import "slices"

// repeats reports whether a guard bounds an id only as a part of the very sum that an offset has, and so lets
// several work-items have the same sum. With i = y*w + x, the guard i < w*h doesn't say that x ends at w.
func (s *solver) repeats(offset form) bool {
	for _, id := range s.termsOf(offset) {
		if !slices.Contains(s.slots[:counterSlots], id.v) {
			continue
		}
		for _, other := range s.termsOf(offset) {
			if other.v != id.v && s.isSlot(other.v) && s.canCancel(id, other) && s.areBoundTogether(id, other) {
				return true
			}
		}
	}
	return false
}

// canCancel reports whether two terms have the same sum at two points of their variables' ranges.
func (s *solver) canCancel(a, b term) bool {
	p, q := max(a.coef, -a.coef), max(b.coef, -b.coef)
	x, y, common := s.vars[a.v], s.vars[b.v], gcd(p, q)
	return x.finite() && y.finite() && x.hi-x.lo >= q/common && y.hi-y.lo >= p/common
}

// areBoundTogether reports whether a fact has two variables in the proportion of their terms.
func (s *solver) areBoundTogether(a, b term) bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool {
		p, q := s.coefficient(f.form, a.v), s.coefficient(f.form, b.v)
		return !f.nonzero && p > 0 && product(p, b.coef) == product(q, a.coef)
	})
}
