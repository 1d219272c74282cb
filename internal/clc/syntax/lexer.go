package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// Participle spends about a microsecond on a token, so one of its tokens stands for a run of the source's.
// Pos.Offset is the index of the run's first token, and Pos.Column its length.
const (
	specsToken       lexer.TokenType = lexer.EOF - 1 - iota // specifiers, qualifiers and attributes
	pointersToken                                           // asterisks, with their qualifiers and attributes
	nameToken                                               // the name that is declared
	tailToken                                               // array sizes, attributes, an initializer, a bit-field's width
	paramsToken                                             // the ( of a parameter list
	membersToken                                            // the { of a struct or union
	enumeratorsToken                                        // the { of an enum
	plainToken
)

// spanOf returns the run that one of the grammar's tokens stands for. It is empty if the token is absent.
func spanOf(t lexer.Token) Span { return Span{t.Pos.Offset, t.Pos.Offset + t.Pos.Column} }

// A declLexer turns the tokens of one declaration into the grammar's. It needs no table of typedefs: in
// specifiers, a name is a type unless a type has come before it.
type declLexer struct {
	*parser
	at, end   int
	open      []lexer.TokenType // the brackets around at
	wantSpecs bool
	afterBody bool
	afterName bool // or after the parenthesis that closes an inner declarator
	enum      bool // the latest specifiers were an enum's
}

// Next implements lexer.Lexer.
func (l *declLexer) Next() (lexer.Token, error) {
	for l.word() == "_Static_assert" {
		l.at = l.file.afterOperand(l.at)
	}
	start := l.at
	t := lexer.Token{Type: lexer.EOF}
	if start < l.end {
		t.Type = l.scan()
	}
	if t.Type == plainToken {
		t.Value = l.toks[start].Text
	}
	t.Pos = lexer.Position{Offset: start, Column: l.at - start}
	return t, nil
}

func (l *declLexer) word() string {
	if l.at >= l.end {
		return ""
	}
	return l.toks[l.at].Text
}

func (l *declLexer) inParams() bool { return len(l.open) > 0 && l.open[len(l.open)-1] == paramsToken }

func (l *declLexer) scan() lexer.TokenType {
	start := l.at
	wantSpecs, afterBody, afterName := l.wantSpecs, l.afterBody, l.afterName
	l.wantSpecs, l.afterBody, l.afterName = false, false, false
	if wantSpecs || afterBody {
		l.skipSpecifiers(afterBody)
		if l.at > start {
			return specsToken
		}
	}
	switch word := l.word(); {
	case word == "[", word == "=", word == ":", afterName && annotates(word):
		l.skipTail()
		return tailToken
	case word == "*", word == "^", Classify(word) == AttributeWord:
		l.skipPointers()
		return pointersToken
	case l.file.isName(l.at):
		l.at++
		l.afterName = true
		return nameToken
	}
	return l.punctuation(afterName)
}

func (l *declLexer) punctuation(afterName bool) lexer.TokenType {
	word := l.word()
	l.at++
	switch word {
	case "(":
		if afterName || l.word() == ")" {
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
		l.wantSpecs = l.inParams()
	case ";":
		l.wantSpecs = true
	}
	return plainToken
}

// push opens a bracket. Participle has no limit of its own on recursion.
func (l *declLexer) push(bracket lexer.TokenType) lexer.TokenType {
	if len(l.open) == maxDeclNesting {
		l.tooDeep(l.at - 1)
	}
	l.open = append(l.open, bracket)
	l.wantSpecs = bracket == paramsToken || bracket == membersToken
	return bracket
}

func (l *declLexer) skipSpecifiers(typed bool) {
	for l.at < l.end && l.toks[l.at].Kind == cpp.Ident {
		next := l.file.afterWord(l.at)
		switch l.file.class(l.at) {
		case Name:
			if typed {
				return
			}
			typed = true
		case Basic, Typeof:
			typed = true
		case Record:
			typed, l.enum = true, l.word() == "enum"
			next = l.file.afterTag(l.at)
		}
		l.at = next
	}
}

func (l *declLexer) skipPointers() {
	for {
		word := l.word()
		class := Classify(word)
		if word != "*" && word != "^" && class != Qualifier && class != Space && class != AttributeWord {
			return
		}
		l.at = l.file.afterWord(l.at)
	}
}

func (l *declLexer) skipTail() {
	for {
		switch word := l.word(); {
		case word == "[":
			l.at = l.file.after(l.at)
		case annotates(word):
			l.at = l.file.afterOperand(l.at)
		case word == "=", word == ":":
			l.at = min(l.file.afterValue(l.at+1), l.end)
			return
		default:
			return
		}
	}
}

// annotates reports whether a word and its parentheses may follow a declarator: an attribute, or a name for
// the assembler.
func annotates(word string) bool { return Classify(word) == AttributeWord || Bare(word) == "asm" }
