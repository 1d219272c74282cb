// Package array holds numbers of a type that is known only at run time, and reads and writes them as .npy files and pictures.
package array

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// An Array is numbers in the host's byte order, with the last index running fastest.
type Array struct {
	Num   layout.Num
	Shape []int
	Data  []byte
}

// Some types of numbers.
var (
	Uint8   = layout.Num{Kind: sig.Uint, Size: 1}
	Uint16  = layout.Num{Kind: sig.Uint, Size: 2}
	Float32 = layout.Num{Kind: sig.Float, Size: 4}
	Float64 = layout.Num{Kind: sig.Float, Size: 8}
)

// GoType returns the type that holds a number.
func GoType(num layout.Num) reflect.Type {
	for _, v := range []any{int8(0), int16(0), int32(0), int64(0), uint8(0), uint16(0), uint32(0), uint64(0), float16.Float16(0), float32(0), float64(0)} {
		if t := reflect.TypeOf(v); layout.GoNum(t) == num {
			return t
		}
	}
	return reflect.TypeFor[bool]()
}

// Count returns the product of a shape's sizes. ok is false if one is negative, or the product is above limit.
func Count(shape []int, limit int) (n int, ok bool) {
	n = 1
	for _, size := range shape {
		if size < 0 || size > 0 && n > limit/size {
			return 0, false
		}
		n *= size
	}
	return n, true
}

// NewBytes returns zeros that are aligned for any device.
func NewBytes(n int) []byte { return layout.Bytes(layout.NewAligned(max(n, 1), 4096), n) }

// Len returns how many numbers there are.
func (a Array) Len() int { return len(a.Data) / a.Num.Size }

// At returns the bytes of the ith number.
func (a Array) At(i int) []byte { return a.Data[i*a.Num.Size:][:a.Num.Size] }

// Slice returns a Go slice of the numbers, with a's memory.
func (a Array) Slice() reflect.Value {
	return reflect.SliceAt(GoType(a.Num), unsafe.Pointer(unsafe.SliceData(a.Data)), a.Len())
}

// As returns a with numbers of another type, which must hold each exactly.
func (a Array) As(num layout.Num) (Array, error) {
	if num == a.Num {
		return a, nil
	}
	b := Array{num, a.Shape, NewBytes(a.Len() * num.Size)}
	for i := range a.Len() {
		if err := Exactly(b.At(i), num, a.At(i), a.Num); err != nil {
			return Array{}, fmt.Errorf("number %d: %w", i, err)
		}
	}
	return b, nil
}

// Round converts one number. A float may be rounded.
func Round(dst []byte, to layout.Num, src []byte, from layout.Num) error {
	return layout.Scalar(unsafe.Pointer(&dst[0]), to, unsafe.Pointer(&src[0]), from, true)
}

// Exactly converts one number, unless that would change it.
func Exactly(dst []byte, to layout.Num, src []byte, from layout.Num) error {
	if err := Round(dst, to, src, from); err != nil || to == from {
		return err
	}
	var back [8]byte
	if Round(back[:], from, dst, to) == nil && bytes.Equal(back[:from.Size], src[:from.Size]) {
		return nil
	}
	if x := Float(src, from); x == 0 || math.IsNaN(x) { // whose bits may differ
		return nil
	}
	return errors.New("the " + from.String() + " " + Text(src, from) + " has no exact " + to.String())
}

// Float returns the float64 that is nearest to a number.
func Float(src []byte, num layout.Num) (x float64) {
	_ = Round(BytesOf(&x), Float64, src, num) // none overflows
	return x
}

// BytesOf returns a number's memory.
func BytesOf[T int64 | uint64 | float64](x *T) []byte { return layout.Bytes(unsafe.Pointer(x), 8) }

// Value returns a copy of a number.
func Value(src []byte, num layout.Num) reflect.Value {
	v := reflect.New(GoType(num))
	copy(layout.Bytes(v.UnsafePointer(), num.Size), src)
	return v.Elem()
}

// Text spells a number.
func Text(src []byte, num layout.Num) string { return fmt.Sprint(Value(src, num).Interface()) }
