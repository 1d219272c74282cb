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
	Ellipsis lexer.Token     `parser:"@Ellipsis? ')'"`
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
		"Params": paramsToken, "Members": membersToken, "Enumerators": enumeratorsToken, "Ellipsis": ellipsisToken,
	}
}

func (symbols) Lex(string, io.Reader) (lexer.Lexer, error) {
	return nil, errors.New("the grammar reads preprocessed tokens, not text")
}

// applyGrammar parses a sequence of the grammar's tokens. In the result, a token's Pos.Offset is its number,
// counted from 1. If the grammar refuses it, the result is nil, with the index of the token at fault.
func applyGrammar(shape []byte) (rule *declarationRule, fault int) {
	tokens, err := lexer.Upgrade(&shapeLexer{shape: shape})
	if err == nil {
		rule, err = grammar().ParseFromLexer(tokens)
	}
	if err == nil {
		return rule, 0
	}
	if located, ok := errors.AsType[participle.Error](err); ok {
		fault = max(located.Position().Offset-1, 0)
	}
	return nil, fault
}

type shapeLexer struct {
	shape []byte
	count int
}

// Next implements lexer.Lexer.
func (l *shapeLexer) Next() (lexer.Token, error) {
	l.count++
	t := lexer.Token{Type: lexer.EOF, Pos: lexer.Position{Offset: l.count}}
	if l.count <= len(l.shape) {
		kind := l.shape[l.count-1]
		t.Type, t.Value = lexer.TokenType(kind), string(rune(kind))
	}
	return t, nil
}

// The grammar sees only the kinds of tokens, and few shapes make up nearly all declarations: "int i = 0" and
// "float4 v = f(x)" have the same. So its result for each is kept, up to these limits.
const (
	maxShapes      = 1024
	maxShapeLength = 96
)

var shapes = struct {
	sync.RWMutex
	rules map[string]*declarationRule // guarded by the lock; a rule never changes
}{rules: map[string]*declarationRule{}}

// ruleFor is applyGrammar with that memory.
func ruleFor(shape []byte) (rule *declarationRule, fault int) {
	shapes.RLock()
	rule = shapes.rules[string(shape)]
	shapes.RUnlock()
	if rule != nil {
		return rule, 0
	}
	rule, fault = applyGrammar(shape)
	if rule == nil || len(shape) > maxShapeLength {
		return rule, fault
	}
	shapes.Lock()
	defer shapes.Unlock()
	if len(shapes.rules) == maxShapes {
		clear(shapes.rules)
	}
	shapes.rules[string(shape)] = rule
	return rule, 0
}
