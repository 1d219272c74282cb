package syntax

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar of declarations. It is LL(1) over the tokens of lexer.go, and decl.go turns its results into
// the tree.

type declarationRule struct {
	Specs       lexer.Token      `parser:"@Specs"`
	Body        *bodyRule        `parser:"@@?"`
	Declarators []declaratorRule `parser:"@@ (',' @@)*"`
}

// A bodyRule is the braces of a struct, union or enum, with the specifiers that follow them.
type bodyRule struct {
	Members     []declarationRule `parser:"( Members (@@ | ';')*"`
	Enumerators []enumeratorRule  `parser:"| Enumerators (@@ ','?)* ) '}'"`
	Specs       lexer.Token       `parser:"@Specs?"`
}

type enumeratorRule struct {
	Name lexer.Token `parser:"@Name"`
	Tail lexer.Token `parser:"@Tail?"`
}

// A declaratorRule may be empty, as in "struct s {...};" or "(void)".
type declaratorRule struct {
	Pointers lexer.Token     `parser:"@Pointers?"`
	Name     lexer.Token     `parser:"( @Name"`
	Inner    *declaratorRule `parser:"| '(' @@ ')' )?"`
	Params   *paramsRule     `parser:"@@?"`
	Tail     lexer.Token     `parser:"@Tail?"`
}

type paramsRule struct {
	Open     lexer.Token     `parser:"@Params"`
	List     []parameterRule `parser:"(@@ ','?)*"`
	Ellipsis lexer.Token     `parser:"@'...'? ')'"`
}

type parameterRule struct {
	Specs      lexer.Token    `parser:"@Specs"`
	Body       *bodyRule      `parser:"@@?"`
	Declarator declaratorRule `parser:"@@"`
}

// grammar is built on first use, so that a program that only loads binaries never pays for it.
var grammar = sync.OnceValue(func() *participle.Parser[declarationRule] {
	return participle.MustBuild[declarationRule](participle.Lexer(symbols{}), participle.UseLookahead(0))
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
	return nil, errors.New("the grammar reads preprocessed tokens, not text")
}

// applyGrammar parses the declaration that fills a span.
func (p *parser) applyGrammar(s Span) *declarationRule {
	tokens, err := lexer.Upgrade(&declLexer{parser: p, at: s.Start, end: s.End, wantSpecs: true})
	var rule *declarationRule
	if err == nil {
		rule, err = grammar().ParseFromLexer(tokens)
	}
	if located, ok := errors.AsType[participle.Error](err); ok {
		p.unexpected(located.Position().Offset)
	}
	if err != nil {
		p.unexpected(s.Start)
	}
	return rule
}
