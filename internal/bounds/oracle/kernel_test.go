package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A kernel is named k. Its parameters are its arrays, and then its scalars.
type kernel struct {
	source    string
	body      statement
	arrays    []*array
	scalars   []variable // the first three often give the size
	variables int

	dims int
	// What it may use, besides its global ids.
	seesGroups, seesGrid, seesData bool
}

// A generator makes one kernel.
type generator struct {
	*rand.Rand
	kernel
	scope
	lines []string
	// wildness is the percentage of choices that no programmer would make.
	wildness int

	data       *array
	functions  []func(a, b expr) expr // each makes a call
	procedures []func() statement     // likewise
}

// A scope is what a statement may use.
type scope struct {
	uniforms, varyings []expr
	assignable         []variable
	pointers           []pointer
	movable            []pointerVariable
	arguments          []*array // in global memory
	inLoop             bool
}

// enter begins a scope, and returns what ends it.
func (g *generator) enter() (leave func()) {
	outer := g.scope
	return func() { g.scope = outer }
}

func (g *generator) write(format string, args ...any) {
	g.lines = append(g.lines, fmt.Sprintf(format, args...))
}

func (g *generator) nextLine() int { return len(g.lines) + 1 }

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.wildness, g.dims = pick(g, 0, 0, 5, 10, 30), pick(g, 1, 1, 1, 2, 2, 3)
	g.seesGroups, g.seesGrid = g.chance(30), g.chance(20)
	elem := pick(g, tInt, tInt, tUint, tUchar, tShort, tLong)
	if g.chance(30) {
		g.function()
	}
	if g.chance(25) {
		g.procedure(elem)
	}
	g.seesData = g.chance(20)
	g.parameters(elem)
	g.variableArrays()
	g.body = pick(g, g.freeBody, g.freeBody, g.freeBody, g.guardedBody, g.guardedBody, g.shapedBody, g.stridedBody)()
	g.write("}")
	g.source = strings.Join(g.lines, "\n")
	return g
}

func (g *generator) parameters(elem ctype) {
	var list []string
	add := func(name, space string, elem ctype) *array {
		a := &array{name: name, space: space, elem: elem, param: len(g.arrays)}
		g.arrays, list = append(g.arrays, a), append(list, a.pointer().typeName()+" "+name)
		return a
	}
	g.scope = scope{arguments: []*array{add("a", "__global", elem), add("b", "__global", pick(g, elem, elem, tInt))}}
	g.pointers = []pointer{g.arrays[0].pointer(), g.arrays[1].pointer()}
	g.data = add("data", pick(g, "__global const", "__constant"), tInt)
	if g.seesGroups && g.chance(50) {
		g.pointers = append(g.pointers, add("shared", "__local", tInt).pointer())
	}
	for range 4 {
		v := g.newVariable("n", g.indexType())
		g.scalars, g.uniforms, list = append(g.scalars, v), append(g.uniforms, v.expr), append(list, v.t.name+" "+v.text)
	}
	g.write("__kernel void k(%s) {", strings.Join(list, ", "))
}

func (g *generator) variableArrays() {
	for _, space := range []string{"__private", "__local"} {
		if g.chance(10) {
			a := &array{name: space[2:] + "_array", space: space, elem: tInt, param: -1, length: pick[int64](g, 8, 16, 64, 256)}
			g.write("%s int %s[%d];", space, a.name, a.length)
			g.pointers = append(g.pointers, a.pointer())
		}
	}
}

// ids declares a variable for each global id.
func (g *generator) ids() statement {
	var list []statement
	for d := range g.dims {
		id := workItem("get_global_id", d)
		isPlain := !g.seesGroups || g.chance(60)
		if !isPlain {
			id = binary(binary(workItem("get_group_id", d), "*", workItem("get_local_size", d)), "+", workItem("get_local_id", d))
		}
		v, declaration := g.declare(g.indexType(), id)
		g.varyings = append(g.varyings, v.expr)
		list = append(list, declaration, func(m *machine) flow {
			m.lostID = m.lostID || isPlain && v.eval(m) != id.eval(m)
			return onwards
		})
	}
	return sequence(list...)
}

// rowMajor returns the index of the element that the first varying values stand for.
func (g *generator) rowMajor() expr {
	index := g.varyings[g.dims-1]
	for d := g.dims - 2; d >= 0; d-- {
		index = binary(binary(index, "*", g.uniforms[d]), "+", g.varyings[d])
	}
	return index
}

func (g *generator) freeBody() statement {
	start := g.ids()
	if last := g.arrays[len(g.arrays)-1]; last.space == "__local" && g.chance(30) {
		start = sequence(start, g.groupCopy(last))
	}
	return sequence(start, g.block(pick(g, 1, 2, 2, 3)))
}

// guardedBody keeps each id below a scalar.
func (g *generator) guardedBody() statement {
	ids, op, join := g.ids(), "<", "&&"
	leaves := g.chance(50)
	if leaves {
		op, join = ">=", "||"
	}
	guard := binary(g.varyings[0], op, pick(g, g.uniforms[0], g.uniforms[0], g.uniform()))
	for d := 1; d < g.dims; d++ {
		guard = binary(guard, join, binary(g.varyings[d], op, g.uniforms[d]))
	}
	body := func() statement { return sequence(g.access(g.pointers[0], g.rowMajor()), g.block(g.IntN(3))) }
	if leaves {
		return sequence(ids, g.leaveIf(guard, returns), body())
	}
	return sequence(ids, g.when(guard, body, nil), g.perhaps(15))
}

// shapedBody fills an array without a guard.
func (g *generator) shapedBody() statement {
	list, each := []statement{g.ids()}, pick(g, 1, 1, 2, 3)
	for i := range each {
		index := g.rowMajor()
		if each > 1 {
			index = binary(binary(index, "*", literal(each)), "+", literal(i))
		}
		list = append(list, g.store(g.pointers[0], index))
	}
	return sequence(append(list, g.perhaps(60))...)
}

// stridedBody is a grid-stride loop in each dimension.
func (g *generator) stridedBody() statement {
	d := len(g.varyings)
	if d == g.dims {
		return sequence(g.access(g.pointers[0], g.rowMajor()), g.perhaps(50))
	}
	h := g.gridStride(d)
	h.end = g.uniforms[d]
	return g.forLoop(h, "", sequence(), g.stridedBody)
}

func (g *generator) perhaps(percent int) statement {
	if g.chance(percent) {
		return g.block(g.IntN(3))
	}
	return sequence()
}

// function defines one of two numbers, with two returns.
func (g *generator) function() {
	x, n, t := g.newVariable("x", g.indexType()), g.newVariable("n", g.indexType()), g.indexType()
	g.scope = scope{varyings: []expr{x.expr}, uniforms: []expr{n.expr}}
	cond, first, second := g.condition(1), g.index(1).as(t), g.index(2).as(t)
	g.write("%s f(%s %s, %s %s) { if (%s) return %s; return %s; }", t.name, x.t.name, x.text, n.t.name, n.text, cond.text, first.text, second.text)
	g.functions = append(g.functions, func(a, b expr) expr {
		a, b = a.as(x.t), b.as(n.t)
		return expr{fmt.Sprintf("f(%s, %s)", a.text, b.text), t, func(m *machine) int64 {
			m.numbers[x.slot], m.numbers[n.slot] = a.eval(m), b.eval(m)
			if m.holds(cond) {
				return first.eval(m)
			}
			return second.eval(m)
		}}
	})
}

// procedure defines one that works on a pointer.
func (g *generator) procedure(elem ctype) {
	p, x, n := g.newPointer(pointer{space: "__global", elem: elem, lanes: 1}), g.newVariable("x", g.indexType()), g.newVariable("n", g.indexType())
	g.scope = scope{varyings: []expr{x.expr}, uniforms: []expr{n.expr}, assignable: []variable{x}, pointers: []pointer{p.pointer}, movable: []pointerVariable{p}}
	g.write("void work(%s %s, %s %s, %s %s) {", p.typeName(), p.text, x.t.name, x.text, n.t.name, n.text)
	body := g.block(1)
	g.write("}")
	g.procedures = append(g.procedures, func() statement {
		fitting := slices.DeleteFunc(slices.Clone(g.pointers), func(q pointer) bool { return q.typeName() != p.typeName() })
		q, a, b := pick(g, fitting...), g.index(1), g.uniform()
		if g.chance(40) {
			q = q.moved("+", g.index(1))
		}
		_, passA := x.assign("", a)
		_, passB := n.assign("", b)
		call := sequence(p.set(q), passA, passB, body)
		return g.line(fmt.Sprintf("work(%s, %s, %s)", q.text, a.text, b.text), func(m *machine) flow {
			call(m)
			return onwards
		})
	})
}
