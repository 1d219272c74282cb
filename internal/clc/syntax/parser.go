package syntax

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// These limits bound the recursion of the parser, and of whatever walks its tree.
const (
	maxDeclNesting = 64   // of brackets in a declaration, and of declarations in each other
	maxNesting     = 1024 // of statements and expressions
	maxHeight      = 8192 // of the tree, which a chain such as a+b+c deepens without any nesting
)

// A parser reads file scope, or one body. It gives up on a part by panicking with an *Error, which try catches.
type parser struct {
	file *File
	toks []cpp.Token
	pos  int

	nesting, declNesting int
	height               int // how deep the deepest node of the current chain lies

	names    map[string]NameKind // those that it has declared, where that changes their kind
	shadowed []binding           // what to put back as scopes close
}

type binding struct {
	name string
	kind NameKind
}

func (f *File) newParser() *parser { return &parser{file: f, toks: f.Src.Tokens} }

// try runs parse, and returns the error with which it gave up, if any.
func (p *parser) try(parse func()) (err *Error) {
	nesting, declNesting, height, scope := p.nesting, p.declNesting, p.height, p.openScope()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
			p.nesting, p.declNesting, p.height = nesting, declNesting, height
			p.closeScope(scope)
		default:
			panic(r)
		}
	}()
	parse()
	return nil
}

func (p *parser) fail(at int, format string, args ...any) {
	panic(&Error{at, fmt.Sprintf(format, args...)})
}

func (p *parser) unexpected(at int) {
	if p.toks[at].Kind == cpp.EOF {
		p.fail(at, "unexpected end of the source")
	}
	p.fail(at, "unexpected %.40q", p.toks[at].Text)
}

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
		p.unexpected(p.pos)
	}
}

// from returns the span of what has been read since start.
func (p *parser) from(start int) Span { return Span{start, p.pos} }

func (p *parser) anchor(start, at int) Anchor { return Anchor{p.from(start), at} }

func (p *parser) ident(at int) *Ident { return &Ident{Anchor{Span{at, at + 1}, at}, p.toks[at].Text} }

func (p *parser) name() *Ident {
	if !p.file.isName(p.pos) {
		p.unexpected(p.pos)
	}
	p.pos++
	return p.ident(p.pos - 1)
}

func (p *parser) enter() {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail(p.pos, "code that is nested too deeply")
	}
	p.height = max(p.height, p.nesting)
}

func (p *parser) leave() { p.nesting-- }

// startChain begins an expression whose operators each take all that came before as their left operand.
// Each of them calls lengthenChain, and endChain takes the result of startChain.
func (p *parser) startChain() (outer int) {
	outer, p.height = p.height, p.nesting
	return outer
}

func (p *parser) lengthenChain() {
	p.height++
	if p.height > maxHeight {
		p.fail(p.pos, "code that is too large to analyse")
	}
}

func (p *parser) endChain(outer int) { p.height = max(p.height, outer) }

// kind says what a name is here.
func (p *parser) kind(name string) NameKind {
	if kind, ok := p.names[name]; ok {
		return kind
	}
	if kind, ok := p.file.names[name]; ok {
		return kind
	}
	return p.file.builtin(name)
}

// declare gives a name, which may be nil, its kind for the rest of the scope.
func (p *parser) declare(name *Ident, kind NameKind) {
	if name == nil {
		return
	}
	old := p.kind(name.Name)
	if old == kind {
		return
	}
	if p.names == nil {
		p.names = make(map[string]NameKind)
	}
	p.shadowed = append(p.shadowed, binding{name.Name, old})
	p.names[name.Name] = kind
}

// openScope returns what closeScope takes.
func (p *parser) openScope() int { return len(p.shadowed) }

func (p *parser) closeScope(scope int) {
	for i := len(p.shadowed) - 1; i >= scope; i-- {
		p.names[p.shadowed[i].name] = p.shadowed[i].kind
	}
	p.shadowed = p.shadowed[:scope]
}

// startsType reports whether a declaration or a type's name can begin at a token.
func (p *parser) startsType(at int) bool {
	t := &p.toks[at]
	if t.Kind != cpp.Ident {
		return false
	}
	if p.file.class(at) == Name {
		return p.kind(t.Text) != Ordinary
	}
	return t.Text != "__extension__"
}
