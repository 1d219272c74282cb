package symbolic

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
)

// A progression is how a variable changes from one round of a loop to the next. If it has neither a step nor
// a factor, that isn't known.
type progression struct {
	slot int
	// array is the one that a pointer stays in, or 0 for any other variable.
	array  int32
	step   access.Ref
	scale  access.Op // Grow or Shrink
	factor int64
	// rounds is how many steps it has taken when the loop ends, or 0 if that isn't known.
	rounds access.Ref
	// sources are what the variable's values come from, which the opaque ones that stand for it hide.
	sources *[]access.Ref
}

// loop runs a loop twice. The trial, with opaque values for the variables that it changes, shows their
// progressions. Then it runs with each of those as an expression of the loop's counter, and is recorded.
func (x *run) loop(in *ir.Instr) {
	if x.loops == access.MaxLoopDepth {
		panic(tooHard{})
	}
	before := x.leave()
	x.loops++
	progressions, escapes := x.tryLoop(in, before)
	if !x.trial {
		x.recordLoop(in, before, progressions)
	}
	x.loops--

	x.state = before
	for _, p := range progressions {
		if p.rounds != 0 {
			x.vars[p.slot] = x.after(x.vars[p.slot], p.rounds, p.step)
		} else {
			x.vars[p.slot] = x.forget(p)
		}
	}
	if escapes {
		x.assume(x.opaqueTruth())
	}
}

// forget returns any value that a variable may have in the course of its progression.
func (x *run) forget(p progression) value {
	v := value{kind: pointer, array: p.array}
	if p.array != 0 {
		v.node = x.opaque(access.Ulong)
	} else {
		v = x.settle(value{}, x.frame.fn.tracked[p.slot].Type)
	}
	if v.node != 0 && !x.trial {
		x.hidden[v.node] = p.sources
	}
	return v
}

// carry notes a value that a variable may have when a round begins or the loop ends.
func (x *run) carry(p *progression, v value) {
	switch {
	case v.kind == unset:
	case p.array != 0 && (v.kind != pointer || v.array != p.array):
		x.arrays[p.array].Lost = true
		x.observe(v)
	case p.array != 0 || v.kind == integer:
		if !x.trial {
			*p.sources = append(*p.sources, v.node)
		}
	default:
		x.observe(v)
	}
}

// carryAll is carry for the end of a round, and for each way out of it.
func (x *run) carryAll(p *progression, t *target) {
	for _, s := range append(t.breaks, x.state) {
		if !s.dead() {
			x.carry(p, s.vars[p.slot])
		}
	}
}

// tryLoop returns the progressions of a loop's variables, and whether it may return from the function.
func (x *run) tryLoop(in *ir.Instr, before state) (progressions []progression, escapes bool) {
	trial := x.trial
	x.state, x.trial = before, true
	x.state = x.fork()
	for _, variable := range x.changedBy(in) {
		slot := x.frame.fn.slots[variable.ID]
		if slot < 0 {
			continue
		}
		p, v := progression{slot: slot, sources: new([]access.Ref)}, &x.vars[slot]
		if v.kind == pointer {
			p.array = v.array
		}
		if v.kind != unset {
			*v = x.forget(p)
		}
		progressions = append(progressions, p)
	}
	start := x.fork().vars
	x.push(0, true)
	t := x.round(in)
	if x.widen(before, progressions, t) {
		x.trial = trial
		return x.tryLoop(in, before)
	}
	for i := range progressions {
		p := &progressions[i]
		if !x.dead() {
			x.classify(p, start[p.slot], x.vars[p.slot])
		}
		x.carryAll(p, t)
	}
	x.trial = trial
	rounds := x.countRounds(in, t, start, before.vars, progressions)
	for i := range progressions {
		p := &progressions[i]
		x.carry(p, before.vars[p.slot])
		if rounds != 0 && p.step != 0 && t.breaks[0].vars[p.slot] == start[p.slot] { // the last test leaves it alone
			p.rounds = rounds
		}
	}
	return progressions, t.escapes > 0
}

// widen reports whether a trial took too much for granted: that a variable has no value as a round begins, or
// that a pointer stays in its array. It then makes the state before the loop vaguer, for another trial.
func (x *run) widen(before state, progressions []progression, t *target) (widened bool) {
	for _, p := range progressions {
		v := &before.vars[p.slot]
		leaves := func(s state) bool { return !s.dead() && !sameArray(*v, s.vars[p.slot]) }
		switch {
		case v.kind == pointer && (leaves(x.state) || slices.ContainsFunc(t.breaks, leaves)):
			x.observe(*v)
			*v, widened = value{}, true
		case v.kind == unset && !x.dead() && x.vars[p.slot].kind != unset:
			if end := x.vars[p.slot]; end.kind == pointer {
				p.array = end.array
			}
			x.loops-- // the value is from before the loop
			*v, widened = x.forget(p), true
			x.loops++
		}
	}
	return widened
}

func sameArray(a, b value) bool { return a.kind == pointer && b.kind == pointer && a.array == b.array }

// round runs a loop's blocks once. The state is then that in which the next round begins.
func (x *run) round(in *ir.Instr) *target {
	t := x.openTarget(in)
	test := func() {
		b := in.Blocks[ir.LoopTest]
		v := x.block(b)
		if b.Result != nil && !x.dead() {
			t.breaks, t.test = append(t.breaks, x.fork()), x.condition(v)
			x.assume(t.test)
		}
	}
	if in.Op == ir.Loop {
		test()
	}
	x.block(in.Blocks[ir.LoopBody])
	for _, s := range t.continues {
		x.join(s)
	}
	x.block(in.Blocks[ir.LoopStep])
	if in.Op == ir.DoLoop {
		test()
	}
	x.closeTarget()
	return t
}

// classify finds how a variable got from its opaque value at the start of a round to that at the end.
func (x *run) classify(p *progression, start, end value) {
	if start.kind != end.kind || start.kind != integer && start.kind != pointer {
		return
	}
	p.step = x.difference(end.node, start.node)
	n := x.nodes[end.node]
	if p.step != 0 || n.Op.Operands() != 2 || start.kind != integer {
		return
	}
	if n.Op == access.Mul && n.B == start.node {
		n.A, n.B = n.B, n.A
	}
	by, constant := x.valueOf(n.B)
	if n.Op == access.Add && n.A == n.B {
		n.Op, by, constant = access.Mul, 2, true
	}
	if n.A != start.node || !constant || by < 1 || by > 1<<30 {
		return
	}
	switch n.Op {
	case access.Mul, access.Div:
		p.factor = by
	case access.Shl, access.Shr:
		if by < 31 {
			p.factor = 1 << by
		}
	}
	if p.factor < 2 {
		p.factor = 0
	}
	p.scale = access.Shrink
	if n.Op == access.Mul || n.Op == access.Shl {
		p.scale = access.Grow
	}
}

// difference returns the Ulong that is the same in every round, and by which end exceeds start as far as
// start's bits go. It returns 0 if it finds none.
func (x *run) difference(end, start access.Ref) access.Ref {
	n, bits := x.nodes[end], x.typeOf(start).Bits()
	// A step is read as signed, so that adding the largest uint counts down.
	step := func(r access.Ref) access.Ref {
		if x.changesInLoop(r) {
			return 0
		}
		return x.convert(x.convert(r, access.Type(-x.typeOf(r).Bits())), access.Ulong)
	}
	combine := func(op access.Op, rest, added access.Ref) access.Ref {
		if added = step(added); added == 0 {
			return 0
		}
		if rest = x.difference(rest, start); rest == 0 {
			return 0
		}
		return x.apply(op, rest, added)
	}
	x.spend(1)
	switch {
	case end == start:
		return x.constant(access.Ulong, 0)
	case n.Type.Bits() < bits:
	case n.Op == access.Convert:
		return x.difference(n.A, start)
	case n.Op == access.Add && step(n.A) != 0:
		return combine(access.Add, n.B, n.A)
	case n.Op == access.Add, n.Op == access.Sub:
		return combine(n.Op, n.A, n.B)
	case n.Op == access.Select:
		if d := x.difference(n.B, start); d == x.difference(n.C, start) {
			return d
		}
	}
	return 0
}

func (x *run) recordLoop(in *ir.Instr, before state, progressions []progression) {
	x.state = before
	x.state = x.fork()
	x.push(0, true)
	x.withGrid &^= access.CounterDep(x.loops - 1)
	loop, counter := x.scope, x.leaf(access.Counter, access.Ulong, int64(x.loops-1))
	for _, p := range progressions {
		v := &x.vars[p.slot]
		switch {
		case p.step != 0:
			*v = x.after(*v, counter, p.step)
		case p.factor != 0:
			v.node = x.node(access.Node{Op: p.scale, Type: x.typeOf(v.node), A: v.node, B: counter, N: p.factor})
		default:
			*v = x.forget(p)
		}
	}
	atStart := x.fork()
	t := x.round(in)
	for i := range progressions {
		x.carryAll(&progressions[i], t)
	}
	loop.cond = x.truth(false)
	if !x.dead() {
		loop.cond = x.since(loop, x.scope)
	}
	x.tested = append(x.tested, loop)
	if !x.noteStrided(in, loop, before, atStart, progressions) {
		x.lookalikes |= x.withGrid & access.CounterDep(x.loops-1)
	}
}
