// Package ir holds functions in the form that analyses read.
//
// A function is a list of instructions in the order of execution, each of which does one thing. C's
// conversions are instructions too, so the operands of an operator have one type. Every operator and every
// condition of the source is kept, and control stays structured: an instruction such as If holds blocks.
//
// An instruction's result is a value, a place, or nothing. A place is what an lvalue designates. It is read
// by Load and written by Store, so those are all the accesses, apart from what built-in functions do.
package ir

import (
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A Func is a function with a body. It never changes once it is built, so analyses keep their facts in
// tables that the IDs index.
type Func struct {
	Name   string
	Result *types.Type
	Params []*Var
	// Vars holds the parameters, and then the other variables that it mentions. A Var's ID is its index.
	Vars []*Var
	Body *Block
	// Instrs is the number of instructions, whose IDs count from 0.
	Instrs int
	// UsesLocal says that one of its types mentions local memory.
	UsesLocal bool
	HasGoto   bool
}

// A Var is a parameter or a variable, as one function sees it.
type Var struct {
	*types.Object
	ID int
	// InMemory says that Load and Store of the whole variable aren't all that can happen to it: it is an
	// aggregate, is shared with other work-items, or has its address taken.
	InMemory bool
	// Stores counts the instructions that assign all of it. A parameter has one more, and so has a variable
	// whose first is an update such as ++.
	Stores int
	// Skippable says that a jump can lead into its scope past its declaration.
	Skippable bool
}

// A Block is instructions that run one after the other. Some give a Result to the instruction that holds them.
type Block struct {
	Instrs []*Instr
	Result *Instr
}

// An Instr is one instruction, and stands for its result. Op says which other fields it has.
type Instr struct {
	Op Op
	// Unordered says that C may run it before or after its neighbours, as with the operands of +.
	Unordered bool
	ID        int
	// Type is that of a value, or of what lies at a place. It is nil if there is no result.
	Type *types.Type
	// Args are results of earlier instructions, of this block or of one around it.
	Args   []*Instr
	Blocks []*Block
	// Node is the source that it comes from.
	Node syntax.Node

	Int    int64
	Name   string
	Var    *Var
	Callee *types.Object
	Target *Instr
}

// At returns the token that a message about the instruction points to.
func (in *Instr) At() int {
	switch n := in.Node.(type) {
	case *syntax.Call:
		return n.Func.At
	case syntax.Expr:
		return n.Key()
	}
	return in.Node.Tokens().Start
}

// Initializes reports whether a Store gives a variable the value in its declaration.
func (in *Instr) Initializes() bool {
	_, declared := in.Node.(*syntax.Ident)
	return in.Op == Store && declared
}

// RunsOnce reports whether a Loop is "do ... while (0)" with no break or continue, the usual wrapping of a macro.
func (in *Instr) RunsOnce() bool {
	test := in.Blocks[LoopTest]
	return in.Op == DoLoop && in.Int == 0 && len(test.Instrs) == 1 && test.Result.Op == Const && test.Result.Int == 0
}

// The blocks of a loop.
const (
	LoopTest = iota
	LoopBody
	LoopStep
)
