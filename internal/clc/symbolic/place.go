package symbolic

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A place lies in memory, and then its value is a pointer to it. Or it is held: it is a variable that a state
// has, or a temporary, or a part of either.

// isHeld reports which of the two a place is.
func (x *run) isHeld(place *ir.Instr) bool {
	r := root(place)
	return r.Op == ir.Temporary || r.Op == ir.Variable && x.frame.fn.slots[r.Var.ID] != inMemory
}

func (x *run) place(in *ir.Instr) value {
	switch {
	case x.isHeld(in), in.Op == ir.Variable && in.Type.Kind == sig.Sampler: // a sampler has no address
		return value{}
	case in.Op == ir.Variable:
		return value{kind: pointer, array: x.arrayOf(in.Var), node: x.constant(access.Ulong, 0)}
	case in.Op == ir.Deref:
		return x.arg(in, 0)
	case in.Args[0].Type.Kind == sig.Vector && in.Op != ir.Index:
		// A compiler may load and store the whole vector for a part of it.
		if in.Op == ir.Subscript {
			x.observe(x.arg(in, 1))
		}
		return x.arg(in, 0)
	case in.Op == ir.Member:
		if sizeOf(in.Args[0].Type, in.Node) == 0 || !in.Type.IsKnown() {
			return x.move(x.arg(in, 0), value{}, 0)
		}
		return x.move(x.arg(in, 0), integerValue(x.constant(access.Long, in.Int)), 1)
	}
	return x.move(x.arg(in, 0), x.arg(in, 1), sizeOf(in.Type, in.Node))
}

// arrayOf returns the array that stands for a variable in memory.
func (x *run) arrayOf(v *ir.Var) int32 {
	if i, ok := x.declared[v.Object]; ok {
		return i
	}
	elem := v.Type
	for elem.Kind == sig.Array {
		elem = elem.Elem
	}
	end := len(x.unit.File.Src.Tokens)
	size, err := types.SizeOf(v.Type, end)
	elemSize, _ := types.SizeOf(elem, end)
	a := access.Array{Kind: access.Declared, Name: v.Name, Elem: int64(max(elemSize, 1)), Size: int64(size), Global: v.Type.Space == types.Global}
	if err != nil || v.Type.Inferred || v.Type.Kind == sig.Array && size == 0 {
		a.Kind, a.Size, a.Lost = access.Anywhere, 0, true
	}
	x.declared[v.Object] = x.addArray(a)
	return x.declared[v.Object]
}

func (x *run) declare(v *ir.Var) {
	switch slot := x.frame.fn.slots[v.ID]; {
	case slot == inMemory:
		if x.born == nil {
			x.born = make(map[int32]*scope)
		}
		x.born[x.arrayOf(v)] = x.scope
	case slot == plain:
	case v.Type.Kind == sig.Pointer:
		x.vars[slot] = value{kind: unset}
	default:
		x.vars[slot] = x.settle(value{}, v.Type)
	}
}

func (x *run) address(place *ir.Instr) value {
	if x.isHeld(place) { // a compound literal, or an array in a result
		x.observe(x.held(place))
		return value{}
	}
	return x.frame.values[place.ID]
}

func (x *run) load(place, in *ir.Instr) value {
	if v := place.Var; v != nil && v.Type.Kind == sig.Sampler && v.Init != nil {
		return x.samplerOf(v.Object)
	}
	if v := place.Var; v != nil && v.HasValue && integerType(v.Type) != 0 && v.Shared {
		return integerValue(x.constant(integerType(v.Type), v.Value.N))
	}
	if x.isHeld(place) {
		return x.held(place)
	}
	x.touch(place, false, in)
	return value{}
}

// touch records the access to a place in memory.
func (x *run) touch(place *ir.Instr, write bool, in *ir.Instr) {
	p, partial := x.frame.values[place.ID], false
	for (place.Op == ir.Member || place.Op == ir.Subscript) && place.Args[0].Type.Kind == sig.Vector {
		place, partial = place.Args[0], true
	}
	x.access(p, place.Type, recorded{Access: access.Access{Width: sizeOf(place.Type, place.Node), Write: write, Partial: partial}}, in)
}

// held returns what a held place holds.
func (x *run) held(place *ir.Instr) value {
	switch place.Op {
	case ir.Temporary:
		return x.arg(place, 0)
	case ir.Variable:
		if slot := x.frame.fn.slots[place.Var.ID]; slot >= 0 {
			return x.vars[slot]
		}
		return value{}
	}
	whole, t := x.held(place.Args[0]), place.Args[0].Type
	lanes := lanesOf(place, make([]int, 0, 16))
	switch {
	case whole.kind == vector && len(lanes) == 1:
		return integerValue(whole.lanes[lanes[0]])
	case whole.kind == vector && len(lanes) > 1 && isVector(place.Type):
		part := value{kind: vector}
		for i, lane := range lanes {
			part.lanes[i] = whole.lanes[lane]
		}
		return part
	case whole.kind != argument:
		x.observe(whole)
	case len(lanes) == 1:
		return x.part(whole, int64(lanes[0]*t.Elem.Size), place.Type)
	case place.Op == ir.Member && t.Record != nil && sizeOf(t, place.Node) > 0:
		return x.part(whole, place.Int, place.Type)
	case place.Op == ir.Subscript && place.Args[1].Op == ir.Const && sizeOf(place.Type, place.Node) > 0:
		return x.part(whole, place.Args[1].Int*sizeOf(place.Type, place.Node), place.Type)
	}
	if place.Op == ir.Subscript {
		x.observe(x.arg(place, 1))
	}
	return value{}
}

// lanesOf appends the lanes that a part of a vector consists of. It returns nil if it is no such part or isn't plain.
func lanesOf(place *ir.Instr, lanes []int) []int {
	t := place.Args[0].Type
	switch {
	case t.Kind != sig.Vector:
		return nil
	case place.Op == ir.Subscript && place.Args[1].Op == ir.Const:
		lanes = append(lanes, int(place.Args[1].Int))
	case place.Op == ir.Subscript:
		return nil
	case place.Name[0] == 's' || place.Name[0] == 'S':
		for _, c := range strings.ToLower(place.Name[1:]) {
			lanes = append(lanes, strings.IndexRune("0123456789abcdef", c))
		}
	default:
		for _, c := range place.Name {
			lanes = append(lanes, max(strings.IndexRune("xyzw", c), strings.IndexRune("rgba", c)))
		}
	}
	for _, lane := range lanes {
		if lane < 0 || lane >= t.Len {
			return nil
		}
	}
	return lanes
}

func (x *run) store(in *ir.Instr) {
	place, v := in.Args[0], x.arg(in, 1)
	if !x.isHeld(place) {
		x.observe(v)
		x.touch(place, true, in)
		return
	}
	variable := root(place).Var
	if variable == nil || x.frame.fn.slots[variable.ID] == plain {
		x.observe(v)
		return
	}
	whole := &x.vars[x.frame.fn.slots[variable.ID]]
	if place.Op == ir.Variable {
		*whole = x.settle(v, variable.Type)
		return
	}
	if lanes := lanesOf(place, make([]int, 0, 16)); place.Args[0].Op == ir.Variable && whole.kind == vector && lanes != nil && v.lane(len(lanes)-1) != 0 {
		for i, lane := range lanes {
			whole.lanes[lane] = v.lane(i)
		}
		return
	}
	x.observe(v)
	x.observe(*whole)
	*whole = x.settle(value{}, variable.Type)
}

// samplerOf reads the flags that a sampler is initialized with.
func (x *run) samplerOf(o *types.Object) value {
	v, s := value{kind: plainSampler}, o.Init.Tokens()
	for i := s.Start; i < s.End; i++ {
		switch word := x.unit.File.Text(i); word {
		case "CLK_ADDRESS_CLAMP", "CLK_ADDRESS_CLAMP_TO_EDGE", "CLK_ADDRESS_REPEAT", "CLK_ADDRESS_MIRRORED_REPEAT":
			v.kind = clampingSampler
		case "CLK_ADDRESS_NONE", "CLK_NORMALIZED_COORDS_FALSE", "CLK_NORMALIZED_COORDS_TRUE", "CLK_FILTER_NEAREST", "CLK_FILTER_LINEAR":
		case "|", "(", ")":
		default:
			return value{}
		}
	}
	return v
}
