package syntax

// A Span is the tokens from Start up to End, as indexes into the preprocessor's result.
type Span struct{ Start, End int }

// Tokens returns the span of the node that embeds s.
func (s Span) Tokens() Span { return s }

// Empty reports whether the span has no token.
func (s Span) Empty() bool { return s.End <= s.Start }

// A Node is any part of the tree. No node changes once the parser has returned it.
type Node interface{ Tokens() Span }

// An Error says what could not be understood, at a token.
type Error struct {
	At  int
	Msg string
}

// An Expr is an expression.
type Expr interface {
	Node
	// Key returns the token that stands for the expression: its operator, its name or its opening bracket.
	// No two expressions have the same, so tables beside the tree are indexed by it.
	Key() int
}

// An Anchor is an expression's place in the source.
type Anchor struct {
	Span
	At int
}

// Key implements Expr.
func (a Anchor) Key() int { return a.At }

// The expressions.
type (
	// An Ident is a name, where it is used or where it is declared.
	Ident struct {
		Anchor
		Name string
	}
	// A Literal is a number, a character, or a run of strings. Its tokens give its value.
	Literal struct{ Anchor }
	// A Paren is (X).
	Paren struct {
		Anchor
		X Expr
	}
	// A Unary is one of + - ~ ! * & before X.
	Unary struct {
		Anchor
		Op string
		X  Expr
	}
	// An IncDec is ++ or --, before or after X.
	IncDec struct {
		Anchor
		Op      string
		Postfix bool
		X       Expr
	}
	// A Binary is X Op Y, for any operator that doesn't assign. The comma is one.
	Binary struct {
		Anchor
		Op   string
		X, Y Expr
	}
	// An Assign is X Op= Y. Op is "" for a plain assignment.
	Assign struct {
		Anchor
		Op   string
		X, Y Expr
	}
	// A Conditional is Cond ? Then : Else.
	Conditional struct {
		Anchor
		Cond, Then, Else Expr
	}
	// An Index is X[Y].
	Index struct {
		Anchor
		X, Y Expr
	}
	// A Member is X.Name or X->Name: a field, or components of a vector. The name is its last token.
	Member struct {
		Anchor
		X     Expr
		Name  string
		Arrow bool
	}
	// A Call is Func(Args). OpenCL C has no pointers to functions, so only a name can be called.
	Call struct {
		Anchor
		Func *Ident
		Args []Expr
	}
	// A Cast is (Type)X.
	Cast struct {
		Anchor
		Type *TypeName
		X    Expr
	}
	// A VectorLiteral is (Type)(Elems), whose commas are no operators.
	VectorLiteral struct {
		Anchor
		Type  *TypeName
		Elems []Expr
	}
	// A CompoundLiteral is (Type){...}.
	CompoundLiteral struct {
		Anchor
		Type *TypeName
		List *InitList
	}
	// An InitList is an initializer in braces. Designated says that some element names its place.
	InitList struct {
		Anchor
		Elems      []Expr
		Designated bool
	}
	// A Measure is sizeof, alignof or vec_step, of an Expr or a *TypeName.
	Measure struct {
		Anchor
		Op string
		Of Node
	}
	// A StmtExpr is ({ ... }), whose value is that of its last statement.
	StmtExpr struct {
		Anchor
		Body *Block
	}
	// A BlockLiteral is ^{ ... }, of OpenCL C 2.0.
	BlockLiteral struct {
		Anchor
		Body *Block
	}
	// A BadExpr stands for tokens that aren't understood.
	BadExpr struct {
		Anchor
		Err *Error
	}
)

// Unparen returns e without the parentheses around it.
func Unparen(e Expr) Expr {
	for {
		p, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = p.X
	}
}

// A Stmt is a statement: one of the types below, or a *Decl.
type Stmt interface {
	Node
	stmt()
}

// The statements.
type (
	// A Block is { List }.
	Block struct {
		Span
		List []Stmt
	}
	// An ExprStmt is an expression with its semicolon.
	ExprStmt struct {
		Span
		X Expr
	}
	// An If has a nil Else if there is none.
	If struct {
		Span
		Cond       Expr
		Then, Else Stmt
	}
	// A Switch has its cases among the labels in its Body.
	Switch struct {
		Span
		Tag  Expr
		Body Stmt
	}
	// A Loop is for, while or do, as Keyword says. Only for may have an Init and a Step, or lack its Cond.
	Loop struct {
		Span
		Keyword    string
		Init       Stmt
		Cond, Step Expr
		Body       Stmt
	}
	// A Jump is break, continue or goto Label, as Keyword says.
	Jump struct {
		Span
		Keyword, Label string
	}
	// A Return has a nil X if it gives no value.
	Return struct {
		Span
		X Expr
	}
	// A Labeled is a statement with the labels before it.
	Labeled struct {
		Span
		Labels []*Label
		Stmt   Stmt
	}
	// An Asm is inline assembly.
	Asm struct{ Span }
	// An EmptyStmt does nothing.
	EmptyStmt struct{ Span }
	// A BadStmt stands for tokens that aren't understood.
	BadStmt struct {
		Span
		Err *Error
	}
)

// A Label has the Name "case", "default", or one that goto can lead to. A case has a Value, and a range of
// cases its Last one too.
type Label struct {
	Span
	Name        string
	Value, Last Expr
}

// IsCase reports whether the label belongs to a switch.
func (l *Label) IsCase() bool { return l.Name == "case" || l.Name == "default" }

func (*Block) stmt()     {}
func (*ExprStmt) stmt()  {}
func (*If) stmt()        {}
func (*Switch) stmt()    {}
func (*Loop) stmt()      {}
func (*Jump) stmt()      {}
func (*Return) stmt()    {}
func (*Labeled) stmt()   {}
func (*Asm) stmt()       {}
func (*EmptyStmt) stmt() {}
func (*BadStmt) stmt()   {}
func (*Decl) stmt()      {}

// A Decl is a declaration, without its semicolon: at file scope, in a block, of members or of a parameter.
type Decl struct {
	Span
	Specs       *Specifiers
	Declarators []*Declarator
}

// A TypeName is a type as a cast or sizeof spells it. Its declarator has no name.
type TypeName struct {
	Span
	Specs      *Specifiers
	Declarator *Declarator
}

// Specifiers are what a declaration's declarators have in common.
type Specifiers struct {
	Span
	// Words are the keywords and the type's name, in order.
	Words      []Word
	Attributes []*Attribute
	Tagged     *Tagged
	// Typeof is the operand of typeof: an Expr or a *TypeName.
	Typeof Node
}

// Has reports whether one of the words is the given one.
func (s *Specifiers) Has(word string) bool {
	for _, w := range s.Words {
		if w.Text == word {
			return true
		}
	}
	return false
}

// A Word is a keyword, or the name of a type.
type Word struct {
	At    int
	Text  string
	Class Class
}

// An Attribute is one entry of an __attribute__ list, or _Alignas. Its Name has no underscores around it,
// and each argument is an Expr or a *TypeName.
type Attribute struct {
	Span
	Name string
	Args []Node
}

// A Tagged is a struct, union or enum, as Keyword says. Its Tag may be nil if it is Defined here.
type Tagged struct {
	Span
	Keyword     string
	Tag         *Ident
	Attributes  []*Attribute // those after the keyword, and directly after the closing brace
	Defined     bool
	Members     []*Decl
	Enumerators []*Enumerator
}

// An Enumerator has a nil Value if it follows on from the one before.
type Enumerator struct {
	Span
	Name  *Ident
	Value Expr
}

// A Declarator derives a type from the specifiers': first its Pointers, then its Sizes from the last to the
// first, then its Params, and then whatever its Inner declarator does. Every part may be missing.
type Declarator struct {
	Span       // without Width and Init
	Pointers   []Pointer
	Name       *Ident
	Inner      *Declarator
	Params     *Params
	Sizes      []Size
	Attributes []*Attribute
	Width      Expr // of a bit-field
	Init       Expr
}

// A Pointer is an asterisk with the qualifiers after it. The caret of a block counts as one.
type Pointer struct {
	At         int
	Block      bool
	Qualifiers []Word
}

// A Size is a pair of square brackets. Len is nil if they hold no length.
type Size struct {
	At       int
	Len      Expr
	Restrict bool
}

// Params is a parameter list. Each Decl has one declarator.
type Params struct {
	Span
	List []*Decl
	// Ellipsis is the token "...", or 0 if there is none.
	Ellipsis int
}

// Ident returns the name that d declares, or nil.
func (d *Declarator) Ident() *Ident {
	for d.Inner != nil {
		d = d.Inner
	}
	return d.Name
}

// Function returns the parameters if d declares a function, and otherwise nil.
func (d *Declarator) Function() (params *Params) {
	for ; d != nil; d = d.Inner {
		if len(d.Pointers) > 0 || len(d.Sizes) > 0 {
			params = nil
		}
		if d.Params != nil {
			params = d.Params
		}
	}
	return params
}
