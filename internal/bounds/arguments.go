package bounds

import (
	"encoding/binary"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// An Arg is what the analysis needs of one argument.
type Arg struct {
	// Bytes is the content of a value that is passed as it is.
	Bytes []byte
	// Size is the bytes of an array or of local memory. It is 0 for a null pointer.
	Size int64
	Null bool
	// Image is an image's width, height and depth.
	Image [3]int
	// GivesNoSize keeps an array's length from deciding the global size.
	GivesNoSize bool
	// Varies says that an integer is any from Least to Most, whatever Bytes holds.
	Varies      bool
	Least, Most int64
}

// A Launch is a geometry. Sizes beyond Dims are 1, and offsets 0. Local is all zeros if the driver chooses it,
// and otherwise divides Global.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]int
	// Short is how many work-items the last group lacks, which Global counts all the same. Check finds the overruns of
	// such a launch and may prove it, but nothing is certainly stored by it.
	Short [3]int
}

// A result is a node's value at one point.
type result struct {
	n    int64
	flaw flaw
}

// A flaw says why a result can't be trusted. Of two, the greater counts.
type flaw uint8

const (
	sound flaw = iota
	// overflowed says that a sum or a product that the result is made of has left its type.
	overflowed
	// tainted says that something else came from such a value, which a compiler may have treated otherwise.
	tainted
	unknown
)

// arguments is one call's arguments, with the values of the uniform nodes.
type arguments struct {
	list    []Arg
	results []result // by node
	// longest is the most elements of any array.
	longest int64
}

func (a *arguments) init(r *record) {
	a.results = make([]result, len(r.Nodes))
	for i, n := range r.Nodes {
		if n.Op == access.Const {
			a.results[i].n = n.Type.Wrap(n.N)
		}
	}
}

// huge reports whether an array is too long for a uint to index, so that a product which leaves one is no
// intended wrap-around.
func (a *arguments) huge() bool { return a.longest > 1<<32 }

// evaluate computes the uniform nodes.
func (a *arguments) evaluate(r *record) {
	for _, i := range r.uniform {
		n := &r.Nodes[i]
		if n.Op.Operands() == 0 {
			a.results[i] = a.leaf(n)
		} else {
			a.results[i] = a.operate(n, r.Nodes[n.A].Type, a.results[n.A], a.results[n.B], a.results[n.C])
		}
	}
}

// isEvaluated reports whether the arguments have the values that evaluate last saw.
func (a *arguments) isEvaluated(r *record) bool {
	for _, i := range r.given {
		if a.leaf(&r.Nodes[i]) != a.results[i] {
			return false
		}
	}
	return true
}

func (a *arguments) leaf(n *access.Node) result {
	param, at := n.Unpair()
	switch n.Op {
	case access.Present:
		return result{n: access.Truth(!a.list[n.N].Null)}
	case access.ImageSize:
		return result{n: int64(a.list[param].Image[at])}
	}
	arg := &a.list[param]
	if arg.Varies || at+n.Type.Bits()/8 > len(arg.Bytes) {
		return result{flaw: unknown}
	}
	var raw uint64
	switch b := arg.Bytes[at:]; n.Type.Bits() {
	case 8:
		raw = uint64(b[0])
	case 16:
		raw = uint64(binary.LittleEndian.Uint16(b))
	case 32:
		raw = uint64(binary.LittleEndian.Uint32(b))
	default:
		raw = binary.LittleEndian.Uint64(b)
	}
	return result{n: n.Type.Wrap(int64(raw))}
}

// operate computes a node from its operands' results. The first has the given type.
func (a *arguments) operate(n *access.Node, operands access.Type, x, y, z result) result {
	switch n.Op {
	case access.Convert:
		if n.Type.Bits() < 32 {
			x.flaw = spoil(x.flaw)
		}
		return result{n.Type.Wrap(x.n), x.flaw}
	case access.Not:
		return result{access.Truth(x.n == 0), spoil(x.flaw)}
	case access.Select:
		if x.n == 0 {
			y = z
		}
		return result{y.n, max(y.flaw, spoil(x.flaw))}
	case access.All, access.Any:
		// Either side decides, whatever the other is.
		decides := access.Truth(n.Op == access.Any)
		if x.n == decides && x.flaw == sound || y.n == decides && y.flaw == sound {
			return result{n: decides}
		}
	}
	v, outcome := n.Apply(x.n, y.n, operands)
	f := max(x.flaw, y.flaw)
	switch {
	case outcome == access.Unspecified:
		f = unknown
	case n.Op != access.Add && n.Op != access.Sub && n.Op != access.Mul && n.Op != access.Mul24:
		f = spoil(f)
	case outcome == access.Overflowed, n.Op == access.Mul && n.Type == access.Uint && a.huge() && max(x.n, y.n) < 1<<31 && v != x.n*y.n:
		f = max(f, overflowed)
	}
	return result{v, f}
}

// spoil returns the flaw of something other than a sum or a product that is computed from a result.
func spoil(f flaw) flaw {
	if f == overflowed {
		return tainted
	}
	return f
}
