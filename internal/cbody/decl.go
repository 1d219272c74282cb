package cbody

// declared is the result of specifiers, and then of a declarator applied to them.
type declared struct {
	name         string
	typ          *ctype
	typedef      bool
	static       bool
	local        bool
	overloadable bool
	retyped      bool // an attribute such as ext_vector_type changes the type
}

// typeNamed returns the type that a name stands for here, or nil.
func (p *parser) typeNamed(name string) (typ *ctype, local bool) {
	if s := p.names[name]; s != nil {
		if s.kind == typeSymbol {
			return s.typ, s.local
		}
		return nil, false
	}
	return builtinType(name), false
}

// startsType reports whether a word can begin a declaration.
func (p *parser) startsType(word string) bool {
	if Classify(word) != Name {
		return word != "__extension__"
	}
	typ, _ := p.typeNamed(word)
	return typ != nil
}

func (p *parser) specifiers() declared {
	var d declared
	var basic string
	var unsigned bool
	for {
		word := p.text()
		switch Classify(word) {
		case Name:
			if d.typ == nil && basic == "" {
				var local bool
				if d.typ, local = p.typeNamed(word); d.typ == nil {
					p.unexpected()
				}
				d.local = d.local || local
				break
			}
			if basic != "" {
				if unsigned {
					basic = "u" + basic
				}
				if d.typ = builtins[basic]; d.typ == nil {
					p.unexpected()
				}
			}
			if d.local && p.fn != nil {
				p.fn.local = true
			}
			return d
		case Basic:
			modifier := word == "int" || word == "unsigned" || Bare(word) == "signed"
			unsigned = unsigned || word == "unsigned"
			switch {
			case modifier && basic == "":
				basic = "int"
			case modifier:
			case basic == "" || basic == "int":
				basic = word
			case basic == "long" && word == "long":
				basic = "long long"
			default:
				p.unexpected()
			}
		case Record:
			d.typ = p.record()
			continue
		case Typeof:
			p.pos++
			d.typ = p.typeof(&d)
			continue
		case Attribute:
			p.attributes(&d)
			continue
		case Kernel:
			if Bare(word) == "kernel_exec" {
				p.pos++
				p.skip()
				continue
			}
		case Typedef:
			d.typedef = true
		case Storage:
			if word == "extern" && p.fn != nil {
				p.fail("an extern declaration in a function")
			}
			d.static = d.static || word == "static"
		case Space:
			d.local = d.local || Bare(word) == "local"
		}
		p.pos++
	}
}

func (p *parser) typeof(d *declared) *ctype {
	p.expect("(")
	p.enter()
	typ := unknown
	if p.startsType(p.text()) {
		named := p.typeName()
		typ, d.local = named.typ, d.local || named.local
	} else if p.fn != nil {
		p.expression()
	}
	p.depth--
	p.expect(")")
	return typ
}

func (p *parser) attributes(d *declared) {
	for Classify(p.text()) == Attribute {
		p.pos++
		start := p.pos
		p.skip()
		for i := start; i < p.pos; i++ {
			switch word := Bare(p.toks[i].Text); word {
			case "overloadable":
				d.overloadable = true
			case "ext_vector_type", "vector_size", "mode":
				d.retyped = true
			case "cleanup", "alias", "weak", "weakref", "address_space", "opencl_local", "transparent_union":
				p.failAt(i, "the attribute "+word)
			}
		}
	}
}

// record reads a struct, union or enum specifier.
func (p *parser) record() *ctype {
	keyword := p.text()
	p.pos++
	p.attributes(new(declared))
	typ := &ctype{kind: recordType}
	if keyword == "enum" {
		typ.kind = scalarType
	}
	if p.atName() {
		tag := keyword + " " + p.name()
		declares := p.text() == "{" || p.text() == ";"
		if s := p.names[tag]; s != nil && (!declares || s.scope == p.scope) {
			typ = s.typ
		} else {
			p.declare(tag, &symbol{kind: typeSymbol, typ: typ})
		}
	}
	if !p.accept("{") {
		return typ
	}
	p.enter()
	if keyword == "enum" {
		p.enumerators()
	} else {
		typ.fields = p.members()
	}
	p.depth--
	return typ
}

func (p *parser) enumerators() {
	for !p.accept("}") {
		name := p.name()
		p.attributes(new(declared))
		if p.accept("=") {
			p.constant()
		}
		p.declare(name, &symbol{kind: enumSymbol})
		if p.text() != "}" {
			p.expect(",")
		}
	}
}

// constant passes a constant expression. In a function it is parsed, for what it mentions or declares.
func (p *parser) constant() {
	if p.fn != nil {
		p.conditional() // OpenCL C has no variable-length arrays, so it has no effects
		return
	}
	for {
		switch p.text() {
		case ",", ";", "]", "}":
			return
		}
		p.skip()
	}
}

func (p *parser) members() map[string]*ctype {
	fields := make(map[string]*ctype)
	for !p.accept("}") {
		if p.accept(";") {
			continue
		}
		if p.text() == "_Static_assert" {
			p.pos++
			p.skip()
			continue
		}
		spec := p.specifiers()
		if p.text() == ";" {
			if p.fields += len(spec.typ.fields); p.fields > maxFields {
				p.fail("too many members")
			}
			for name, typ := range spec.typ.fields {
				if fields[name] == nil {
					fields[name] = typ
				}
			}
			continue
		}
		for more := true; more; more = p.accept(",") {
			d := p.declarator(spec)
			fields[d.name] = d.typ
		}
		if p.text() != "}" {
			p.expect(";")
		}
	}
	return fields
}

func (p *parser) typeName() declared {
	d := p.declarator(p.specifiers())
	if d.name != "" {
		p.unexpected()
	}
	return d
}

// declarator reads a declarator, whose name may be missing.
func (p *parser) declarator(d declared) declared {
	p.derive(&d)
	if d.retyped {
		d.typ = unknown
	}
	return d
}

func (p *parser) derive(d *declared) {
	p.enter()
	depth := p.depth
	p.attributes(d)
	for p.accept("*") {
		p.enter()
		d.typ = &ctype{kind: pointerType, elem: d.typ}
		for c := Classify(p.text()); c == Qualifier || c == Space || c == Attribute; c = Classify(p.text()) {
			if c == Attribute {
				p.attributes(d)
			} else {
				d.local = d.local || Bare(p.text()) == "local"
				p.pos++
			}
		}
	}
	switch {
	case p.text() == "^":
		p.fail("a block")
	case p.atName():
		d.name = p.name()
		d.typ = p.suffixes(d.typ)
	case p.text() == "(" && p.peek() != ")" && !p.startsType(p.peek()):
		// What follows the parentheses applies first, so it is read first.
		inner := p.pos + 1
		p.skip()
		d.typ = p.suffixes(d.typ)
		end := p.pos
		p.pos = inner
		p.derive(d)
		p.expect(")")
		p.pos = end
	default:
		d.typ = p.suffixes(d.typ)
	}
	p.attributes(d)
	if d.local && p.fn != nil {
		p.fn.local = true
	}
	p.depth = depth - 1
}

// suffixes reads array sizes and parameter lists. The caller restores p.depth.
func (p *parser) suffixes(typ *ctype) *ctype {
	for p.accept("[") {
		p.enter()
		for Classify(p.text()) == Qualifier || p.text() == "static" {
			p.pos++
		}
		if p.text() != "]" {
			p.constant()
		}
		p.expect("]")
		typ = &ctype{kind: arrayType, elem: typ}
	}
	if !p.accept("(") {
		return typ
	}
	fn := &ctype{kind: functionType, elem: typ, params: make([]declared, 0, 4)}
	for !p.accept(")") {
		if p.accept("...") {
			continue
		}
		param := p.declarator(p.specifiers())
		if param.typ.kind == arrayType {
			param.typ = &ctype{kind: pointerType, elem: param.typ.elem}
		}
		if param.typ != void {
			fn.params = append(fn.params, param)
		}
		if p.text() != ")" {
			p.expect(",")
		}
	}
	return fn
}
