package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// An obligation is a value that was taken to fit its type.
type obligation struct {
	value
	t access.Type
}

// enterLoop begins a loop that goes on to its next round while a condition holds, and bounds its counter.
func (s *solver) enterLoop(cond access.Ref) {
	counter := s.newVariable(notNegative, access.CounterDep(s.loops))
	s.slots[counterSlots+s.loops] = counter
	s.loops++
	s.limitBy(cond, counter, 0)
}

func (s *solver) limitBy(cond access.Ref, counter int32, depth int) {
	n := &s.Nodes[cond]
	if n.Op == access.All && depth < access.MaxConjunctDepth {
		s.limitBy(n.A, counter, depth+1)
		s.limitBy(n.B, counter, depth+1)
		return
	}
	s.sawScale = false
	if s.deps[cond]&s.vars[counter].deps != 0 && s.limitLinearly(n, counter) {
		return
	}
	m := s.mark()
	t := s.truth(cond)
	s.undo(m)
	switch {
	case t == yes:
	case t == no:
		s.narrow(counter, single(0))
	case s.sawScale:
		s.limitByTrying(cond, counter)
	default:
		s.inexact = true
	}
}

// limitLinearly bounds a counter by a comparison whose sides move towards each other by a constant in each
// round. It first takes no value to wrap around, which gives the last round, and then shows that none does
// up to there. If it reports false, it has changed nothing.
func (s *solver) limitLinearly(n *access.Node, counter int32) bool {
	m := s.mark()
	s.trusted, s.obligations = s.vars[counter].deps, s.obligations[:0]
	gap, ok := s.gap(n, counter)
	s.trusted = 0
	if ok && s.limitByGap(gap, counter) {
		return true
	}
	s.undo(m)
	return false
}

// gap returns the form that is at most 0 while a comparison holds, and that grows with the counter.
func (s *solver) gap(n *access.Node, counter int32) (form, bool) {
	negated := n.Op == access.Not
	if negated {
		n = &s.Nodes[n.A]
	}
	if n.Op != access.Less && (n.Op != access.Equal || !negated) {
		return form{}, false
	}
	a, b := s.exact(n.A), s.exact(n.B)
	if n.Op == access.Less && s.Nodes[n.A].Type == access.Ulong {
		s.obligations = append(s.obligations, obligation{a, 0}, obligation{b, 0})
	}
	gap, ok := s.combine(a.form, -1, b.form)
	step := s.coefficient(gap, counter)
	for _, t := range s.termsOf(gap) {
		ok = ok && (t.v == counter || s.vars[t.v].deps&s.trusted == 0)
	}
	switch {
	case !ok || step == 0:
		return gap, false
	case n.Op == access.Less && negated:
		return s.negated(gap), step < 0
	case n.Op == access.Less:
		gap.constant++
		return gap, step > 0
	case step < 0:
		gap, step = s.negated(gap), -step
	}
	// != ends a loop only if the sides meet exactly.
	for _, t := range s.termsOf(gap) {
		ok = ok && t.coef%step == 0
	}
	start, _ := s.combine(gap, -step, s.formOf(counter))
	ok = ok && gap.constant%step == 0 && s.tightUpper(1, start) <= 0
	gap.constant += step
	return gap, ok && isExact(gap.constant)
}

func (s *solver) limitByGap(gap form, counter int32) bool {
	step := s.coefficient(gap, counter)
	start, _ := s.combine(gap, -step, s.formOf(counter)) // no number grows
	room := s.tightUpper(-1, start)
	if room >= infinite && !s.endless {
		return false
	}
	// A round is reached if it is the first, or the one before has passed: then the gap is at most step.
	s.narrow(counter, interval{0, max(addUpper(floorDiv(room, step), 1), 0)})
	if !s.obligationsHold() {
		m := s.mark()
		first := s.narrow(counter, single(0)) && s.obligationsHold()
		s.undo(m)
		later := !s.narrow(counter, interval{1, infinite}) || !s.atMost(gap, step) || s.obligationsHold()
		s.undo(m)
		if !first || !later {
			return false
		}
	}
	if !s.span(start).isSingle() {
		s.inexact = true
		if s.tightUpper(1, start) <= step {
			s.define(gap, step)
		}
	}
	return true
}

// obligationsHold checks each for its type, or for a type of 0, that it isn't negative.
func (s *solver) obligationsHold() bool {
	for _, o := range s.obligations {
		if o.t == 0 && s.rangeWithin(o.value, notNegative).lo < 0 || o.t != 0 && !s.fits(o.value, o.t) {
			return false
		}
	}
	return true
}

// limitByTrying looks for the round that ends a loop which multiplies or divides, and so has few.
func (s *solver) limitByTrying(cond access.Ref, counter int32) {
	certain := true // that every round so far goes on
	for round := range int64(65) {
		m := s.mark()
		t := no
		if s.narrow(counter, single(round)) {
			t = s.truth(cond)
		}
		s.undo(m)
		if t == no {
			s.narrow(counter, interval{0, round})
			s.inexact = s.inexact || !certain
			return
		}
		certain = certain && t == yes
	}
	s.inexact = true
}
