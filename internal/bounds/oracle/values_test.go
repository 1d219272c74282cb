package oracle

import "fmt"

// This file makes random expressions. Most are like those of real kernels, and the rest are anything.

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// recent picks with a liking for the end of a list.
func recent[T any](g *generator, from []T) T { return from[max(g.IntN(len(from)), g.IntN(len(from)))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// indexType returns a type for a variable.
func (g *generator) indexType() ctype {
	if g.chance(g.wildness) {
		return pick(g, allTypes...)
	}
	return pick(g, tInt, tInt, tInt, tInt, tUint, tUlong)
}

func (g *generator) small() expr { return literal(pick(g, 1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 16)) }

func (g *generator) constant() expr {
	switch {
	case !g.chance(g.wildness):
		return literal(g.IntN(6))
	case g.chance(30):
		return unsignedLiteral(pick[uint32](g, 0, 1, 3, 1<<31, 1<<32-1, 1<<32-4, 2654435761))
	}
	return literal(pick(g, -1, -2, -3, -8, 31, 32, 63, 100, 127, 128, 250, 255, 256, 32767, 65535, 1<<23, 1<<30, 1<<31-1))
}

// uniform returns something that all work-items agree on.
func (g *generator) uniform() expr {
	switch n := g.IntN(20); {
	case n < 12:
		return pick(g, g.uniforms...)
	case n < 14:
		return binary(pick(g, g.uniforms...), pick(g, "+", "-", "-", "*", "/"), g.small())
	case n < 15:
		return binary(pick(g, g.uniforms...), pick(g, "*", "+", "-"), pick(g, g.uniforms...))
	case n < 17 && g.seesGroups:
		return workItem(pick(g, "get_local_size", "get_local_size", "get_num_groups"), g.IntN(g.dims))
	case n < 18 && g.seesGrid:
		return workItem(pick(g, "get_global_size", "get_global_size", "get_global_offset"), g.IntN(g.dims))
	}
	return g.small()
}

func (g *generator) varying() expr {
	if g.seesGroups && g.chance(20) {
		return workItem(pick(g, "get_local_id", "get_group_id"), g.IntN(g.dims))
	}
	return recent(g, g.varyings)
}

// index returns an expression that is seldom negative.
func (g *generator) index(depth int) expr {
	if g.chance(g.wildness) {
		return g.anything(depth + 1)
	}
	if depth == 0 {
		return g.varying()
	}
	a := g.index(depth - 1)
	switch g.IntN(24) {
	case 0, 1, 2, 3:
		return binary(binary(a, "*", g.uniform()), "+", g.varying())
	case 4, 5:
		return binary(a, "+", g.constant())
	case 6:
		return binary(a, "-", g.constant())
	case 7:
		return binary(a, pick(g, "+", "*"), g.uniform())
	case 8:
		return binary(a, pick(g, "+", "+", "*", "^", "|"), g.index(depth-1))
	case 9:
		return binary(binary(g.uniform(), "-", literal(1)), "-", a)
	case 10, 11:
		return binary(a, pick(g, "/", "%"), g.uniform())
	case 12:
		return binary(a, pick(g, "<<", ">>"), literal(g.IntN(4)))
	case 13:
		return binary(a, "&", pick(g, literal(1), literal(3), literal(15), literal(6), literal(-4), g.uniform()))
	case 14:
		return builtin("mad24", pick(g, tInt, tUint), a, g.uniform(), g.varying())
	case 15:
		return builtin("min", a.t, a, g.uniform())
	case 16:
		return builtin("max", tInt, binary(a, "-", g.small()), literal(0))
	case 17:
		return builtin("clamp", tInt, binary(a, pick(g, "+", "-"), g.small()), literal(0), g.uniform())
	case 18:
		return conditional(g.condition(0), a, g.index(depth-1))
	case 19:
		if len(g.functions) > 0 {
			return pick(g, g.functions...)(a, g.uniform())
		}
	case 20:
		if g.seesData {
			return g.datum(a)
		}
	}
	return a
}

// anything returns an expression with any operators and types.
func (g *generator) anything(depth int) expr {
	if depth == 0 {
		return pick(g, g.varying, g.varying, g.uniform, g.constant)()
	}
	operand := func() expr { return g.anything(g.IntN(depth)) }
	switch g.IntN(14) {
	case 0, 1:
		return cast(pick(g, allTypes...), operand())
	case 2:
		return unary(pick(g, "-", "~", "!"), operand())
	case 3:
		return builtin(pick(g, "min", "max", "abs_diff"), pick(g, allTypes...), operand(), operand())
	case 4:
		return builtin(pick(g, "select", "clamp"), pick(g, allTypes...), operand(), operand(), operand())
	case 5:
		return pick(g, builtin("abs", pick(g, allTypes...), operand()), builtin("mul24", pick(g, tInt, tUint), operand(), operand()))
	case 6:
		return conditional(g.comparison(operand(), operand()), operand(), operand())
	case 7:
		return g.comparison(operand(), operand())
	}
	return binary(operand(), pick(g, "+", "+", "-", "-", "*", "*", "/", "%", "<<", ">>", "&", "|", "^"), operand())
}

func (g *generator) comparison(a, b expr) expr {
	return binary(a, pick(g, "<", "<", "<", "<=", ">", ">=", "==", "!="), b)
}

func (g *generator) condition(depth int) expr {
	switch n := g.IntN(20); {
	case n < 5 && depth > 0:
		return binary(g.condition(depth-1), pick(g, "&&", "&&", "||"), g.condition(depth-1))
	case n < 6 && depth > 0:
		return unary("!", g.condition(depth-1))
	case n < 7 && depth > 0:
		return binary(g.condition(0), pick(g, "&", "|"), g.condition(0))
	case n == 7:
		return g.comparison(g.uniform(), pick(g, g.uniform, g.constant)())
	case n == 8:
		return g.index(1)
	case n < 11:
		return g.comparison(g.index(1), g.index(1))
	case n < 14:
		return g.comparison(g.index(g.IntN(2)), g.constant())
	}
	return g.comparison(g.index(g.IntN(2)), g.uniform())
}

// datum reads the array of data, which nothing writes to.
func (g *generator) datum(index expr) expr {
	p, line := g.data.pointer().moved("+", index), g.nextLine()
	return expr{fmt.Sprintf("data[%s]", index.text), tInt, func(m *machine) int64 {
		at := p.eval(m)
		m.touch(at, 4, false, line)
		return datum(at.offset / 4)
	}}
}

// pointer returns one that is aligned for its type.
func (g *generator) pointer() pointer {
	switch p := recent(g, g.pointers); g.IntN(14) {
	case 0, 1:
		return p.moved("+", g.index(1))
	case 2:
		return p.moved("+", g.uniform()).moved("-", g.constant())
	case 3:
		return p.castTo(tUchar, 1)
	case 4:
		if len(g.arguments) > 0 {
			return pick(g, g.arguments...).pointer().castTo(pick(g, allTypes...), pick(g, 1, 1, 2, 4))
		}
	case 5:
		if other := pick(g, g.pointers...); other.typeName() == p.typeName() {
			return either(g.condition(0), p, other)
		}
	}
	return pick(g, g.pointers...)
}

func either(cond expr, a, b pointer) pointer {
	p := a
	p.text = fmt.Sprintf("(%s ? %s : %s)", cond.text, a.text, b.text)
	p.eval = func(m *machine) address {
		if m.holds(cond) {
			return a.eval(m)
		}
		return b.eval(m)
	}
	return p
}
