package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// A quotient is a variable for the floor of a form over a constant.
type quotient struct {
	of form
	by int64
	v  int32
}

// floor returns v divided by a positive constant, and rounded down.
func (s *solver) floor(v value, by int64, node access.Ref) value {
	r := s.tightRange(v)
	r = interval{floorDiv(r.lo, by), floorDiv(r.hi, by)}
	switch {
	case by == 1:
		return v
	case r.isSingle():
		return s.number(r.lo, node)
	}
	if whole, ok := s.splitOff(v.form, by); ok {
		return value{form: whole, interval: r}
	}
	for _, q := range s.quotients {
		if q.by == by && s.equal(q.of, v.form) {
			return value{form: s.formOf(q.v), interval: r}
		}
	}
	q := s.atom(r, node)
	if rest, ok := s.combine(v.form, -by, q.form); ok {
		s.quotients = append(s.quotients, quotient{v.form, by, s.termsOf(q.form)[0].v})
		s.define(s.negated(rest), 0)
		s.define(rest, by-1)
	}
	return q
}

// splitOff divides those of f's terms that are multiples of by, if the others can't add up to another multiple.
func (s *solver) splitOff(f form, by int64) (form, bool) {
	whole, rest := form{first: int32(len(s.terms))}, single(f.constant)
	for _, t := range s.termsOf(f) {
		if t.coef%by == 0 {
			s.terms = append(s.terms, term{t.v, t.coef / by})
			whole.count++
		} else {
			rest = rest.plus(s.vars[t.v].scaled(t.coef))
		}
	}
	whole.constant = floorDiv(rest.lo, by)
	return whole, rest.finite() && whole.constant == floorDiv(rest.hi, by) && isExact(whole.constant)
}

// modulo returns what floor leaves over.
func (s *solver) modulo(v value, by int64, node access.Ref) value {
	rest := s.sum(v, -by, s.floor(v, by, node), node)
	rest.interval = rest.meet(interval{0, by - 1})
	return rest
}

func (s *solver) divide(node access.Ref) value {
	n := &s.Nodes[node]
	a, b := s.exact(n.A), s.exact(n.B)
	x, y := s.rangeWithin(a, notNegative), s.tightRange(b)
	switch {
	case y.lo < 1 && (y.hi > -2 || !n.Type.Signed()):
		return s.anything(node)
	case x.lo < 0 && !n.Type.Signed(): // a ulong of 2⁶³ or more
		if n.Op == access.Rem {
			return s.atom(interval{0, addUpper(y.hi, -1)}, node)
		}
		return s.anything(node)
	case y.isSingle() && y.lo > 0 && x.lo >= 0 && n.Op == access.Div:
		return s.floor(a, y.lo, node)
	case y.isSingle() && y.lo > 0 && x.lo >= 0:
		return s.modulo(a, y.lo, node)
	case y.isSingle() && y.lo > 0 && x.hi <= 0: // C rounds towards zero
		positive := s.sum(value{}, -1, a, node)
		if n.Op == access.Div {
			return s.sum(value{}, -1, s.floor(positive, y.lo, node), node)
		}
		return s.sum(value{}, -1, s.modulo(positive, y.lo, node), node)
	}
	x = s.tightRange(a)
	size := y
	if y.hi < 0 {
		size = y.scaled(-1)
	}
	if n.Op == access.Rem {
		most := addUpper(size.hi, -1)
		v := s.atom(x.hull(single(0)).meet(interval{-most, most}), node)
		if y.lo > 0 {
			s.relate(v, b, -1)
		}
		return v
	}
	r := quotientRange(x, size)
	if y.hi < 0 {
		r = r.scaled(-1)
	}
	return s.atom(r, node)
}

// quotientRange returns that of x/y, rounded either way, for a positive y.
func quotientRange(x, y interval) interval {
	r := interval{floorDiv(x.lo, y.lo), floorDiv(x.hi, y.lo)}
	if x.lo >= 0 {
		r.lo = min(x.lo, infinite-1) / y.hi
	}
	if x.hi < 0 {
		r.hi = 0
	}
	return r
}
