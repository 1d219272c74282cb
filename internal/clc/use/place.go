package use

import (
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A place is a variable that is followed, part of a kernel parameter's array, or other memory. No pointer that
// is still being followed is ever in other memory.

// followed returns the variable that a place is, or nil if it lies in memory.
func followed(place *ir.Instr) *ir.Var {
	if place.Op != ir.Variable || place.Var.InMemory {
		return nil
	}
	return place.Var
}

// place returns what is known of a place's address.
func (w *walker) place(in *ir.Instr) value {
	switch in.Op {
	case ir.Temporary:
		return value{dims: w.number(w.arg(in, 0))}
	case ir.Deref:
		return w.element(w.arg(in, 0), value{}, in.Type)
	case ir.Index:
		return w.element(w.arg(in, 0), w.arg(in, 1), in.Type)
	case ir.Subscript:
		return w.subscript(in)
	case ir.Member:
		pl := w.arg(in, 0)
		pl.whole = false
		return pl
	}
	return value{}
}

// subscript returns an element of an array or a vector.
func (w *walker) subscript(in *ir.Instr) value {
	pl, i := w.arg(in, 0), w.arg(in, 1)
	if pl.param == nil {
		return w.element(w.load(in.Args[0]), i, in.Type)
	}
	pl.param.other = pl.param.other || inCustomVector(in.Args[0])
	// It lies inside one of the parameter's elements, and the subscript stays within that.
	pl.dims |= w.number(i)
	w.leak(i.dims) // it picks a part of an element, not an element
	pl.whole = false
	return pl
}

// element returns the place a[i], which holds a t. Where types aren't known, either may be the pointer.
func (w *walker) element(a, i value, t *types.Type) value {
	if a.param == nil {
		a, i = i, a
	}
	pl := value{param: a.param, dims: a.dims | w.number(i)}
	switch {
	case a.param == nil:
		w.leak(pl.dims)
	case !types.Identical(t, a.param.elem): // strides count the parameter's own elements
	case a.exact:
		pl.strides = i.strides
		pl.idBits, pl.whole = i.idBits, i.idBits > 0
	case i.small == zero:
		pl.strides = a.strides
	default:
		pl.strides = add(a, i, false).strides
	}
	return pl
}

// touch records a read or a write of a kernel parameter's array.
func (w *walker) touch(pl value) {
	f := pl.param
	f.offsets |= pl.dims
	f.noteStrides(pl.strides)
	if pl.idBits == 0 {
		f.other = true
		return
	}
	if f.idBits == 0 || pl.idBits < f.idBits {
		f.idBits = pl.idBits
	}
	f.always = f.always || w.certain()
}

func (w *walker) load(place *ir.Instr) value {
	if v := followed(place); v != nil {
		return w.get(v)
	}
	pl := w.frame.values[place.ID]
	switch {
	case pl.param == nil:
		return value{dims: pl.dims | w.memory()}
	case place.Type.Kind == sig.Array:
		return w.address(pl)
	case !place.Type.IsKnown() || place.Type.Inferred: // it may be an array, and decay
		return value{dims: w.number(pl) | w.memory()}
	}
	w.touch(pl)
	pl.param.read = true
	pl.param.other = pl.param.other || inCustomVector(place)
	// The caller's data doesn't depend on an id, whichever element is picked.
	return value{dims: w.memory()}
}

func (w *walker) address(pl value) value {
	if pl.param == nil {
		return value{dims: pl.dims}
	}
	pl.param.other = true
	pl.param.offsets |= pl.dims
	return value{param: pl.param, dims: pl.dims, linear: linear{strides: pl.strides}}
}

func (w *walker) store(in *ir.Instr) {
	pl, v := w.arg(in, 0), w.arg(in, 1)
	// What comes after sees the operand only as the assignment's value. See released.go.
	result := &w.frame.values[in.Args[1].ID]
	*result = value{dims: v.dims}
	if variable := followed(in.Args[0]); variable != nil {
		if v.param != nil { // the IR has no conversion between types that are identical
			v = w.convert(v, variable.Type)
		}
		if w.frame.fn.HasGoto && !in.Initializes() {
			v = value{dims: w.number(v)} // a jump back may lead to a use that has been walked already
		}
		if w.set(variable, v) {
			*result = v
		}
		return
	}
	w.leak(w.number(v))
	f := pl.param
	if f == nil {
		return
	}
	w.touch(pl)
	f.written = true
	if pl.whole && !f.read && w.certain() && !in.Unordered && !w.frame.unordered {
		f.overwritten = true
	}
}

func (w *walker) declare(v *ir.Var) {
	s := &w.frame.vars[v.ID]
	w.begin(&s.taint)
	s.defined = false
}

func (w *walker) get(v *ir.Var) value {
	s := &w.frame.vars[v.ID]
	if s.defined {
		return s.value
	}
	d := w.tainted(&s.taint)
	if w.frame.fn.HasGoto {
		d |= w.memory() // any condition may decide which assignments run
	}
	return value{dims: d}
}

// set gives a value to a variable that is followed, and reports whether that defines it.
func (w *walker) set(variable *ir.Var, v value) bool {
	s := &w.frame.vars[variable.ID]
	// Its only assignment defines a variable if control can't get from the declaration to a later use without it.
	skippable := variable.Skippable || w.frame.fn.HasGoto && w.left
	if variable.Stores == 1 && s.level == len(w.branches) && !skippable {
		s.value, s.defined = v, true
		w.addTaint(&s.taint, v.dims)
		return true
	}
	w.addTaint(&s.taint, w.number(v)|w.control(s.level))
	return false
}
