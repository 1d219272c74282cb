package syntax

import "github.com/alecthomas/participle/v2/lexer"

// declaration reads the declaration that fills a span, and declares its names if asked to.
func (p *parser) declaration(s Span, declares bool) *Decl {
	p.declNesting++
	if p.declNesting > maxDeclNesting {
		p.tooDeep(s.Start)
	}
	shape, runs := p.lex(s)
	rule, fault := ruleFor(shape)
	switch {
	case rule != nil:
	case fault < len(runs):
		p.unexpected(runs[fault].Start)
	default:
		p.unexpected(s.End)
	}
	d := reading{p, runs}.decl(rule, declares)
	d.Span = s
	p.declNesting--
	return d
}

// A reading turns the grammar's result for one declaration into the tree.
type reading struct {
	*parser
	runs []Span
}

// spanOf returns the run that one of the grammar's tokens stands for. It is empty if the token is absent.
func (p reading) spanOf(t lexer.Token) Span {
	if t.Pos.Offset == 0 {
		return Span{}
	}
	return p.runs[t.Pos.Offset-1]
}

// typeName reads the type that fills a span.
func (p *parser) typeName(s Span) *TypeName {
	d := p.declaration(s, false)
	declarator := d.Declarators[0]
	if name := declarator.Ident(); name != nil {
		p.unexpected(name.At)
	}
	if len(d.Declarators) > 1 || declarator.Init != nil || declarator.Width != nil {
		p.unexpected(declarator.End)
	}
	return &TypeName{s, d.Specs, declarator}
}

func (p *parser) tooDeep(at int) {
	p.fail(at, "a declaration is nested more than %d deep", maxDeclNesting)
}

// decl turns the grammar's result into the tree. The names of members aren't in scope, so it declares names
// only if asked to.
func (p reading) decl(rule *declarationRule, declares bool) *Decl {
	d := &Decl{Specs: p.specifiers(rule.Specs, rule.Body), Declarators: make([]*Declarator, len(rule.Declarators))}
	d.Span = d.Specs.Span
	for i := range rule.Declarators {
		start := d.End + min(i, 1) // after the comma
		declarator, value := p.declarator(&rule.Declarators[i], start)
		if declares {
			p.declare(declarator.Ident(), p.kindDeclared(d.Specs, declarator))
		}
		// The name is in scope in its own initializer.
		switch {
		case value.Empty():
		case p.toks[value.Start].Text == ":":
			declarator.Width = p.within(Span{value.Start + 1, value.End}, p.assignment)
		case declares:
			// What is declared in a variable's initializer adds to no type, so only the limit on expressions holds.
			p.declNesting--
			declarator.Init = p.within(Span{value.Start + 1, value.End}, p.initializer)
			p.declNesting++
		default:
			declarator.Init = p.within(Span{value.Start + 1, value.End}, p.initializer)
		}
		d.Declarators[i], d.End = declarator, max(declarator.End, value.End)
	}
	return d
}

// kindDeclared returns the kind of the name that a declarator declares.
func (p *parser) kindDeclared(specs *Specifiers, d *Declarator) NameKind {
	switch {
	case !specs.Has("typedef"):
		return Ordinary
	case p.mayBeVector(specs, d):
		return VectorType
	}
	return OtherType
}

func (p *parser) mayBeVector(specs *Specifiers, d *Declarator) bool {
	if makesVector(specs.Attributes) || makesVector(d.Attributes) {
		return true
	}
	for ; d != nil; d = d.Inner {
		if len(d.Pointers) > 0 || len(d.Sizes) > 0 {
			return false
		}
	}
	for _, w := range specs.Words {
		if w.Class == Name {
			return p.kind(w.Text) == VectorType
		}
	}
	return specs.Typeof != nil
}

func makesVector(attributes []*Attribute) bool {
	for _, a := range attributes {
		if a.Name == "ext_vector_type" || a.Name == "vector_size" {
			return true
		}
	}
	return false
}

func (p reading) specifiers(run lexer.Token, body *bodyRule) *Specifiers {
	s := &Specifiers{Span: p.spanOf(run)}
	s.Words = make([]Word, 0, min(s.End-s.Start, 4))
	p.addSpecifiers(s, s.Span)
	if body == nil {
		return s
	}
	if s.Tagged == nil || s.Tagged.End != s.End {
		p.unexpected(s.End)
	}
	p.taggedBody(s.Tagged, body)
	s.End = s.Tagged.End
	if rest := p.spanOf(body.Specs); !rest.Empty() {
		// Attributes directly after the closing brace belong to the type itself.
		rest.Start = p.addAttributes(&s.Tagged.Attributes, rest.Start)
		s.Tagged.End, s.End = rest.Start, rest.End
		p.addSpecifiers(s, rest)
	}
	return s
}

func (p *parser) addSpecifiers(s *Specifiers, run Span) {
	for i := run.Start; i < run.End; {
		next := p.file.afterWord(i)
		class := p.file.class(i)
		if (class == Record || class == Typeof) && (s.Tagged != nil || s.Typeof != nil) {
			p.unexpected(i)
		}
		switch class {
		case AttributeWord:
			next = p.addAttributes(&s.Attributes, i)
		case Record:
			s.Tagged = p.tagged(i)
			next = s.Tagged.End
		case Typeof:
			if next == i+1 {
				p.unexpected(next)
			}
			s.Typeof = p.typeOr(p.expression, Span{i + 2, next - 1})
		default:
			s.Words = append(s.Words, Word{i, p.toks[i].Text, class})
		}
		i = next
	}
}

// tagged reads the keyword struct, union or enum, with its attributes and its tag.
func (p *parser) tagged(at int) *Tagged {
	t := &Tagged{Span: Span{at, p.file.afterTag(at)}, Keyword: p.toks[at].Text}
	if tag := p.addAttributes(&t.Attributes, at+1); tag < t.End {
		t.Tag = p.ident(tag)
	} else if p.toks[tag].Text != "{" {
		p.unexpected(tag)
	}
	return t
}

func (p reading) taggedBody(t *Tagged, body *bodyRule) {
	t.Defined, t.End = true, p.file.After(t.End)
	for i := range body.Members {
		t.Members = append(t.Members, p.decl(&body.Members[i], false))
	}
	for _, rule := range body.Enumerators {
		e := &Enumerator{Span: p.spanOf(rule.Name), Name: p.ident(p.spanOf(rule.Name).Start)}
		if tail := p.spanOf(rule.Tail); !tail.Empty() {
			e.End = tail.End
			if equals := p.file.afterAttributes(tail.Start); p.toks[equals].Text == "=" {
				e.Value = p.within(Span{equals + 1, tail.End}, p.assignment)
			} else if equals < tail.End {
				p.unexpected(equals)
			}
		}
		p.declare(e.Name, Ordinary)
		t.Enumerators = append(t.Enumerators, e)
	}
}

// declarator turns a declarator that begins at start into the tree. It leaves its initializer or its width
// unread, and returns that from its = or : on.
func (p reading) declarator(rule *declaratorRule, start int) (d *Declarator, value Span) {
	d = &Declarator{Span: Span{start, start}}
	if run := p.spanOf(rule.Pointers); !run.Empty() {
		p.addPointers(d, run)
		d.End = run.End
	}
	if name := p.spanOf(rule.Name); !name.Empty() {
		d.Name, d.End = p.ident(name.Start), name.End
	}
	if rule.Inner != nil {
		d.Inner, value = p.declarator(rule.Inner, d.End+1)
		if !value.Empty() {
			p.unexpected(value.Start)
		}
		d.End = d.Inner.End + 1
	}
	if rule.Params != nil {
		d.Params = p.params(rule.Params)
		d.End = d.Params.End
	}
	if tail := p.spanOf(rule.Tail); !tail.Empty() {
		d.End = p.addTail(d, tail)
		value = Span{d.End, tail.End}
	}
	return d, value
}

func (p *parser) addPointers(d *Declarator, run Span) {
	for i := run.Start; i < run.End; i = p.file.afterWord(i) {
		switch word := p.toks[i].Text; {
		case word == "*" || word == "^":
			d.Pointers = append(d.Pointers, Pointer{At: i, Block: word == "^"})
		case Classify(word) == AttributeWord:
			p.addAttributeList(&d.Attributes, i)
		case len(d.Pointers) == 0:
			p.unexpected(i)
		default:
			last := &d.Pointers[len(d.Pointers)-1]
			last.Qualifiers = append(last.Qualifiers, Word{i, word, Classify(word)})
		}
	}
}

// addTail reads array sizes and attributes, and returns where they end.
func (p *parser) addTail(d *Declarator, run Span) int {
	i := run.Start
	for i < run.End {
		switch word := p.toks[i].Text; {
		case word == "[":
			d.Sizes = append(d.Sizes, p.size(i))
			i = p.file.After(i)
		case Classify(word) == AttributeWord:
			i = p.addAttributes(&d.Attributes, i)
		case annotates(word):
			// A name for the assembler makes the declaration another name for something else.
			d.Attributes = append(d.Attributes, &Attribute{Span: Span{i, p.file.afterOperand(i)}, Name: "asm"})
			i = p.file.afterOperand(i)
		default:
			return i
		}
	}
	return i
}

func (p *parser) size(open int) Size {
	s := Size{At: open}
	i, end := open+1, p.file.After(open)-1
	for ; p.toks[i].Text == "static" || Classify(p.toks[i].Text) == Qualifier; i++ {
		s.Restrict = s.Restrict || Bare(p.toks[i].Text) == "restrict"
	}
	if i < end {
		s.Len = p.within(Span{i, end}, p.expression)
	}
	return s
}

func (p reading) params(rule *paramsRule) *Params {
	open := p.spanOf(rule.Open).Start
	params := &Params{Span: Span{open, p.file.After(open)}, List: make([]*Decl, len(rule.List)), Ellipsis: p.spanOf(rule.Ellipsis).Start}
	scope := p.openScope()
	for i := range rule.List {
		param := &rule.List[i]
		specs := p.specifiers(param.Specs, param.Body)
		d, value := p.declarator(&param.Declarator, specs.End)
		if !value.Empty() {
			p.unexpected(value.Start)
		}
		p.declare(d.Ident(), Ordinary)
		params.List[i] = &Decl{Span{specs.Start, d.End}, specs, []*Declarator{d}}
	}
	p.closeScope(scope)
	return params
}
