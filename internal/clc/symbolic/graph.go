package symbolic

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// A graph makes nodes. Equal expressions are one node, and constants are folded.
type graph struct {
	nodes []access.Node
	deps  []access.Deps
	depth []int32
	// negation gives, for an All or an Any, the node that not has made of it, or 0.
	negation []access.Ref
	// table finds a node by its hash, or in the next places that aren't 0. It is at most half full, and its
	// length is a power of 2. A Go map would take a fifth of the time of recording.
	table []access.Ref
}

const firstTableLen = 256

func (g *graph) reset() {
	g.nodes, g.deps = append(g.nodes[:0], access.Node{}), append(g.deps[:0], 0)
	g.depth, g.negation = append(g.depth[:0], 0), append(g.negation[:0], 0)
	g.rehash(firstTableLen)
}

func (g *graph) rehash(length int) {
	g.table = zeroed(g.table, length)
	for i, n := range g.nodes[1:] {
		*g.find(n) = access.Ref(i + 1)
	}
}

// zeroed returns n zeros, in s's memory if that is enough.
func zeroed(s []access.Ref, n int) []access.Ref {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// find returns the place in the table that has n, or else the one for it.
func (g *graph) find(n access.Node) *access.Ref {
	const odd = 0x9e3779b97f4a7c15
	hash := (uint64(n.N)*odd + uint64(n.A)<<32 + uint64(n.B)) * odd
	hash = (hash ^ hash>>32 + uint64(n.C)<<16 + uint64(n.Op)<<8 + uint64(uint8(n.Type))) * odd
	for i := int(hash >> 40); ; i++ {
		if place := &g.table[i&(len(g.table)-1)]; *place == 0 || g.nodes[*place] == n {
			return place
		}
	}
}

func (g *graph) intern(n access.Node) access.Ref {
	place := g.find(n)
	if *place != 0 {
		return *place
	}
	r, depth := access.Ref(len(g.nodes)), 1+max(g.depth[n.A], g.depth[n.B], g.depth[n.C])
	g.nodes, g.depth, g.negation = append(g.nodes, n), append(g.depth, depth), append(g.negation, 0)
	g.deps = append(g.deps, n.OwnDeps()|g.deps[n.A]|g.deps[n.B]|g.deps[n.C])
	*place = r
	if 2*len(g.nodes) > len(g.table) {
		g.rehash(4 * len(g.table))
	}
	return r
}

func (g *graph) leaf(op access.Op, t access.Type, n int64) access.Ref {
	return g.intern(access.Node{Op: op, Type: t, N: n})
}

func (g *graph) constant(t access.Type, n int64) access.Ref {
	return g.leaf(access.Const, t, t.Wrap(n))
}

func (g *graph) truth(b bool) access.Ref { return g.constant(access.Int, access.Truth(b)) }

// valueOf returns a constant's value.
func (g *graph) valueOf(r access.Ref) (n int64, ok bool) {
	return g.nodes[r].N, r != 0 && g.nodes[r].Op == access.Const
}

func (g *graph) is(r access.Ref, n int64) bool {
	v, ok := g.valueOf(r)
	return ok && v == n
}

func (g *graph) typeOf(r access.Ref) access.Type { return g.nodes[r].Type }

// opaque returns a new value of which nothing is known.
func (x *run) opaque(t access.Type) access.Ref {
	return x.intern(access.Node{Op: access.Opaque, Type: t, N: int64(len(x.nodes))<<8 | int64(x.loops)})
}

// unspecified returns a value that no launch can tell, as that of a division by zero.
func (x *run) unspecified(t access.Type) access.Ref {
	return x.apply(access.Div, x.constant(t, 1), x.constant(t, 0))
}

func (x *run) opaqueTruth() access.Ref { return x.nonzero(x.opaque(access.Int)) }

// node returns n. One that would lie too deep is taken for data.
func (x *run) node(n access.Node) access.Ref {
	if deps := x.deps[n.A] | x.deps[n.B]; deps&anyGridDep != 0 {
		x.withGrid |= deps
	}
	if max(x.depth[n.A], x.depth[n.B], x.depth[n.C]) < access.MaxNodeDepth {
		return x.intern(n)
	}
	x.observed = append(x.observed, n.A, n.B, n.C)
	if n.Op.IsTruth() {
		return x.opaqueTruth()
	}
	return x.opaque(n.Type)
}

func (x *run) convert(a access.Ref, t access.Type) access.Ref {
	n := x.nodes[a]
	switch {
	case n.Type == t:
		return a
	case n.Op == access.Const:
		return x.constant(t, n.N)
	case n.Op == access.Convert && n.Type.Bits() >= t.Bits() && n.Type.Bits() >= x.typeOf(n.A).Bits():
		return x.convert(n.A, t) // the step between changes none of the bits that are left
	}
	return x.node(access.Node{Op: access.Convert, Type: t, A: a})
}

// apply returns a op b, in a's type unless it is a comparison.
func (x *run) apply(op access.Op, a, b access.Ref) access.Ref {
	n := access.Node{Op: op, Type: x.typeOf(a), A: a, B: b}
	if op.IsTruth() {
		n.Type = access.Int
	}
	if x.nodes[a].Op == access.Const && x.nodes[b].Op == access.Const {
		if v, outcome := n.Apply(x.nodes[a].N, x.nodes[b].N, x.typeOf(a)); outcome == access.Defined {
			return x.constant(n.Type, v)
		}
	}
	switch {
	case op == access.Add && x.is(a, 0), op == access.Mul && x.is(a, 1):
		return b
	case (op == access.Add || op == access.Sub) && x.is(b, 0), op == access.Mul && x.is(b, 1):
		return a
	case op == access.And && x.isTruth(a) && x.isTruth(b):
		return x.all(a, b)
	case op == access.Or && x.isTruth(a) && x.isTruth(b):
		return x.any(a, b)
	}
	return x.node(n)
}

func (g *graph) isTruth(r access.Ref) bool {
	n := g.nodes[r]
	return n.Op.IsTruth() || n.Op == access.Const && n.Type == access.Int && n.N&^1 == 0
}

// nonzero returns the truth of a != 0.
func (x *run) nonzero(a access.Ref) access.Ref {
	n := x.nodes[a]
	switch {
	case x.isTruth(a):
		return a
	case n.Op == access.Convert && (x.isTruth(n.A) || n.Type.Bits() >= x.typeOf(n.A).Bits()):
		return x.nonzero(n.A)
	}
	return x.not(x.apply(access.Equal, a, x.constant(n.Type, 0)))
}

// not keeps negations next to the comparisons, where a launch can use them.
func (x *run) not(a access.Ref) access.Ref {
	switch n := x.nodes[a]; n.Op {
	case access.Const:
		return x.truth(n.N == 0)
	case access.Not:
		return n.A
	case access.All, access.Any:
		if x.negation[a] == 0 {
			x.spend(1)
			r := x.node(access.Node{Op: access.All + access.Any - n.Op, Type: access.Int, A: x.not(n.A), B: x.not(n.B)})
			x.negation[a] = r
		}
		return x.negation[a]
	}
	return x.node(access.Node{Op: access.Not, Type: access.Int, A: a})
}

func (x *run) all(a, b access.Ref) access.Ref {
	switch {
	case x.is(a, 1), x.is(b, 0), a == b:
		return b
	case x.is(b, 1), x.is(a, 0):
		return a
	}
	return x.node(access.Node{Op: access.All, Type: access.Int, A: a, B: b})
}

func (x *run) any(a, b access.Ref) access.Ref {
	switch {
	case x.is(a, 0), x.is(b, 1), a == b:
		return b
	case x.is(b, 0), x.is(a, 1):
		return a
	case a == x.not(b):
		return x.truth(true)
	}
	return x.node(access.Node{Op: access.Any, Type: access.Int, A: a, B: b})
}

// choose returns cond ? a : b.
func (x *run) choose(cond, a, b access.Ref) access.Ref {
	switch {
	case a == b, x.is(cond, 1):
		return a
	case x.is(cond, 0):
		return b
	case x.isTruth(a) && x.is(b, 0):
		return x.all(cond, a)
	case x.is(a, 0) && x.isTruth(b):
		return x.all(x.not(cond), b)
	case x.is(a, 1) && x.isTruth(b):
		return x.any(cond, b)
	case x.isTruth(a) && x.is(b, 1):
		return x.any(x.not(cond), a)
	}
	return x.node(access.Node{Op: access.Select, Type: x.typeOf(a), A: cond, B: a, C: b})
}

// advance returns an offset that lies count elements of a size further on.
func (x *run) advance(offset, count access.Ref, size int64) access.Ref {
	return x.apply(access.Add, offset, x.apply(access.Mul, x.convert(count, access.Ulong), x.constant(access.Ulong, size)))
}
