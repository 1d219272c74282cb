package clc

import (
	"strconv"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	. "github.com/oclrun/oclrun/internal/clc/sig"
)

// declared is the meaning of specifiers, and then of a declarator applied to them.
type declared struct {
	attributes
	typ         ctype
	name        string
	at          int
	anonymous   bool      // the specifiers define a struct or union without a tag
	function    *function // the parameters, if it declares a function
	initializer [2]int    // a range of tokens, or zeros
}

// words collects the specifiers that may come in any order.
type words struct {
	qualifiers
	access           Access
	basic            string
	signed, unsigned bool
	typed, pipe      bool
}

func (q *qualifiers) addWord(word string) {
	switch cbody.Bare(word) {
	case "const":
		q.isConst = true
	case "volatile":
		q.volatile = true
	case "restrict":
		q.restrict = true
	case "global":
		q.space = Global
	case "local":
		q.space = Local
	case "constant":
		q.space = Constant
	}
}

func (r *reader) specifiers(specs lexer.Token, b *body) declared {
	start, end := span(specs)
	d := declared{at: start}
	var w words
	r.readWords(&d, &w, start, end, b)
	if b != nil {
		if d.typ.record == nil {
			r.unexpected(end)
		}
		start, end = span(b.Specs)
		r.readWords(&d, &w, min(r.afterAttributes(start), end), end, nil)
	}
	switch basic := w.basic != "" || w.signed || w.unsigned; {
	case basic == w.typed:
		r.fail(d.at, "a declaration needs exactly one type")
	case basic:
		d.typ = r.basicType(w, d.at)
	}
	d.typ.add(w.qualifiers)
	if w.pipe {
		elem := d.typ
		d.typ = r.derived(Pipe, elem, d.at)
		d.typ.name, d.typ.spelling = "pipe "+elem.name, elem.spelling
	}
	if w.access != NoAccess {
		d.typ.access = w.access
	}
	return d
}

func (r *reader) readWords(d *declared, w *words, i, end int, b *body) {
	for ; i < end; i = r.afterWord(i) {
		switch word := r.toks[i].Text; cbody.Classify(word) {
		case cbody.Qualifier, cbody.Space:
			w.addWord(word)
		case cbody.Access:
			for a, name := range []string{"none", "read_only", "write_only", "read_write"} {
				if name == cbody.Bare(word) {
					w.access = Access(a)
				}
			}
		case cbody.Pipe:
			w.pipe = true
		case cbody.Attribute:
			r.readAttribute(&d.attributes, i)
		case cbody.Basic:
			switch {
			case word == "unsigned":
				w.unsigned = true
			case cbody.Bare(word) == "signed":
				w.signed = true
			case w.basic == "", w.basic == "int":
				w.basic = word
			case word != "int":
				r.fail(i, "OpenCL C has no type %s %s", w.basic, word)
			}
		case cbody.Name:
			d.typ, w.typed = r.namedType(i), true
		case cbody.Typeof:
			d.typ, w.typed = r.operandType(i+1, r.afterOperand(i)), true
		case cbody.Record:
			tag := r.afterAttributes(i + 1)
			d.typ, w.typed = r.recordType(i, tag, b), true
			if d.anonymous = tag >= end; d.anonymous {
				return
			}
			i = tag
		}
	}
}

func (r *reader) basicType(w words, at int) ctype {
	name := w.basic
	switch name {
	case "":
		name = "int"
	case "_Bool":
		name = "bool"
	}
	var hidden string
	switch {
	case w.unsigned:
		name, hidden = "u"+name, "unsigned "+name
	case w.signed && name == "char":
		hidden = "signed char"
	}
	t, ok := builtinType(name)
	if !ok {
		r.fail(at, "OpenCL C has no type %s", hidden)
	}
	t.hidden = hidden
	return t
}

func (r *reader) namedType(at int) ctype {
	name := r.toks[at].Text
	if s := r.names[name]; s != nil && s.typedef {
		if s.err != nil {
			panic(s.err)
		}
		return s.typ
	}
	t, ok := builtinType(name)
	if !ok {
		r.fail(at, "unknown type name %s", name)
	}
	return t
}

// declare applies a declarator to what its specifiers mean.
func (r *reader) declare(d declared, dr *declarator) declared {
	for ; dr != nil; dr = dr.Inner {
		for i, end := span(dr.Pointers); i < end; i = r.afterWord(i) {
			switch word := r.toks[i].Text; {
			case word == "*":
				d.typ, d.function = r.pointerTo(d.typ, i), nil
			case cbody.Classify(word) == cbody.Attribute:
				r.readAttribute(&d.attributes, i)
			default:
				d.typ.addWord(word)
			}
		}
		r.readTail(&d, dr.Tail)
		if dr.Function != nil {
			d.function, d.typ.function = dr.Function, true
		}
		if dr.Inner != nil && d.typ.hidden != "" {
			d.typ.spelling = d.typ.hidden
		}
		if present(dr.Name) {
			d.at = dr.Name.Pos.Offset
			d.name = r.toks[d.at].Text
		}
	}
	if d.vectorLen != 0 || d.vectorSize != 0 {
		d.typ = r.vectorOf(d)
	}
	return d
}

func (r *reader) readTail(d *declared, tail lexer.Token) {
	var brackets []int
	for i, end := span(tail); i < end; {
		switch r.toks[i].Text {
		case "[":
			brackets, i = append(brackets, i), r.after(i)
		case ":":
			r.fail(i, "OpenCL C has no bit-fields")
		case "=":
			d.initializer, i = [2]int{i + 1, end}, end
		default:
			r.readAttribute(&d.attributes, i)
			i = r.afterOperand(i)
		}
	}
	for k := len(brackets) - 1; k >= 0; k-- {
		// In a parameter, qualifiers between the brackets belong to the pointer that it becomes.
		i, end := brackets[k]+1, r.after(brackets[k])-1
		restrict := false
		for ; r.toks[i].Text == "static" || cbody.Classify(r.toks[i].Text) == cbody.Qualifier; i++ {
			restrict = restrict || cbody.Bare(r.toks[i].Text) == "restrict"
		}
		length := -1
		if i < end {
			length = r.count(i, end)
		}
		d.typ = r.arrayOf(d.typ, length, brackets[k])
		d.typ.restrict = restrict
	}
}

func (r *reader) vectorOf(d declared) ctype {
	elem := d.typ
	if elem.record != nil || elem.kind != Int && elem.kind != Uint && elem.kind != Float {
		r.fail(d.at, "a vector of %s", elem.name)
	}
	t := r.derived(Vector, elem, d.at)
	if t.length = max(d.vectorLen, d.vectorSize/elem.size); t.length < 1 || t.length > 1024 {
		r.fail(d.at, "a vector of %d elements", t.length)
	}
	t.qualifiers, t.name = elem.qualifiers, elem.name+strconv.Itoa(t.length)
	t.spelling = t.name
	return t
}

// A symbol is a typedef, an enumerator or a variable at file scope.
type symbol struct {
	typedef  bool
	constant bool // it has a value
	typ      ctype
	value    cpp.Value
	err      *Error // its declaration wasn't understood
}

func (r *reader) define(name string, s *symbol) {
	if r.names == nil {
		r.names = make(map[string]*symbol)
	}
	r.names[name] = s
}

// readDecl enters what a declaration defines. An error stays with its names, for a signature that uses one.
func (r *reader) readDecl(decl *cbody.Decl) {
	err := r.try(func() {
		parsed := r.parse(decl.Start, decl.End)
		specs := r.specifiers(parsed.Specs, parsed.Body)
		for i := range parsed.Declarators {
			switch d := r.declare(specs, &parsed.Declarators[i]); {
			case d.name == "":
			case decl.Typedef:
				r.define(d.name, &symbol{typedef: true, typ: typedefOf(d)})
			default:
				r.defineVariable(d)
			}
		}
	})
	if err != nil {
		r.blame(decl, err)
	}
}

// blame attaches an error to what a declaration would have defined.
func (r *reader) blame(decl *cbody.Decl, err *Error) {
	for _, d := range decl.Declarators {
		r.define(d.Name, &symbol{typedef: decl.Typedef, err: err})
	}
	if last := r.toks[decl.End-1]; decl.Typedef && len(decl.Declarators) == 0 && last.Kind == cpp.Ident {
		r.define(last.Text, &symbol{typedef: true, err: err})
	}
	// A pointer to a struct that isn't understood must not pass for one to an incomplete struct.
	for i := decl.Start; i < decl.End; i++ {
		if cbody.Classify(r.toks[i].Text) != cbody.Record {
			continue
		}
		if tag := r.afterAttributes(i + 1); r.toks[tag].Kind == cpp.Ident && r.toks[tag+1].Text == "{" {
			if rec := r.tagged(r.toks[tag].Text); rec.layout.Type == nil {
				rec.err = err
			}
		}
	}
}

func typedefOf(d declared) ctype {
	t := d.typ
	if t.kind != Image {
		t.name = d.name
	}
	if d.align > 0 {
		t.align = d.align
	}
	// Clang looks through typedefs until it has shed every qualifier.
	switch {
	case t.kind == Pointer, t.kind == Pipe:
	case t.qualifiers == qualifiers{} || t.kind == Array:
		t.spelling, t.hidden = d.name, ""
	case t.hidden != "":
		t.spelling = t.hidden
	}
	return t
}

func (r *reader) defineVariable(d declared) {
	s := &symbol{typ: d.typ}
	if d.initializer[1] != 0 && (d.typ.isConst || d.typ.space == Constant) && isInteger(d.typ) {
		// Compilers fold such a variable where a constant is needed.
		s.constant = r.try(func() {
			s.value = r.cast(r.constant(d.initializer[0], d.initializer[1]), d.typ, d.at)
		}) == nil
	}
	r.define(d.name, s)
}
