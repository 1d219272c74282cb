package cbody

// A place is what an lvalue designates: a variable that is followed, part of a kernel parameter's array, or
// other memory. No pointer that is still being followed is ever in other memory.
type place struct {
	sym       *symbol
	param     *facts
	typ       *ctype // known if param is set
	idBits    uint8  // if not 0, it is p[id] or a part of that
	whole     bool   // it is all of p[id]
	temporary bool   // it is no lvalue at all
	dims      dims   // what its address depends on
	strides   [3]Stride
}

func (w *walker) place(n *node) place {
	w.descend(n.at)
	pl := w.placeOf(n)
	w.depth--
	return pl
}

func (w *walker) placeOf(n *node) place {
	switch n.op {
	case opVariable:
		if n.sym.memory {
			return place{}
		}
		return place{sym: n.sym}
	case opDeref:
		return w.element(w.eval(n.a), value{})
	case opIndex:
		return w.index(n)
	case opMember:
		pl := w.place(n.a)
		pl.whole = false
		switch {
		case pl.sym != nil:
			w.failAt(n.at, "a member of a scalar")
		case pl.param == nil:
		case pl.typ.kind == vectorType:
			pl.typ = anyVector
		default:
			if pl.typ = pl.typ.fields[w.toks[n.at].Text]; pl.typ == nil {
				pl.typ = unknown
			}
		}
		return pl
	}
	return place{temporary: true, dims: w.number(w.eval(n))}
}

func isLvalue(n *node) bool {
	return n.op == opVariable || n.op == opIndex || n.op == opMember || n.op == opDeref
}

func (w *walker) index(n *node) place {
	if !isLvalue(n.a) {
		return w.element(w.operand(n.a), w.operand(n.b))
	}
	w.unordered++
	pl := w.place(n.a)
	w.unordered--
	if pl.param == nil || pl.typ.kind != arrayType && pl.typ.kind != vectorType {
		return w.element(w.load(pl), w.operand(n.b))
	}
	i := w.operand(n.b)
	if i.param != nil || pl.typ == anyVector {
		// This may be k[q], with a vector's component as k.
		return w.element(w.lose(pl), i)
	}
	// An array or a vector inside an element: the subscript stays within that element.
	pl.dims |= i.dims
	w.leak(i.dims) // it picks a part of an element, not an element
	pl.whole = false
	if pl.typ = pl.typ.elem; pl.typ == nil {
		pl.typ = anyVector
	}
	return pl
}

// element returns the place a[i], of which either may be the pointer.
func (w *walker) element(a, i value) place {
	if a.param == nil {
		a, i = i, a
	}
	d := a.dims | w.number(i)
	if a.param == nil {
		w.leak(d)
		return place{dims: d}
	}
	pl := place{param: a.param, typ: a.elem, dims: d}
	switch {
	case a.elem != a.param.elem: // strides count the parameter's own elements
	case a.exact:
		pl.strides = i.strides
	case i.small == zero:
		pl.strides = a.strides
	default:
		pl.strides = add(a, i, false).strides
	}
	if a.exact && i.idBits > 0 {
		pl.idBits, pl.whole = i.idBits, true
	}
	return pl
}

// touch records a read or a write of a kernel parameter's array.
func (w *walker) touch(pl place) {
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

// lose gives up on the parameter that a place is in.
func (w *walker) lose(pl place) value {
	return value{dims: w.number(value{param: pl.param, dims: pl.dims}) | w.memory()}
}

func (w *walker) load(pl place) value {
	switch {
	case pl.sym != nil:
		if pl.sym.defined {
			return pl.sym.value
		}
		d := w.tainted(&pl.sym.state)
		if w.frame.fn.firstGoto != 0 {
			d |= w.memory() // any condition may decide which assignments run
		}
		return value{dims: d}
	case pl.param == nil:
		return value{dims: pl.dims | w.memory()}
	case pl.typ.kind == arrayType:
		pl.typ = pl.typ.elem
		return w.address(pl)
	case pl.typ.kind == unknownType:
		return w.lose(pl) // it may be an array, and decay
	}
	w.touch(pl)
	pl.param.read = true
	// The caller's data doesn't depend on an id, whichever element is picked.
	return value{dims: w.memory()}
}

func (w *walker) address(pl place) value {
	if pl.param == nil {
		return value{dims: pl.dims}
	}
	pl.param.other = true
	pl.param.offsets |= pl.dims
	return value{param: pl.param, elem: pl.typ, dims: pl.dims, linear: linear{strides: pl.strides}}
}

func (w *walker) assign(n *node) value {
	w.unordered++
	pl := w.place(n.a)
	w.unordered--
	if pl.temporary {
		w.failAt(n.at, "an assignment to something that is no lvalue")
	}
	var v value
	if n.op == opUpdate {
		v.dims = w.number(w.load(pl))
		v.dims |= w.number(w.operand(n.b))
	} else {
		v = w.eval(n.b)
	}
	if pl.sym != nil {
		if w.frame.fn.firstGoto != 0 {
			v = value{dims: w.number(v)} // a jump back may lead to a use that has been walked already
		}
		return w.set(pl.sym, v)
	}
	w.leak(w.number(v))
	if f := pl.param; f != nil {
		w.touch(pl)
		f.written = true
		if pl.whole && !f.read && w.certain() && w.unordered == 0 {
			f.overwritten = true
		}
	}
	return value{dims: v.dims}
}

// set gives a variable a value, and returns what the variable then holds.
func (w *walker) set(s *symbol, v value) value {
	v = w.convert(v, s.typ)
	if s.memory {
		w.leak(w.number(v))
		return value{dims: v.dims}
	}
	// Its only assignment defines a variable if control can't get from the declaration to a later use without it.
	skippable := s.scope.entered
	if first := w.frame.fn.firstGoto; first != 0 && (first < s.at || w.left) {
		skippable = true
	}
	if s.writes == 1 && s.level == len(w.branches) && !skippable {
		s.value, s.defined = v, true
		w.taint(&s.state, v.dims)
		return v
	}
	w.taint(&s.state, w.number(v)|w.control(s.level))
	return value{dims: v.dims}
}
