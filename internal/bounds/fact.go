package bounds

// A fact says that a form is at most 0, or else that it isn't 0.
type fact struct {
	form
	nonzero bool
}

// define adds the fact f <= most about a new variable, whose range agrees with it already.
func (s *solver) define(f form, most int64) {
	f.constant -= most
	if f.count > 1 && isExact(f.constant) {
		s.facts = append(s.facts, fact{form: f})
	}
}

// relate defines that a - b <= most.
func (s *solver) relate(a, b value, most int64) {
	if f, ok := s.combine(a.form, -1, b.form); ok {
		s.define(f, most)
	}
}

// atMost assumes that f <= most, and reports false if that can't be.
func (s *solver) atMost(f form, most int64) bool {
	f.constant -= most
	switch {
	case !isExact(most) || !isExact(f.constant):
		s.inexact = true
		return true
	case s.upper(1, f) <= 0:
		return true
	case s.upper(-1, f) < 0:
		return false
	}
	f = s.reduced(f)
	if f.count == 1 {
		s.inexact = s.inexact || !s.isSlot(s.termsOf(f)[0].v)
		return s.tighten(f) && s.propagate()
	}
	if len(s.facts) > 0 && s.tightUpper(-1, f) < 0 {
		return false
	}
	s.facts, s.inexact = append(s.facts, fact{form: f}), true
	return s.propagate()
}

// nonzero assumes that f isn't 0. That helps only if 0 is an end of its range, now or later.
func (s *solver) nonzero(f form) bool {
	switch r := s.tightRange(value{form: f, interval: everything}); {
	case r.lo > 0 || r.hi < 0:
		return true
	case r.lo == 0:
		return s.atMost(s.negated(f), -1)
	case r.hi == 0:
		return s.atMost(f, -1)
	}
	s.facts, s.inexact = append(s.facts, fact{f, true}), true
	return true
}

func (s *solver) isSlot(v int32) bool {
	for _, slot := range s.slots[:counterSlots+s.loops] {
		if slot == v {
			return true
		}
	}
	return false
}

// reduced returns the fact f <= 0 without the variables that have only one value, and divided by the common
// factor of the rest, which rounds its constant.
func (s *solver) reduced(f form) form {
	if f.count == 1 {
		return f
	}
	g := form{first: int32(len(s.terms)), constant: f.constant}
	var factor int64
	for _, t := range s.termsOf(f) {
		r := s.vars[t.v].interval
		if fixed := product(t.coef, r.lo); r.isSingle() && isExact(fixed) && isExact(g.constant+fixed) {
			g.constant += fixed
			continue
		}
		s.terms, factor = append(s.terms, t), gcd(factor, max(t.coef, -t.coef))
		g.count++
	}
	if factor > 1 {
		for i := range s.termsOf(g) {
			s.termsOf(g)[i].coef /= factor
		}
		g.constant = -floorDiv(-g.constant, factor)
	}
	return g
}

func gcd(a, b int64) int64 {
	for a != 0 && b != 1 {
		a, b = b%a, a
	}
	return b
}

// tighten narrows each variable of the fact f <= 0 by the ranges of the others.
func (s *solver) tighten(f form) bool {
	terms := s.termsOf(f)
	s.steps += len(terms) * len(terms)
	for i, t := range terms {
		room := -f.constant // the most that this term can be
		for j, other := range terms {
			if j != i {
				room = addUpper(room, s.vars[other.v].upperTimes(-other.coef))
			}
		}
		r := everything
		switch {
		case room >= infinite:
			continue
		case t.coef > 0:
			r.hi = floorDiv(max(room, 1-infinite), t.coef)
		default:
			r.lo = -floorDiv(max(room, 1-infinite), -t.coef)
		}
		if !s.narrow(t.v, r) {
			return false
		}
	}
	return true
}

// propagate narrows the variables by all the facts, for a few rounds.
func (s *solver) propagate() bool {
	const rounds = 4
	for range rounds {
		before := len(s.varTrail)
		for i := len(s.facts) - 1; i >= 0 && s.steps <= maxSteps; i-- {
			if !s.apply(s.facts[i]) {
				return false
			}
		}
		if len(s.varTrail) == before {
			break
		}
	}
	return true
}

func (s *solver) apply(f fact) bool {
	if !f.nonzero {
		return s.tighten(f.form)
	}
	switch r := s.span(f.form); {
	case r.hi == 0:
		f.constant++
	case r.lo == 0:
		f.form = s.negated(f.form)
		f.constant++
	default:
		return true
	}
	return s.tighten(f.form)
}

// tightUpper returns an upper bound of k*f, for k of 1 or -1. Subtracting any multiple of a fact from a form
// can only make it larger, so it looks for multiples that cancel a variable and lower the bound.
func (s *solver) tightUpper(k int64, f form) int64 {
	start := len(s.terms)
	if k < 0 {
		f = s.negated(f)
	}
	best := s.upper(1, f)
	for pass, improved := 0, true; pass < 3 && improved && f.count > 0; pass++ {
		improved = false
		for i := len(s.facts) - 1; i >= 0 && s.steps <= maxSteps; i-- {
			if g, bound, ok := s.cancel(f, best, s.facts[i]); ok {
				f, best, improved = g, bound, true
			}
		}
	}
	s.terms = s.terms[:start]
	return best
}

// cancel returns f less the multiple of a fact that gives the least bound, if that is no worse than the one
// so far. For an equal one, the fact's newest variable must go, which may let an older fact help.
func (s *solver) cancel(f form, bound int64, fact fact) (better form, _ int64, ok bool) {
	if fact.nonzero {
		return f, bound, false
	}
	s.steps += int(fact.count)
	tried := int64(0)
	for i := fact.count - 1; i >= 0; i-- {
		t := s.termsOf(fact.form)[i]
		coef := s.coefficient(f, t.v)
		if coef == 0 || coef^t.coef < 0 {
			continue
		}
		times := coef / t.coef
		if times == 0 || times == tried {
			continue
		}
		tried = times
		g, exact := s.combine(f, -times, fact.form)
		if !exact {
			continue
		}
		if b := s.upper(1, g); b < bound || b == bound && i == fact.count-1 {
			better, bound, ok = g, b, true
		}
	}
	return better, bound, ok
}
