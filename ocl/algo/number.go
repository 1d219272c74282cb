package algo

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// A number is the type of an array's elements, as kernels/number.cl has it.
type number struct {
	layout.Num
	// complex says that an element is two of Num.
	complex bool
}

var (
	float32s = number{Num: layout.Num{Kind: sig.Float, Size: 4}}
	float64s = number{Num: layout.Num{Kind: sig.Float, Size: 8}}
	uint64s  = number{Num: layout.Num{Kind: sig.Uint, Size: 8}}
)

// numberOf returns the zero value if t is no number.
func numberOf(t reflect.Type) number {
	if k := t.Kind(); k == reflect.Complex64 || k == reflect.Complex128 {
		return number{layout.Num{Kind: sig.Float, Size: int(t.Size()) / 2}, true}
	}
	return number{Num: layout.GoNum(t)}
}

func (a *array) number() number { return numberOf(a.mem.Elem) }

func (n number) isFloat() bool { return n.Kind == sig.Float }
func (n number) isHalf() bool  { return n.isFloat() && n.Size == 2 }

func (n number) bytes() int {
	if n.complex {
		return 2 * n.Size
	}
	return n.Size
}

var integerNames = map[int]string{1: "char", 2: "short", 4: "int", 8: "long"}

// name returns OpenCL C's.
func (n number) name() string {
	name := integerNames[n.Size]
	switch n.Kind {
	case sig.Uint:
		name = "u" + name
	case sig.Float:
		name = map[int]string{2: "half", 4: "float", 8: "double"}[n.Size]
	case sig.Bool:
		name = "bool"
	}
	if n.complex {
		name += "2"
	}
	return name
}

// unsigned returns the type whose sums and products have the same bits, so that the two can share a program.
func (n number) unsigned() number {
	if n.Kind == sig.Int {
		n.Kind = sig.Uint
	}
	return n
}

// sums returns the type in which kernels/sum.cl adds.
func (n number) sums() number {
	n.Size = max(n.Size, 4)
	return n.unsigned()
}

// wide returns the device's most precise type.
func (e *engine) wide() number {
	if e.dev.Info.Double {
		return float64s
	}
	return float32s
}

// canCompute returns an error if the device lacks the type.
func (e *engine) canCompute(n number) error {
	if n.isFloat() && n.Size == 8 && !e.dev.Info.Double {
		return fmt.Errorf("%s has no double precision; use float32: %w", e.dev.Info.Name, errors.ErrUnsupported)
	}
	return nil
}

// A cargo is a type whose values are only moved, as kernels/cargo.cl has it: some units of a size.
type cargo struct{ unit, units int }

func cargoOf(t reflect.Type) cargo { return cargo{t.Align(), int(t.Size()) / t.Align()} }

func (c cargo) bytes() int { return c.unit * c.units }
