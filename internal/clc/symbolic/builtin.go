package symbolic

import (
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// builtin runs a call of a function that the source doesn't declare.
func (x *run) builtin(in *ir.Instr, args []value) value {
	name := in.Name
	if !x.trial && !strings.HasPrefix(name, "get_") && involvesGroup(in) {
		x.meetings = append(x.meetings, x.scope)
	}
	switch {
	case strings.Contains(name, "_image"):
		return x.imageFunction(in, args)
	case strings.HasPrefix(name, "get_"):
		return x.workItemFunction(in, args)
	case isPure(in):
		if involvesGroup(in) {
			x.hidesIDs()
		}
		return x.arithmetic(in, args)
	case x.memoryFunction(in, args):
		return value{}
	}
	if !in.Type.IsKnown() || name == "printf" || strings.Contains(name, "pipe") || reachesGlobal(in) {
		x.writeElsewhere(in)
	}
	if !in.Type.IsKnown() {
		x.hidesIDs()
	}
	return x.data(in.Type, args)
}

// reachesGlobal reports whether a call is given a pointer that may lead to global memory.
func reachesGlobal(call *ir.Instr) bool {
	for _, arg := range call.Args {
		if arg.Type.Kind == sig.Pointer && mayBeGlobal(arg.Type.Elem) && arg.Op != ir.Address {
			return true
		}
		if arg.Op == ir.Address && (root(arg.Args[0]).Op != ir.Variable || arg.Type.Elem.Space == types.Global) {
			return true
		}
	}
	return false
}

// mayBeGlobal reports whether a t that a pointer leads to may lie in global memory. Without a space it may,
// from OpenCL C 2.0 on.
func mayBeGlobal(t *types.Type) bool {
	return t.Space != types.Private && t.Space != types.Local && t.Space != types.Constant
}

var workItemFunctions = map[string]access.Op{
	"get_global_id": access.GlobalID, "get_local_id": access.LocalID, "get_group_id": access.GroupID,
	"get_global_size": access.GlobalSize, "get_num_groups": access.NumGroups, "get_global_offset": access.GlobalOffset,
	"get_local_size": access.LocalSize, "get_enqueued_local_size": access.LocalSize,
}

func (x *run) workItemFunction(in *ir.Instr, args []value) value {
	ask := func(op access.Op, dim int64) access.Ref { return x.leaf(op, access.Ulong, dim) }
	if op, ok := workItemFunctions[in.Name]; ok && len(args) == 1 {
		if dim, constant := x.valueOf(args[0].node); constant && args[0].kind == integer && dim >= 0 && dim < 3 {
			return integerValue(ask(op, dim))
		}
	}
	switch in.Name {
	case "get_work_dim":
		return integerValue(x.leaf(access.WorkDim, access.Uint, 0))
	case "get_global_linear_id", "get_local_linear_id":
		linear := x.constant(access.Ulong, 0)
		for dim := int64(2); dim >= 0; dim-- {
			id, size := ask(access.LocalID, dim), ask(access.LocalSize, dim)
			if in.Name == "get_global_linear_id" {
				id, size = x.apply(access.Sub, ask(access.GlobalID, dim), ask(access.GlobalOffset, dim)), ask(access.GlobalSize, dim)
			}
			linear = x.apply(access.Add, x.apply(access.Mul, linear, size), id)
		}
		return integerValue(linear)
	}
	x.hidesIDs()
	return x.data(in.Type, args)
}

// arithmetic runs a function of numbers. Its arguments count in the type of its result, unless said otherwise.
func (x *run) arithmetic(in *ir.Instr, args []value) value {
	t := integerType(in.Type.Scalar())
	if t == 0 {
		return x.data(in.Type, args)
	}
	with := func(count int, f func(a, b, c access.Ref) access.Ref) value {
		if len(args) != count {
			return x.data(in.Type, args)
		}
		return x.lanewise(in.Type, args, func(l [3]access.Ref) access.Ref { return f(l[0], l[1], l[2]) })
	}
	apply := func(op access.Op, a, b access.Ref) access.Ref { return x.apply(op, x.convert(a, t), x.convert(b, t)) }
	switch in.Name {
	case "min":
		return with(2, func(a, b, _ access.Ref) access.Ref { return apply(access.Min, a, b) })
	case "max":
		return with(2, func(a, b, _ access.Ref) access.Ref { return apply(access.Max, a, b) })
	case "clamp":
		return with(3, func(a, low, high access.Ref) access.Ref {
			clamped := apply(access.Min, apply(access.Max, a, low), high)
			return x.choose(apply(access.Less, high, low), x.unspecified(t), clamped)
		})
	case "mul24":
		return with(2, func(a, b, _ access.Ref) access.Ref { return apply(access.Mul24, a, b) })
	case "mad24":
		return with(3, func(a, b, c access.Ref) access.Ref { return apply(access.Add, apply(access.Mul24, a, b), c) })
	case "abs":
		return with(1, func(a, _, _ access.Ref) access.Ref { return x.distance(a, x.constant(x.typeOf(a), 0), t) })
	case "abs_diff":
		return with(2, func(a, b, _ access.Ref) access.Ref { return x.distance(a, x.convert(b, x.typeOf(a)), t) })
	case "select":
		return with(3, func(a, b, c access.Ref) access.Ref {
			if in.Type.Kind == sig.Vector {
				return x.choose(x.topBit(c), x.convert(b, t), x.convert(a, t))
			}
			return x.choose(x.nonzero(c), x.convert(b, t), x.convert(a, t))
		})
	case "any", "all":
		return x.reduce(in, args)
	}
	if plain := in.Type.Basic; in.Name == "convert_"+plain || in.Name == "as_"+plain && sameShape(in.Type, in.Args) {
		return with(1, func(a, _, _ access.Ref) access.Ref { return a })
	}
	return x.data(in.Type, args)
}

func sameShape(t *types.Type, args []*ir.Instr) bool {
	return len(args) == 1 && args[0].Type.Len == t.Len && args[0].Type.Scalar().Size == t.Scalar().Size
}

// distance returns |a - b| in an unsigned type.
func (x *run) distance(a, b access.Ref, t access.Type) access.Ref {
	ua, ub := x.convert(a, t), x.convert(b, t)
	return x.choose(x.apply(access.Less, a, b), x.apply(access.Sub, ub, ua), x.apply(access.Sub, ua, ub))
}

// topBit returns the truth that a lane's most significant bit is set, as a comparison of vectors does.
func (x *run) topBit(lane access.Ref) access.Ref {
	n := x.nodes[lane]
	if n.Op == access.Convert {
		if inner := x.nodes[n.A]; inner.Op == access.Sub && x.is(inner.A, 0) && x.isTruth(inner.B) {
			n = inner
		}
	}
	if n.Op == access.Sub && x.is(n.A, 0) && x.isTruth(n.B) {
		return n.B
	}
	signed := access.Type(-x.typeOf(lane).Bits())
	return x.apply(access.Less, x.convert(lane, signed), x.constant(signed, 0))
}

// reduce runs any or all.
func (x *run) reduce(in *ir.Instr, args []value) value {
	if len(args) != 1 || args[0].kind != vector {
		return x.data(in.Type, args)
	}
	result := x.truth(in.Name == "all")
	for _, lane := range args[0].lanes[:in.Args[0].Type.Len] {
		if in.Name == "all" {
			result = x.all(result, x.topBit(lane))
		} else {
			result = x.any(result, x.topBit(lane))
		}
	}
	return integerValue(result)
}

// memoryFunction runs a built-in function that reads or writes through a pointer, and keeps none. It reports
// false for any other.
func (x *run) memoryFunction(in *ir.Instr, args []value) bool {
	name := in.Name
	pointee := func(i int) *types.Type {
		if i < 0 || i >= len(args) || in.Args[i].Type.Kind != sig.Pointer {
			return nil
		}
		return in.Args[i].Type.Elem
	}
	last := len(args) - 1
	switch family, _, _ := strings.Cut(name, "_"); {
	case strings.HasPrefix(name, "vload") && len(args) == 2 && pointee(1) != nil:
		return x.vectorAccess(in, args[1], args[0], pointee(1), false)
	case strings.HasPrefix(name, "vstore") && len(args) == 3 && pointee(2) != nil:
		x.observe(args[0])
		return x.vectorAccess(in, args[2], args[1], pointee(2), true)
	case (family == "atomic" || family == "atom") && pointee(0) != nil && in.Type.IsKnown():
		x.atomic(in, args)
	case (name == "async_work_group_copy" && len(args) == 4 || name == "async_work_group_strided_copy" && len(args) == 5) &&
		pointee(0) != nil && pointee(1) != nil:
		x.asyncCopy(in, args)
	case name == "prefetch", name == "wait_group_events":
	case secondResult[name] && pointee(last) != nil:
		x.data(in.Type, args[:last])
		x.access(args[last], pointee(last), recorded{Access: access.Access{Width: sizeOf(pointee(last), in.Node), Write: true}}, in)
	default:
		return false
	}
	return true
}

// secondResult holds the functions that store one through their last argument.
var secondResult = map[string]bool{"fract": true, "frexp": true, "lgamma_r": true, "modf": true, "remquo": true, "sincos": true}

// vectorAccess runs vloadN or vstoreN, or one of their forms for half.
func (x *run) vectorAccess(in *ir.Instr, p, offset value, elem *types.Type, write bool) bool {
	name, _, _ := strings.Cut(in.Name, "_rt")
	stem := strings.TrimRight(name, "0123456789")
	count, err := strconv.ParseInt(name[len(stem):], 10, 8)
	if err != nil {
		count = 1
	}
	size := sizeOf(elem, in.Node)
	if strings.HasSuffix(stem, "_half") {
		size = 2
	}
	if !elem.IsNumber() || count < 1 {
		return false
	}
	step := count
	if count == 3 && strings.HasSuffix(stem, "a_half") { // the aligned forms lie as a half3 does
		step = 4
	}
	x.access(x.move(p, offset, step*size), elem, recorded{Access: access.Access{Width: count * size, Write: write}}, in)
	return true
}

func (x *run) atomic(in *ir.Instr, args []value) {
	elem := in.Args[0].Type.Elem
	_, operation, _ := strings.Cut(strings.TrimSuffix(in.Name, "_explicit"), "_")
	a := recorded{Access: access.Access{Width: sizeOf(elem, in.Node), Write: operation != "load", Partial: true}, atomic: true}
	// Work-items' turns decide what an exchange leaves, and what any atomic function returns.
	a.ordered = elem.Kind == sig.Float || strings.Contains(operation, "xch") || strings.Contains(operation, "exchange") || operation == "store"
	x.access(args[0], elem, a, in)
	for i, v := range args[1:] {
		if t := in.Args[i+1].Type; t.Kind == sig.Pointer { // the expected value, of compare_exchange
			x.access(v, t.Elem, recorded{Access: access.Access{Width: sizeOf(t.Elem, in.Node), Write: true, Partial: true}}, in)
		} else {
			x.observe(v)
		}
	}
}

// asyncCopy records a copy as a loop over its elements. A stride applies on the side in global memory.
func (x *run) asyncCopy(in *ir.Instr, args []value) {
	if x.loops == access.MaxLoopDepth {
		panic(tooHard{})
	}
	x.hidesIDs()
	number := func(v value) access.Ref {
		if v.kind != integer {
			return x.opaque(access.Ulong)
		}
		return x.convert(v.node, access.Ulong)
	}
	outer, counter := x.scope, x.leaf(access.Counter, access.Ulong, int64(x.loops))
	more := x.apply(access.Less, counter, number(args[2]))
	strided := counter
	if len(args) == 5 {
		strided = x.apply(access.Mul, counter, number(args[3]))
	}
	x.push(more, true)
	x.push(more, false)
	for i, p := range args[:2] {
		elem, index := in.Args[i].Type.Elem, strided
		if elem.Space == types.Local {
			index = counter
		}
		size := sizeOf(elem, in.Node)
		x.access(x.move(p, integerValue(index), size), elem, recorded{Access: access.Access{Width: size, Write: i == 0}}, in)
	}
	x.scope = outer
}
