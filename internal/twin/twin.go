// Package twin converts between an internal type and its public twin.
//
// Internal packages never import public ones, and go doc shows nothing of a type that is only an alias. So
// a struct that both sides need is declared on both, field for field. Go's own conversion takes that only if
// no field is itself such a twin; As takes the rest. The public package's test holds each pair to Check.
package twin

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// As returns v as a To, which must be From's twin. Nothing is copied but v itself.
func As[To, From any](v From) To {
	if unsafe.Sizeof(v) != unsafe.Sizeof(*new(To)) {
		panic(Check[To, From]())
	}
	return *(*To)(unsafe.Pointer(&v))
}

// Check returns the first difference between two types, or nil if they are twins: their fields have the
// same names, tags and order, and are twins themselves. A field may be unexported on one side.
func Check[A, B any]() error {
	return check(reflect.TypeFor[A](), reflect.TypeFor[B](), map[[2]reflect.Type]bool{})
}

func check(a, b reflect.Type, seen map[[2]reflect.Type]bool) error {
	if a == b || seen[[2]reflect.Type{a, b}] {
		return nil
	}
	seen[[2]reflect.Type{a, b}] = true
	differ := fmt.Errorf("%v and %v are not twins", a, b)
	if a.Kind() != b.Kind() || a.Size() != b.Size() {
		return differ
	}
	switch a.Kind() {
	case reflect.Interface, reflect.Func, reflect.Chan:
		return differ
	case reflect.Map:
		if a.Key() != b.Key() {
			return differ
		}
		return check(a.Elem(), b.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return check(a.Elem(), b.Elem(), seen)
	case reflect.Struct:
		if a.NumField() != b.NumField() {
			return differ
		}
		for i := range a.NumField() {
			x, y := a.Field(i), b.Field(i)
			if !strings.EqualFold(x.Name, y.Name) || x.IsExported() && y.IsExported() && x.Tag != y.Tag {
				return fmt.Errorf("%w: field %s differs from %s", differ, x.Name, y.Name)
			}
			if err := check(x.Type, y.Type, seen); err != nil {
				return err
			}
		}
	}
	return nil
}
