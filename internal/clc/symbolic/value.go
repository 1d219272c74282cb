package symbolic

import (
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

type kind uint8

const (
	unknown kind = iota // data, or a pointer that isn't followed
	unset               // of a variable before its declaration, and of a pointer before its first value
	integer             // node
	float               // node holds its bits: only an argument or a constant
	vector              // of up to four integers, in lanes
	pointer             // node bytes into array
	null
	either   // a pointer that is the run's choice number array
	argument // a struct or a vector that lies at byte at of the parameter number array
	image    // array
	clampingSampler
	plainSampler // it leaves coordinates as they are
)

// A value is what is known of an instruction's result. That of a place in memory is a pointer to it.
type value struct {
	kind  kind
	array int32
	node  access.Ref
	at    int32
	lanes [4]access.Ref
}

func integerValue(node access.Ref) value { return value{kind: integer, node: node} }

// fresh returns a t that comes from data.
func (x *run) fresh(t *types.Type) value {
	if t.Kind == sig.Bool && !t.Inferred {
		return integerValue(x.convert(x.opaqueTruth(), integerType(t)))
	}
	if it := integerType(t); it != 0 {
		return integerValue(x.opaque(it))
	}
	return value{}
}

// observe notes that v flows into data, where it is no longer followed.
func (x *run) observe(v value) {
	switch v.kind {
	case pointer, image:
		x.arrays[v.array].Lost = true
	case either:
		c := x.choices[v.array]
		x.observeNode(c.cond)
		x.observe(c.a)
		x.observe(c.b)
	case integer:
		x.observeNode(v.node)
	case vector:
		for _, lane := range v.lanes {
			x.observeNode(lane)
		}
	}
}

func (x *run) observeNode(r access.Ref) {
	if !x.trial && x.deps[r] != 0 {
		x.observed = append(x.observed, r)
	}
}

// isVector reports whether t is a vector whose lanes are followed.
func isVector(t *types.Type) bool {
	return t.Kind == sig.Vector && t.Len <= len(value{}.lanes) && !t.Inferred && integerType(t.Elem) != 0
}

// part returns the t at a byte of an argument.
func (x *run) part(whole value, offset int64, t *types.Type) value {
	at := int64(whole.at) + offset
	scalar := func(t access.Type, at int64) access.Ref {
		return x.leaf(access.Scalar, t, access.Pair(int(whole.array), int(at)))
	}
	switch {
	case t.Inferred || t.Kind == sig.Bool || at < 0 || at > 1<<20:
	case integerType(t) != 0:
		return integerValue(scalar(integerType(t), at))
	case t.Kind == sig.Float && t.Size >= 4:
		return value{kind: float, node: scalar(access.Type(8*t.Size), at)}
	case isVector(t):
		v := value{kind: vector}
		for i := range t.Len {
			v.lanes[i] = scalar(integerType(t.Elem), at+int64(i*t.Elem.Size))
		}
		return v
	case t.Kind == sig.Struct, t.Kind == sig.Union, t.Kind == sig.Array, t.Kind == sig.Vector:
		return value{kind: argument, array: whole.array, at: int32(at)}
	}
	return x.fresh(t)
}

// lane returns a lane of an integer vector, or the integer itself. It is 0 for any other value.
func (v value) lane(i int) access.Ref {
	switch v.kind {
	case integer:
		return v.node
	case vector:
		return v.lanes[i]
	}
	return 0
}

// lanewise returns the t whose lanes f computes from those of the operands. If they aren't all integers, or
// vectors of them, the result is data.
func (x *run) lanewise(t *types.Type, operands []value, f func(lanes [3]access.Ref) access.Ref) value {
	var result value
	n := 1
	if isVector(t) {
		n = t.Len
	} else if integerType(t) == 0 {
		return x.data(t, operands)
	}
	for i := range n {
		var lanes [3]access.Ref
		for j, v := range operands {
			lanes[j] = v.lane(i)
			if lanes[j] == 0 || v.kind == vector && t.Kind != sig.Vector {
				return x.data(t, operands)
			}
		}
		result.lanes[i] = x.convert(f(lanes), integerType(t.Scalar()))
	}
	if t.Kind != sig.Vector {
		return integerValue(result.lanes[0])
	}
	result.kind = vector
	return result
}

// data returns a t that is computed from the operands in a way that isn't followed.
func (x *run) data(t *types.Type, operands []value) value {
	for _, v := range operands {
		x.observe(v)
	}
	return x.fresh(t)
}

// condition returns the truth of v != 0.
func (x *run) condition(v value) access.Ref {
	switch v.kind {
	case integer:
		return x.nonzero(v.node)
	case float:
		return x.not(x.apply(access.FloatEqual, v.node, x.constant(x.typeOf(v.node), 0)))
	case null:
		return x.truth(false)
	case either:
		c := x.choices[v.array]
		return x.nonzero(x.choose(c.cond, x.condition(c.a), x.condition(c.b)))
	case pointer:
		if a := x.arrays[v.array]; a.Kind != access.Argument {
			return x.truth(true)
		} else if x.is(v.node, 0) {
			return x.leaf(access.Present, access.Int, int64(a.Param))
		}
		x.observeNode(v.node)
	default:
		x.observe(v)
	}
	return x.opaqueTruth()
}

// mergeValues returns cond ? a : b.
func (x *run) mergeValues(cond access.Ref, a, b value) value {
	switch {
	case a == b, x.is(cond, 1):
		return a
	case x.is(cond, 0):
		return b
	case a.kind != b.kind || a.array != b.array:
		if merged, ok := x.mergePointers(cond, a, b); ok {
			return merged
		}
	case a.kind == pointer, a.kind == integer && x.typeOf(a.node) == x.typeOf(b.node):
		a.node = x.choose(cond, a.node, b.node)
		return a
	case a.kind == vector:
		for i := 0; i < len(a.lanes) && a.lanes[i] != 0; i++ {
			a.lanes[i] = x.choose(cond, a.lanes[i], b.lanes[i])
		}
		return a
	}
	x.observe(a)
	x.observe(b)
	x.observeNode(cond)
	return value{}
}

// settle turns an unknown integer into an opaque one, so that all its uses agree.
func (x *run) settle(v value, t *types.Type) value {
	if v.kind != unknown && v.kind != unset {
		return v
	}
	if !isVector(t) {
		return x.fresh(t)
	}
	v.kind = vector
	for i := range t.Len {
		v.lanes[i] = x.opaque(integerType(t.Elem))
	}
	return v
}
