package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

func (s *solver) multiply(a, b value, node access.Ref) value {
	if k, ok := s.constantOf(b); ok {
		return s.sum(value{}, k, a, node)
	}
	if k, ok := s.constantOf(a); ok {
		return s.sum(value{}, k, b, node)
	}
	r := s.tightRange(a).times(s.tightRange(b))
	if s.equal(a.form, b.form) {
		r.lo = max(r.lo, 0)
	}
	return s.atom(r, node)
}

func (s *solver) multiply24(node access.Ref) value {
	n := &s.Nodes[node]
	a, b := s.exact(n.A), s.exact(n.B)
	narrow := interval{0, 1<<24 - 1}
	if n.Type.Signed() {
		narrow = interval{-1 << 23, 1<<23 - 1}
	}
	if s.endless || s.rangeWithin(a, narrow).within(narrow) && s.rangeWithin(b, narrow).within(narrow) {
		return s.multiply(a, b, node)
	}
	return s.anything(node)
}

// scale returns a value that a loop has multiplied or divided in each round.
func (s *solver) scale(node access.Ref) value {
	n := &s.Nodes[node]
	s.sawScale = true
	start := s.exact(n.A)
	x, rounds := s.tightRange(start), s.quickRange(s.value(n.B))
	factor := interval{power(n.N, rounds.lo), power(n.N, rounds.hi)}
	switch {
	case x.lo < 0:
		return s.anything(node)
	case n.Op == access.Shrink && factor.isSingle():
		return s.floor(start, factor.lo, node)
	case n.Op == access.Shrink:
		return s.atom(quotientRange(x, factor), node)
	case x.times(factor).hi >= min(rangeOf(n.Type).hi, maxExact):
		return s.anything(node)
	case factor.isSingle():
		return s.sum(value{}, factor.lo, start, node)
	}
	return s.atom(x.times(factor), node)
}

// power returns base to the nth, or infinite.
func power(base, n int64) int64 {
	p := int64(1)
	for ; n > 0 && p < infinite; n-- {
		p = product(p, base)
	}
	return p
}
