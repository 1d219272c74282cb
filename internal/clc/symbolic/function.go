package symbolic

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A function is what is worked out once for each of the source's.
type function struct {
	*ir.Func
	// slots gives, by a variable's ID, its place in a state, or one of the two constants below.
	slots   []int
	tracked []*ir.Var // by slot
	// inert says that it only computes a result from its arguments, as do the functions that it calls.
	inert   bool
	changes map[*ir.Instr][]*ir.Var // for each loop, the variables that it stores to
}

const (
	inMemory = -1 // the variable is an array of the record
	plain    = -2 // it only holds data, such as a float
)

// function returns one of the source's functions, or nil if it has no body here.
func (x *run) function(callee *types.Func) *function {
	if callee.Def == nil {
		return nil
	}
	lowered, problem := x.program.Func(callee)
	if problem != nil {
		panic(tooHard{})
	}
	fn := x.funcs[lowered]
	if fn != nil {
		return fn
	}
	fn = &function{Func: lowered, slots: make([]int, len(lowered.Vars)), inert: true}
	fn.tracked = make([]*ir.Var, 0, len(fn.Vars))
	x.survey(fn, fn.Body)
	for i, v := range fn.Vars {
		switch t := v.Type; {
		case fn.slots[i] == inMemory || v.Shared || t.Space == types.Local || t.Kind == sig.Array:
			fn.slots[i] = inMemory
		case t.Scalar().Kind == sig.Float && i >= len(fn.Params):
			fn.slots[i] = plain
		default:
			fn.slots[i], fn.tracked = len(fn.tracked), append(fn.tracked, v)
		}
	}
	x.funcs[lowered] = fn
	return fn
}

// survey finds the variables that pointers or unknown subscripts reach into, and whether fn is inert.
func (x *run) survey(fn *function, b *ir.Block) {
	for _, in := range b.Instrs {
		switch in.Op {
		case ir.Address, ir.Decay, ir.Subscript:
			fn.inert = false
			fixed := in.Op == ir.Subscript && in.Args[1].Op == ir.Const && in.Args[1].Int >= 0 && in.Args[1].Int < int64(in.Args[0].Type.Len)
			if v := root(in.Args[0]).Var; v != nil && !fixed {
				fn.slots[v.ID] = inMemory
			}
		case ir.Index, ir.Deref:
			fn.inert = false
		case ir.Store:
			if v := root(in.Args[0]).Var; v != nil && v.Shared {
				fn.inert = false
			}
		case ir.Builtin:
			fn.inert = fn.inert && isPure(in) && !involvesGroup(in)
		case ir.Call:
			fn.inert = fn.inert && x.isInert(in)
		}
		for _, inner := range in.Blocks {
			x.survey(fn, inner)
		}
	}
}

// isInert reports whether every function that a call may go to is.
func (x *run) isInert(call *ir.Instr) bool {
	for _, overload := range call.Callee.Overloads {
		if len(overload.Type.Func.Params) != len(call.Args) {
			continue
		}
		if fn := x.function(overload); fn == nil || !fn.inert {
			return false
		}
	}
	return takesOnlyNumbers(call)
}

// isPure reports whether a built-in function only computes a result from numbers. One without a known result
// may be a library's or a vendor's, and do anything.
func isPure(call *ir.Instr) bool {
	return takesOnlyNumbers(call) && call.Type.IsKnown() && !strings.HasPrefix(call.Name, "get_")
}

// involvesGroup reports whether a built-in function's effect depends on which work-items share a group.
func involvesGroup(call *ir.Instr) bool {
	return strings.Contains(call.Name, "_group") || strings.Contains(call.Name, "barrier")
}

func takesOnlyNumbers(call *ir.Instr) bool {
	for _, arg := range call.Args {
		if !arg.Type.Scalar().IsNumber() {
			return false
		}
	}
	return true
}

// root returns the place of which a place is a member or an element.
func root(place *ir.Instr) *ir.Instr {
	for place.Op == ir.Member || place.Op == ir.Subscript {
		place = place.Args[0]
	}
	return place
}

// changedBy returns the variables that a loop stores to, and that outlive a round.
func (x *run) changedBy(loop *ir.Instr) []*ir.Var {
	fn := x.frame.fn
	if changed, ok := fn.changes[loop]; ok {
		return changed
	}
	var changed []*ir.Var
	seen := map[*ir.Var]bool{}
	var scan func(blocks []*ir.Block)
	scan = func(blocks []*ir.Block) {
		for _, b := range blocks {
			x.spend(len(b.Instrs) / 8)
			for _, in := range b.Instrs {
				switch in.Op {
				case ir.Declare:
					seen[in.Var] = true
				case ir.Store:
					if v := root(in.Args[0]).Var; v != nil && !seen[v] {
						seen[v], changed = true, append(changed, v)
					}
				}
				scan(in.Blocks)
			}
		}
	}
	scan(loop.Blocks)
	if fn.changes == nil {
		fn.changes = make(map[*ir.Instr][]*ir.Var)
	}
	fn.changes[loop] = changed
	return changed
}
