package algo

import (
	"cmp"
	"reflect"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl"
)

// A precision is the types that a call's numbers take if they have none of their own:
// a float64, a complex128 or an int by value, and whatever is wrapped in ocl.Convert.
type precision struct {
	// Each is the widest among the other arrays' numbers, or zero if those have none.
	float, integer number
	// allNarrowIntegers says that the arrays and the result hold nothing but integers of up to 32 bits.
	allNarrowIntegers bool
}

// precisionOf returns that of a call. result is the type that it returns, or nil.
func (e *engine) precisionOf(vars []variable, result reflect.Type) precision {
	var p precision
	for _, v := range vars {
		if v.role == perElement && !v.convert {
			p.widen(v.typ)
		}
	}
	all := p
	if result != nil {
		all.widen(result)
	}
	p.allNarrowIntegers = all.float == number{} && all.integer.Size == 4
	p.float = cmp.Or(p.float, all.float, e.wide())
	return p
}

func (p *precision) widen(t reflect.Type) {
	n := number{Num: numberOf(t).Num}
	switch {
	case t.Kind() == reflect.Array:
		p.widen(t.Elem())
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" {
				p.widen(f.Type)
			}
		}
	case n.isFloat():
		n.Size = max(n.Size, p.float.Size, 4)
		p.float = n
	case n.Kind != sig.Bool:
		if n.Size < 4 { // C computes with these as ints
			n.Kind, n.Size = sig.Int, 4
		}
		if n.Size > p.integer.Size || n.Size == p.integer.Size && n.Kind == sig.Int {
			p.integer = n
		}
	}
}

// of returns the type that a number takes.
func (p precision) of(n number) number {
	switch {
	case n.isFloat():
		n.Size = p.float.Size
	case n.Kind != sig.Bool && p.integer != number{}:
		n = p.integer
	}
	return n
}

// settle gives a variable that is passed by value the call's precision, if it has none of its own.
func (p precision) settle(v *variable) {
	switch value := v.arg.(type) {
	case float64:
		v.convert = true
	case complex128:
		v.convert = true
		if p.float == float32s {
			v.arg = ocl.Convert(value)
		}
	case int: // it stays signed, whatever the arrays are
		v.isNarrowInt = v.typ.Kind() == reflect.Int && p.allNarrowIntegers && value == int(int32(value))
	}
}
