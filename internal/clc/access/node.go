package access

import (
	"encoding/json"
	"errors"
	"strconv"
)

// A Ref is the index of a node.
type Ref int32

// A Node is an integer expression. Op says which of its operands A, B and C, and of the number N, it has.
type Node struct {
	Op      Op
	Type    Type
	A, B, C Ref
	N       int64
}

// An Op is a kind of node. Operands have the node's type unless said otherwise, and the arithmetic is C's.
type Op uint8

// The kinds of node. Their numbers are stored in bundles.
const (
	Const Op = iota // N, wrapped as Type has it
	// Opaque is a value that comes from data. N numbers it, and its low byte counts the loops around it: it
	// may be another in each of their rounds.
	Opaque
	Counter // counts the rounds of the loop that has N loops around it

	Scalar    // what lies at byte N%2³² of the value of parameter N/2³²
	Present   // 1 unless the pointer parameter N is null
	ImageSize // along axis N%2³² of the image parameter N/2³²

	// The work-item functions, for dimension N.
	GlobalID
	LocalID
	GroupID
	GlobalSize
	NumGroups
	LocalSize
	GlobalOffset
	WorkDim

	Convert // A, of any type
	Not     // 1 if the truth A is 0. A truth is an Int that is 0 or 1

	Add
	Sub
	Mul
	Mul24 // Mul if both fit in 24 bits, and otherwise anything
	Div
	Rem
	Shl // B has any type
	Shr
	And
	Or
	Xor
	Min
	Max
	Less  // the truth of A < B, which have one type
	Equal // likewise
	All   // of the truths A and B; B counts only if A is 1
	Any   // B counts only if A is 0
	// Grow and Shrink are A after it has been multiplied or divided by N, which is at least 2, for each of the
	// rounds that the Counter B has counted. Nothing is known of them for a negative A.
	Grow
	Shrink
	// FloatLess and FloatEqual compare floating-point numbers, which A and B hold as the bits of a float, if
	// they have 32, or else of a double.
	FloatLess
	FloatEqual

	Select // B if the truth A is 1, else C

	numOps
)

// Operands returns how many operands a node of this kind has.
func (op Op) Operands() int {
	switch {
	case op < Convert:
		return 0
	case op < Add:
		return 1
	case op < Select:
		return 2
	}
	return 3
}

// IsTruth reports whether a node of this kind is always 0 or 1.
func (op Op) IsTruth() bool {
	switch op {
	case Present, Not, Less, Equal, All, Any, FloatLess, FloatEqual:
		return true
	}
	return false
}

// Pair packs two numbers into a node's N, as Scalar and ImageSize have it.
func Pair(param, at int) int64 { return int64(param)<<32 | int64(at) }

// Unpair undoes Pair.
func (n Node) Unpair() (param, at int) { return int(n.N >> 32), int(uint32(n.N)) }

// A Type is an integer type: its number of bits, negated if it is signed.
type Type int8

// The types that rules name. An offset is a Ulong, which wraps as an address does, and is read as signed.
const (
	Int   Type = -32
	Uint  Type = 32
	Long  Type = -64
	Ulong Type = 64
)

// Bits returns the type's width.
func (t Type) Bits() int { return max(int(t), -int(t)) }

// Signed reports whether the type has negative values.
func (t Type) Signed() bool { return t < 0 }

// Wrap returns n converted to t. A Ulong is held as its bits.
func (t Type) Wrap(n int64) int64 {
	shift := uint(64-t.Bits()) & 63
	if t.Signed() {
		return n << shift >> shift
	}
	return int64(uint64(n) << shift >> shift)
}

// String returns OpenCL C's name for the type.
func (t Type) String() string {
	name := map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}[t.Bits()]
	if t.Signed() {
		return name
	}
	return "u" + name
}

// Deps is a set of the things that a node depends on, apart from scalar arguments. A node without any is
// uniform: a launch's arguments alone give its value.
type Deps uint32

// The members of the set. Those for ids and for the grid's size are shifted by the dimension.
const (
	GlobalIDDep Deps = 1 << 0
	LocalIDDep  Deps = 1 << 3
	GroupIDDep  Deps = 1 << 6
	GridDep     Deps = 1 << 9  // the global size or the number of groups
	GeometryDep Deps = 1 << 12 // the local size, the offset or the number of dimensions
	OpaqueDep   Deps = 1 << 13

	firstCounterDep Deps = 1 << 16

	AnyIDDep      = GridDep - 1
	AnyCounterDep = (1<<MaxLoopDepth - 1) * firstCounterDep
)

// IDDep returns the ids of one dimension.
func IDDep(dim int) Deps { return (GlobalIDDep | LocalIDDep | GroupIDDep) << dim }

// CounterDep returns the counter of the loop that has depth loops around it.
func CounterDep(depth int) Deps { return firstCounterDep << depth }

// OwnDeps returns what a node depends on, its operands aside.
func (n Node) OwnDeps() Deps {
	switch n.Op {
	case Opaque:
		return OpaqueDep | (CounterDep(int(uint8(n.N))) - firstCounterDep)
	case Counter:
		return CounterDep(int(n.N))
	case GlobalID:
		return GlobalIDDep << n.N
	case LocalID:
		return LocalIDDep << n.N
	case GroupID:
		return GroupIDDep << n.N
	case GlobalSize:
		return GridDep << n.N
	case NumGroups:
		return GridDep<<n.N | GeometryDep
	case LocalSize, GlobalOffset, WorkDim:
		return GeometryDep
	}
	return 0
}

// MarshalJSON gives the node as [Op, Type, A, B, C, N].
func (n Node) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for _, field := range [...]int64{int64(n.Op), int64(n.Type), int64(n.A), int64(n.B), int64(n.C), n.N} {
		text = append(strconv.AppendInt(text, field, 10), ',')
	}
	text[len(text)-1] = ']'
	return text, nil
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (n *Node) UnmarshalJSON(text []byte) error {
	var f [6]int64
	if err := json.Unmarshal(text, &f); err != nil {
		return err
	}
	*n = Node{Op(f[0]), Type(f[1]), Ref(f[2]), Ref(f[3]), Ref(f[4]), f[5]}
	if f != [...]int64{int64(n.Op), int64(n.Type), int64(n.A), int64(n.B), int64(n.C), n.N} {
		return errors.New("a field of a node is out of range")
	}
	return nil
}
