package cbody

import "github.com/oclrun/oclrun/internal/clc/cpp"

type op uint8

// The kinds of node, with the meaning of their fields.
const (
	opConstant op = iota // small
	opVariable           // sym
	opIndex              // a[b]
	opMember             // a.name, where name is the token at
	opDeref              // *a
	opAddress            // &a
	opCall               // the token at names it; sym unless it is built in; the list a
	opCast               // (typ)a
	opList               // the list a, of an initializer or a vector literal
	opSizeof             // a, which isn't evaluated
	opOffset             // a + b or a - b
	opMath               // a and perhaps b
	opCompare            // a and perhaps b
	opLogical            // a && b or a || b
	opChoice             // a ? b : c
	opComma              // a, b
	opAssign             // a = b
	opUpdate             // a += b and the like; without b, ++ or --
	opBlock              // the list a
	opDeclare            // sym, with any initializer a
	opIf                 // if (a) b else c
	opLoop               // for (; a; c) b, and the other loops
	opSwitch             // switch (a) b
	opBreak              // break or continue, of the statement b
	opReturn             // perhaps a
	opGoto               // its label isn't followed
)

// A node is an expression or a statement. The members of a list are linked by next.
type node struct {
	op      op
	small   small
	jumps   bool // a break or continue belongs to this statement
	at      int
	a, b, c *node
	next    *node
	sym     *symbol
	typ     *ctype
	loop    *state // of a loop or a switch
}

func (p *parser) node(op op, at int, a, b *node) *node {
	if len(p.nodes) == 0 {
		p.nodes = make([]node, 32)
	}
	n := &p.nodes[0]
	p.nodes = p.nodes[1:]
	n.op, n.at, n.a, n.b = op, at, a, b
	return n
}

// A list collects nodes.
type list struct{ first, last *node }

func (l *list) add(n *node) {
	switch {
	case n == nil:
		return
	case l.first == nil:
		l.first = n
	default:
		l.last.next = n
	}
	l.last = n
}

// statements reads a compound statement into the current scope.
func (p *parser) statements() *node {
	at := p.pos
	p.expect("{")
	var l list
	for !p.accept("}") {
		l.add(p.statement())
	}
	return p.node(opBlock, at, l.first, nil)
}

// scoped reads a statement that has a scope of its own.
func (p *parser) scoped() *node {
	p.openScope()
	n := p.statement()
	p.closeScope()
	return n
}

// statement returns nil for one that does nothing.
func (p *parser) statement() *node {
	p.enter()
	for p.label() {
	}
	n := p.unlabelled()
	p.depth--
	return n
}

// label passes a label, or an attribute of a statement.
func (p *parser) label() bool {
	var outside *scope
	switch word := p.text(); {
	case word == "case" || word == "default":
		if outside = p.targets.cases; outside == nil {
			p.unexpected()
		}
		if p.pos++; word == "case" {
			if p.conditional(); p.accept("...") {
				p.conditional()
			}
		}
	case p.peek() == ":" && p.atName():
		p.pos++
	case Classify(word) == Attribute:
		start := p.pos
		if p.attributes(new(declared)); p.startsType(p.text()) {
			p.pos = start
			return false
		}
		return true
	default:
		return p.accept("__extension__")
	}
	p.expect(":")
	// In the function's outermost scope, only a goto that comes earlier can pass a declaration.
	for s := p.scope; s != outside && s.parent != &p.fileScope; s = s.parent {
		s.entered = true
	}
	return true
}

func (p *parser) unlabelled() *node {
	at := p.pos
	var n *node
	switch word := p.text(); word {
	case ";":
	case "}": // a label at the end of a block
		return nil
	case "{":
		p.openScope()
		n = p.statements()
		p.closeScope()
		return n
	case "if", "switch", "while", "do", "for":
		p.pos++
		p.openScope()
		n = p.control(word, at)
		p.closeScope()
		return n
	case "break", "continue":
		target := p.targets.breaks
		if word == "continue" {
			target = p.targets.continues
		}
		if target == nil {
			p.unexpected()
		}
		p.pos++
		target.jumps = true
		n = p.node(opBreak, at, nil, target)
	case "return":
		p.pos++
		n = p.node(opReturn, at, p.optional(";"), nil)
	case "goto":
		p.pos++
		p.name()
		if p.fn.firstGoto == 0 {
			p.fn.firstGoto = at
		}
		n = p.node(opGoto, at, nil, nil)
	case "_Static_assert":
		p.pos++
		p.skip()
	default:
		n = p.simple()
	}
	p.expect(";")
	return n
}

// simple reads a declaration or an expression, as far as its semicolon.
func (p *parser) simple() *node {
	if p.startsType(p.text()) {
		return p.declaration()
	}
	return p.optional(";")
}

func (p *parser) optional(end string) *node {
	if p.text() == end {
		return nil
	}
	return p.expression()
}

func (p *parser) condition() *node {
	p.expect("(")
	n := p.expression()
	p.expect(")")
	return n
}

func (p *parser) control(keyword string, at int) *node {
	n := p.node(opLoop, at, nil, nil)
	if keyword == "if" {
		n.op, n.a = opIf, p.condition()
		if n.b = p.scoped(); p.accept("else") {
			n.c = p.statement()
		}
		return n
	}
	n.loop = new(state)
	outer := p.targets
	body := func(t targets) {
		p.targets = t
		n.b = p.scoped()
		p.targets = outer
	}
	loop := targets{n, n, outer.cases}
	switch keyword {
	case "switch":
		n.op, n.a = opSwitch, p.condition()
		body(targets{n, outer.continues, p.scope})
	case "while":
		n.a = p.condition()
		body(loop)
	case "do":
		body(loop)
		p.expect("while")
		n.a = p.condition()
		p.expect(";")
		if n.a.op == opConstant && n.a.small == zero && !n.jumps {
			return n.b // the usual wrapping of a macro
		}
	case "for":
		var l list
		p.expect("(")
		l.add(p.simple())
		p.expect(";")
		n.a = p.optional(";")
		p.expect(";")
		n.c = p.optional(")")
		p.expect(")")
		body(loop)
		l.add(n)
		return p.node(opBlock, at, l.first, nil)
	}
	return n
}

func (p *parser) declaration() *node {
	at := p.pos
	spec := p.specifiers()
	var l list
	for more := p.text() != ";"; more; more = p.accept(",") {
		d := p.declarator(spec)
		switch {
		case d.name == "":
			p.unexpected()
		case d.typ.kind == functionType:
			p.fail("a function declared in a function")
		case d.typedef:
			p.declare(d.name, &symbol{kind: typeSymbol, typ: d.typ, local: d.local})
			continue
		}
		n := p.node(opDeclare, p.pos, nil, nil)
		n.sym = p.variable(d)
		n.sym.memory = n.sym.memory || d.static || d.local
		if p.accept("=") {
			n.sym.writes++
			n.a = p.initializer()
		}
		l.add(n)
	}
	return p.node(opBlock, at, l.first, nil)
}

func (p *parser) initializer() *node {
	at := p.pos
	if !p.accept("{") {
		return p.assignment()
	}
	p.enter()
	var l list
	for !p.accept("}") {
		if p.text() == "." || p.text() == "[" {
			for !p.accept("=") {
				if p.toks[p.pos].Kind == cpp.Punct && p.text() != "." && p.text() != "[" {
					p.unexpected()
				}
				p.skip()
			}
		}
		if l.add(p.initializer()); p.text() != "}" {
			p.expect(",")
		}
	}
	p.depth--
	return p.node(opList, at, l.first, nil)
}
