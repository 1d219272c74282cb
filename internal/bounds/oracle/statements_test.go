package oracle

import "fmt"

// This file makes random statements. Each function writes its text, and returns what runs it.

type statement func(*machine) flow

// A flow says where a statement goes on.
type flow uint8

const (
	onwards flow = iota
	breaks
	continues
	returns
)

func sequence(list ...statement) statement {
	return func(m *machine) flow {
		for _, s := range list {
			if f := s(m); f != onwards {
				return f
			}
		}
		return onwards
	}
}

// block makes a few statements, whose declarations end with it.
func (g *generator) block(depth int) statement {
	defer g.enter()()
	var list []statement
	for range pick(g, 1, 1, 2) {
		if g.chance(45) {
			list = append(list, g.preparation())
		}
		if g.chance(12) {
			list = append(list, g.disguise())
		}
		list = append(list, g.statement(depth))
	}
	return sequence(list...)
}

// preparation makes a statement that matters only to those after it.
func (g *generator) preparation() statement {
	switch n := g.IntN(12); {
	case n < 3:
		v, s := g.declare(g.indexType(), g.index(2))
		g.varyings, g.assignable = append(g.varyings, v.expr), append(g.assignable, v)
		return s
	case n < 5:
		v, s := g.declarePointer(g.pointer())
		g.pointers, g.movable = append(g.pointers, v.pointer), append(g.movable, v)
		return s
	case n < 8 && len(g.assignable) > 0:
		return g.line(recent(g, g.assignable).assign(pick(g, "", "+", "+", "-", "*", ">>"), pick(g, g.small, g.uniform, g.varying)()))
	case n < 9 && len(g.movable) > 0:
		return g.line(recent(g, g.movable).advance(g.uniform()))
	case g.inLoop:
		return g.leaveIf(g.condition(1), pick(g, breaks, breaks, continues, continues, returns))
	}
	return g.leaveIf(g.condition(1), returns)
}

func (g *generator) statement(depth int) statement {
	inner := func() statement { return g.block(depth - 1) }
	switch n := g.IntN(20); {
	case depth == 0:
	case n < 3:
		return g.when(g.condition(2), inner, nil)
	case n < 5:
		return g.when(g.condition(1), inner, inner)
	case n < 7:
		return g.guardedAccess()
	case n < 12:
		return g.loop(inner)
	case n < 13:
		return g.switchOn(binary(g.index(1), "%", literal(4)), inner)
	case n < 15 && len(g.procedures) > 0:
		return pick(g, g.procedures...)()
	case n < 16 && len(g.arguments) > 0:
		return g.ifPresent(pick(g, g.arguments...))
	case n < 17 && g.seesData:
		v, s := g.declare(tInt, g.datum(g.varying()))
		return sequence(s, g.when(g.comparison(v.expr, g.uniform()), inner, nil))
	}
	return g.access(g.pointer(), g.index(g.IntN(3)))
}

// line writes a simple statement.
func (g *generator) line(text string, s statement) statement {
	g.write("%s;", text)
	return s
}

type variable struct {
	expr
	slot int
}

func (g *generator) newVariable(name string, t ctype) variable {
	slot := g.variables
	g.variables++
	return variable{expr{fmt.Sprint(name, slot), t, func(m *machine) int64 { return m.numbers[slot] }}, slot}
}

// assign is v op= e.
func (v variable) assign(op string, e expr) (string, statement) {
	text := fmt.Sprintf("%s %s= %s", v.text, op, e.text)
	if e.text == "1" && (op == "+" || op == "-") {
		text = v.text + op + op
	}
	if op != "" {
		e = binary(v.expr, op, e)
	}
	e = e.as(v.t)
	return text, func(m *machine) flow {
		m.numbers[v.slot] = e.eval(m)
		return onwards
	}
}

func (g *generator) declare(t ctype, e expr) (variable, statement) {
	v := g.newVariable("v", t)
	text, s := v.assign("", e)
	return v, g.line(t.name+" "+text, s)
}

type pointerVariable struct {
	pointer
	slot int
}

func (g *generator) newPointer(like pointer) pointerVariable {
	v := g.newVariable("p", tUlong)
	like.text, like.eval = v.text, func(m *machine) address { return m.pointers[v.slot] }
	return pointerVariable{like, v.slot}
}

func (v pointerVariable) set(p pointer) statement {
	return func(m *machine) flow {
		m.pointers[v.slot] = p.eval(m)
		return onwards
	}
}

func (v pointerVariable) advance(by expr) (string, statement) {
	return v.text + " += " + by.text, v.set(v.moved("+", by))
}

func (g *generator) declarePointer(p pointer) (pointerVariable, statement) {
	v := g.newPointer(p)
	return v, g.line(fmt.Sprintf("%s %s = %s", p.typeName(), v.text, p.text), v.set(p))
}

// access reads or writes in one of many ways. Every store sets all bits, so the order of stores doesn't matter.
func (g *generator) access(p pointer, index expr) statement {
	lanes := pick(g, 2, 3, 4, 8)
	vectors := p
	vectors.lanes = lanes
	switch n := g.IntN(14); {
	case n < 3:
		return g.touch(fmt.Sprintf("{ %s got = %s[%s]; }", p.elemName(), p.text, index.text), p.moved("+", index), false)
	case n < 4:
		p = p.moved("+", index)
		return g.touch(fmt.Sprintf("*%s |= (%s)(-1);", p.text, p.elemName()), p, false, true)
	case p.lanes > 1:
	case n < 5:
		return g.touch(fmt.Sprintf("{ %s got = vload%d(%s, %s); }", vectors.elemName(), lanes, index.text, p.text), vectors.moved("+", index), false)
	case n < 6:
		return g.touch(fmt.Sprintf("vstore%d((%s)(-1), %s, %s);", lanes, vectors.elemName(), index.text, p.text), vectors.moved("+", index), true)
	case n < 7 && p.elem.bits == 32 && p.space != "__private":
		return g.touch(fmt.Sprintf("atomic_or(&%s[%s], (%s)-1);", p.text, index.text, p.elemName()), p.moved("+", index), true)
	}
	return g.store(p, index)
}

func (g *generator) store(p pointer, index expr) statement {
	return g.touch(fmt.Sprintf("%s[%s] = (%s)(-1);", p.text, index.text, p.elemName()), p.moved("+", index), true)
}

// touch writes a line that accesses what p points to, once for each of writes.
func (g *generator) touch(text string, p pointer, writes ...bool) statement {
	line := g.nextLine()
	g.write("%s", text)
	return func(m *machine) flow {
		at := p.eval(m)
		for _, write := range writes {
			m.touch(at, p.elemSize(), write, line)
		}
		return onwards
	}
}

// guardedAccess tests the very index that it uses.
func (g *generator) guardedAccess() statement {
	v, declaration := g.declare(g.indexType(), binary(g.index(2), "-", g.constant()))
	inside := binary(binary(v.expr, ">=", literal(0)), "&&", binary(v.expr, pick(g, "<", "<", "<="), g.uniform()))
	if g.chance(25) {
		inside = binary(cast(tUint, v.expr), "<", g.uniform())
	}
	return sequence(declaration, g.when(inside, func() statement { return g.access(g.pointer(), v.expr) }, nil))
}

// groupCopy copies from global memory to a local argument. It counts as made by each work-item.
func (g *generator) groupCopy(to *array) statement {
	from, count, stride := g.arguments[1].pointer().castTo(tInt, 1).moved("+", g.uniform()), g.uniform().as(tUlong), g.small()
	line := g.nextLine()
	g.write("{ event_t e = async_work_group_strided_copy(%s, %s, %s, %s, 0); wait_group_events(1, &e); }", to.name, from.text, count.text, stride.text)
	return func(m *machine) flow {
		for i := int64(0); m.holds(count) && i != count.eval(m); i++ {
			m.countRound()
			m.touch(address{to, 4 * i}, 4, true, line)
			at := from.eval(m)
			m.touch(address{at.array, at.offset + 4*i*stride.eval(m)}, 4, false, line)
		}
		return onwards
	}
}

func (g *generator) ifPresent(a *array) statement {
	present := expr{a.name, tInt, func(m *machine) int64 { return truth(m.null != a) }}
	return g.when(present, func() statement { return g.access(a.pointer(), g.index(1)) }, nil)
}

func (g *generator) when(cond expr, then, otherwise func() statement) statement {
	g.write("if (%s) {", cond.text)
	first, second := then(), sequence()
	if otherwise != nil {
		g.write("} else {")
		second = otherwise()
	}
	g.write("}")
	return func(m *machine) flow {
		if m.holds(cond) {
			return first(m)
		}
		return second(m)
	}
}

func (g *generator) leave(f flow) statement {
	return g.line([...]string{breaks: "break", continues: "continue", returns: "return"}[f], func(*machine) flow { return f })
}

func (g *generator) leaveIf(cond expr, f flow) statement {
	return g.when(cond, func() statement { return g.leave(f) }, nil)
}

// switchOn makes the cases 0 and 1 and a default, which may fall through.
func (g *generator) switchOn(e expr, body func() statement) statement {
	g.write("switch (%s) {", e.text)
	var cases []statement
	for _, label := range []string{"case 0", "case 1", "default"} {
		g.write("%s: {", label)
		s := body()
		if g.chance(70) {
			s = sequence(s, g.leave(breaks))
		}
		g.write("}")
		cases = append(cases, s)
	}
	g.write("}")
	return func(m *machine) flow {
		first := min(uint64(e.eval(m)), 2)
		if m.hasOverflowed {
			panic(stop{})
		}
		if f := sequence(cases[first:]...)(m); f != breaks {
			return f
		}
		return onwards
	}
}
