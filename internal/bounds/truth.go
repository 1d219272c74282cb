package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// A truth is what is known of a condition, at all the points of the current scope.
type truth uint8

const (
	maybe truth = iota
	yes
	no
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) negated() truth {
	if t == maybe {
		return maybe
	}
	return yes + no - t
}

func (s *solver) truth(node access.Ref) truth {
	v := s.value(node)
	if v.count == 0 {
		return truthOf(v.constant != 0)
	}
	if r := s.quickRange(v); r.isSingle() {
		return truthOf(r.lo != 0)
	}
	return maybe
}

// decide evaluates a node that is a truth.
func (s *solver) decide(node access.Ref) truth {
	switch n := &s.Nodes[node]; n.Op {
	case access.Not:
		return s.truth(n.A).negated()
	case access.All, access.Any:
		decisive := truthOf(n.Op == access.Any)
		first := s.truth(n.A)
		if first == decisive {
			return first
		}
		if second := s.truth(n.B); second == decisive || second == first {
			return second
		}
	case access.Less, access.Equal:
		return s.compare(n)
	}
	return maybe
}

// signs returns what is known of whether each operand of a comparison is negative, if that matters: a ulong
// that is held as a negative number is larger than any other.
func (s *solver) signs(n *access.Node, a, b value) (x, y truth) {
	if n.Op != access.Less || s.Nodes[n.A].Type != access.Ulong {
		return no, no
	}
	sign := func(v value) truth {
		switch r := s.rangeWithin(v, notNegative); {
		case r.lo >= 0:
			return no
		case r.hi < 0:
			return yes
		}
		return maybe
	}
	return sign(a), sign(b)
}

func (s *solver) compare(n *access.Node) truth {
	a, b := s.exact(n.A), s.exact(n.B)
	switch x, y := s.signs(n, a, b); {
	case x == maybe || y == maybe:
		return maybe
	case x != y:
		return y
	}
	r := a.plus(b.scaled(-1))
	if f, ok := s.combine(a.form, -1, b.form); ok {
		r = s.tightRange(value{form: f, interval: r})
	}
	switch {
	case n.Op == access.Less && r.hi < 0, n.Op == access.Equal && r == interval{}:
		return yes
	case r.lo > 0, n.Op == access.Less && r.lo == 0, r.hi < 0:
		return no
	}
	return maybe
}

// assume narrows the current scope to where a condition is as wanted, and reports false if it never is.
func (s *solver) assume(node access.Ref, want bool) bool {
	n := &s.Nodes[node]
	s.steps += 4
	if s.deps[node] == 0 && s.args.results[node].flaw == sound || s.known[node] {
		if t := s.truth(node); t != maybe {
			return t == truthOf(want)
		}
	}
	possible := true
	switch {
	case s.steps > maxSteps:
		s.inexact = true
	case n.Op == access.Not:
		possible = s.assume(n.A, !want)
	case n.Op == access.All && want, n.Op == access.Any && !want:
		possible = s.assume(n.A, want) && s.assume(n.B, want)
	case n.Op == access.All, n.Op == access.Any:
		possible = s.assumeEither(n.A, n.B, want)
	case n.Op == access.Less, n.Op == access.Equal:
		possible = s.assumeComparison(n, want)
	default:
		s.inexact = true
	}
	if n.Op.IsTruth() && s.isTested[node] {
		if v := s.values[node]; s.known[node] && v.count == 1 { // what was computed from it holds the variable
			possible = s.narrow(s.termsOf(v.form)[0].v, single(access.Truth(want))) && possible
		}
		s.remember(node, s.number(access.Truth(want), node))
	}
	return possible
}

// assumeEither assumes that at least one of two conditions is as wanted. Unless one never is, all that it keeps
// is the range of the ids and counters that each allows.
func (s *solver) assumeEither(a, b access.Ref, want bool) bool {
	if s.truth(a) == truthOf(want) || s.truth(b) == truthOf(want) {
		return true
	}
	var allowed [2]box
	slots := s.slots[:counterSlots+s.loops]
	for i, side := range [...]access.Ref{a, b} {
		m := s.mark()
		possible := s.assume(side, want)
		for slot, v := range slots {
			allowed[i][slot] = s.vars[v].interval
		}
		s.undo(m)
		if !possible {
			return s.assume(a+b-side, want)
		}
	}
	s.inexact = true
	before := len(s.varTrail)
	for slot, v := range slots {
		s.narrow(v, allowed[0][slot].hull(allowed[1][slot]))
	}
	return len(s.varTrail) == before || s.propagate()
}

func (s *solver) assumeComparison(n *access.Node, want bool) bool {
	a, b := s.exact(n.A), s.exact(n.B)
	// With the operands in this order, a < b is wanted or else a <= b.
	most := int64(-1)
	if n.Op == access.Less && !want {
		a, b, most = b, a, 0
	}
	switch x, y := s.signs(n, a, b); {
	case x == maybe && y == no: // what is less than a small ulong isn't huge
		if !s.atMost(s.negated(a.form), 0) {
			return false
		}
	case x == yes && y == maybe:
		if !s.atMost(b.form, -1) {
			return false
		}
	case x == maybe || y == maybe:
		s.inexact = true
		return true
	case x != y:
		return y == yes
	}
	r := a.plus(b.scaled(-1))
	f, ok := s.combine(a.form, -1, b.form)
	switch {
	case !ok:
		s.inexact = true
		return true
	case n.Op == access.Less:
		return r.lo <= most && (r.hi <= most || s.atMost(f, most))
	case r.lo > 0 || r.hi < 0:
		return !want
	case want:
		return s.atMost(f, 0) && s.atMost(s.negated(f), 0)
	}
	return s.nonzero(f)
}
