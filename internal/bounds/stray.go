package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// Stray looks for a work-item of one part that certainly leaves its band's rows and halos, in one array that is
// split. The overrun counts from the start of those rows, and its Array is nil if none is found.
func (k *Kernel) Stray(args []Arg, part Launch, cut *Cut, param int) Overrun {
	return k.stray(k.copyForBands(), args, part, cut, param, 0)
}

// MayStray is Stray for an access that lies under conditions on data, which are taken to let it happen. Such
// a condition may well keep a column inside its row, so only an access that lies a whole row outside counts.
// The overrun's Index and Len mean nothing.
func (k *Kernel) MayStray(args []Arg, part Launch, cut *Cut, param int) Overrun {
	r := k.copyForBands()
	for i, s := range r.Scopes {
		if !s.Loop {
			r.Scopes[i].Cond = r.assumeData(s.Cond, true, 0)
		}
	}
	return k.stray(r, args, part, cut, param, max(cut.Shares[param].Row-1, 0))
}

// A rewrite is a copy of a record that may be changed.
type rewrite struct {
	access.Kernel
	deps []access.Deps // of the original's nodes
}

func (k *Kernel) copyForBands() *rewrite {
	r := &rewrite{*k.Kernel, k.deps}
	r.Nodes, r.Scopes, r.Accesses = slices.Clone(r.Nodes), slices.Clone(r.Scopes), nil
	return r
}

func (r *rewrite) add(n access.Node) access.Ref {
	r.Nodes = append(r.Nodes, n)
	return access.Ref(len(r.Nodes) - 1)
}

// apply returns a op b, in the type of an offset.
func (r *rewrite) apply(op access.Op, a, b access.Ref) access.Ref {
	return r.add(access.Node{Op: op, Type: access.Ulong, A: a, B: b})
}

func (r *rewrite) constant(t access.Type, n int64) access.Ref {
	return r.add(access.Node{Op: access.Const, Type: t, N: n})
}

// assumeData returns a condition in which each test of data comes out as wanted.
func (r *rewrite) assumeData(cond access.Ref, want bool, depth int) access.Ref {
	n := r.Nodes[cond]
	switch {
	case r.deps[cond]&access.OpaqueDep == 0 || depth > access.MaxConjunctDepth || len(r.Nodes) > access.MaxNodes:
		return cond
	case n.Op == access.Not:
		n.A = r.assumeData(n.A, !want, depth+1)
	case n.Op == access.All, n.Op == access.Any:
		n.A, n.B = r.assumeData(n.A, want, depth+1), r.assumeData(n.B, want, depth+1)
	default:
		return r.constant(access.Int, access.Truth(want))
	}
	return r.add(n)
}

// stray gives r the accesses to one array, with offsets from the band's first row, and checks them as if the
// array were that band's rows and halos, with slack more bytes at each end.
func (k *Kernel) stray(r *rewrite, args []Arg, part Launch, cut *Cut, param int, slack int64) Overrun {
	share := &cut.Shares[param]
	id := r.add(access.Node{Op: access.GlobalID, Type: access.Ulong, N: int64(cut.Dim)})
	band := r.apply(access.Div, id, r.constant(access.Ulong, int64(cut.Band)))
	first := r.apply(access.Sub, r.apply(access.Mul, band, r.constant(access.Ulong, share.Band)), r.constant(access.Ulong, slack))
	for _, a := range k.Accesses {
		if a.Array == k.arrayOf[param] && a.Array != access.Elsewhere {
			a.Offset = r.apply(access.Sub, a.Offset, first)
			r.Accesses = append(r.Accesses, a)
		}
	}
	args = slices.Clone(args)
	args[param].Size = share.Band + share.Halos + 2*slack
	c := NewKernel(k.sig, &r.Kernel).NewChecker()
	c.Bind(args)
	return c.Check(part).Overrun
}
