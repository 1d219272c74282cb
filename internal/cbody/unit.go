// Package cbody splits preprocessed OpenCL C into its declarations, and proves facts about what function
// bodies do with their work-item and their pointers. Whatever it can't follow makes it claim nothing.
//
// A body is parsed when a kernel first reaches it, into a tree whose names are resolved. The tree is then
// walked in the order of execution, with values reduced to what matters here, and with calls followed.
package cbody

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A Decl is one declaration at file scope. Its fields index the unit's tokens.
type Decl struct {
	Start, End int  // without the final semicolon or the function body
	Body       bool // it defines a function, whose body opens at End
	Kernel     bool
	Typedef    bool
	Static     bool
	// Specifiers is where the declarators begin. It and Declarators are zero if the declaration wasn't understood.
	Specifiers  int
	Declarators []Declarator

	fn *function // the function that it defines
}

// A Declarator is one name that a Decl declares.
type Declarator struct {
	Name       string
	Start, End int // without the initializer
	Function   bool
}

// A Unit is a translation unit. It is not safe for concurrent use.
type Unit struct {
	Decls []Decl
	// Match gives, for each opening bracket among the tokens, the index of the one that closes it.
	Match []int32

	parser
	steps int // taken by all walks
	epoch int // counts walks
}

// Read splits a preprocessed source into declarations. It fails, with a *cpp.Error, only if brackets don't match.
func Read(src *cpp.Result) (*Unit, error) {
	match, err := matchBrackets(src)
	if err != nil {
		return nil, err
	}
	u := &Unit{Match: match}
	u.parser = parser{src: src, toks: src.Tokens, match: match, names: make(map[string]*symbol)}
	u.scope = &u.fileScope
	for i := 0; u.toks[i].Kind != cpp.EOF; {
		if u.toks[i].Text == ";" {
			i++
			continue
		}
		d := u.delimit(i)
		u.readDecl(&d)
		u.Decls = append(u.Decls, d)
		if i = d.End; d.Body {
			i = int(match[i]) + 1
		}
	}
	return u, nil
}

func matchBrackets(src *cpp.Result) ([]int32, error) {
	toks := src.Tokens
	match := make([]int32, len(toks))
	open := int32(-1) // until a bracket is closed, its entry holds the bracket around it
	for i := range toks {
		var want string
		switch toks[i].Text {
		case "(", "[", "{":
			match[i], open = open, int32(i)
			continue
		case ")":
			want = "("
		case "]":
			want = "["
		case "}":
			want = "{"
		default:
			continue
		}
		if open < 0 || toks[open].Text != want {
			return nil, &cpp.Error{Pos: src.Position(toks[i]), Err: fmt.Errorf("unexpected %q", toks[i].Text)}
		}
		match[open], open = int32(i), match[open]
	}
	if open >= 0 {
		return nil, &cpp.Error{Pos: src.Position(toks[open]), Err: fmt.Errorf("%q is never closed", toks[open].Text)}
	}
	return match, nil
}

// delimit finds the end of a declaration from its brackets alone, so that one that isn't understood
// does no harm to the next.
func (u *Unit) delimit(start int) Decl {
	d := Decl{Start: start}
	initializer := false
	tag := 0 // 2 after struct, union or enum; 1 after the tag that follows
	for d.End = start; ; d.End++ {
		t := &u.toks[d.End]
		switch Classify(t.Text) {
		case Attribute:
			if u.toks[d.End+1].Text == "(" {
				d.End = int(u.match[d.End+1])
			}
			continue
		case Record:
			tag = 2
			continue
		case Kernel:
			d.Kernel = true
		case Typedef:
			d.Typedef = true
		}
		switch t.Text {
		case ";", "":
			return d
		case "static":
			d.Static = true
		case "=":
			initializer = true
		case "{":
			if tag <= 0 && !initializer {
				d.Body = true
				return d
			}
			fallthrough
		case "(", "[":
			d.End, tag = int(u.match[d.End]), 0
		}
		tag--
	}
}

// readDecl enters the names of a declaration at file scope.
func (u *Unit) readDecl(d *Decl) {
	if u.try(d.Start, func() { u.fileDeclaration(d) }) == "" {
		return
	}
	d.Specifiers, d.Declarators, d.fn = 0, nil, nil
	// Any name here may be the one that it declares, and must not pass for a built-in function.
	for i := d.Start; i < d.End; i++ {
		t := &u.toks[i]
		if t.Kind != cpp.Ident || Classify(t.Text) != Name || builtinType(t.Text) != nil {
			continue
		}
		if s := u.names[t.Text]; s == nil || s.kind == functionSymbol {
			u.declare(t.Text, &symbol{kind: brokenSymbol})
		}
	}
}

func (u *Unit) fileDeclaration(d *Decl) {
	spec := u.specifiers()
	d.Specifiers = u.pos
	for u.pos < d.End {
		start := u.pos
		dr := u.declarator(spec)
		if dr.name == "" {
			u.unexpected()
		}
		isFunction := dr.typ.kind == functionType && !spec.typedef
		d.Declarators = append(d.Declarators, Declarator{dr.name, start, u.pos, isFunction})
		switch {
		case spec.typedef:
			u.declare(dr.name, &symbol{kind: typeSymbol, typ: dr.typ, local: dr.local})
		case isFunction:
			u.declareFunction(d, dr, start)
		default:
			u.declare(dr.name, &symbol{kind: variableSymbol, typ: dr.typ, memory: true})
		}
		if u.accept("=") {
			for u.pos < d.End && u.text() != "," {
				u.skip()
			}
		}
		if u.pos < d.End {
			u.expect(",")
		}
	}
}

// A function is one overload of a name.
type function struct {
	name   string
	at     int
	typ    *ctype
	open   int // the brace that opens its body, or 0 if it is only declared
	parsed bool
	why    string // the reason that its body wasn't understood

	body      *node
	params    []*symbol
	local     bool // it mentions local memory
	firstGoto int  // a token index, or 0

	active bool   // it is being walked
	epoch  int    // the pass that calls belongs to
	calls  []call // the ways in which it has been walked
}

func (u *Unit) declareFunction(d *Decl, dr declared, at int) {
	s := u.names[dr.name]
	if s == nil || s.kind != functionSymbol && s.kind != brokenSymbol {
		s = &symbol{kind: functionSymbol}
		u.declare(dr.name, s)
	}
	s.overloaded = s.overloaded || dr.overloadable
	var fn *function
	for _, other := range s.funcs {
		if !s.overloaded || sameParams(other.typ, dr.typ) && (other.open == 0 || !d.Body) {
			fn = other
			break
		}
	}
	if fn == nil {
		if len(s.funcs) == maxOverloads {
			u.fail("too many overloads")
		}
		fn = &function{name: dr.name, at: at, typ: dr.typ}
		s.funcs = append(s.funcs, fn)
	}
	if d.Body {
		if fn.open != 0 {
			u.fail("a second definition")
		}
		fn.open, fn.typ, d.fn = d.End, dr.typ, fn
	}
}

// parseBody parses a function's body, once. All of file scope is visible to it, which is harmless: a name
// can't mean one thing there before its declaration and another after.
func (u *Unit) parseBody(fn *function) {
	if fn.parsed {
		return
	}
	fn.parsed = true
	u.fn = fn
	fn.why = u.try(fn.open, func() {
		u.openScope()
		fn.params = make([]*symbol, len(fn.typ.params))
		for i, param := range fn.typ.params {
			fn.params[i] = u.variable(param)
			fn.params[i].writes = 1
			fn.local = fn.local || param.local
		}
		fn.body = u.statements()
		u.closeScope()
	})
	u.fn = nil
}
