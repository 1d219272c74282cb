package oracle

import "fmt"

// A header is for (t v = start; v compare end; v op= step).
type header struct {
	t                ctype
	start, end, step expr
	compare, op      string
}

func (g *generator) header() header {
	h := header{t: g.indexType(), start: literal(0), compare: pick(g, "<", "<", "<", "<="), end: g.uniform(), op: "+", step: literal(1)}
	switch g.IntN(14) {
	case 0, 1: // descending
		h.start, h.compare, h.end, h.op, h.step = h.end, pick(g, ">", ">="), literal(g.IntN(2)), "-", pick(g, h.step, g.small())
	case 2: // triangular
		h.end = g.index(1)
	case 3:
		h.start, h.step = g.index(1), pick(g, h.step, g.small(), g.uniform())
	case 4: // a window
		h.start, h.compare = unary("-", h.end), "<="
	case 5:
		h.start, h.op, h.step = pick(g, literal(1), g.small()), pick(g, "*", "<<"), literal(2)
	case 6:
		h.start, h.compare, h.end, h.op, h.step = g.uniform(), ">", literal(0), pick(g, "/", ">>"), literal(pick(g, 1, 2, 2))
	case 7:
		h.compare, h.step = "!=", pick(g, h.step, h.step, literal(2))
	case 8:
		if g.seesGroups {
			h.start, h.step = workItem("get_local_id", 0), workItem("get_local_size", 0)
		}
	case 9:
		if g.seesGrid {
			return g.gridStride(g.IntN(g.dims))
		}
	}
	if g.chance(g.wildness) {
		h.start, h.end = pick(g, h.start, g.anything(1)), pick(g, h.end, g.anything(1))
	}
	return h
}

func (g *generator) gridStride(d int) header {
	return header{g.indexType(), workItem("get_global_id", d), g.uniform(), workItem("get_global_size", d), "<", "+"}
}

// loop makes one of any form, which may have a second counter or a pointer that moves along.
func (g *generator) loop(body func() statement) statement {
	g.write("{")
	defer g.write("}")
	defer g.enter()()
	before, after := sequence(), func() (string, statement) { return "", sequence() }
	switch g.IntN(8) {
	case 0, 1:
		var second variable
		second, before = g.declare(g.indexType(), g.index(1))
		g.varyings, g.assignable = append(g.varyings, second.expr), append(g.assignable, second)
		after = func() (string, statement) { return second.assign(pick(g, "+", "+", "+", "-"), g.uniform()) }
	case 2:
		var p pointerVariable
		p, before = g.declarePointer(g.pointer())
		g.pointers = append(g.pointers, p.pointer, p.pointer)
		after = func() (string, statement) { return p.advance(g.uniform()) }
	}
	text, also := after()
	if g.chance(20) {
		return sequence(before, g.whileLoop(g.header(), text, also, body))
	}
	return sequence(before, g.forLoop(g.header(), text, also, body))
}

func (g *generator) loopCondition(h header, counter variable) expr {
	cond := binary(counter.expr, h.compare, h.end)
	if g.chance(8) {
		return binary(cond, "&&", g.condition(0))
	}
	return cond
}

func (g *generator) forLoop(h header, alsoText string, also statement, body func() statement) statement {
	defer g.enter()()
	counter := g.newVariable("k", h.t)
	g.varyings, g.inLoop = append(g.varyings, counter.expr), true
	startText, start := counter.assign("", h.start)
	stepText, step := counter.assign(h.op, h.step)
	if alsoText != "" {
		stepText += ", " + alsoText
	}
	cond := g.loopCondition(h, counter)
	g.write("for (%s %s; %s; %s) {", h.t.name, startText, cond.text, stepText)
	defer g.write("}")
	if g.chance(g.wildness) {
		g.assignable = append(g.assignable, counter)
	}
	return sequence(start, repeat(cond, true, body(), sequence(step, also)))
}

// whileLoop steps at the start of its body or at the end, and tests before it or after.
func (g *generator) whileLoop(h header, alsoText string, also statement, body func() statement) statement {
	h.end = g.uniform() // a datum's line would be that of the declaration
	counter, start := g.declare(h.t, h.start)
	g.varyings, g.inLoop = append(g.varyings, counter.expr), true
	cond, testsFirst := binary(counter.expr, h.compare, h.end), g.chance(60)
	opening, closing := fmt.Sprintf("while %s {", cond.text), "}"
	if !testsFirst {
		opening, closing = "do {", fmt.Sprintf("} while %s;", cond.text)
	}
	g.write("%s", opening)
	defer g.write("%s", closing)
	step := func() statement { return sequence(g.line(counter.assign(h.op, h.step)), g.line(alsoText, also)) }
	if g.chance(50) {
		return sequence(start, repeat(cond, testsFirst, sequence(step(), body()), sequence()))
	}
	return sequence(start, repeat(cond, testsFirst, sequence(body(), step()), sequence()))
}

func repeat(cond expr, testsFirst bool, body, step statement) statement {
	return func(m *machine) flow {
		for skip := !testsFirst; skip || m.holds(cond); skip = false {
			m.countRound()
			switch body(m) {
			case breaks:
				return onwards
			case returns:
				return returns
			}
			step(m)
		}
		return onwards
	}
}
