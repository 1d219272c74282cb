package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// repeats reports whether a guard bounds an id only as a part of a sum that several work-items share, so that
// they may make the same store. With i = y*w + x, the guard i < w*h doesn't say that x ends at w.
func (s *solver) repeats(store *access.Access) bool {
	offset := s.exact(store.Offset).form
	if s.isShared(offset) {
		return true
	}
	// An atomic function, or a store to a place from data, doesn't show which work it belongs to.
	isBlind := store.Partial && !slices.ContainsFunc(s.termsOf(offset), s.isID) || s.depsOf(offset)&access.OpaqueDep != 0
	return isBlind && slices.ContainsFunc(s.facts, func(f fact) bool { return s.isShared(f.form) })
}

func (s *solver) isID(t term) bool { return slices.Contains(s.slots[:counterSlots], t.v) }

// isShared reports whether a guard bounds a sum that several work-items may have.
func (s *solver) isShared(sum form) bool {
	for _, id := range s.termsOf(sum) {
		for _, other := range s.termsOf(sum) {
			if s.isID(id) && other.v != id.v && s.isSlot(other.v) && s.canCancel(id, other) && s.areBoundTogether(id, other) {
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
		return !f.nonzero && p > 0 && q > 0 && product(p, b.coef) == product(q, a.coef)
	})
}
