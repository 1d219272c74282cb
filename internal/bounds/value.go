package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// isGiven reports whether the arguments alone decide a node, and a form can hold its value.
func (s *solver) isGiven(node access.Ref) bool {
	return s.deps[node] == 0 && s.args.results[node].flaw == sound && isExact(s.args.results[node].n)
}

// value returns something that is congruent to a node's value.
func (s *solver) value(node access.Ref) value {
	if s.isGiven(node) {
		r := s.args.results[node]
		if s.Nodes[node].Type == access.Uint {
			r.n = access.Int.Wrap(r.n) // to add the largest uint is to subtract 1
		}
		return value{form: form{constant: r.n}, interval: interval{r.n, r.n}}
	}
	if !s.known[node] {
		v := s.compute(node)
		s.remember(node, v)
		return v
	}
	return s.values[node]
}

// sum returns a + k*b.
func (s *solver) sum(a value, k int64, b value, node access.Ref) value {
	r := a.plus(b.scaled(k))
	f, ok := s.combine(a.form, k, b.form)
	if !ok {
		return s.atom(s.quickRange(a).plus(s.quickRange(b).scaled(k)), node)
	}
	return value{form: f, interval: r}
}

func (s *solver) compute(node access.Ref) value {
	n := &s.Nodes[node]
	s.steps += 4
	if r := s.args.results[node]; s.deps[node] == 0 && r.flaw == sound {
		return s.number(r.n, node)
	}
	if s.steps > maxSteps {
		return s.anything(node)
	}
	switch n.Op {
	case access.Convert:
		return s.converted(n)
	case access.Add:
		return s.sum(s.value(n.A), 1, s.value(n.B), node)
	case access.Sub:
		return s.sum(s.value(n.A), -1, s.value(n.B), node)
	case access.Mul:
		return s.multiply(s.value(n.A), s.value(n.B), node)
	case access.Mul24:
		return s.multiply24(node)
	case access.Div, access.Rem:
		return s.divide(node)
	case access.Shl, access.Shr:
		return s.shift(node)
	case access.And, access.Or, access.Xor:
		return s.bitwise(node)
	case access.Min, access.Max:
		return s.extreme(node)
	case access.Grow, access.Shrink:
		return s.scale(node)
	case access.Select:
		return s.choose(node)
	}
	if n.Op.IsTruth() {
		if t := s.decide(node); t != maybe {
			return s.number(access.Truth(t == yes), node)
		}
		return s.atom(interval{0, 1}, node)
	}
	return s.leaf(node)
}

// constantOf returns v's only value, if it has only one.
func (s *solver) constantOf(v value) (int64, bool) {
	r := s.quickRange(v)
	return r.lo, r.isSingle()
}

// extreme returns a minimum or a maximum.
func (s *solver) extreme(node access.Ref) value {
	n := &s.Nodes[node]
	a, b := s.exact(n.A), s.exact(n.B)
	x, y := s.tightRange(a), s.tightRange(b)
	if n.Type == access.Ulong && min(x.lo, y.lo) < 0 {
		if n.Op == access.Min && max(x.lo, y.lo) >= 0 { // a negative one is huge
			if x.lo < 0 {
				x = y
			}
			return s.atom(interval{0, x.hi}, node)
		}
		return s.anything(node)
	}
	difference := s.tightRange(s.sum(a, -1, b, node))
	switch {
	case difference.hi <= 0 && n.Op == access.Min, difference.lo >= 0 && n.Op == access.Max:
		return a
	case difference.hi <= 0, difference.lo >= 0:
		return b
	case n.Op == access.Min:
		v := s.atom(interval{min(x.lo, y.lo), min(x.hi, y.hi)}, node)
		s.relate(v, a, 0)
		s.relate(v, b, 0)
		return v
	}
	v := s.atom(interval{max(x.lo, y.lo), max(x.hi, y.hi)}, node)
	s.relate(a, v, 0)
	s.relate(b, v, 0)
	return v
}

// choose returns one side of a Select, or else the range of both, each under its condition.
func (s *solver) choose(node access.Ref) value {
	n := &s.Nodes[node]
	switch s.truth(n.A) {
	case yes:
		return s.exact(n.B)
	case no:
		return s.exact(n.C)
	}
	trusted := s.trusted
	s.trusted = 0 // an obligation can't outlive its side
	r, last, sides := interval{infinite, -infinite}, n.B, 0
	for i, side := range [...]access.Ref{n.B, n.C} {
		m := s.mark()
		if s.assume(n.A, i == 0) {
			r, last = r.hull(s.tightRange(s.exact(side))), side
			sides++
		}
		s.undo(m)
	}
	s.trusted = trusted
	if sides < 2 {
		return s.exact(last)
	}
	return s.atom(r, node)
}
