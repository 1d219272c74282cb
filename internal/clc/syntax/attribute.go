package syntax

import "github.com/oclrun/oclrun/internal/clc/cpp"

// addAttributes reads all the attributes that start at token i, and returns where they end.
func (p *parser) addAttributes(list *[]*Attribute, i int) int {
	for ; Classify(p.toks[i].Text) == AttributeWord; i = p.file.afterOperand(i) {
		p.addAttributeList(list, i)
	}
	return i
}

// addAttributeList reads one __attribute__((...)) or _Alignas(...).
func (p *parser) addAttributeList(list *[]*Attribute, at int) {
	end := p.file.afterOperand(at)
	if end < at+4 {
		p.unexpected(at + 1)
	}
	if p.toks[at].Text == "_Alignas" {
		*list = append(*list, p.attribute(at))
		return
	}
	if p.toks[at+2].Text != "(" || p.file.After(at+2) != end-1 {
		p.unexpected(at + 2)
	}
	for i := at + 3; i < end-2; i = max(p.file.After(i), p.afterAttribute(i)) {
		if p.toks[i].Kind == cpp.Ident {
			*list = append(*list, p.attribute(i))
		}
	}
}

func (p *parser) afterAttribute(i int) int {
	if p.toks[i].Kind != cpp.Ident {
		return i + 1
	}
	return p.file.afterOperand(i)
}

// attribute reads a name with any arguments.
func (p *parser) attribute(at int) *Attribute {
	a := &Attribute{Span: Span{at, p.file.afterOperand(at)}, Name: Bare(p.toks[at].Text)}
	for i := at + 2; i < a.End-1; i++ {
		end := p.file.afterValue(i)
		a.Args = append(a.Args, p.typeOr(p.assignment, Span{i, end}))
		i = end
	}
	return a
}

// typeOr reads the *TypeName or the Expr that fills a span.
func (p *parser) typeOr(expression func() Expr, s Span) Node {
	if !p.startsType(s.Start) {
		return p.within(s, expression)
	}
	var name *TypeName
	if err := p.try(func() { name = p.typeName(s) }); err != nil {
		return &BadExpr{Anchor{s, s.Start}, err}
	}
	return name
}
