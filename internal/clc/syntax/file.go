// Package syntax parses preprocessed OpenCL C into one immutable tree, whose nodes know their tokens.
//
// A participle grammar reads every declaration, wherever it stands: see grammar.go. Statements and
// expressions are read by recursive descent. What isn't understood becomes a bad node, which does no harm
// to the declaration or the statement after it.
package syntax

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A File is a translation unit. Its functions' bodies are parsed on request, by Body.
type File struct {
	Src       *cpp.Result
	Externals []*External

	match   []int32 // for each opening bracket, the one that closes it
	builtin func(name string) NameKind
	names   map[string]NameKind // at file scope, where they differ from builtin's answer
}

// An External is a declaration at file scope. All but Decl is found from brackets and keywords alone, and so
// holds even if it isn't understood.
type External struct {
	Span      // without the semicolon or the body
	Body Span // empty unless it defines a function
	// Decl is nil if there is an Err.
	Decl *Decl
	Err  *Error

	Kernel, Typedef, Static bool
}

// Parse reads the declarations at file scope. builtin tells which names are types without being declared.
// It fails only if brackets don't match.
func Parse(src *cpp.Result, builtin func(name string) NameKind) (*File, *Error) {
	match, err := matchBrackets(src.Tokens)
	if err != nil {
		return nil, err
	}
	f := &File{Src: src, match: match, builtin: builtin}
	p := f.newParser()
	for i := 0; src.Tokens[i].Kind != cpp.EOF; {
		if src.Tokens[i].Text == ";" {
			i++
			continue
		}
		e := f.delimit(i)
		p.external(e)
		f.Externals = append(f.Externals, e)
		i = max(e.End, e.Body.End)
	}
	f.names = p.names
	return f, nil
}

// Body parses the body of a function that e defines. All of file scope is visible to it, which is harmless:
// a name can't mean one thing there before its declaration and another after.
func (f *File) Body(e *External) *Block {
	p := f.newParser()
	if e.Decl != nil {
		if params := e.Decl.Declarators[0].Function(); params != nil {
			for _, param := range params.List {
				p.declare(param.Declarators[0].Ident(), Ordinary)
			}
		}
	}
	p.pos = e.Body.Start
	return p.block()
}

// Position returns where a token stands.
func (f *File) Position(at int) cpp.Position { return f.Src.Position(f.Src.Tokens[at]) }

// Text returns a token's text.
func (f *File) Text(at int) string { return f.Src.Tokens[at].Text }

func matchBrackets(toks []cpp.Token) ([]int32, *Error) {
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
			return nil, &Error{i, fmt.Sprintf("unexpected %q", toks[i].Text)}
		}
		match[open], open = int32(i), match[open]
	}
	if open >= 0 {
		return nil, &Error{int(open), fmt.Sprintf("%q is never closed", toks[open].Text)}
	}
	return match, nil
}

// delimit finds the end of a declaration from its brackets alone, so that one that isn't understood does no
// harm to the next.
func (f *File) delimit(start int) *External {
	e := &External{Span: Span{start, start}}
	initialized := false
	members := -1 // where a brace would open a struct, union or enum, and not a function's body
	for ; ; e.End = f.After(e.End) {
		e.End = f.afterAttributes(e.End)
		switch word := f.Text(e.End); {
		case word == ";" || word == "":
			return e
		case word == "{" && e.End != members && !initialized:
			e.Body = Span{e.End, f.After(e.End)}
			return e
		case word == "=":
			initialized = true
		case word == "static":
			e.Static = true
		case word == "typedef":
			e.Typedef = true
		case Classify(word) == Kernel:
			e.Kernel = true
		case Classify(word) == Record:
			members = f.afterTag(e.End)
		}
	}
}

func (p *parser) external(e *External) {
	if p.file.Text(e.Start) == "_Static_assert" {
		e.Decl = &Decl{Span: e.Span, Specs: &Specifiers{Span: e.Span}, Declarators: []*Declarator{{}}}
		return
	}
	e.Err = p.try(func() { e.Decl = p.declaration(e.Span, true) })
	if name := p.file.TypedefName(e); e.Err != nil && name >= 0 {
		p.declare(p.ident(name), OtherType)
	}
}

// TypedefName guesses which token a typedef that isn't understood declares. It returns -1 if it can't.
func (f *File) TypedefName(e *External) int {
	if e.Typedef && f.isName(e.End-1) {
		return e.End - 1
	}
	return -1
}

// FunctionName returns the token that names the function which e declares, or -1 if it declares none, or
// several things. If e isn't understood, that is a guess.
func (f *File) FunctionName(e *External) int {
	if e.Decl != nil && len(e.Decl.Declarators) == 1 && !e.Typedef {
		if d := e.Decl.Declarators[0]; d.Function() != nil && d.Ident() != nil {
			return d.Ident().At
		}
	}
	if e.Body.Empty() && !e.Kernel {
		return -1
	}
	name := e.Start
	for i := e.Start; i < e.End; i = max(f.After(i), f.afterWord(i)) {
		if f.isName(i) && f.Text(i+1) == "(" {
			name = i
		}
	}
	return name
}

// Names returns the tokens in a span that are names and no keywords.
func (f *File) Names(s Span) (names []int) {
	for i := s.Start; i < s.End; i++ {
		if f.isName(i) {
			names = append(names, i)
		}
	}
	return names
}

// DefinedTags returns the tags of the structs, unions and enums that seem to be defined in a span.
func (f *File) DefinedTags(s Span) (tags []int) {
	for i := s.Start; i < s.End; i++ {
		if Classify(f.Text(i)) != Record {
			continue
		}
		if tag := f.afterAttributes(i + 1); f.isName(tag) && f.Text(tag+1) == "{" {
			tags = append(tags, tag)
		}
	}
	return tags
}
