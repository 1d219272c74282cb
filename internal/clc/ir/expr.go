package ir

import (
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// value emits an expression, and returns its value.
func (b *builder) value(e syntax.Expr) *Instr {
	t := b.unit.TypeOf(e)
	switch e := e.(type) {
	case *syntax.Paren:
		return b.value(e.X)
	case *syntax.Ident:
		if o := b.unit.ObjectOf(e); o.Kind != types.Variable {
			return b.constant(e, o.Name)
		}
	case *syntax.Literal:
		return b.constant(e, "")
	case *syntax.Measure:
		return b.measure(e)
	case *syntax.Unary:
		if e.Op != "*" {
			return b.unary(e, t)
		}
	case *syntax.IncDec:
		return b.incDec(e)
	case *syntax.Assign:
		return b.assign(e)
	case *syntax.Binary:
		return b.binary(e, t)
	case *syntax.Conditional:
		return b.choose(e, t)
	case *syntax.Call:
		return b.call(e, t)
	case *syntax.Cast:
		b.mention(t)
		return b.emit(Convert, t, e, b.value(e.X))
	case *syntax.VectorLiteral:
		return b.emit(Compose, t, e, b.operands(e.Elems)...)
	case *syntax.InitList:
		return b.emit(Compose, t.Unqualified(), e, b.operands(e.Elems)...)
	case *syntax.StmtExpr:
		return b.stmtExpr(e)
	}
	return b.load(b.place(e), e)
}

// operand emits an expression that C may evaluate before or after its neighbours.
func (b *builder) operand(e syntax.Expr) *Instr {
	b.unordered++
	v := b.value(e)
	b.unordered--
	return v
}

func (b *builder) operands(list []syntax.Expr) []*Instr {
	values := make([]*Instr, len(list))
	for i, e := range list {
		values[i] = b.operand(e)
	}
	return values
}

func (b *builder) load(place *Instr, n syntax.Node) *Instr {
	if place.Type.Kind == sig.Array {
		return b.emit(Decay, place.Type.Value(), n, place)
	}
	return b.emit(Load, place.Type.Unqualified(), n, place)
}

// store returns the value as it is stored.
func (b *builder) store(place, value *Instr, n syntax.Node) *Instr {
	value = b.convert(value, place.Type, n)
	b.emit(Store, nil, n, place, value)
	if place.Op == Variable {
		place.Var.Stores++
	}
	return value
}

// convert makes one of C's implicit conversions, if v needs it.
func (b *builder) convert(v *Instr, to *types.Type, n syntax.Node) *Instr {
	if v.Type == to || types.Identical(v.Type, to) {
		return v
	}
	return b.emit(Convert, to.Unqualified(), n, v)
}

// constant emits a literal, or a name that is no variable.
func (b *builder) constant(e syntax.Expr, name string) *Instr {
	in := b.emit(Literal, b.unit.TypeOf(e).Value(), e)
	in.Name = name
	if in.Type.IsInteger() {
		if v, err := b.unit.Constant(e); err == nil {
			in.Op, in.Int = Const, v.N
			return in
		}
	}
	in.Name = b.unit.File.Text(e.Key())
	return in
}

func (b *builder) measure(e *syntax.Measure) *Instr {
	in := b.emit(Measure, b.unit.TypeOf(e), e)
	in.Name, in.Int = e.Op, -1
	if v, err := b.unit.Constant(e); err == nil {
		in.Int = v.N
	}
	operand, _ := e.Of.(syntax.Expr)
	in.Blocks = []*Block{b.valueBlock(operand)}
	in.Blocks[0].Result = nil
	return in
}

func (b *builder) unary(e *syntax.Unary, t *types.Type) *Instr {
	switch e.Op {
	case "&":
		place := b.place(e.X)
		if place.Op == Variable {
			place.Var.InMemory = true
		}
		return b.emit(Address, t, e, place)
	case "!":
		return b.emit(Not, t, e, b.operand(e.X))
	case "+":
		return b.emit(Convert, t, e, b.operand(e.X))
	}
	x := b.convert(b.operand(e.X), t, e)
	if e.Op == "-" {
		return b.emit(Negate, t, e, x)
	}
	return b.emit(Complement, t, e, x)
}

func (b *builder) binary(e *syntax.Binary, t *types.Type) *Instr {
	switch e.Op {
	case ",":
		b.value(e.X)
		return b.value(e.Y)
	case "&&", "||":
		in := b.emit(binaryOp(e.Op), t, e, b.value(e.X))
		in.Blocks = []*Block{b.valueBlock(e.Y)}
		return in
	}
	return b.apply(e.Op, b.operand(e.X), b.operand(e.Y), e)
}

// apply emits x operator y, with the conversions that bring the operands to one type.
func (b *builder) apply(operator string, x, y *Instr, n syntax.Node) *Instr {
	op, result := binaryOp(operator), types.Result(operator, x.Type, y.Type)
	if op == Shl || op == Shr { // the count has a type of its own
		return b.emit(op, result, n, b.convert(x, result, n), y)
	}
	if common := types.Common(x.Type, y.Type); common.IsKnown() {
		x, y = b.convert(x, common, n), b.convert(y, common, n)
	}
	return b.emit(op, result, n, x, y)
}

func (b *builder) choose(e *syntax.Conditional, t *types.Type) *Instr {
	in := b.emit(Choose, t, e, b.value(e.Cond))
	for _, side := range []syntax.Expr{e.Then, e.Else} {
		// With a vector as the condition both sides are evaluated, in either order.
		in.Blocks = append(in.Blocks, b.block(func() *Instr { return b.convert(b.operand(side), t, side) }))
	}
	return in
}

// target emits the place that is assigned to.
func (b *builder) target(e syntax.Expr) *Instr {
	b.unordered++
	place := b.place(e)
	b.unordered--
	return place
}

func (b *builder) assign(e *syntax.Assign) *Instr {
	place := b.target(e.X)
	if e.Op == "" {
		return b.store(place, b.value(e.Y), e)
	}
	old := b.load(place, e.X)
	return b.update(place, b.apply(e.Op, old, b.operand(e.Y), e), e)
}

func (b *builder) incDec(e *syntax.IncDec) *Instr {
	place := b.target(e.X)
	old := b.load(place, e.X)
	one := b.emit(Const, types.Int, e)
	one.Int = 1
	updated := b.update(place, b.apply(e.Op[:1], old, one, e), e)
	if e.Postfix {
		return old
	}
	return updated
}

// update stores a value that comes from the place's own, which must have been stored before.
func (b *builder) update(place, value *Instr, n syntax.Node) *Instr {
	if place.Op == Variable {
		place.Var.Stores = max(place.Var.Stores, 1)
	}
	return b.store(place, value, n)
}

func (b *builder) call(e *syntax.Call, t *types.Type) *Instr {
	if _, ok := b.unit.OffsetOf(e); ok {
		return b.constant(e, e.Func.Name)
	}
	args := b.operands(e.Args)
	callee := b.unit.ObjectOf(e.Func)
	if callee == nil {
		in := b.emit(Builtin, t, e, args...)
		in.Name = e.Func.Name
		return in
	}
	if !callee.Ambiguous() {
		params := callee.Overloads[0].Type.Func.Params
		for i := range min(len(args), len(params)) {
			args[i] = b.convert(args[i], params[i].Type, e.Args[i])
		}
	}
	in := b.emit(Call, t, e, args...)
	in.Name, in.Callee = callee.Name, callee
	return in
}

func (b *builder) stmtExpr(e *syntax.StmtExpr) *Instr {
	b.openScope()
	defer b.closeScope()
	list, last := e.Body.List, types.LastValue(e)
	if last == nil {
		b.stmts(list)
		return b.emit(Compose, types.Void, e)
	}
	b.stmts(list[:len(list)-1])
	if labeled, ok := list[len(list)-1].(*syntax.Labeled); ok {
		for _, l := range labeled.Labels {
			b.label(l)
		}
	}
	return b.value(last)
}

// place emits an expression as the place that it designates. One that is no lvalue gets a temporary.
func (b *builder) place(e syntax.Expr) *Instr {
	t := b.unit.TypeOf(e)
	switch e := e.(type) {
	case *syntax.Paren:
		return b.place(e.X)
	case *syntax.Ident:
		if o := b.unit.ObjectOf(e); o.Kind == types.Variable {
			in := b.emit(Variable, o.Type, e)
			in.Var = b.variable(o)
			return in
		}
	case *syntax.Unary:
		if e.Op == "*" {
			return b.emit(Deref, t, e, b.value(e.X))
		}
	case *syntax.Index:
		return b.index(e, t)
	case *syntax.Member:
		return b.member(e, t)
	case *syntax.CompoundLiteral:
		b.mention(t)
		return b.emit(Temporary, t, e, b.value(e.List))
	}
	v := b.value(e)
	return b.emit(Temporary, v.Type, e, v)
}

func (b *builder) index(e *syntax.Index, t *types.Type) *Instr {
	base, i := e.X, e.Y
	if kind := b.unit.TypeOf(i).Kind; kind == sig.Pointer || kind == sig.Array { // i[p] is p[i]
		base, i = i, base
	}
	if kind := b.unit.TypeOf(base).Kind; (kind == sig.Array || kind == sig.Vector) && !isString(base) {
		return b.emit(Subscript, t, e, b.target(base), b.operand(i))
	}
	return b.emit(Index, t, e, b.operand(base), b.operand(i))
}

// isString reports whether an array is a literal or __func__, which give a pointer and no place.
func isString(array syntax.Expr) bool {
	switch e := syntax.Unparen(array).(type) {
	case *syntax.Literal:
		return true
	case *syntax.Ident:
		return e.Name == "__func__"
	}
	return false
}

func (b *builder) member(e *syntax.Member, t *types.Type) *Instr {
	var whole *Instr
	if !e.Arrow {
		whole = b.place(e.X)
	} else if pointer := b.value(e.X); pointer.Type.Kind == sig.Pointer {
		whole = b.emit(Deref, pointer.Type.Elem, e, pointer)
	} else {
		whole = b.emit(Deref, types.Unknown, e, pointer)
	}
	in := b.emit(Member, t, e, whole)
	in.Name = e.Name
	if r := whole.Type.Record; r != nil {
		field, _ := r.Field(e.Name)
		in.Int = int64(field.Offset)
	}
	return in
}
