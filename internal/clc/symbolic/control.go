package symbolic

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// A frame is one call of a function.
type frame struct {
	fn      *function
	values  []value   // by instruction
	loops   int       // how many lie around the call
	targets []*target // the loops and switches that are open, innermost last

	returns []returned
	// irregular says that a return lies in a loop, so that no expression tells which one is taken.
	irregular bool
}

type returned struct {
	scope *scope
	value value
}

// A target is a loop or a switch, with the states that have jumped to its ends.
type target struct {
	instr             *ir.Instr
	breaks, continues []state
	// test is the truth that a loop's test gave, if it has one.
	test access.Ref
	// escapes counts the jumps from inside it to somewhere outside.
	escapes int
}

// block runs a block, and returns its result.
func (x *run) block(b *ir.Block) value {
	x.spend(len(b.Instrs))
	for _, in := range b.Instrs {
		if x.dead() {
			return value{}
		}
		x.instr(in)
	}
	if b.Result == nil || x.dead() {
		return value{}
	}
	return x.frame.values[b.Result.ID]
}

func (x *run) instr(in *ir.Instr) {
	switch in.Op.Class() {
	case ir.Value:
		x.frame.values[in.ID] = x.settle(x.value(in), in.Type)
	case ir.Place:
		x.frame.values[in.ID] = x.place(in)
	default:
		x.effect(in)
	}
}

func (x *run) arg(in *ir.Instr, i int) value { return x.frame.values[in.Args[i].ID] }

func (x *run) effect(in *ir.Instr) {
	switch in.Op {
	case ir.Declare:
		x.declare(in.Var)
	case ir.Store:
		x.store(in)
	case ir.If:
		x.branch(x.condition(x.arg(in, 0)), in.Blocks[0], in.Blocks[1])
	case ir.Switch:
		x.switchOn(in)
	case ir.Loop, ir.DoLoop:
		if in.RunsOnce() {
			x.block(in.Blocks[ir.LoopBody])
		} else {
			x.loop(in)
		}
	case ir.Break, ir.Continue:
		x.jump(in)
	case ir.Return:
		x.doReturn(in)
	}
}

// branch runs one block if a truth holds, and otherwise another, which may be nil. It returns their results.
func (x *run) branch(cond access.Ref, then, otherwise *ir.Block) (a, b value) {
	before := x.fork()
	x.assume(cond)
	x.noteTest(before.scope)
	a = x.block(then)
	afterThen := x.leave()
	x.state = before
	x.assume(x.not(cond))
	if otherwise != nil {
		b = x.block(otherwise)
	}
	x.join(afterThen)
	return a, b
}

// noteTest remembers the scope that a condition has just opened inside another, if it has.
func (x *run) noteTest(outer *scope) {
	if !x.trial && !x.dead() && x.scope != outer {
		x.tested = append(x.tested, x.scope)
	}
}

func (x *run) openTarget(in *ir.Instr) *target {
	t := &target{instr: in}
	x.frame.targets = append(x.frame.targets, t)
	return t
}

func (x *run) closeTarget() { x.frame.targets = x.frame.targets[:len(x.frame.targets)-1] }

func (x *run) jump(in *ir.Instr) {
	for i := len(x.frame.targets) - 1; ; i-- {
		switch t := x.frame.targets[i]; {
		case t.instr != in.Target:
			t.escapes++
		case in.Op == ir.Break:
			t.breaks = append(t.breaks, x.leave())
			return
		default:
			t.continues = append(t.continues, x.leave())
			return
		}
	}
}

func (x *run) doReturn(in *ir.Instr) {
	f := x.frame
	r := returned{scope: x.scope}
	if len(in.Args) > 0 {
		r.value = x.arg(in, 0)
	}
	for _, t := range f.targets {
		t.escapes++
	}
	f.returns, f.irregular = append(f.returns, r), f.irregular || x.loops > f.loops
	x.recycle(x.leave())
}

// switchOn runs a switch, whose cases must lie directly in its block.
func (x *run) switchOn(in *ir.Instr) {
	body := in.Blocks[0]
	if nestsCase(body, in, false) {
		panic(tooHard{})
	}
	tag, matches := x.arg(in, 0), map[*ir.Instr]access.Ref{}
	none, hasDefault := x.truth(true), false
	for _, c := range body.Instrs {
		if c.Op == ir.Case && len(c.Blocks) > 0 {
			matches[c] = x.matches(tag, c)
			none = x.all(none, x.not(matches[c]))
		}
	}
	x.observe(tag) // it decides among data too
	entry, t := x.leave(), x.openTarget(in)
	arrive := func(cond access.Ref) {
		fallen := x.leave()
		x.state = entry
		x.state = x.fork()
		x.assume(cond)
		x.join(fallen)
	}
	x.spend(len(body.Instrs))
	for _, inner := range body.Instrs {
		switch {
		case inner.Op == ir.Case && len(inner.Blocks) == 0:
			hasDefault = true
			arrive(none)
		case inner.Op == ir.Case:
			arrive(matches[inner])
		case !x.dead():
			x.instr(inner)
		}
	}
	x.closeTarget()
	if !hasDefault {
		arrive(none)
	}
	for _, s := range t.breaks {
		x.join(s)
	}
	if t.escapes == 0 && !x.dead() {
		x.scope = entry.scope // all ways lead here
	}
}

func nestsCase(b *ir.Block, target *ir.Instr, nested bool) bool {
	for _, in := range b.Instrs {
		if nested && in.Op == ir.Case && in.Target == target {
			return true
		}
		for _, inner := range in.Blocks {
			if nestsCase(inner, target, true) {
				return true
			}
		}
	}
	return false
}

// matches returns the truth that a switch goes to a case.
func (x *run) matches(tag value, c *ir.Instr) access.Ref {
	first, last := x.block(c.Blocks[0]), x.block(c.Blocks[len(c.Blocks)-1])
	switch {
	case tag.kind != integer || first.kind != integer || last.kind != integer:
		panic(tooHard{})
	case first == last:
		return x.apply(access.Equal, tag.node, first.node)
	}
	return x.all(x.not(x.apply(access.Less, tag.node, first.node)), x.not(x.apply(access.Less, last.node, tag.node)))
}

// call runs a call of one of the source's functions.
func (x *run) call(in *ir.Instr, args []value) value {
	fn := x.callee(in)
	followed := integerType(in.Type.Scalar()) != 0 || in.Type.Kind == sig.Pointer
	switch {
	case fn != nil && !fn.HasGoto && (followed || !fn.inert):
		return x.enter(fn, args)
	case !x.isInert(in):
		x.writeElsewhere(in)
		x.hidesIDs()
		x.hidesMeetings = true
	}
	return x.data(in.Type, args)
}

// callee returns the function that a call certainly goes to, or nil.
func (x *run) callee(in *ir.Instr) *function {
	if !in.Callee.Ambiguous() {
		return x.function(in.Callee.Overloads[0])
	}
	if chosen := x.unit.Callee(in.Node.(*syntax.Call)); chosen != nil && len(in.Callee.Overloads) == 1 {
		return x.function(chosen)
	}
	return nil
}

// hidesIDs notes that code which isn't followed may do anything with the work-item's ids.
func (x *run) hidesIDs() { x.unseen = true }

// enter runs a function, and returns its result.
func (x *run) enter(fn *function, args []value) value {
	caller, callerFrame, taken := x.state, x.frame, len(x.results)
	x.results = slices.Grow(x.results, fn.Instrs)[:taken+fn.Instrs] // if it moves, the open frames keep the old one
	f := &frame{fn: fn, values: x.results[taken:], loops: x.loops}
	x.frame, x.vars = f, x.newVars(len(fn.tracked))
	for i := range x.vars {
		x.vars[i] = value{kind: unset}
	}
	for i, param := range fn.Params {
		if slot := fn.slots[param.ID]; slot >= 0 {
			x.vars[slot] = x.settle(args[i], param.Type)
		} else {
			x.observe(args[i])
		}
	}
	x.block(fn.Body)
	if !x.dead() {
		f.returns = append(f.returns, returned{scope: x.scope})
	}
	x.recycle(x.leave())
	x.state, x.frame, x.results = caller, callerFrame, x.results[:taken]
	return x.result(f)
}

// result merges what a call may have returned.
func (x *run) result(f *frame) (v value) {
	if f.fn.Result.Kind == sig.Void {
		return v
	}
	for i := len(f.returns) - 1; i >= 0; i-- {
		switch r := f.returns[i]; {
		case f.irregular:
			x.observe(r.value)
		case i == len(f.returns)-1:
			v = r.value
		default:
			v = x.mergeValues(x.since(x.scope, r.scope), r.value, v)
		}
	}
	return v
}
