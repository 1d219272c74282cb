package algo

import (
	"math"
	"reflect"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl"
)

// A precision is the types that a call's numbers take if they have none of their own:
// a float64, a complex128 or an int by value, and whatever is wrapped in ocl.Convert.
type precision struct {
	// Each is the widest among the other arrays' numbers, or zero if those have none.
	float, integer number
}

// precisionOf returns that of a call. result is the type that it returns, or nil.
func (e *engine) precisionOf(vars []variable, result reflect.Type) precision {
	var p precision
	for _, v := range vars {
		if v.role == perElement && !v.convert {
			p.widen(v.typ)
		}
	}
	if p.float == (number{}) && result != nil {
		var ofResult precision
		ofResult.widen(result)
		p.float = ofResult.float
	}
	if p.float == (number{}) {
		p.float = e.wide()
	}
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

// settle decides whether a variable that is passed by value takes the call's precision.
// An int that wouldn't fit stays a long.
func (p precision) settle(v *variable) {
	switch value := v.arg.(type) {
	case float64:
		v.convert = true
	case complex128:
		v.convert = true
		if p.float == float32s {
			v.arg = ocl.Convert(value)
		}
	case int:
		v.convert = v.typ.Kind() == reflect.Int && p.holds(value)
	}
}

func (p precision) holds(n int) bool {
	switch {
	case p.integer.Kind == sig.Uint:
		return n >= 0 && (p.integer.Size == 8 || n <= math.MaxUint32)
	case p.integer.Size == 4:
		return n == int(int32(n))
	}
	return true
}
