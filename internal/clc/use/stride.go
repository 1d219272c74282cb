package use

import "github.com/oclrun/oclrun/internal/clc/sig"

var unit = sig.Stride{Times: 1}

// linear is what is known of an integer or a pointer as a sum of products. Zero Strides are not known.
type linear struct {
	factor  sig.Stride    // the value itself, if it is such a product
	strides [3]sig.Stride // how it grows with each global id
	added   bool          // something has been added within the row, which a subtraction may take back
	product bool          // it is an id times factors, with nothing added
}

func isConstant(s sig.Stride) bool { return s.Param == 0 && s.Global == 0 }

func times(s, t sig.Stride) sig.Stride {
	n := int64(s.Times) * int64(t.Times)
	if n == 0 || n != int64(int32(n)) || !isConstant(s) && !isConstant(t) {
		return sig.Stride{}
	}
	return sig.Stride{Times: int32(n), Param: s.Param + t.Param, Global: s.Global + t.Global}
}

func multiply(a, b value) linear {
	if b.product {
		a, b = b, a
	}
	if !a.product {
		return linear{factor: times(a.factor, b.factor)}
	}
	l := linear{product: true}
	for d, s := range a.strides {
		l.strides[d] = times(s, b.factor)
	}
	return l
}

// add returns a+b or a-b.
func add(a, b value, minus bool) linear {
	l := linear{added: true}
	for d := range l.strides {
		moving, other := a, b
		swapped := a.dims&(1<<d) == 0
		if swapped {
			moving, other = b, a
		}
		switch s := moving.strides[d]; {
		case other.dims&(1<<d) != 0: // both depend on the id
		case s == unit: // a row of one element has no room for anything more
		case other.factor.Times >= s.Times && other.factor.Param == s.Param && other.factor.Global == s.Global:
			// A whole row or more is added, which leads to another id's.
		case minus && (swapped || !a.added): // it leads to an earlier row
		default:
			l.strides[d] = s
		}
	}
	return l
}

// noteStrides keeps the strides on which all of a parameter's accesses agree.
func (f *facts) noteStrides(strides [3]sig.Stride) {
	for d, s := range strides {
		if f.touched && s != f.strides[d] {
			s = sig.Stride{}
		}
		f.strides[d] = s
	}
	f.touched = true
}
