package syntax

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// within reads the expression that fills a span of a declaration. A failure stays within it.
func (p *parser) within(s Span, parse func() Expr) (e Expr) {
	resume := p.pos
	p.pos = s.Start
	err := p.try(func() {
		e = parse()
		if p.pos != s.End {
			p.unexpected(min(p.pos, s.End))
		}
	})
	p.pos = resume
	if err != nil {
		return &BadExpr{Anchor{s, s.Start}, err}
	}
	return e
}

func (p *parser) expression() Expr {
	start, chain := p.pos, p.startChain()
	e := p.assignment()
	for at := p.pos; p.accept(","); at = p.pos {
		p.lengthenChain()
		y := p.assignment()
		e = &Binary{p.anchor(start, at), ",", e, y}
	}
	p.endChain(chain)
	return e
}

func (p *parser) assignment() Expr {
	start := p.pos
	e := p.conditional()
	switch at, op := p.pos, p.text(); op {
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		p.pos++
		p.enter()
		y := p.assignment()
		p.leave()
		return &Assign{p.anchor(start, at), strings.TrimSuffix(op, "="), e, y}
	}
	return e
}

func (p *parser) conditional() Expr {
	start := p.pos
	cond := p.binary(1)
	at := p.pos
	if !p.accept("?") {
		return cond
	}
	p.enter()
	then := p.expression()
	p.expect(":")
	otherwise := p.conditional()
	p.leave()
	return &Conditional{p.anchor(start, at), cond, then, otherwise}
}

// binary reads operators that bind at least as tightly as lowest.
func (p *parser) binary(lowest int) Expr {
	start, chain := p.pos, p.startChain()
	e := p.unary()
	for cpp.Precedence(p.text()) >= lowest {
		at, op := p.pos, p.text()
		p.pos++
		p.lengthenChain()
		y := p.binary(cpp.Precedence(op) + 1)
		e = &Binary{p.anchor(start, at), op, e, y}
	}
	p.endChain(chain)
	return e
}

func (p *parser) unary() Expr {
	p.enter()
	e := p.prefixed()
	p.leave()
	return e
}

func (p *parser) prefixed() Expr {
	at := p.pos
	switch op := p.text(); op {
	case "++", "--":
		p.pos++
		x := p.unary()
		return &IncDec{p.anchor(at, at), op, false, x}
	case "+", "-", "~", "!", "*", "&":
		p.pos++
		x := p.unary()
		return &Unary{p.anchor(at, at), op, x}
	case "__extension__":
		p.pos++
		return p.unary()
	case "sizeof", "vec_step":
		return p.measure(op)
	case "_Alignof", "__alignof", "__alignof__":
		return p.measure("alignof")
	}
	chain := p.startChain()
	var e Expr
	if p.atParenthesizedType() {
		e = p.cast()
	} else {
		e = p.postfix(p.primary())
	}
	p.endChain(chain)
	return e
}

func (p *parser) atParenthesizedType() bool { return p.text() == "(" && p.startsType(p.pos+1) }

func (p *parser) parenthesizedType() *TypeName {
	end := p.file.After(p.pos)
	name := p.typeName(Span{p.pos + 1, end - 1})
	p.pos = end
	return name
}

func (p *parser) measure(op string) Expr {
	at := p.pos
	p.pos++
	var of Node
	if p.atParenthesizedType() && p.file.Text(p.file.After(p.pos)) != "{" {
		of = p.parenthesizedType()
	} else {
		of = p.unary()
	}
	return &Measure{p.anchor(at, at), op, of}
}

// cast reads what begins with a type in parentheses.
func (p *parser) cast() Expr {
	at := p.pos
	name := p.parenthesizedType()
	if p.text() == "{" {
		list := p.initList()
		return p.postfix(&CompoundLiteral{p.anchor(at, at), name, list})
	}
	if p.text() == "(" && p.peek() != "{" && !p.atParenthesizedType() && p.mayBeVector(name.Specs, name.Declarator) {
		elems := p.arguments()
		return p.postfix(&VectorLiteral{p.anchor(at, at), name, elems})
	}
	x := p.unary()
	return &Cast{p.anchor(at, at), name, x}
}

func (p *parser) arguments() []Expr {
	p.expect("(")
	if p.accept(")") {
		return nil
	}
	args := make([]Expr, 0, 4)
	for more := true; more; more = p.accept(",") {
		args = append(args, p.assignment())
	}
	p.expect(")")
	return args
}

// postfix reads the operators that follow e. The caller has started a chain.
func (p *parser) postfix(e Expr) Expr {
	start := e.Tokens().Start
	for {
		switch at, op := p.pos, p.text(); op {
		case "[":
			p.pos++
			y := p.expression()
			p.expect("]")
			e = &Index{p.anchor(start, at), e, y}
		case ".", "->":
			p.pos++
			name := p.name()
			e = &Member{p.anchor(start, at), e, name.Name, op == "->"}
		case "++", "--":
			p.pos++
			e = &IncDec{p.anchor(start, at), op, true, e}
		default:
			return e
		}
		p.lengthenChain()
	}
}

func (p *parser) primary() Expr {
	at := p.pos
	switch t := &p.toks[at]; {
	case t.Kind == cpp.Ident:
		name := p.name()
		if p.text() != "(" {
			return name
		}
		args := p.arguments()
		return &Call{p.anchor(at, at+1), name, args}
	case t.Kind == cpp.Number, t.Kind == cpp.Char:
		p.pos++
		return &Literal{p.anchor(at, at)}
	case t.Kind == cpp.String:
		for p.toks[p.pos].Kind == cpp.String {
			p.pos++
		}
		return &Literal{p.anchor(at, at)}
	case t.Text == "^":
		return p.blockLiteral()
	}
	p.expect("(")
	if p.text() == "{" {
		body := p.block()
		p.expect(")")
		return &StmtExpr{p.anchor(at, at), body}
	}
	x := p.expression()
	p.expect(")")
	return &Paren{p.anchor(at, at), x}
}

// blockLiteral passes over a block's result type and parameters, and reads its body.
func (p *parser) blockLiteral() Expr {
	at := p.pos
	p.pos++
	for p.toks[p.pos].Kind == cpp.Ident || p.text() == "(" || p.text() == "*" {
		p.pos = p.file.After(p.pos)
	}
	body := p.block()
	return &BlockLiteral{p.anchor(at, at), body}
}

func (p *parser) initializer() Expr {
	if p.text() == "{" {
		return p.initList()
	}
	return p.assignment()
}

func (p *parser) initList() *InitList {
	at := p.pos
	p.expect("{")
	p.enter()
	list := new(InitList)
	for !p.accept("}") {
		if p.skipDesignators() {
			list.Designated = true
		}
		list.Elems = append(list.Elems, p.initializer())
		if p.text() != "}" {
			p.expect(",")
		}
	}
	p.leave()
	list.Anchor = p.anchor(at, at)
	return list
}

// skipDesignators passes over the ".x[2] =" before an element, and reports whether there is one.
func (p *parser) skipDesignators() bool {
	start := p.pos
	for {
		switch {
		case p.text() == "[":
			p.pos = p.file.After(p.pos)
		case p.accept("."):
			p.name()
		case p.pos == start:
			return false
		default:
			p.expect("=")
			return true
		}
	}
}
