package cbody

// A value is what is known of an expression's result. The zero value is some number that owes nothing to an id.
type value struct {
	param  *facts // the kernel parameter that it points into
	elem   *ctype // and what it points to
	exact  bool   // it is that parameter itself, with its own element type
	idBits uint8  // if not 0, it is get_global_id(0), and has passed through no fewer bits than these
	small  small
	linear
	dims dims // the ids that it depends on
}

// A state is what a walk knows of a variable, or of a loop's exits.
type state struct {
	value   value // of a variable that is set only once, after that
	defined bool
	taint   dims // what any of its values depends on; this only grows, from pass to pass
	seen    int  // the last pass that used taint
	epoch   int  // the last pass that touched it
	level   int  // how many branches were open at its declaration
}

// A frame is one call of a function.
type frame struct {
	fn       *function
	level    int
	result   value
	returned bool
}

type walker struct {
	*Unit
	linked Linked
	limit  int // on steps
	first  int // the epoch of this analysis's first pass
	depth  int
	frame  *frame

	branches  []dims // for each conditional construct around the code being walked, what decides it
	left      bool   // a return or goto may have been taken
	unordered int    // inside operands whose order of evaluation is open

	asked       dims
	leaked      dims // ids used as values; from then on, anything in memory may depend on them
	loaded      bool // this pass has used leaked
	extent      dims
	group, grid bool
	changed     bool // something that this pass has used has grown since
}

// certain reports whether every work-item reaches the code being walked.
func (w *walker) certain() bool { return len(w.branches) == 0 && !w.left }

// control returns the ids that decide whether this code runs, given that the code at level does.
func (w *walker) control(level int) (d dims) {
	w.steps += max(len(w.branches)-level, 0) / 16
	for i := level; i < len(w.branches); i++ {
		d |= w.branches[i]
	}
	return d
}

func (w *walker) branch(on dims) { w.branches = append(w.branches, on) }
func (w *walker) merge()         { w.branches = w.branches[:len(w.branches)-1] }

func (w *walker) leak(d dims) {
	if d&^w.leaked != 0 {
		w.leaked |= d
		w.changed = w.changed || w.loaded
	}
}

// memory returns the ids that something read from memory may depend on.
func (w *walker) memory() dims {
	w.loaded = true
	return w.leaked
}

// begin starts a variable's or a loop's life. What an earlier kernel's analysis left is dropped.
func (w *walker) begin(s *state) {
	if s.epoch < w.first {
		s.taint = 0
	}
	s.epoch, s.defined, s.level = w.epoch, false, len(w.branches)
}

func (w *walker) taint(s *state, d dims) {
	if d&^s.taint != 0 {
		s.taint |= d
		w.changed = w.changed || s.seen == w.epoch
	}
}

func (w *walker) tainted(s *state) dims {
	s.seen = w.epoch
	return s.taint
}

// number returns what v depends on, where it is used as plain data. A pointer that is used so is lost.
func (w *walker) number(v value) dims {
	if v.param != nil {
		v.param.escaped = true
		w.leak(v.dims)
	}
	return v.dims
}

// test returns what v depends on, where it is compared. That does no harm to a pointer.
func (w *walker) test(v value) dims {
	if v.param != nil {
		v.param.other = true
	}
	w.leak(v.dims)
	return v.dims
}

// convert returns v after a cast or an assignment to a type.
func (w *walker) convert(v value, to *ctype) value {
	switch {
	case to == void:
		return value{}
	case v.param != nil && to == image:
		return v
	case v.param != nil && to.kind == pointerType:
		if to.elem != v.elem || to.elem == unknown {
			v.exact = false
		}
		v.elem = to.elem
		return v
	case v.param == nil && to.bits > 0:
		v.idBits = min(v.idBits, to.bits)
		return v
	}
	return value{dims: w.number(v)}
}

// eval walks a statement or an expression, which may be nil, and returns an expression's value.
func (w *walker) eval(n *node) value {
	if n == nil {
		return value{}
	}
	w.descend(n.at)
	v := w.evalNode(n)
	w.depth--
	return v
}

func (w *walker) descend(at int) {
	w.steps++
	if w.depth++; w.depth > maxWalkDepth || w.steps > w.limit {
		w.failAt(at, "code that is too large to analyse")
	}
}

// operand evaluates an expression that C may evaluate before or after its neighbours.
func (w *walker) operand(n *node) value {
	w.unordered++
	v := w.eval(n)
	w.unordered--
	return v
}

func (w *walker) evalNode(n *node) value {
	switch n.op {
	case opConstant:
		return value{small: n.small, linear: literal(w.toks[n.at].Text)}
	case opVariable, opIndex, opMember, opDeref:
		return w.load(w.place(n))
	case opAddress:
		return w.address(w.place(n.a))
	case opCall:
		return w.call(n)
	case opCast:
		return w.convert(w.eval(n.a), n.typ)
	case opList:
		var d dims
		for e := n.a; e != nil; e = e.next {
			d |= w.number(w.operand(e))
		}
		return value{dims: d}
	case opSizeof:
		w.branch(0)
		w.eval(n.a)
		w.merge()
		return value{}
	case opOffset:
		return w.offset(w.operand(n.a), w.operand(n.b), w.toks[n.at].Text == "-")
	case opMath:
		a, b := w.operand(n.a), w.operand(n.b)
		v := value{dims: w.number(a) | w.number(b)}
		if n.b != nil && w.toks[n.at].Text == "*" {
			v.linear = multiply(a, b)
		}
		return v
	case opCompare:
		return value{dims: w.test(w.operand(n.a)) | w.test(w.operand(n.b))}
	case opLogical:
		d := w.test(w.eval(n.a))
		w.branch(d)
		d |= w.test(w.eval(n.b))
		w.merge()
		return value{dims: d}
	case opChoice:
		d := w.test(w.eval(n.a))
		w.branch(d)
		w.unordered++ // with a vector as the condition, both sides are evaluated
		d |= w.number(w.eval(n.b)) | w.number(w.eval(n.c))
		w.unordered--
		w.merge()
		return value{dims: d}
	case opComma:
		w.eval(n.a)
		return w.eval(n.b)
	case opAssign, opUpdate:
		return w.assign(n)
	case opBlock:
		var v value
		for s := n.a; s != nil; s = s.next {
			v = w.eval(s)
		}
		return v // of a statement expression
	}
	w.statement(n)
	return value{}
}

func (w *walker) offset(a, b value, minus bool) value {
	sum := add(a, b, minus)
	if a.exact && !minus { // the parameter itself adds nothing
		sum = b.linear
	}
	if a.param == nil {
		a, b = b, a
	}
	if a.param == nil || b.param != nil {
		return value{dims: w.number(a) | w.number(b), linear: sum}
	}
	a.exact, a.linear = false, linear{strides: sum.strides, added: sum.added}
	a.dims |= b.dims
	a.param.other = true
	a.param.offsets |= a.dims
	return a
}

func (w *walker) statement(n *node) {
	switch n.op {
	case opDeclare:
		w.begin(&n.sym.state)
		if n.a != nil {
			w.set(n.sym, w.eval(n.a))
		}
	case opIf:
		w.branch(w.test(w.eval(n.a)))
		w.eval(n.b)
		w.eval(n.c)
		w.merge()
	case opSwitch:
		d := w.test(w.eval(n.a))
		w.begin(n.loop)
		w.branch(d | w.tainted(n.loop))
		w.eval(n.b)
		w.merge()
	case opLoop:
		// The condition decides how often all of it runs, the condition too.
		w.begin(n.loop)
		w.branch(w.tainted(n.loop))
		w.taint(n.loop, w.test(w.eval(n.a)))
		w.eval(n.b)
		w.eval(n.c)
		w.merge()
	case opBreak:
		w.taint(n.b.loop, w.control(n.b.loop.level))
	case opReturn:
		w.result(w.eval(n.a))
		w.left = true
	case opGoto:
		w.left = true
	}
}

// result adds v to what the current function may return.
func (w *walker) result(v value) {
	f := w.frame
	v = w.convert(v, f.fn.typ.elem)
	if d := w.control(f.level); d != 0 {
		v = value{dims: w.number(v) | d}
	}
	if f.returned && v != f.result {
		v = value{dims: w.number(v) | w.number(f.result)}
	}
	f.result, f.returned = v, true
}
