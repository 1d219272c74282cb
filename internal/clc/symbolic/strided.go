package symbolic

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
)

// A stridedLoop is "for (i = get_global_id(d); i < n; i += get_global_size(d))", in which nothing but i
// passes from one round to the next.
type stridedLoop struct {
	scope *scope
	dim   int
	index access.Ref // i, in any round
}

const anyGridDep = access.GridDep | access.GridDep<<1 | access.GridDep<<2

// noteStrided remembers a loop that has just been recorded, and reports true, if it is a grid-stride loop.
func (x *run) noteStrided(in *ir.Instr, loop *scope, before, atStart state, progressions []progression) bool {
	if in.Op != ir.Loop || len(progressions) != 1 || len(x.changedBy(in)) != 1 || progressions[0].step == 0 {
		return false
	}
	p := progressions[0]
	first, index := before.vars[p.slot].node, atStart.vars[p.slot].node
	if x.typeOf(index).Bits() < 32 || !x.endsAtFixedValue(loop.cond, index) {
		return false
	}
	for dim := range 3 {
		if x.isGlobalID(first, dim) && x.isGlobalSize(p.step, dim) {
			x.strided = append(x.strided, stridedLoop{loop, dim, index})
			return true
		}
	}
	return false
}

// isGlobalID reports whether r is the global id of a launch without an offset, perhaps spelled as CUDA does.
func (x *run) isGlobalID(r access.Ref, dim int) bool {
	n := x.nodes[x.unconverted(r)]
	if x.asks(n.A, access.LocalID, dim) {
		n.A, n.B = n.B, n.A
	}
	return x.asks(r, access.GlobalID, dim) || n.Op == access.Add && x.timesLocalSize(n.A, access.GroupID, dim) && x.asks(n.B, access.LocalID, dim)
}

func (x *run) isGlobalSize(r access.Ref, dim int) bool {
	return x.asks(r, access.GlobalSize, dim) || x.timesLocalSize(r, access.NumGroups, dim)
}

// timesLocalSize reports whether r is the product of a work-item function and the local size.
func (x *run) timesLocalSize(r access.Ref, op access.Op, dim int) bool {
	n := x.nodes[x.unconverted(r)]
	if x.asks(n.A, access.LocalSize, dim) {
		n.A, n.B = n.B, n.A
	}
	return n.Op == access.Mul && x.asks(n.A, op, dim) && x.asks(n.B, access.LocalSize, dim)
}

// asks reports whether r is the result of a work-item function.
func (x *run) asks(r access.Ref, op access.Op, dim int) bool {
	n := x.nodes[x.unconverted(r)]
	return n.Op == op && n.N == int64(dim)
}

// unconverted returns r without conversions that keep any id as it is.
func (x *run) unconverted(r access.Ref) access.Ref {
	for x.nodes[r].Op == access.Convert && x.typeOf(r).Bits() >= 32 {
		r = x.nodes[r].A
	}
	return r
}

// endsAtFixedValue reports whether a truth is index < n or index <= n, for a uniform n.
func (x *run) endsAtFixedValue(cond, index access.Ref) bool {
	n := x.nodes[cond]
	if n.Op == access.Not {
		n = x.nodes[n.A]
		n.A, n.B = n.B, n.A
	}
	return n.Op == access.Less && x.unconverted(n.A) == x.unconverted(index) && x.deps[n.B] == 0
}

// isStrided reports whether the kernel's result can't depend on the global size, since it sees its ids and the
// size only as the indices of grid-stride loops, inside which it does all its work.
func (x *run) isStrided() bool {
	if len(x.strided) == 0 || x.unseen {
		return false
	}
	var dims access.Deps
	blind := make(map[access.Ref]bool) // for the nodes seen so far: it depends on the grid only through an index
	for _, l := range x.strided {
		// One inside another of its dimension would visit only some of the pairs of indices.
		if x.deps[l.index]&x.lookalikes != 0 || x.stridedDims(l.scope.parent)&(access.GlobalIDDep<<l.dim) != 0 {
			return false
		}
		dims |= access.GlobalIDDep << l.dim
		blind[x.unconverted(l.index)] = true
	}
	sees := func(r access.Ref) bool { return !x.isBlind(r, blind) }
	if slices.ContainsFunc(x.observed, sees) || slices.ContainsFunc(x.tested, func(s *scope) bool { return sees(s.cond) }) {
		return false
	}
	offsets := map[int32]access.Ref{} // of the arrays that are written
	for _, a := range x.accesses {
		switch array := x.arrays[a.Array]; {
		case array.Kind == access.IDType:
		case !x.isBlind(a.Offset, blind), array.Kind == access.Anywhere:
			return false
		case !a.Write:
		case !array.Global:
			if x.stridedDims(x.born[a.Array]) != dims { // a private variable may carry something between rounds
				return false
			}
		case x.stridedDims(a.scope) != dims || a.ordered:
			return false
		case array.Kind != access.Image && !a.atomic:
			offsets[a.Array] = a.Offset
		}
	}
	// Rounds must not meet in an array, since the size decides their order.
	for _, a := range x.accesses {
		offset, written := offsets[a.Array]
		if written && (a.Offset != offset || x.deps[offset]&access.OpaqueDep != 0 || x.deps[offset]&anyGridDep != dims*access.GridDep) {
			return false
		}
	}
	return true
}

// isBlind reports whether r depends on ids and sizes only through the nodes that are known to be blind.
func (x *run) isBlind(r access.Ref, blind map[access.Ref]bool) bool {
	if x.deps[r]&^(access.OpaqueDep|access.AnyCounterDep) == 0 {
		return true
	}
	is, ok := blind[r]
	if !ok {
		n := x.nodes[r]
		is = n.Op.Operands() > 0 && x.isBlind(n.A, blind) && x.isBlind(n.B, blind) && x.isBlind(n.C, blind)
		blind[r] = is
	}
	return is
}

// stridedDims returns the dimensions of the grid-stride loops that a scope lies in.
func (x *run) stridedDims(s *scope) (dims access.Deps) {
	for ; s != nil; s = s.parent {
		for _, l := range x.strided {
			if l.scope == s {
				dims |= access.GlobalIDDep << l.dim
			}
		}
	}
	return dims
}
