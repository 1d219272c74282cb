package use

import (
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// block walks a block, and returns its result.
func (w *walker) block(b *ir.Block) value {
	w.depth++
	w.steps += len(b.Instrs)
	if len(b.Instrs) > 0 && (w.depth > maxDepth || w.steps > w.limit) {
		w.fail(b.Instrs[0].At(), "code that is too large to analyse")
	}
	values := w.frame.values
	for _, in := range b.Instrs {
		switch in.Op.Class() {
		case ir.Value:
			values[in.ID] = w.value(in)
		case ir.Place:
			values[in.ID] = w.place(in)
		default:
			w.effect(in)
		}
	}
	w.depth--
	if b.Result == nil {
		return value{}
	}
	return values[b.Result.ID]
}

// arg returns an instruction's ith operand.
func (w *walker) arg(in *ir.Instr, i int) value { return w.frame.values[in.Args[i].ID] }

func (w *walker) value(in *ir.Instr) value {
	switch in.Op {
	case ir.Const:
		return constant(in)
	case ir.Literal:
		return value{}
	case ir.Measure:
		w.branch(0)
		w.block(in.Blocks[0])
		w.merge()
		return value{}
	case ir.Load, ir.Decay:
		return w.load(in.Args[0])
	case ir.Address:
		return w.address(w.arg(in, 0))
	case ir.Convert:
		if isUnaryPlus(in) {
			return value{dims: w.number(w.arg(in, 0))}
		}
		return w.convert(w.arg(in, 0), in.Type)
	case ir.Add, ir.Sub:
		return w.offset(w.arg(in, 0), w.arg(in, 1), in.Op == ir.Sub)
	case ir.Mul:
		a, b := w.arg(in, 0), w.arg(in, 1)
		return value{dims: w.number(a) | w.number(b), linear: multiply(a, b)}
	case ir.And, ir.Or:
		d := w.test(w.arg(in, 0))
		w.branch(d)
		d |= w.test(w.block(in.Blocks[0]))
		w.merge()
		return value{dims: d}
	case ir.Choose:
		d := w.test(w.arg(in, 0))
		w.branch(d)
		d |= w.number(w.block(in.Blocks[0])) | w.number(w.block(in.Blocks[1]))
		w.merge()
		return value{dims: d}
	case ir.Call, ir.Builtin:
		return w.call(in)
	}
	var d dims
	for i := range in.Args {
		if in.Op == ir.Not || in.Op.IsComparison() {
			d |= w.test(w.arg(in, i))
		} else {
			d |= w.number(w.arg(in, i))
		}
	}
	return value{dims: d}
}

// constant follows only numbers that are written out.
func constant(in *ir.Instr) (v value) {
	if in.Name != "" || in.Int < 0 || in.Int != int64(int32(in.Int)) {
		return v
	}
	v.factor.Times = int32(in.Int)
	if in.Int <= 2 {
		v.small = zero + small(in.Int)
	}
	return v
}

// convert returns v after a conversion to a type.
func (w *walker) convert(v value, to *types.Type) value {
	switch {
	case to.Kind == sig.Void:
		return value{}
	case to.Inferred:
	case v.param != nil && to.Kind == sig.Pointer:
		v.exact = v.exact && keepsElements(v.param.elem, to.Elem)
		return v
	case v.param == nil && idBits(to) > 0:
		v.idBits = min(v.idBits, idBits(to))
		return v
	}
	return value{dims: w.number(v)}
}

// offset returns a+b or a-b, of which either may be a pointer.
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

func (w *walker) effect(in *ir.Instr) {
	switch in.Op {
	case ir.Declare:
		w.declare(in.Var)
	case ir.Store:
		w.store(in)
	case ir.If:
		w.branch(w.test(w.arg(in, 0)))
		w.block(in.Blocks[0])
		w.block(in.Blocks[1])
		w.merge()
	case ir.Switch:
		d := w.test(w.arg(in, 0))
		w.branch(d | w.tainted(w.beginLoop(in)))
		w.block(in.Blocks[0])
		w.merge()
	case ir.Loop, ir.DoLoop:
		w.loop(in)
	case ir.Break, ir.Continue:
		exits := w.frame.loops[in.Target]
		w.addTaint(exits, w.control(exits.level))
	case ir.Return:
		var v value
		if len(in.Args) > 0 {
			v = w.arg(in, 0)
		}
		w.result(v)
		w.left = true
	case ir.Goto:
		w.left = true
	}
}

func (w *walker) beginLoop(in *ir.Instr) *taint {
	exits := w.frame.loops[in]
	if exits == nil {
		exits = new(taint)
		w.frame.loops[in] = exits
	}
	w.begin(exits)
	return exits
}

func (w *walker) loop(in *ir.Instr) {
	if in.RunsOnce() {
		w.block(in.Blocks[ir.LoopBody])
		return
	}
	// The condition decides how often all of it runs, the condition too.
	exits := w.beginLoop(in)
	w.branch(w.tainted(exits))
	w.addTaint(exits, w.test(w.block(in.Blocks[ir.LoopTest])))
	w.block(in.Blocks[ir.LoopBody])
	w.block(in.Blocks[ir.LoopStep])
	w.merge()
}

// result adds v to what the current function may return.
func (w *walker) result(v value) {
	f := w.frame
	v = w.convert(v, f.fn.Result)
	if d := w.control(f.level); d != 0 {
		v = value{dims: w.number(v) | d}
	}
	if f.returned && v != f.result {
		v = value{dims: w.number(v) | w.number(f.result)}
	}
	f.result, f.returned = v, true
}
