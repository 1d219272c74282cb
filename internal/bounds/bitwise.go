package bounds

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/clc/access"
)

func (s *solver) shift(node access.Ref) value {
	n := &s.Nodes[node]
	width := int64(n.Type.Bits())
	count := s.tightRange(s.modulo(s.value(n.B), width, node))
	if count.hi > 59 || count.empty() {
		if n.Op == access.Shl || count.empty() {
			return s.anything(node)
		}
		count = interval{min(count.lo, 59), 62} // the rest makes no difference to a bound
	}
	factor := interval{1 << count.lo, 1 << count.hi}
	if n.Op == access.Shl {
		if factor.isSingle() {
			return s.sum(value{}, factor.lo, s.value(n.A), node)
		}
		return s.atom(s.tightRange(s.value(n.A)).times(factor), node)
	}
	a := s.exact(n.A)
	x := s.tightRange(a)
	switch {
	case x.lo < 0 && !n.Type.Signed():
		if count.lo < 4 {
			return s.anything(node)
		}
		return s.atom(interval{0, 1<<(64-count.lo) - 1}, node)
	case factor.isSingle():
		return s.floor(a, factor.lo, node)
	}
	return s.atom(quotientRange(x, factor), node)
}

func (s *solver) bitwise(node access.Ref) value {
	n := &s.Nodes[node]
	if n.Op == access.And {
		if v, ok := s.masked(n.A, n.B, node); ok {
			return v
		}
		if v, ok := s.masked(n.B, n.A, node); ok {
			return v
		}
	}
	a, b := s.exact(n.A), s.exact(n.B)
	x, y := s.tightRange(a), s.tightRange(b)
	if x.isSingle() && y.isSingle() {
		folded, _ := n.Apply(x.lo, y.lo, n.Type)
		return s.number(folded, node)
	}
	if n.Op == access.And && (x.lo >= 0 || y.lo >= 0) {
		v := s.atom(notNegative, node)
		for _, operand := range [...]value{a, b} {
			if r := s.tightRange(operand); r.lo >= 0 {
				v.hi = min(v.hi, r.hi)
				s.relate(v, operand, 0)
			}
		}
		s.narrow(s.termsOf(v.form)[0].v, v.interval)
		return v
	}
	if x.lo < 0 || y.lo < 0 {
		return s.anything(node)
	}
	r := interval{0, addUpper(x.hi, y.hi)}
	if r.hi < infinite {
		r.hi = min(r.hi, 1<<bits.Len64(uint64(x.hi|y.hi))-1)
	}
	if n.Op == access.Or {
		r.lo = max(x.lo, y.lo)
	}
	v := s.atom(r, node)
	s.relate(v, s.sum(a, 1, b, node), 0)
	return v
}

// masked returns a & mask if the mask is a constant that keeps the low bits, or clears them.
func (s *solver) masked(a, mask, node access.Ref) (value, bool) {
	m, ok := s.constantOf(s.value(mask))
	if !ok {
		return value{}, false
	}
	switch m = access.Type(-s.Nodes[node].Type.Bits()).Wrap(m); {
	case !isExact(m):
	case m >= 0 && m&(m+1) == 0:
		return s.modulo(s.value(a), m+1, node), true
	case m < 0 && -m&(-m-1) == 0:
		return s.sum(value{}, -m, s.floor(s.value(a), -m, node), node), true
	}
	return value{}, false
}
