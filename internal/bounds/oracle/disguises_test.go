package oracle

import "fmt"

// This file makes the statements that move an index by other ways than a plain variable.

// disguise returns one that declares or changes something for the statements after it.
func (g *generator) disguise() statement {
	switch n := g.IntN(8); {
	case n < 2:
		return g.member()
	case n < 4:
		return g.vector()
	case n < 5:
		return g.flag()
	case len(g.assignable) == 0:
		return g.pointerLoop()
	case n < 6:
		return g.throughPointer(recent(g, g.assignable))
	}
	return g.postIncrement(recent(g, g.assignable))
}

// member keeps a number in a struct or in an array.
func (g *generator) member() statement {
	v := g.newVariable("s", g.indexType())
	form := pick(g, [2]string{"struct { char other; %s x; } %s;", ".x"}, [2]string{"%s %s[2];", "[1]"})
	g.write(form[0], v.t.name, v.text)
	v.text += form[1]
	value := g.index(1)
	g.varyings, g.assignable = append(g.varyings, v.expr), append(g.assignable, v)
	return g.line(v.assign("", value))
}

// vector computes two numbers at once, and swaps them.
func (g *generator) vector() statement {
	t, op := pick(g, tInt, tInt, tUint), pick(g, "+", "-", "*", "&", ">>")
	a, b, by := cast(t, g.index(1)), cast(t, g.index(1)), cast(t, g.uniform())
	x, y := g.newVariable("u", t), g.newVariable("u", t)
	g.write("%s2 %s = ((%[1]s2)(%[3]s, %s) %s %s).yx;", t.name, x.text, a.text, b.text, op, by.text)
	x.text, y.text = x.text+".x", x.text+".y"
	g.varyings = append(g.varyings, x.expr, y.expr)
	_, setX := x.assign("", binary(b, op, by))
	_, setY := y.assign("", binary(a, op, by))
	return sequence(setX, setY)
}

// flag keeps a condition in a bool.
func (g *generator) flag() statement {
	cond, v := g.condition(1), g.newVariable("flag", tInt)
	_, set := v.assign("", binary(cond, "!=", literal(0)))
	g.write("bool %s = %s;", v.text, cond.text)
	return sequence(set, g.when(v.expr, func() statement { return g.block(0) }, nil))
}

func (g *generator) throughPointer(v variable) statement {
	alias := v
	alias.text = "(*alias)"
	text, s := alias.assign(pick(g, "", "+"), g.uniform())
	g.write("{ %s *alias = &%s; %s; }", v.t.name, v.text, text)
	return s
}

// postIncrement stores to p[v++].
func (g *generator) postIncrement(v variable) statement {
	text, increment := v.assign("+", literal(1))
	return g.store(pick(g, g.pointers...), expr{text, v.t, func(m *machine) int64 {
		before := v.eval(m)
		increment(m)
		return before
	}})
}

// pointerLoop runs a pointer up to another.
func (g *generator) pointerLoop() statement {
	from := pick(g, g.pointers...).moved("+", g.varying())
	p, end := g.newPointer(from), from.moved("+", binary(g.uniform(), "&", literal(15)))
	op, step := "<", g.small()
	if g.chance(40) {
		op, step = "!=", literal(1)
	}
	more := expr{fmt.Sprint(p.text, " ", op, " ", end.text), tInt, func(m *machine) int64 {
		at, last := p.eval(m).offset, end.eval(m).offset
		if min(at, last) < 0 { // such pointers can't be compared
			panic(stop{})
		}
		return truth(at < last)
	}}
	stepText, advance := p.advance(step)
	g.write("for (%s %s = %s; %s; %s)", p.typeName(), p.text, from.text, more.text, stepText)
	return sequence(p.set(from), repeat(more, true, g.store(p.pointer, literal(0)), advance))
}
