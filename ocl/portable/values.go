package portable

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// halfValue checks an element, a member or a cast. A half may only be pointed to.
func (w *walker) halfValue(e syntax.Expr) {
	if e != w.unread && w.unit.TypeOf(e).Basic == "half" {
		w.require(w.at(subject(e)), "using a half other than by vload_half and vstore_half", needHalf)
	}
}

func (w *walker) components(e *syntax.Member) {
	whole := w.unit.TypeOf(e.X)
	if e.Arrow && whole.Elem != nil {
		whole = whole.Elem
	}
	if whole.Kind == sig.Vector && colours.MatchString(e.Name) {
		w.require(w.at(e.End-1), "naming a vector's components r, g, b and a", need{since: 300})
	}
}

// narrow are the types of less than 32 bits.
var narrow = strings.Fields("char uchar char2 uchar2 short ushort half")

// store checks what is assigned to. OpenCL 1.0 can write a narrow type only to a plain variable.
func (w *walker) store(target syntax.Expr) {
	target = syntax.Unparen(target)
	t := w.unit.TypeOf(target)
	switch e := target.(type) {
	case *syntax.Index:
		if w.unit.TypeOf(e.X).Kind == sig.Vector {
			w.store(e.X)
			return
		}
	case *syntax.Member:
		whole := w.unit.TypeOf(e.X)
		if whole.Kind == sig.Vector {
			w.store(e.X)
			return
		}
		if whole.Elem != nil && whole.Elem.Kind == sig.Vector { // p->x
			t = whole.Elem
		}
	case *syntax.Unary:
	default:
		return
	}
	if slices.Contains(narrow, t.Basic) {
		w.require(w.at(subject(target)), "storing a "+t.Basic, extension("cl_khr_byte_addressable_store"))
	}
}

// subject returns the token at which to report an access: the name of the pointer, the array or the member.
func subject(e syntax.Expr) int {
	for {
		switch outer := e.(type) {
		case *syntax.Paren:
			e = outer.X
		case *syntax.Index:
			e = outer.X
		case *syntax.Unary:
			e = outer.X
		case *syntax.IncDec:
			e = outer.X
		case *syntax.Member:
			return outer.End - 1
		default:
			return e.Tokens().Start
		}
	}
}
