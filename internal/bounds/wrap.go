package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// exact returns a node's very value. That of a ulong is its bits, read as a long.
func (s *solver) exact(node access.Ref) value {
	var v value
	n := &s.Nodes[node]
	switch {
	case s.isGiven(node):
		return s.number(s.args.results[node].n, node)
	case !s.known[node]:
		v = s.compute(node)
	case s.values[node].normal:
		return s.values[node]
	default:
		v = s.values[node]
	}
	switch {
	case v.normal:
	case v.count == 0 && (s.deps[node] == 0 || !s.mayOverflow(n)):
		v = s.number(n.Type.Wrap(v.constant), node)
	case s.deps[node]&s.trusted != 0:
		s.obligations = append(s.obligations, obligation{v, n.Type})
	case !s.fits(v, n.Type):
		v = s.wrap(v, node)
	}
	v.normal = true
	s.remember(node, v)
	return v
}

// fits reports whether v lies in a type's range.
func (s *solver) fits(v value, t access.Type) bool {
	r := rangeOf(t)
	if t.Bits() == 64 {
		r = interval{-infinite + 1, infinite - 1}
	}
	if s.endless && t.Bits() >= 32 && (t.Signed() || s.isIndexLike(v, t)) {
		r.hi = infinite
		if t.Signed() {
			r.lo = -infinite
		}
	}
	return v.within(r) || s.rangeWithin(v, r).within(r)
}

// isIndexLike reports whether v grows so slowly with the ids that it would leave an unsigned type only far
// beyond the end of any array. A hash is meant to wrap around.
func (s *solver) isIndexLike(v value, t access.Type) bool {
	reach := v.constant
	for _, term := range s.termsOf(v.form) {
		r := s.vars[term.v].interval
		if r.hi >= infinite && s.vars[term.v].deps&access.OpaqueDep == 0 {
			r.hi = max(r.lo, s.args.longest)
		}
		reach = addUpper(reach, r.upperTimes(term.coef))
	}
	return reach < min(rangeOf(t).hi, infinite) || v.count == 1 && s.termsOf(v.form)[0].coef == 1 && v.constant <= 0 && s.depsOf(v.form)&access.OpaqueDep == 0
}

// mayOverflow reports whether a node's value is undefined, and not wrapped, if it leaves its type.
func (s *solver) mayOverflow(n *access.Node) bool {
	switch n.Op {
	case access.Add, access.Sub, access.Mul, access.Mul24:
		return n.Type == access.Int || n.Type == access.Long || n.Type == access.Uint && s.args.huge()
	}
	return false
}

// wrap brings v, which may not fit its node's type, into that.
func (s *solver) wrap(v value, node access.Ref) value {
	n := &s.Nodes[node]
	whole := rangeOf(n.Type)
	if s.mayOverflow(n) || n.Type.Bits() == 64 {
		// A compiler may compute it in a wider type, so it may also be what it would be there.
		return s.atom(whole.hull(s.quickRange(v)).hull(single(-1)), node)
	}
	v = s.sum(v, 1, s.number(-whole.lo, node), node)
	v = s.modulo(v, whole.hi-whole.lo+1, node)
	return s.sum(v, 1, s.number(whole.lo, node), node)
}

func (s *solver) converted(n *access.Node) value {
	from := &s.Nodes[n.A]
	var v value
	if n.Type.Bits() > from.Type.Bits() || s.mayOverflow(from) && n.Type.Bits() >= 32 {
		v = s.exact(n.A)
	} else {
		v = s.value(n.A)
	}
	// A long and a ulong are held alike, and a wider type holds all of an unsigned or equally signed one.
	v.normal = v.normal && (n.Type.Bits() == 64 || n.Type.Bits() > from.Type.Bits() && (n.Type.Signed() || !from.Type.Signed()))
	return v
}
