package bounds

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// value returns something that is congruent to a node's value.
func (s *solver) value(node access.Ref) value {
	if r := s.args.results[node]; s.deps[node] == 0 && r.flaw == sound && isExact(r.n) {
		if s.Nodes[node].Type == access.Uint {
			r.n = access.Int.Wrap(r.n) // to add the largest uint is to subtract 1
		}
		return value{form: form{constant: r.n}, interval: interval{r.n, r.n}}
	}
	if !s.values[node].known {
		s.remember(node, s.compute(node))
	}
	return s.values[node]
}

// exact returns a node's very value. That of a ulong is its bits, read as a long.
func (s *solver) exact(node access.Ref) value {
	v, n := s.value(node), &s.Nodes[node]
	switch {
	case v.normal:
		return v
	case v.count == 0 && (s.deps[node] == 0 || !s.mayOverflow(n)):
		return s.number(n.Type.Wrap(v.constant), node)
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
	return s.rangeWithin(v, r).within(r)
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

// sum returns a + k*b.
func (s *solver) sum(a value, k int64, b value, node access.Ref) value {
	r := a.interval.plus(b.scaled(k))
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

func (s *solver) leaf(node access.Ref) value {
	n, l := &s.Nodes[node], &s.launch
	d := int(n.N)
	switch n.Op {
	case access.Counter:
		return s.variableValue(s.slots[counterSlots+d])
	case access.GlobalID:
		return s.globalID(d, node)
	case access.GlobalOffset:
		return s.number(int64(l.Offset[d]), node)
	case access.WorkDim:
		return s.number(int64(l.Dims), node)
	case access.Scalar:
		if param, _ := n.Unpair(); s.args.list[param].Varies {
			return s.atom(interval{s.args.list[param].Least, s.args.list[param].Most}, node)
		}
	case access.LocalID, access.GroupID, access.LocalSize, access.GlobalSize, access.NumGroups:
		return s.geometry(n.Op, d, node)
	}
	return s.anything(node)
}

func (s *solver) globalID(d int, node access.Ref) value {
	id := s.variableValue(s.slots[d])
	if !s.inGroups(d) {
		return id
	}
	first := s.sum(s.number(int64(s.launch.Offset[d]), node), int64(s.launch.Local[d]), id, node)
	return s.sum(first, 1, s.variableValue(s.slots[localSlots+d]), node)
}

// geometry returns what a work-item function gives, or its range if the launch leaves that open.
func (s *solver) geometry(op access.Op, d int, node access.Ref) value {
	global, local := int64(s.launch.Global[d]), int64(s.launch.Local[d])
	if s.endless && d < s.launch.Dims {
		global = infinite
	}
	switch {
	case op == access.LocalID && local > 0:
		return s.variableValue(s.slots[localSlots+d])
	case op == access.GroupID && local > 0:
		return s.variableValue(s.slots[d])
	case op == access.LocalSize && local > 0:
		return s.number(local, node)
	case op == access.GlobalSize && global < infinite:
		return s.number(global, node)
	case op == access.NumGroups && global < infinite && local > 0:
		return s.number(global/local, node)
	case op == access.LocalID, op == access.GroupID:
		return s.atom(interval{0, addUpper(global, -1)}, node)
	}
	return s.atom(interval{1, global}, node)
}

// constantOf returns v's only value, if it has only one.
func (s *solver) constantOf(v value) (int64, bool) {
	r := s.quickRange(v)
	return r.lo, r.isSingle()
}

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

var notNegative = interval{0, infinite}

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
