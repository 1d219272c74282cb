package access

import (
	"math"
	"math/bits"
)

// An Outcome says how far the result of an operator can be trusted.
type Outcome uint8

// The outcomes.
const (
	Defined Outcome = iota
	// Overflowed says that signed arithmetic left its type. The result is the wrapped one, but a compiler may
	// do anything.
	Overflowed
	// Unspecified says that there is no telling, as after a division by zero.
	Unspecified
)

// Apply computes a node that has two operands, from their values. A's type is given, for comparisons.
func (n Node) Apply(a, b int64, operands Type) (int64, Outcome) {
	t := n.Type
	switch n.Op {
	case Add:
		sum := a + b
		return t.checked(sum, (sum > a) != (b > 0))
	case Sub:
		difference := a - b
		return t.checked(difference, (difference < a) != (b > 0))
	case Mul24:
		if narrow := Type(24 * (t / 32)); narrow.Wrap(a) != a || narrow.Wrap(b) != b {
			return 0, Unspecified
		}
		return t.checked(a*b, false)
	case Mul:
		return t.checked(a*b, productOverflows(a, b))
	case Div, Rem:
		return n.divide(a, b)
	case Shl:
		return t.Wrap(a << (b & int64(t.Bits()-1))), Defined
	case Shr:
		if count := b & int64(t.Bits()-1); !t.Signed() {
			return int64(uint64(a) >> count), Defined
		}
		return a >> (b & int64(t.Bits()-1)), Defined
	case And, All:
		return a & b, Defined
	case Or, Any:
		return a | b, Defined
	case Xor:
		return a ^ b, Defined
	case Min, Max:
		if t.less(a, b) == (n.Op == Min) {
			return a, Defined
		}
		return b, Defined
	case Less:
		return Truth(operands.less(a, b)), Defined
	case Equal:
		return Truth(a == b), Defined
	case Grow, Shrink:
		return n.scale(a, b)
	}
	return n.compareFloats(a, b, operands)
}

// Truth returns 1 or 0.
func Truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (t Type) less(a, b int64) bool {
	if t == Ulong {
		return uint64(a) < uint64(b)
	}
	return a < b
}

// checked wraps a result, which may have left 64 bits already. Narrow types are computed as int.
func (t Type) checked(n int64, left64 bool) (int64, Outcome) {
	wrapped := t.Wrap(n)
	if t == Int && wrapped != n || t == Long && left64 {
		return wrapped, Overflowed
	}
	return wrapped, Defined
}

func productOverflows(a, b int64) bool {
	high, low := bits.Mul64(uint64(a), uint64(b))
	high -= uint64(a>>63&b + b>>63&a) // the signed product's upper half
	return int64(high) != int64(low)>>63
}

func (n Node) divide(a, b int64) (int64, Outcome) {
	if b == 0 || b == -1 && n.Type.Signed() && a == n.Type.Wrap(1<<(n.Type.Bits()-1)) {
		return 0, Unspecified
	}
	quotient := a / b
	if n.Type == Ulong {
		quotient = int64(uint64(a) / uint64(b))
	}
	if n.Op == Div {
		return quotient, Defined
	}
	return a - quotient*b, Defined
}

func (n Node) scale(a, rounds int64) (int64, Outcome) {
	if a < 0 {
		return 0, Unspecified
	}
	for ; rounds > 0 && a != 0; rounds-- {
		if n.Op == Shrink {
			a /= n.N
			continue
		}
		if productOverflows(a, n.N) || n.Type.Wrap(a*n.N) != a*n.N {
			return 0, Unspecified
		}
		a *= n.N
	}
	return a, Defined
}

func (n Node) compareFloats(a, b int64, operands Type) (int64, Outcome) {
	var x [2]float64
	for i, pattern := range [...]int64{a, b} {
		x[i] = math.Float64frombits(uint64(pattern))
		if operands.Bits() == 32 {
			x[i] = float64(math.Float32frombits(uint32(pattern)))
		}
		// Devices may flush what is tiny to zero, and compilers may assume that all numbers are finite.
		if size := math.Abs(x[i]); size != 0 && !(size > 0x1p-120 && size <= math.MaxFloat32) {
			return 0, Unspecified
		}
	}
	if n.Op == FloatLess {
		return Truth(x[0] < x[1]), Defined
	}
	return Truth(x[0] == x[1]), Defined
}
