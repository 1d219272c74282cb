package clc

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar of declarations. It is LL(1) over the compound tokens of lexer.go.

type declaration struct {
	Specs       lexer.Token  `parser:"@Specs"`
	Body        *body        `parser:"@@?"`
	Declarators []declarator `parser:"@@ (',' @@)*"`
}

// A body is the braces of a struct, union or enum, with the specifiers that follow them.
type body struct {
	Members     []declaration `parser:"( Members (@@ | ';')*"`
	Enumerators []enumerator  `parser:"| Enumerators (@@ ','?)* ) '}'"`
	Specs       lexer.Token   `parser:"@Specs?"`
}

type enumerator struct {
	Name lexer.Token `parser:"@Name"`
	Tail lexer.Token `parser:"@Tail?"`
}

// A declarator may be empty, as in "struct s {...};" or "(void)".
type declarator struct {
	Pointers lexer.Token `parser:"@Pointers?"`
	Name     lexer.Token `parser:"( @Name"`
	Inner    *declarator `parser:"| '(' @@ ')' )?"`
	Function *function   `parser:"@@?"`
	Tail     lexer.Token `parser:"@Tail?"`
}

type function struct {
	Params []parameter `parser:"Params @@* ')'"`
}

// A parameter is one, or a run of those that have only specifiers, asterisks and a name.
type parameter struct {
	Simple lexer.Token    `parser:"  @Simple"`
	Full   *fullParameter `parser:"| @@ ','?"`
}

type fullParameter struct {
	Specs      lexer.Token `parser:"@Specs"`
	Body       *body       `parser:"@@?"`
	Declarator declarator  `parser:"@@"`
}

// The parsers are built on first use, so that a program that only loads binaries never pays for them.
var (
	declarationParser = sync.OnceValue(build[declaration])
	functionParser    = sync.OnceValue(build[function])
)

func build[G any]() *participle.Parser[G] {
	return participle.MustBuild[G](participle.Lexer(symbols{}), participle.UseLookahead(0))
}

// symbols names the kinds of token for participle, which is handed tokens and never text.
type symbols struct{}

func (symbols) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Specs": specsToken, "Pointers": pointersToken, "Name": nameToken, "Tail": tailToken,
		"Simple": simpleToken, "Params": paramsToken, "Members": membersToken, "Enumerators": enumeratorsToken,
	}
}

func (symbols) Lex(string, io.Reader) (lexer.Lexer, error) {
	return nil, errors.New("sigparse: the grammar reads preprocessed tokens, not text")
}

// parse parses the declaration in tokens [start, end).
func (r *reader) parse(start, end int) *declaration {
	return parseWith(declarationParser(), &declLexer{reader: r, pos: start, end: end, wantSpecs: true})
}

// parseKernel is parse for a kernel. Nearly all are specifiers, a name and a parameter list, and then
// the grammar starts at the list, which halves its time.
func (r *reader) parseKernel(start, end int) *declaration {
	l := &declLexer{reader: r, pos: start, end: end}
	l.specifiers(false)
	name := l.pos
	if name == start || name >= end || !r.isName(name) || r.toks[name+1].Text != "(" || r.after(name+1) != end {
		return r.parse(start, end)
	}
	l.pos, l.afterName = name+1, true
	return &declaration{
		Specs:       run(start, name),
		Declarators: []declarator{{Name: run(name, name+1), Function: parseWith(functionParser(), l)}},
	}
}

func parseWith[G any](parser *participle.Parser[G], l *declLexer) *G {
	at := l.pos
	tokens, err := lexer.Upgrade(l)
	var tree *G
	if err == nil {
		tree, err = parser.ParseFromLexer(tokens)
	}
	if err != nil {
		if perr, ok := errors.AsType[participle.Error](err); ok {
			at = perr.Position().Offset
		}
		l.unexpected(at)
	}
	return tree
}
