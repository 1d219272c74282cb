package cbody

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// Past these limits a function counts as not understood.
const (
	maxNesting   = 1024 // of statements, expressions and declarators
	maxOverloads = 256
	maxFields    = 1 << 20 // members that anonymous structs pass to the structs around them, in all
)

type symbolKind uint8

const (
	variableSymbol symbolKind = iota
	typeSymbol
	enumSymbol
	functionSymbol
	brokenSymbol // it stands in a declaration that wasn't understood
)

// A symbol is what a name means. Tags are entered with their keyword, as in "struct s".
type symbol struct {
	kind     symbolKind
	name     string
	typ      *ctype
	local    bool // the type mentions local memory
	scope    *scope
	shadowed *symbol
	previous *symbol // in the same scope

	funcs      []*function
	overloaded bool

	at       int
	writes   int  // its initializer and assignments
	mentions int  // in expressions
	memory   bool // its value isn't followed: it is an aggregate, is shared, or has its address taken
	state
}

type scope struct {
	parent  *scope
	last    *symbol
	entered bool // a label lets control into its middle, perhaps past an initializer
}

// A parser reads declarations, statements and expressions. It gives up by panicking with a failure.
type parser struct {
	src   *cpp.Result
	toks  []cpp.Token
	match []int32
	pos   int
	depth int

	names     map[string]*symbol
	scope     *scope
	fileScope scope
	fields    int

	fn      *function
	targets targets
	nodes   []node
}

// targets are the statements that break, continue and case belong to.
type targets struct {
	breaks, continues *node
	cases             *scope // the scope around the switch
}

type failure string

// try runs parse from a token on, and returns the reason that it gave up, or "".
func (p *parser) try(pos int, parse func()) string {
	p.pos, p.depth, p.targets = pos, 0, targets{}
	why := catch(parse)
	for p.scope.parent != nil {
		p.closeScope()
	}
	return why
}

func catch(f func()) (why string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			why = string(r)
		default:
			panic(r)
		}
	}()
	f()
	return ""
}

func (p *parser) failAt(at int, what string) {
	panic(failure(what + " at " + p.src.Position(p.toks[at]).String()))
}

func (p *parser) fail(what string) { p.failAt(p.pos, what) }

func (p *parser) unexpected() { p.fail(fmt.Sprintf("unexpected %.40q", p.text())) }

func (p *parser) text() string { return p.toks[p.pos].Text }

func (p *parser) peek() string { return p.toks[min(p.pos+1, len(p.toks)-1)].Text }

func (p *parser) accept(text string) bool {
	if p.text() != text {
		return false
	}
	p.pos++
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected()
	}
}

// skip passes one token, or a pair of brackets with all that is between them.
func (p *parser) skip() {
	switch p.text() {
	case "(", "[", "{":
		p.pos = int(p.match[p.pos])
	case "":
		p.unexpected()
	}
	p.pos++
}

func (p *parser) atName() bool { return p.toks[p.pos].Kind == cpp.Ident && Classify(p.text()) == Name }

func (p *parser) name() string {
	if !p.atName() {
		p.unexpected()
	}
	p.pos++
	return p.toks[p.pos-1].Text
}

// enter goes one level deeper. The caller decrements p.depth.
func (p *parser) enter() {
	if p.depth++; p.depth > maxNesting {
		p.fail("code that is nested too deeply")
	}
}

func (p *parser) openScope() { p.scope = &scope{parent: p.scope} }

func (p *parser) closeScope() {
	for s := p.scope.last; s != nil; s = s.previous {
		p.names[s.name] = s.shadowed
	}
	p.scope = p.scope.parent
}

func (p *parser) declare(name string, s *symbol) {
	s.name, s.scope, s.at = name, p.scope, p.pos
	s.shadowed, p.names[name] = p.names[name], s
	s.previous, p.scope.last = p.scope.last, s
}

// variable declares a parameter or a variable of the current function.
func (p *parser) variable(d declared) *symbol {
	s := &symbol{typ: d.typ, memory: d.typ.kind != scalarType && d.typ.kind != pointerType && d.typ != image}
	p.declare(d.name, s)
	return s
}
