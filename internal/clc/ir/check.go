package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/types"
)

// Check returns the first way in which f breaks the rules that analyses rely on, or nil. It holds for any
// source, even one that no compiler would take, so an error is a mistake in this package.
func (f *Func) Check() error {
	c := sanity{fn: f, seen: make([]bool, f.Instrs), visible: make([]bool, f.Instrs), stores: make([]int, len(f.Vars))}
	err := c.block(f.Body)
	if err == nil && slices.Contains(c.seen, false) {
		err = errors.New("an ID has no instruction")
	}
	for i, v := range f.Vars {
		if err == nil && (v.ID != i || v.Stores < c.stores[i]) {
			err = fmt.Errorf("%v has the wrong ID, or more stores than it says", v)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

type sanity struct {
	fn      *Func
	seen    []bool   // by ID
	visible []bool   // by ID: its result may be used here
	stores  []int    // by Var
	around  []*Instr // the instructions whose blocks are open
}

func (c *sanity) block(b *Block) error {
	for _, in := range b.Instrs {
		if err := c.instr(in); err != nil {
			return fmt.Errorf("%v: %w", in, err)
		}
		c.around = append(c.around, in)
		for _, inner := range in.Blocks {
			if err := c.block(inner); err != nil {
				return err
			}
		}
		c.around = c.around[:len(c.around)-1]
		c.visible[in.ID] = true
	}
	if b.Result != nil && !c.usable(b.Result, Value) {
		return fmt.Errorf("%v is no value that its block can yield", b.Result)
	}
	for _, in := range b.Instrs {
		c.visible[in.ID] = false
	}
	return nil
}

func (c *sanity) usable(in *Instr, class Class) bool {
	return in.ID >= 0 && in.ID < len(c.visible) && c.visible[in.ID] && in.Op.Class() == class
}

func (c *sanity) instr(in *Instr) error {
	switch {
	case in.ID < 0 || in.ID >= len(c.seen) || c.seen[in.ID]:
		return errors.New("its ID is out of range or taken")
	case in.Node == nil:
		return errors.New("it has no place in the source")
	case (in.Type == nil) != (in.Op.Class() == Effect):
		return errors.New("exactly the results have types")
	}
	c.seen[in.ID] = true
	for _, check := range []func(*Instr) error{c.shape, c.references, checkTypes} {
		if err := check(in); err != nil {
			return err
		}
	}
	return nil
}

// shape checks the numbers and the classes of operands, and the blocks.
func (c *sanity) shape(in *Instr) error {
	if want, fixed := operandCount(in.Op); fixed && len(in.Args) != want || in.Op == Return && len(in.Args) > 1 {
		return fmt.Errorf("it has %d operands", len(in.Args))
	}
	for i, arg := range in.Args {
		class := Value
		if i == 0 && slices.Contains([]Op{Load, Address, Decay, Subscript, Member, Store}, in.Op) {
			class = Place
		}
		if !c.usable(arg, class) {
			return fmt.Errorf("operand %d is of the wrong class, or doesn't come before it", i)
		}
	}
	blocks := map[Op]int{Measure: 1, And: 1, Or: 1, Switch: 1, Choose: 2, If: 2, Loop: 3, DoLoop: 3, Case: min(len(in.Blocks), 2)}[in.Op]
	if len(in.Blocks) != blocks {
		return fmt.Errorf("it has %d blocks", len(in.Blocks))
	}
	for i, b := range in.Blocks {
		optional := in.Op == Loop && i == LoopTest
		needed := in.Op == And || in.Op == Or || in.Op == Choose || in.Op == Case || in.Op == DoLoop && i == LoopTest
		if !optional && needed != (b.Result != nil) {
			return fmt.Errorf("block %d has a result that it shouldn't, or lacks one", i)
		}
	}
	return nil
}

func operandCount(op Op) (n int, fixed bool) {
	switch op {
	case Compose, Call, Builtin, Return:
		return 0, false
	case Const, Literal, Measure, Variable, Declare, Loop, DoLoop, Case, Break, Continue, Goto, Label:
		return 0, true
	case Index, Subscript, Store:
		return 2, true
	}
	if op.IsBinary() {
		return 2, true
	}
	return 1, true
}

// references checks what an instruction names: a variable, a function or a statement.
func (c *sanity) references(in *Instr) error {
	switch in.Op {
	case Variable, Declare:
		if v := in.Var; v == nil || v.ID >= len(c.fn.Vars) || c.fn.Vars[v.ID] != v {
			return errors.New("its variable isn't the function's")
		}
	case Store:
		if place := in.Args[0]; place.Op == Variable {
			c.stores[place.Var.ID]++
		}
	case Address:
		if place := in.Args[0]; place.Op == Variable && !place.Var.InMemory {
			return errors.New("its variable isn't in memory")
		}
	case Call:
		if in.Callee == nil || len(in.Callee.Overloads) == 0 {
			return errors.New("it calls no function")
		}
	case Goto:
		if !c.fn.HasGoto {
			return errors.New("the function doesn't say that it has one")
		}
	case Break, Continue, Case:
		if !slices.Contains(c.around, in.Target) || !canTarget(in.Op, in.Target.Op) {
			return errors.New("it isn't inside its target")
		}
	}
	return nil
}

func canTarget(op, target Op) bool {
	if target == Switch {
		return op != Continue
	}
	return op != Case && (target == Loop || target == DoLoop)
}

// checkTypes checks that no conversion is left implicit.
func checkTypes(in *Instr) error {
	var a, b *types.Type
	switch {
	case in.Op == Load, in.Op == Negate, in.Op == Complement, in.Op == Shl, in.Op == Shr:
		a, b = in.Type, in.Args[0].Type
	case in.Op == Store:
		a, b = in.Args[0].Type, in.Args[1].Type
	case in.Op == Choose:
		a, b = in.Blocks[0].Result.Type, in.Blocks[1].Result.Type
	case in.Op.IsBinary() && in.Args[0].Type.IsNumber() && in.Args[1].Type.IsNumber():
		a, b = in.Args[0].Type, in.Args[1].Type
		if !in.Op.IsComparison() && !types.Identical(a, in.Type) {
			return errors.New("its result has another type than its operands")
		}
	default:
		return nil
	}
	if (a.IsNumber() || b.IsNumber()) && !types.Identical(a, b) {
		return fmt.Errorf("%v and %v should be one type", a, b)
	}
	return nil
}
