package main

import (
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A typeComparer compares types from two readings of a source. It remembers its verdict on each pair of
// structs, by their first fields, so that a struct which many kernels share is gone through once.
type typeComparer map[[2]*sigparse.Field]bool

func (c typeComparer) sameParam(a, b sigparse.Param) bool { return c.sameType(a.Type, b.Type) }

func (c typeComparer) sameType(a, b *sigparse.Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	return reflect.DeepEqual(withoutParts(*a), withoutParts(*b)) && c.sameType(a.Elem, b.Elem) && c.sameFields(a.Fields, b.Fields)
}

func withoutParts(t sigparse.Type) sigparse.Type {
	t.Elem, t.Fields = nil, nil
	return t
}

func (c typeComparer) sameFields(a, b []sigparse.Field) bool {
	if len(a) == 0 || len(b) == 0 {
		return len(a) == len(b)
	}
	pair := [2]*sigparse.Field{&a[0], &b[0]}
	same, known := c[pair]
	if !known {
		same = slices.EqualFunc(a, b, c.sameField)
		c[pair] = same
	}
	return same
}

func (c typeComparer) sameField(a, b sigparse.Field) bool {
	return a.Name == b.Name && a.Offset == b.Offset && a.Pos == b.Pos && c.sameType(a.Type, b.Type)
}
