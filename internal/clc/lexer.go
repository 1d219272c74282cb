package clc

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// Participle spends about a microsecond on a token, so one of its tokens stands for a run of the source's.
// Pos.Offset is the index of the run's first token, and Pos.Column its length.
const (
	specsToken       lexer.TokenType = lexer.EOF - 1 - iota // specifiers, qualifiers and attributes
	pointersToken                                           // asterisks, with their qualifiers and attributes
	nameToken                                               // the name that is declared
	tailToken                                               // array sizes, attributes, an initializer, a bit-field's width
	simpleToken                                             // parameters without brackets, and their commas
	paramsToken                                             // the ( of a parameter list
	membersToken                                            // the { of a struct or union
	enumeratorsToken                                        // the { of an enum
	plainToken
)

func span(t lexer.Token) (start, end int) { return t.Pos.Offset, t.Pos.Offset + t.Pos.Column }

func run(start, end int) lexer.Token {
	return lexer.Token{Pos: lexer.Position{Offset: start, Column: end - start}}
}

func present(t lexer.Token) bool { return t.Pos.Column > 0 }

// A declLexer turns the tokens of one declaration into the grammar's. It needs no table of typedefs: in
// specifiers, a name is a type unless a type has come before it.
type declLexer struct {
	*reader
	pos, end  int
	open      []lexer.TokenType // the brackets around pos
	wantSpecs bool
	afterBody bool
	afterName bool // or after the parenthesis that closes an inner declarator
	enum      bool // the latest specifiers were an enum's
}

// Next implements lexer.Lexer.
func (l *declLexer) Next() (lexer.Token, error) {
	for l.pos < l.end && l.toks[l.pos].Text == "_Static_assert" {
		l.pos = l.afterOperand(l.pos)
	}
	start := l.pos
	t := lexer.Token{Type: lexer.EOF}
	if start < l.end {
		if t.Type = l.scan(); t.Type == plainToken {
			t.Value = l.toks[start].Text
		}
	}
	t.Pos = run(start, l.pos).Pos
	return t, nil
}

func (l *declLexer) text() string {
	if l.pos >= l.end {
		return ""
	}
	return l.toks[l.pos].Text
}

func (l *declLexer) inside() lexer.TokenType {
	if len(l.open) == 0 {
		return plainToken
	}
	return l.open[len(l.open)-1]
}

func (l *declLexer) scan() lexer.TokenType {
	start := l.pos
	wantSpecs, afterBody, afterName := l.wantSpecs, l.afterBody, l.afterName
	l.wantSpecs, l.afterBody, l.afterName = false, false, false
	if wantSpecs && l.inside() == paramsToken {
		var p fullParameter
		for l.simpleParameter(&p) {
		}
		if l.wantSpecs = l.pos > start; l.wantSpecs {
			return simpleToken
		}
	}
	if wantSpecs || afterBody {
		if l.specifiers(afterBody); l.pos > start {
			return specsToken
		}
	}
	word := l.text()
	class := cbody.Classify(word)
	switch {
	case word == "[", word == "=", word == ":", afterName && (class == cbody.Attribute || cbody.Bare(word) == "asm"):
		l.tail()
		return tailToken
	case word == "*", class == cbody.Attribute:
		l.pointers()
		return pointersToken
	}
	l.pos++
	switch word {
	case "(":
		if afterName || l.text() == ")" {
			return l.push(paramsToken)
		}
		return l.push(plainToken)
	case "{":
		if l.enum {
			return l.push(enumeratorsToken)
		}
		return l.push(membersToken)
	case ")", "}":
		l.open = l.open[:max(len(l.open)-1, 0)]
		l.afterName, l.afterBody = word == ")", word == "}"
	case ",":
		l.wantSpecs = l.inside() == paramsToken
	case ";":
		l.wantSpecs = true
	default:
		if l.toks[start].Kind == cpp.Ident && (class == cbody.Name || class == cbody.Pipe) {
			l.afterName = true
			return nameToken
		}
	}
	return plainToken
}

// push opens a bracket. Participle has no limit of its own on recursion.
func (l *declLexer) push(bracket lexer.TokenType) lexer.TokenType {
	if len(l.open) == maxNesting {
		l.fail(l.pos-1, "a declaration is nested more than %d deep", maxNesting)
	}
	l.open = append(l.open, bracket)
	l.wantSpecs = bracket == paramsToken || bracket == membersToken
	return bracket
}

// simpleParameter reads a parameter that is only specifiers, pointers and a name, as nearly all are, with
// its comma. For any other it reports false and doesn't move.
func (l *declLexer) simpleParameter(p *fullParameter) bool {
	start := l.pos
	l.specifiers(false)
	p.Specs = run(start, l.pos)
	pointers := l.pos
	l.pointers()
	p.Declarator.Pointers, p.Declarator.Name = run(pointers, l.pos), run(l.pos, l.pos+1)
	if present(p.Specs) && l.isName(l.pos) {
		switch l.pos++; l.text() {
		case ",":
			l.pos++
			return true
		case ")":
			return true
		}
	}
	l.pos = start
	return false
}

// each calls visit for every parameter of f.
func (r *reader) each(f *function, visit func(declared)) {
	for _, p := range f.Params {
		if p.Full != nil {
			visit(r.declare(r.specifiers(p.Full.Specs, p.Full.Body), &p.Full.Declarator))
			continue
		}
		start, end := span(p.Simple)
		l := declLexer{reader: r, pos: start, end: end + 1}
		for one := (fullParameter{}); l.pos < end && l.simpleParameter(&one); {
			visit(r.declare(r.specifiers(one.Specs, nil), &one.Declarator))
		}
	}
}

func (l *declLexer) pointers() {
	for l.text() == "*" || isPointerQualifier(l.text()) {
		l.pos = l.afterWord(l.pos)
	}
}

func isPointerQualifier(word string) bool {
	class := cbody.Classify(word)
	return class == cbody.Qualifier || class == cbody.Space || class == cbody.Attribute
}

func (l *declLexer) specifiers(typed bool) {
	for l.pos < l.end && l.toks[l.pos].Kind == cpp.Ident {
		switch word := l.text(); cbody.Classify(word) {
		case cbody.Name:
			if typed {
				return
			}
			typed = true
		case cbody.Pipe:
			if typed && l.toks[l.pos+1].Kind != cpp.Ident {
				return // before OpenCL 2.0 it is an ordinary name
			}
		case cbody.Basic, cbody.Typeof:
			typed = true
		case cbody.Record:
			typed, l.enum = true, word == "enum"
			if tag := l.afterAttributes(l.pos + 1); tag < l.end && l.toks[tag].Kind == cpp.Ident {
				l.pos = tag
			}
		}
		l.pos = l.afterWord(l.pos)
	}
}

func (l *declLexer) tail() {
	for {
		switch word := l.text(); {
		case word == "[":
			l.pos = l.after(l.pos)
		case cbody.Classify(word) == cbody.Attribute, cbody.Bare(word) == "asm":
			l.pos = l.afterOperand(l.pos)
		case word == "=", word == ":":
			for ; word != "" && word != "," && word != ";" && word != "}" && word != ")"; word = l.text() {
				l.pos = l.after(l.pos)
			}
			return
		default:
			return
		}
	}
}

func (r *reader) isName(i int) bool {
	return r.toks[i].Kind == cpp.Ident && cbody.Classify(r.toks[i].Text) == cbody.Name
}

// after returns the index that follows token i, or the bracket that closes it.
func (r *reader) after(i int) int {
	switch r.toks[i].Text {
	case "(", "[", "{":
		return int(r.unit.Match[i]) + 1
	}
	return i + 1
}

// afterOperand returns the index that follows the word at i and any parentheses behind it.
func (r *reader) afterOperand(i int) int {
	if r.toks[i+1].Text == "(" {
		return r.after(i + 1)
	}
	return i + 1
}

// afterWord returns the index that follows the specifier at i.
func (r *reader) afterWord(i int) int {
	if r.toks[i+1].Text != "(" {
		return i + 1
	}
	word := r.toks[i].Text
	if c := cbody.Classify(word); c == cbody.Attribute || c == cbody.Typeof || c == cbody.Kernel && cbody.Bare(word) != "kernel" {
		return r.after(i + 1)
	}
	return i + 1
}

func (r *reader) afterAttributes(i int) int {
	for cbody.Classify(r.toks[i].Text) == cbody.Attribute {
		i = r.afterOperand(i)
	}
	return i
}
