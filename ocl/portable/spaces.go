package portable

import (
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// conversion checks a value that is passed, assigned or returned as a type.
func (w *walker) conversion(e syntax.Expr, to *types.Type) {
	from := w.pointer(e)
	if from == nil || to.Kind != sig.Pointer || !to.Elem.IsKnown() {
		return
	}
	w.changeOfSpace(e, to.Elem.Space, false)
	// Below the first level nothing is converted, not even to the generic address space.
	for a, b := from.Elem, to.Elem; a.Kind == sig.Pointer && b.Kind == sig.Pointer; a, b = a.Elem, b.Elem {
		have, want := a.Elem.Space, b.Elem.Space
		if have != want && max(have, want) >= types.Global && a.Elem.IsKnown() && b.Elem.IsKnown() {
			w.refuseSpaces(e, "using a pointer to "+describe(have, "pointer")+" as a pointer to "+describe(want, "one"))
		}
	}
}

func (w *walker) cast(e *syntax.Cast) {
	if to := w.unit.TypeOf(e); w.pointer(e.X) != nil && to.Kind == sig.Pointer && to.Elem.IsKnown() {
		w.changeOfSpace(e.X, to.Elem.Space, true)
	}
}

// comparison checks the operands of a comparison or a subtraction. Of two pointers, one must convert to the other.
func (w *walker) comparison(x, y syntax.Expr) {
	if w.pointer(x) == nil || w.pointer(y) == nil {
		return
	}
	if w.space(x) < w.space(y) {
		x, y = y, x
	}
	w.changeOfSpace(x, w.space(y), false)
}

// pointer returns the type of e's value if that is a pointer whose address space is known, and otherwise nil.
// A null pointer belongs to every address space.
func (w *walker) pointer(e syntax.Expr) *types.Type {
	t := w.unit.TypeOf(e).Value()
	if _, list := e.(*syntax.InitList); list || t.Kind != sig.Pointer || w.unit.IsNull(e) {
		return nil
	}
	if t.Elem.Space < types.Global && (!w.inBody || !t.Elem.IsKnown()) {
		return nil
	}
	return t
}

// space returns the address space that a pointer leads to. A variable that names none is private, while a
// pointer that names none may be generic.
func (w *walker) space(e syntax.Expr) types.Space {
	t := w.unit.TypeOf(e)
	variable := t.Kind == sig.Array
	operand := syntax.Unparen(e)
	if address, ok := operand.(*syntax.Unary); ok && address.Op == "&" {
		variable, operand = true, syntax.Unparen(address.X)
	}
	space := t.Value().Elem.Space
	if _, named := operand.(*syntax.Ident); named && variable && space == types.NoSpace {
		return types.Private
	}
	return space
}

// changeOfSpace checks a pointer that becomes one to an address space, by a cast or by itself.
func (w *walker) changeOfSpace(e syntax.Expr, to types.Space, cast bool) {
	from := w.space(e)
	if from == to || max(from, to) < types.Global {
		return
	}
	what := "using " + describe(from, "pointer") + " as " + describe(to, "one")
	// The generic address space leaves out __constant, and only a cast leads out of it.
	if max(from, to) != types.Constant && (mayBeGeneric(to) || cast && mayBeGeneric(from)) {
		w.require(w.at(e.Tokens().Start), what, feature("generic_address_space"))
	} else {
		w.refuseSpaces(e, what)
	}
}

func (w *walker) refuseSpaces(e syntax.Expr, what string) {
	w.report(w.at(e.Tokens().Start), "language", what, "no version of OpenCL C allows %s; give both the same address space", what)
}

func mayBeGeneric(s types.Space) bool { return s == types.NoSpace || s == types.Generic }

// describe names a pointer to an address space. noun is "pointer" or "one".
func describe(s types.Space, noun string) string {
	switch {
	case !mayBeGeneric(s):
		return "a __" + s.String() + " " + noun
	case noun == "one":
		return "one without an address space"
	}
	return "a pointer without an address space"
}
