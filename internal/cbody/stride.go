package cbody

import (
	"strconv"
	"strings"
)

// Stride is sigparse.Stride, which documents it.
type Stride struct {
	Times  int32
	Param  int16
	Global int8
}

var unit = Stride{Times: 1}

// linear is what is known of an integer or a pointer as a sum of products. Zero Strides are not known.
type linear struct {
	factor  Stride    // the value itself, if it is such a product
	strides [3]Stride // how it grows with each global id
	added   bool      // something has been added within the row, which a subtraction may take back
	product bool      // it is an id times factors, with nothing added
}

func literal(text string) linear {
	n, err := strconv.ParseInt(strings.TrimRight(text, "uUlL"), 0, 32)
	if err != nil {
		return linear{}
	}
	return linear{factor: Stride{Times: int32(n)}}
}

func (s Stride) constant() bool { return s.Param == 0 && s.Global == 0 }

func (s Stride) times(t Stride) Stride {
	n := int64(s.Times) * int64(t.Times)
	if n == 0 || n != int64(int32(n)) || !s.constant() && !t.constant() {
		return Stride{}
	}
	return Stride{int32(n), s.Param + t.Param, s.Global + t.Global}
}

func multiply(a, b value) linear {
	if b.product {
		a, b = b, a
	}
	if !a.product {
		return linear{factor: a.factor.times(b.factor)}
	}
	l := linear{product: true}
	for d, s := range a.strides {
		l.strides[d] = s.times(b.factor)
	}
	return l
}

// add returns a+b or a-b. A stride is dropped if what is added visibly leads to another id's row.
func add(a, b value, minus bool) (l linear) {
	l.added = true
	for d := range l.strides {
		s, other := a.strides[d], b
		if a.dims&(1<<d) == 0 {
			s, other = b.strides[d], a
		}
		wholeRow := other.factor.Times >= s.Times && other.factor.Param == s.Param && other.factor.Global == s.Global
		if other.dims&(1<<d) == 0 && s != unit && !wholeRow && (!minus || a.dims&(1<<d) != 0 && a.added) {
			l.strides[d] = s
		}
	}
	return l
}

// noteStrides keeps the strides on which all of a parameter's accesses agree.
func (f *facts) noteStrides(strides [3]Stride) {
	for d, s := range strides {
		if f.touched && s != f.strides[d] {
			s = Stride{}
		}
		f.strides[d] = s
	}
	f.touched = true
}
