package cbody

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A small is a constant that could name a dimension.
type small uint8

const (
	notSmall small = iota
	zero
	one
	two
)

func (p *parser) expression() *node {
	n := p.assignment()
	for p.text() == "," {
		at := p.pos
		p.pos++
		n = p.node(opComma, at, n, p.assignment())
	}
	return n
}

func (p *parser) assignment() *node {
	n := p.conditional()
	at, op := p.pos, opUpdate
	switch p.text() {
	case "=":
		op = opAssign
	case "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
	default:
		return n
	}
	p.pos++
	p.enter()
	n = p.write(op, at, n, p.assignment())
	p.depth--
	return n
}

func (p *parser) write(op op, at int, target, value *node) *node {
	if target.op == opVariable {
		if target.sym.writes++; op == opUpdate {
			target.sym.writes++ // never the one assignment that defines it
		}
	}
	return p.node(op, at, target, value)
}

func (p *parser) conditional() *node {
	n := p.binary(1)
	if at := p.pos; p.accept("?") {
		p.enter()
		n = p.node(opChoice, at, n, p.expression())
		p.expect(":")
		n.c = p.conditional()
		p.depth--
	}
	return n
}

func (p *parser) binary(lowest int) *node {
	n := p.unary()
	for {
		at, op := p.pos, opMath
		prec := cpp.Precedence(p.text())
		if prec < lowest {
			return n
		}
		switch p.text() {
		case "+", "-":
			op = opOffset
		case "&&", "||":
			op = opLogical
		case "==", "!=", "<", ">", "<=", ">=":
			op = opCompare
		}
		p.pos++
		n = p.node(op, at, n, p.binary(prec+1))
	}
}

func (p *parser) unary() *node {
	p.enter()
	n := p.prefixed()
	p.depth--
	return n
}

func (p *parser) prefixed() *node {
	at, op := p.pos, opMath
	switch p.text() {
	case "(":
		if p.startsType(p.peek()) {
			return p.cast()
		}
		return p.postfix(p.primary())
	case "++", "--":
		p.pos++
		return p.write(opUpdate, at, p.unary(), nil)
	case "__extension__":
		p.pos++
		return p.unary()
	case "sizeof", "vec_step", "_Alignof", "__alignof", "__alignof__":
		if p.pos++; p.text() == "(" && p.startsType(p.peek()) {
			p.pos++
			p.typeName()
			p.expect(")")
			return p.node(opConstant, at, nil, nil)
		}
		op = opSizeof
	case "&":
		p.pos++
		n := p.unary()
		if n.op == opVariable {
			n.sym.memory = true
		}
		return p.node(opAddress, at, n, nil)
	case "*":
		p.pos++
		op = opDeref
	case "!":
		p.pos++
		op = opCompare
	case "+", "-", "~":
		p.pos++
	default:
		return p.postfix(p.primary())
	}
	return p.node(op, at, p.unary(), nil)
}

func (p *parser) cast() *node {
	at := p.pos
	p.pos++
	typ := p.typeName().typ
	p.expect(")")
	if p.text() == "{" {
		return p.postfix(p.initializer())
	}
	// The commas of a vector literal aren't operators: every operand counts.
	mayBeVector := typ.kind == vectorType || typ == unknown
	if mayBeVector && p.text() == "(" && p.peek() != "{" && !p.startsType(p.peek()) {
		return p.postfix(p.node(opList, at, p.arguments(), nil))
	}
	n := p.node(opCast, at, p.unary(), nil)
	n.typ = typ
	return n
}

func (p *parser) arguments() *node {
	p.expect("(")
	var l list
	for !p.accept(")") {
		if l.add(p.assignment()); p.text() != ")" {
			p.expect(",")
		}
	}
	return l.first
}

func (p *parser) postfix(n *node) *node {
	for {
		at := p.pos
		switch p.text() {
		case "[":
			p.pos++
			n = p.node(opIndex, at, n, p.expression())
			p.expect("]")
		case "->":
			n = p.node(opDeref, at, n, nil)
			fallthrough
		case ".":
			p.pos++
			p.name()
			n = p.node(opMember, at+1, n, nil)
		case "++", "--":
			p.pos++
			n = p.write(opUpdate, at, n, nil)
		default:
			return n
		}
	}
}

func (p *parser) primary() *node {
	at := p.pos
	switch t := &p.toks[at]; {
	case t.Kind == cpp.Ident:
		return p.identifier()
	case t.Kind == cpp.Number, t.Kind == cpp.Char:
		p.pos++
		n := p.node(opConstant, at, nil, nil)
		if digits := strings.TrimRight(t.Text, "uUlL"); len(digits) == 1 && digits[0] <= '2' {
			n.small = zero + small(digits[0]-'0')
		}
		return n
	case t.Kind == cpp.String:
		for p.toks[p.pos].Kind == cpp.String {
			p.pos++
		}
		return p.node(opConstant, at, nil, nil)
	case t.Text == "^":
		p.fail("a block")
	}
	p.expect("(")
	var n *node
	if p.text() == "{" {
		// Compilers disagree on which loop a break in a loop's own condition leaves, so none may leave this.
		outer := p.targets
		p.targets = targets{}
		p.openScope()
		n = p.statements()
		p.closeScope()
		p.targets = outer
	} else {
		n = p.expression()
	}
	p.expect(")")
	return n
}

func (p *parser) identifier() *node {
	at := p.pos
	name := p.name()
	s := p.names[name]
	if Bare(name) == "asm" && s == nil {
		p.failAt(at, "inline assembly")
	}
	switch {
	case s != nil && s.kind == brokenSymbol:
		p.failAt(at, name+", whose declaration isn't understood,")
	case p.text() == "(" && (s == nil || s.kind == functionSymbol):
		n := p.node(opCall, at, p.arguments(), nil)
		n.sym = s
		return n
	case s == nil && isBuiltinConstant(name), s != nil && s.kind == enumSymbol:
		return p.node(opConstant, at, nil, nil)
	case s == nil || s.kind != variableSymbol:
		p.failAt(at, "the name "+name)
	}
	s.mentions++
	n := p.node(opVariable, at, nil, nil)
	n.sym = s
	return n
}

// isBuiltinConstant reports whether an undeclared name is a constant of the compiler's, as opposed to a type
// or a keyword that isn't known here.
func isBuiltinConstant(name string) bool {
	return name == "true" || name == "false" || name == "__func__" || strings.ToUpper(name) == name ||
		strings.HasPrefix(name, "memory_") || strings.HasPrefix(name, "CLK_")
}
