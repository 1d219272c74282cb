package layout

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// Components returns what t is a row of, and how many: an array's elements, the two parts of a complex number, or the
// fields of a struct of two to four like numbers, such as r3.Vec. For another type n is 0.
func Components(t reflect.Type) (elem reflect.Type, n int) {
	switch t.Kind() {
	case reflect.Array:
		return t.Elem(), t.Len()
	case reflect.Complex64:
		return reflect.TypeFor[float32](), 2
	case reflect.Complex128:
		return reflect.TypeFor[float64](), 2
	case reflect.Struct:
		if isVectorLike(t) {
			return t.Field(0).Type, t.NumField()
		}
	}
	return nil, 0
}

func isVectorLike(t reflect.Type) bool {
	if t.NumField() < 2 || t.NumField() > 4 {
		return false
	}
	first := GoNum(t.Field(0).Type)
	for f := range t.Fields() {
		isPadding := f.Name == "_" && f.Index[0] == 3
		if GoNum(f.Type) != first || f.Name == "_" && !isPadding {
			return false
		}
	}
	return first.IsNumber() && first.Kind != sig.Bool
}

// fieldNames returns the folded names of a struct's fields, or nil for another type.
func fieldNames(t reflect.Type) (names []string) {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			names = append(names, fold(fieldName(f)))
		}
	}
	return names
}

// checkFields refuses a struct whose names say that it isn't a vector of n numbers: its x, y and z are out of place, or
// a field with a meaning lies where a 3-vector has its padding, which a kernel may overwrite.
func checkFields(t reflect.Type, n int) error {
	names := fieldNames(t)
	x, y, z := slices.Index(names, "x"), slices.Index(names, "y"), slices.Index(names, "z")
	switch {
	case x >= 0 && y >= 0 && (x != 0 || y != 1 || z >= 0 && z != 2):
		return fmt.Errorf("the fields of %v stand in the order %s, but a vector's are x, y, z, w", t, strings.Join(names, ", "))
	case len(names) > n && !isPadding(fieldName(t.Field(n))):
		return fmt.Errorf("field %s of %v lies in the padding of a vector of three; declare a vector of four", t.Field(n).Name, t)
	}
	return nil
}

// A Lenient says how a vector is passed by value in other numbers than its own. Each goes by Scalar's rules.
type Lenient struct {
	From, To Num
	N        int
}

// MatchLeniently returns how t serves for the vector want, if it has the right number of numbers.
func MatchLeniently(t reflect.Type, want *sig.Type) (_ Lenient, ok bool) {
	elem, n := Components(t)
	if want.Kind != sig.Vector || n == 0 || n != want.Len && (want.Len != 3 || n != 4) || checkFields(t, want.Len) != nil {
		return Lenient{}, false
	}
	l := Lenient{GoNum(elem), DeviceNum(want.Elem), want.Len}
	return l, l.From.IsNumber()
}

// Store stores the value at src at dst.
func (l Lenient) Store(dst []byte, src unsafe.Pointer, mayRound bool) error {
	for i := range l.N {
		if err := Scalar(unsafe.Pointer(&dst[i*l.To.Size]), l.To, unsafe.Add(src, i*l.From.Size), l.From, mayRound); err != nil {
			return err
		}
	}
	return nil
}

// Conversion returns the codec that converts elements of one Go type to those of another, as Convert does. Both are
// numbers, or as many numbers in a row; three numbers also become four, as for a 3-vector.
func Conversion(from, to reflect.Type) (*Codec, error) {
	want := deviceTypeOf(to)
	if want == nil {
		return nil, fmt.Errorf("%v isn't a number or an array of numbers", to)
	}
	if a, b := fieldNames(from), fieldNames(to); a != nil && b != nil && strings.Join(a, "") != strings.Join(b, "") {
		return nil, fmt.Errorf("%v can't be converted to %v: the names of their fields differ", from, to)
	}
	if elem, n := Components(from); n == 3 && want.Len == 4 && GoNum(elem).IsNumber() && checkFields(to, 3) == nil {
		want.Kind, want.Len = sig.Vector, 3
	}
	codec, err := Match(from, want, true)
	if err != nil {
		return nil, fmt.Errorf("%v can't be converted to %v: %w", from, to, err)
	}
	return codec, nil
}

// deviceTypeOf returns the type with t's layout, if t is a number or a row of such types.
func deviceTypeOf(t reflect.Type) *sig.Type {
	if n := GoNum(t); n.IsNumber() {
		return &sig.Type{Kind: n.Kind, Name: n.String(), Size: n.Size, Align: n.Size}
	}
	elem, n := Components(t)
	if n == 0 || deviceTypeOf(elem) == nil {
		return nil
	}
	return &sig.Type{Kind: sig.Array, Name: t.String(), Elem: deviceTypeOf(elem), Len: n, Size: int(t.Size()), Align: t.Align()}
}
