package ir

// An Op is a kind of instruction. In the comments, a and b are its first two Args.
type Op uint8

// The instructions that give a value.
const (
	Const   Op = iota // the integer Int, wrapped as Type has it; Name is any name that it has in the source
	Literal           // a constant without a known integer value, whose text is Name
	// Measure is sizeof or its like, as Name says. Int is its value, or -1 if that isn't known. Its one
	// block holds the operand, and never runs.
	Measure
	Load    // what lies at the place a
	Address // a pointer to the place a
	Decay   // a pointer to the first element of the array at the place a
	Convert // the value a as a Type
	Compose // a vector, an array or a struct that is made of all Args

	Negate
	Complement
	Not

	// The binary operators. Add and Sub take pointers too, and count their elements.
	Add
	Sub
	Mul
	Div
	Rem
	Shl
	Shr
	BitAnd
	BitOr
	BitXor
	Eq
	Ne
	Lt
	Le
	Gt
	Ge

	// And and Or are a && b and a || b, where b is the result of their block. Choose is a ? b : c, with a
	// block for each side. If the operands are vectors, every block runs.
	And
	Or
	Choose

	// Call calls the source's function Callee. If that is Ambiguous, the Args are not converted.
	Call
	// Builtin calls the function Name, which the source doesn't declare. The Args are not converted.
	Builtin

	// The instructions that give a place.

	Variable  // Var
	Temporary // a nameless copy of the value a
	Deref     // what the pointer a points to
	Index     // element b from the pointer a
	Subscript // element b of the array or the vector at the place a
	Member    // the field or the components Name of the place a; Int is a field's offset

	// The instructions that give nothing.

	Declare // Var begins a life without a value
	Store   // the value b goes to the place a
	If      // a decides between two blocks
	// Loop runs its blocks LoopTest, LoopBody and LoopStep, while the first one's result, if it has one,
	// isn't zero. DoLoop starts at its body. Int counts the jumps that have it as their Target.
	Loop
	DoLoop
	Switch   // goes to the Case in its block that has the value a
	Case     // of the switch Target: the default without blocks, else the result of one, or a range of two
	Break    // leaves Target
	Continue // ends the body of Target
	Return   // with the value a, if there is one
	Goto     // the Label of that Name
	Label

	numOps
)

// A Class says what an instruction gives.
type Class uint8

// The classes.
const (
	Value Class = iota
	Place
	Effect
)

// Class returns what instructions of this kind give.
func (op Op) Class() Class {
	switch {
	case op < Variable:
		return Value
	case op < Declare:
		return Place
	}
	return Effect
}

// IsBinary reports whether op is an arithmetic operator of two operands, or a comparison.
func (op Op) IsBinary() bool { return Add <= op && op <= Ge }

// IsComparison reports whether op is == or one of its kin.
func (op Op) IsComparison() bool { return Eq <= op && op <= Ge }

var opNames = [numOps]string{
	Const: "const", Literal: "literal", Measure: "measure", Load: "load", Address: "address", Decay: "decay",
	Convert: "convert", Compose: "compose", Negate: "neg", Complement: "~", Not: "!",
	Add: "+", Sub: "-", Mul: "*", Div: "/", Rem: "%", Shl: "<<", Shr: ">>", BitAnd: "&", BitOr: "|", BitXor: "^",
	Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=", And: "&&", Or: "||", Choose: "choose",
	Call: "call", Builtin: "builtin",
	Variable: "variable", Temporary: "temporary", Deref: "deref", Index: "index", Subscript: "subscript", Member: "member",
	Declare: "declare", Store: "store", If: "if", Loop: "loop", DoLoop: "do", Switch: "switch", Case: "case",
	Break: "break", Continue: "continue", Return: "return", Goto: "goto", Label: "label",
}

// String returns an operator as C spells it, and a word for any other instruction.
func (op Op) String() string { return opNames[op] }

// binaryOp returns the instruction for one of C's binary operators.
func binaryOp(operator string) Op {
	op := Add
	for opNames[op] != operator {
		op++
	}
	return op
}
