package symbolic

import (
	"math"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// value runs an instruction that gives a value.
func (x *run) value(in *ir.Instr) value {
	switch in.Op {
	case ir.Const, ir.Measure:
		if t := integerType(in.Type); t != 0 && (in.Op == ir.Const || in.Int >= 0) {
			return integerValue(x.constant(t, in.Int))
		}
		return value{}
	case ir.Literal:
		if in.Name == "NULL" {
			return value{kind: null}
		}
		return value{}
	case ir.Load:
		return x.load(in.Args[0], in)
	case ir.Address, ir.Decay:
		return x.address(in.Args[0])
	case ir.And, ir.Or:
		return x.logical(in)
	case ir.Choose:
		return x.conditional(in)
	}
	var few [4]value
	args := few[:0]
	for i := range in.Args {
		args = append(args, x.arg(in, i))
	}
	switch in.Op {
	case ir.Convert:
		return x.conversion(in, args[0])
	case ir.Compose:
		return x.compose(in, args)
	case ir.Call:
		return x.call(in, args)
	case ir.Builtin:
		return x.builtin(in, args)
	case ir.Not:
		if in.Args[0].Type.Kind != sig.Vector && in.Args[0].Type.IsKnown() {
			return integerValue(x.not(x.condition(args[0])))
		}
	case ir.Negate:
		return x.lanewise(in.Type, args, func(l [3]access.Ref) access.Ref { return x.subtractFrom(0, l[0]) })
	case ir.Complement:
		return x.lanewise(in.Type, args, func(l [3]access.Ref) access.Ref { return x.subtractFrom(-1, l[0]) })
	default:
		return x.binary(in, args)
	}
	return x.data(in.Type, args)
}

func (x *run) subtractFrom(n int64, a access.Ref) access.Ref {
	return x.apply(access.Sub, x.constant(x.typeOf(a), n), a)
}

var operators = map[ir.Op]access.Op{
	ir.Add: access.Add, ir.Sub: access.Sub, ir.Mul: access.Mul, ir.Div: access.Div, ir.Rem: access.Rem,
	ir.Shl: access.Shl, ir.Shr: access.Shr, ir.BitAnd: access.And, ir.BitOr: access.Or, ir.BitXor: access.Xor,
}

func (x *run) binary(in *ir.Instr, args []value) value {
	switch {
	case in.Args[0].Type.Kind == sig.Pointer || in.Args[1].Type.Kind == sig.Pointer:
		return x.pointerOperator(in, args[0], args[1])
	case args[0].kind == float || args[1].kind == float:
		return x.floatOperator(in, args)
	case in.Op != ir.Shl && in.Op != ir.Shr && !types.Identical(in.Args[0].Type, in.Args[1].Type):
		return x.data(in.Type, args)
	}
	return x.lanewise(in.Type, args, func(l [3]access.Ref) access.Ref {
		if !in.Op.IsComparison() {
			return x.apply(operators[in.Op], l[0], l[1])
		}
		truth := x.compare(in.Op, access.Less, access.Equal, l[0], l[1])
		if in.Type.Kind == sig.Vector {
			return x.subtractFrom(0, truth) // all bits are set
		}
		return truth
	})
}

// compare spells one of C's comparisons with the two that a record has.
func (x *run) compare(op ir.Op, less, equal access.Op, a, b access.Ref) access.Ref {
	switch op {
	case ir.Eq:
		return x.apply(equal, a, b)
	case ir.Ne:
		return x.not(x.apply(equal, a, b))
	case ir.Lt:
		return x.apply(less, a, b)
	case ir.Gt:
		return x.apply(less, b, a)
	case ir.Le:
		return x.not(x.apply(less, b, a))
	}
	return x.not(x.apply(less, a, b))
}

// floatOperator follows comparisons of an argument with another, or with a constant.
func (x *run) floatOperator(in *ir.Instr, args []value) value {
	if !in.Op.IsComparison() || in.Type.Kind == sig.Vector {
		return value{}
	}
	for i, v := range args {
		if other := args[1-i]; v.kind != float && other.kind == float {
			args[i] = x.floatConstant(in.Args[i], x.typeOf(other.node))
		}
	}
	if args[0].kind != float || args[1].kind != float || x.typeOf(args[0].node) != x.typeOf(args[1].node) {
		return value{}
	}
	return integerValue(x.compare(in.Op, access.FloatLess, access.FloatEqual, args[0].node, args[1].node))
}

// floatConstant returns a constant's bits in a floating-point type, if a float holds it exactly. Any other
// would depend on whether the device has double.
func (x *run) floatConstant(in *ir.Instr, bits access.Type) value {
	if in.Op == ir.Convert && in.Type.Size >= 4 {
		in = in.Args[0]
	}
	f, err := float64(in.Int), error(nil)
	if in.Op == ir.Literal {
		f, err = strconv.ParseFloat(strings.TrimRight(in.Name, "fF"), 64)
	}
	switch {
	case in.Op != ir.Literal && (in.Op != ir.Const || in.Int < 0 || in.Int > 1<<24):
		return value{}
	case err != nil || float64(float32(f)) != f:
		return value{}
	case bits == access.Uint:
		return value{kind: float, node: x.constant(bits, int64(math.Float32bits(float32(f))))}
	}
	return value{kind: float, node: x.constant(bits, int64(math.Float64bits(f)))}
}

func (x *run) pointerOperator(in *ir.Instr, a, b value) value {
	if in.Op.IsComparison() {
		return x.comparePointers(in.Op, a, b)
	}
	if in.Type.Kind != sig.Pointer { // their difference
		if size := sizeOf(in.Args[0].Type.Elem, in.Node); in.Op == ir.Sub && sameArray(a, b) && size > 0 {
			bytes := x.convert(x.apply(access.Sub, a.node, b.node), access.Long)
			return integerValue(x.apply(access.Div, bytes, x.constant(access.Long, size)))
		}
		return x.data(in.Type, []value{a, b})
	}
	if in.Args[1].Type.Kind == sig.Pointer {
		a, b = b, a
	}
	size := sizeOf(in.Type.Elem, in.Node)
	if in.Op == ir.Sub {
		size = -size
	}
	return x.move(a, b, size)
}

// move returns a pointer that lies count elements further on. A size of 0 is one that isn't known.
func (x *run) move(p, count value, size int64) value {
	switch {
	case p.kind == either:
		c := x.choices[p.array]
		c.a, c.b = x.move(c.a, count, size), x.move(c.b, count, size)
		return x.addChoice(c)
	case p.kind != pointer:
		x.observe(count)
		return value{}
	case count.kind != integer || size == 0:
		x.observe(count)
		x.observeNode(p.node)
		p.node = x.opaque(access.Ulong)
	default:
		p.node = x.advance(p.node, count.node, size)
	}
	return p
}

func (x *run) comparePointers(op ir.Op, a, b value) value {
	isNull := func(v value) bool { return v.kind == null || v.kind == integer && x.is(v.node, 0) }
	if isNull(a) && (op == ir.Eq || op == ir.Ne) {
		a, b = b, a
	}
	switch {
	case sameArray(a, b):
		return integerValue(x.compare(op, access.Less, access.Equal, x.convert(a.node, access.Long), x.convert(b.node, access.Long)))
	case isNull(b) && op == ir.Ne:
		return integerValue(x.condition(a))
	case isNull(b) && op == ir.Eq:
		return integerValue(x.not(x.condition(a)))
	case a.kind == either || b.kind == either:
		x.observe(a)
		x.observe(b)
	}
	x.observeNode(a.node)
	x.observeNode(b.node)
	return integerValue(x.opaqueTruth())
}

func (x *run) conversion(in *ir.Instr, v value) value {
	from, to := in.Args[0].Type, in.Type
	switch {
	case to.Kind == sig.Void:
		return value{}
	case to.Inferred:
	case to.Kind == sig.Bool:
		return integerValue(x.convert(x.condition(v), integerType(to)))
	case to.Kind == sig.Pointer && x.alternatives(v) > 0:
		x.noteCast(v, to.Elem)
		return v
	case to.Kind == sig.Pointer && v.kind == integer && x.is(v.node, 0):
		return value{kind: null}
	case v.kind == float && to.Kind == sig.Float && to.Size >= from.Size, types.Identical(from, to):
		return v
	case from.Kind == sig.Bool && to.Kind == sig.Vector: // true becomes -1 there
	case v.kind == integer:
		x.noteID(in, v.node, to)
		return x.lanewise(to, []value{v}, func(l [3]access.Ref) access.Ref { return l[0] })
	}
	return x.data(to, []value{v})
}

// noteCast records what the compiler may assume of a pointer's address, now that it points to an elem.
func (x *run) noteCast(v value, elem *types.Type) {
	if v.kind == either {
		x.noteCast(x.choices[v.array].a, elem)
		x.noteCast(x.choices[v.array].b, elem)
	}
	if v.kind != pointer || x.arrays[v.array].Align == 0 {
		return
	}
	array := &x.arrays[v.array]
	if l, err := types.LayoutOf(elem, len(x.unit.File.Src.Tokens)); err != nil {
		array.Align = 0
	} else {
		array.Align = max(array.Align, int64(l.Align))
	}
}

// noteID records that an id must fit the type that it is converted to. A narrow type counts only if the id is
// declared with it, since a cast to one is a way of taking the low bits.
func (x *run) noteID(in *ir.Instr, id access.Ref, to *types.Type) {
	t := integerType(to.Scalar())
	op := x.nodes[x.unconverted(id)].Op
	_, declared := in.Node.(*syntax.Ident)
	switch {
	case op != access.GlobalID && op != access.GroupID && op != access.LocalID, t == 0, t.Bits() == 64:
	case t.Bits() == 32 && op == access.LocalID:
	case t.Bits() == 32, declared && in.Args[0].Op == ir.Builtin:
		x.record(recorded{Access: access.Access{Array: x.idType(t), Offset: x.unconverted(id), Width: 1}}, in)
	}
}

func (x *run) idType(t access.Type) int32 {
	size := int64(1) << t.Bits()
	if t.Signed() {
		size /= 2
	}
	for i, a := range x.arrays {
		if a.Kind == access.IDType && a.Size == size {
			return int32(i)
		}
	}
	return x.addArray(access.Array{Kind: access.IDType, Name: t.String(), Elem: 1, Size: size})
}

// compose makes a vector of integers from its parts.
func (x *run) compose(in *ir.Instr, args []value) value {
	if !isVector(in.Type) {
		return x.data(in.Type, args)
	}
	var lanes []access.Ref
	for i, v := range args {
		switch t := in.Args[i].Type; {
		case v.kind == integer && t.Kind != sig.Bool:
			x.noteID(in, v.node, in.Type)
			lanes = append(lanes, v.node)
		case v.kind == vector:
			lanes = append(lanes, v.lanes[:t.Len]...)
		case t.IsNumber():
			lanes = append(lanes, x.opaque(integerType(in.Type.Elem)))
		default:
			return x.data(in.Type, args)
		}
	}
	_, literal := in.Node.(*syntax.VectorLiteral)
	if len(lanes) != in.Type.Len && (len(lanes) != 1 || !literal) {
		return x.data(in.Type, args)
	}
	result := value{kind: vector}
	for i := range in.Type.Len {
		result.lanes[i] = x.convert(lanes[min(i, len(lanes)-1)], integerType(in.Type.Elem))
	}
	return result
}

// isScalar reports whether a value of type t decides a condition by itself, and not lane by lane.
func isScalar(t *types.Type) bool { return t.IsNumber() || t.Kind == sig.Pointer }

// logical runs && or ||.
func (x *run) logical(in *ir.Instr) value {
	if !isScalar(in.Args[0].Type) || !isScalar(in.Blocks[0].Result.Type) {
		return x.uncertain(in)
	}
	first := x.condition(x.arg(in, 0))
	goesOn := first
	if in.Op == ir.Or {
		goesOn = x.not(first)
	}
	second, _ := x.branch(goesOn, in.Blocks[0], nil)
	if in.Op == ir.Or {
		return integerValue(x.any(first, x.condition(second)))
	}
	return integerValue(x.all(first, x.condition(second)))
}

// conditional runs ?:.
func (x *run) conditional(in *ir.Instr) value {
	if !isScalar(in.Args[0].Type) {
		return x.uncertain(in)
	}
	cond := x.condition(x.arg(in, 0))
	a, b := x.branch(cond, in.Blocks[0], in.Blocks[1])
	return x.mergeValues(cond, a, b)
}

// uncertain runs an operator whose condition is or may be a vector, so that any of its blocks may run.
func (x *run) uncertain(in *ir.Instr) value {
	x.observe(x.arg(in, 0))
	for _, b := range in.Blocks {
		if !x.dead() {
			v, _ := x.branch(x.opaqueTruth(), b, nil)
			x.observe(v)
		}
	}
	return value{}
}
