package sigparse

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
	Params []parameter `parser:"Params (@@ (',' @@)*)? ')'"`
}

type parameter struct {
	Specs      lexer.Token `parser:"@Specs"`
	Body       *body       `parser:"@@?"`
	Declarator declarator  `parser:"@@"`
}

// grammar is built on first use, so that a program that only loads binaries never pays for it.
var grammar = sync.OnceValue(func() *participle.Parser[declaration] {
	return participle.MustBuild[declaration](participle.Lexer(symbols{}), participle.UseLookahead(0))
})

// symbols names the kinds of token for participle, which is handed tokens and never text.
type symbols struct{}

func (symbols) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Specs": specsToken, "Pointers": pointersToken, "Name": nameToken, "Tail": tailToken,
		"Params": paramsToken, "Members": membersToken, "Enumerators": enumeratorsToken,
	}
}

func (symbols) Lex(string, io.Reader) (lexer.Lexer, error) {
	return nil, errors.New("sigparse: the grammar reads preprocessed tokens, not text")
}

// parse parses the declaration in tokens [start, end).
func (r *reader) parse(start, end int) *declaration {
	tokens, err := lexer.Upgrade(&declLexer{reader: r, pos: start, end: end, wantSpecs: true})
	var d *declaration
	if err == nil {
		d, err = grammar().ParseFromLexer(tokens)
	}
	if err != nil {
		at := start
		if perr, ok := errors.AsType[participle.Error](err); ok {
			at = perr.Position().Offset
		}
		r.unexpected(at)
	}
	return d
}
