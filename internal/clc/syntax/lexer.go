package syntax

import "github.com/oclrun/oclrun/internal/clc/cpp"

// The grammar's tokens each stand for a run of the source's, since participle spends about a microsecond on
// one. A token's kind is one of these letters, or else the punctuation itself.
const (
	specsToken       = 's' // specifiers, qualifiers and attributes
	pointersToken    = 'p' // asterisks, with their qualifiers and attributes
	nameToken        = 'n' // the name that is declared
	tailToken        = 't' // array sizes, attributes, an initializer, a bit-field's width
	paramsToken      = 'f' // the ( of a parameter list
	membersToken     = 'm' // the { of a struct or union
	enumeratorsToken = 'e' // the { of an enum
	ellipsisToken    = '.'
	otherToken       = '?' // no rule takes it
)

// A declLexer turns the tokens of one declaration into the grammar's. It needs no table of typedefs: in
// specifiers, a name is a type unless a type has come before it.
type declLexer struct {
	*parser
	at, end   int
	open      []byte // the brackets around at
	wantSpecs bool
	afterBody bool
	afterName bool // or after the parenthesis that closes an inner declarator
	enum      bool // the latest specifiers were an enum's
}

// lex returns the kinds of the grammar's tokens for a declaration, and the run that each stands for.
func (p *parser) lex(s Span) (shape []byte, runs []Span) {
	l := declLexer{parser: p, at: s.Start, end: s.End, wantSpecs: true}
	guess := min(s.End-s.Start, 4)
	shape, runs = make([]byte, 0, 8), make([]Span, 0, guess)
	for {
		for l.word() == "_Static_assert" {
			l.at = l.file.afterOperand(l.at)
		}
		start := l.at
		if start >= l.end {
			return shape, runs
		}
		shape = append(shape, l.scan())
		runs = append(runs, Span{start, l.at})
	}
}

func (l *declLexer) word() string {
	if l.at >= l.end {
		return ""
	}
	return l.toks[l.at].Text
}

func (l *declLexer) inParams() bool { return len(l.open) > 0 && l.open[len(l.open)-1] == paramsToken }

func (l *declLexer) scan() byte {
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

func (l *declLexer) punctuation(afterName bool) byte {
	word := l.word()
	l.at++
	switch word {
	case "(":
		if afterName || l.word() == ")" {
			return l.push(paramsToken)
		}
		return l.push('(')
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
	case "...":
		return ellipsisToken
	default:
		return otherToken
	}
	return word[0]
}

// push opens a bracket. Participle has no limit of its own on recursion.
func (l *declLexer) push(bracket byte) byte {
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
			l.at = l.file.After(l.at)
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
