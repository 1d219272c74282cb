package syntax

import "github.com/oclrun/oclrun/internal/clc/cpp"

// block reads a compound statement. A statement in it that isn't understood becomes a BadStmt.
func (p *parser) block() *Block {
	start := p.pos
	p.expect("{")
	scope, end := p.openScope(), p.file.After(start)-1
	var list []Stmt
	for p.pos < end {
		var s Stmt
		first := p.pos
		if err := p.try(func() { s = p.statement() }); err != nil {
			p.pos = p.afterBadStatement(first, end)
			s = &BadStmt{p.from(first), err}
		}
		list = append(list, s)
	}
	p.closeScope(scope)
	p.pos = end + 1
	return &Block{p.from(start), list}
}

// afterBadStatement guesses where a statement ends: after a semicolon or a pair of braces, of its own level,
// that lies past the place where the parser gave up.
func (p *parser) afterBadStatement(start, end int) int {
	i := start
	for i < end {
		word := p.toks[i].Text
		i = p.file.After(i)
		if i > p.pos && (word == ";" || word == "{") {
			break
		}
	}
	return i
}

// scoped reads a statement that has a scope of its own.
func (p *parser) scoped() Stmt {
	scope := p.openScope()
	s := p.statement()
	p.closeScope(scope)
	return s
}

func (p *parser) statement() Stmt {
	p.enter()
	start := p.pos
	var labels []*Label
	for p.skipStatementPrefix(); p.atLabel(); p.skipStatementPrefix() {
		labels = append(labels, p.label())
	}
	var s Stmt
	if labels != nil && p.text() == "}" {
		s = &EmptyStmt{p.from(p.pos)}
	} else {
		s = p.unlabelled()
	}
	p.leave()
	if labels != nil {
		return &Labeled{p.from(start), labels, s}
	}
	return s
}

// skipStatementPrefix passes over __extension__, and over attributes such as opencl_unroll_hint.
func (p *parser) skipStatementPrefix() {
	for p.accept("__extension__") {
	}
	if next := p.file.afterAttributes(p.pos); next > p.pos && !p.startsDeclaration(next) {
		p.pos = next
	}
}

func (p *parser) atLabel() bool {
	return p.text() == "case" || p.peek() == ":" && p.file.isName(p.pos)
}

func (p *parser) label() *Label {
	l := &Label{Name: p.text()}
	start := p.pos
	p.pos++
	if l.Name == "case" {
		l.Value = p.conditional()
		if p.accept("...") {
			l.Last = p.conditional()
		}
	}
	p.expect(":")
	l.Span = p.from(start)
	return l
}

func (p *parser) unlabelled() Stmt {
	start := p.pos
	switch word := p.text(); word {
	case "{":
		return p.block()
	case "if", "switch", "while", "do", "for":
		p.pos++
		scope := p.openScope()
		s := p.control(word, start)
		p.closeScope(scope)
		return s
	case "break", "continue", "goto":
		p.pos++
		jump := &Jump{Keyword: word}
		if word == "goto" {
			jump.Label = p.name().Name
		}
		p.expect(";")
		jump.Span = p.from(start)
		return jump
	case "return":
		p.pos++
		x := p.optional(";")
		return &Return{p.from(start), x}
	case "else":
		p.unexpected(start)
	case "_Static_assert":
		p.pos = p.file.afterOperand(start)
		p.expect(";")
		return &EmptyStmt{p.from(start)}
	case "asm", "__asm", "__asm__":
		if p.peek() == "(" || p.toks[start+1].Kind == cpp.Ident {
			p.pos = p.file.statementEnd(start)
			p.expect(";")
			return &Asm{p.from(start)}
		}
	}
	return p.simple()
}

// simple reads a declaration, an expression or nothing, and the semicolon after it.
func (p *parser) simple() Stmt {
	start := p.pos
	if p.startsDeclaration(start) {
		end := p.file.statementEnd(start)
		d := p.declaration(Span{start, end}, true)
		p.pos = end
		p.expect(";")
		return d
	}
	if x := p.optional(";"); x != nil {
		return &ExprStmt{p.from(start), x}
	}
	return &EmptyStmt{p.from(start)}
}

// startsDeclaration takes two names in a row for one too, though the type isn't known.
func (p *parser) startsDeclaration(at int) bool {
	if p.startsType(at) {
		return true
	}
	if !p.file.isName(at) || !p.file.isName(at+1) {
		return false
	}
	switch p.toks[at].Text {
	case "return", "do", "else", "goto", "case", "sizeof", "vec_step":
		return false
	}
	return true
}

// optional reads an expression, or returns nil if there is none, and then the token that ends it.
func (p *parser) optional(end string) (e Expr) {
	if p.text() != end {
		e = p.expression()
	}
	p.expect(end)
	return e
}

func (p *parser) condition() Expr {
	p.expect("(")
	e := p.expression()
	p.expect(")")
	return e
}

// control reads the rest of a statement that begins with a keyword and holds another.
func (p *parser) control(keyword string, start int) Stmt {
	switch keyword {
	case "if":
		s := &If{Cond: p.condition(), Then: p.scoped()}
		if p.accept("else") {
			s.Else = p.scoped()
		}
		s.Span = p.from(start)
		return s
	case "switch":
		s := &Switch{Tag: p.condition(), Body: p.scoped()}
		s.Span = p.from(start)
		return s
	}
	loop := &Loop{Keyword: keyword}
	switch keyword {
	case "while":
		loop.Cond = p.condition()
		loop.Body = p.scoped()
	case "do":
		loop.Body = p.scoped()
		p.expect("while")
		loop.Cond = p.condition()
		p.expect(";")
	case "for":
		p.expect("(")
		loop.Init = p.simple()
		loop.Cond = p.optional(";")
		loop.Step = p.optional(")")
		loop.Body = p.scoped()
	}
	loop.Span = p.from(start)
	return loop
}
