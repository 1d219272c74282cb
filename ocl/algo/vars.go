package algo

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/matrix"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Vars gives the names in a text their values.
//
// A slice, a pointer, a gonum or linalg matrix or a buffer is an array, and its name stands for its element i. The
// arrays of a call have one length. ocl.In, ocl.Out and ocl.Convert work as in ocl.Run. Any other value, such as a number or a
// struct, is the same for all elements. A float64, a complex128 or an int takes the arrays' precision.
type Vars map[string]any

// Scalar makes a buffer of one element a value that is the same for all elements, so that Map and Reduce can use
// what a function such as DotInto has left there, with no wait.
func Scalar[T any](b *buffers.Buffer[T]) any { return scalarBuffer{b} }

type scalarBuffer struct{ buffer rt.Resident }

// A role is how a variable gives each element its value.
type role byte

const (
	byValue     role = iota
	perElement       // it is an array
	firstOfMany      // it is from Scalar
)

// A variable is one of the Vars.
type variable struct {
	name string
	arg  any // for the kernel
	role role
	// typ is its type, or that of its elements.
	typ reflect.Type
	// convert says that it takes the precision of the arrays that don't.
	convert bool
	// isNarrowInt says that it is a Go int which the texts get as OpenCL's.
	isNarrowInt bool
	// sameHalves names an earlier variable that is the same array of halves, if there is one.
	sameHalves string

	n          int     // of an array
	rows, cols int     // of a matrix
	mem        *rt.Mem // of a buffer
}

// variablesOf describes vars, in the order of their names.
func variablesOf(vars Vars) ([]variable, error) {
	list := make([]variable, 0, len(vars))
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		v := variable{name: name, arg: vars[name]}
		if err := v.describe(); err != nil {
			return nil, fmt.Errorf("variable %q: %w", name, err)
		}
		if i := slices.IndexFunc(list, v.isSameArray); i >= 0 && v.isHalf() {
			v.sameHalves = list[i].name
		}
		list = append(list, v)
	}
	return list, nil
}

// isSameArray reports whether w is the same slice or the same part of a buffer, with no wrapper.
func (v *variable) isSameArray(w variable) bool {
	if v.role != perElement || w.role != perElement || v.typ != w.typ {
		return false
	}
	if v.mem != nil && w.mem != nil {
		return v.mem.Overlaps(w.mem) && v.mem.Offset == w.mem.Offset
	}
	a, b := reflect.ValueOf(v.arg), reflect.ValueOf(w.arg)
	return a.Kind() == reflect.Slice && b.Kind() == reflect.Slice && a.Pointer() == b.Pointer()
}

func (v *variable) describe() (err error) {
	defer matrix.Recover(&err, "it")
	value := v.arg
	if wrapped, ok := value.(ocl.Arg); ok {
		var wrap plan.Wrap
		value, wrap = plan.Arg(wrapped).Unwrap()
		v.convert = wrap&plan.Convert != 0
	}
	r := reflect.ValueOf(value)
	if value == nil || r.Kind() == reflect.Pointer && r.IsNil() {
		return errors.New("it has no value; pass a number, a slice, a matrix or a buffer")
	}
	v.role = perElement
	switch value := value.(type) {
	case scalarBuffer:
		return v.describeScalar(value.buffer)
	case rt.Resident:
		return v.describeBuffer(value)
	case mat.Matrix:
		v.describeMatrix(value, reflect.TypeFor[float64]())
	case mat.CMatrix:
		v.describeMatrix(value, reflect.TypeFor[complex128]())
	default:
		if plan.IsRows(r.Type()) {
			return v.describeRows(r)
		}
		if m, err := rt.MatrixOf(value); m != nil || err != nil {
			return v.describeResidentMatrix(m, err)
		}
		v.describeHost(r)
	}
	return layout.Plain(v.typ)
}

func (v *variable) describeBuffer(buffer rt.Resident) (err error) {
	if v.mem, err = rt.HandleOf(buffer).Mem(); err != nil {
		return err
	}
	if v.mem.Image != nil {
		return errors.New("it is an image; pass a buffer, or use ocl.Run")
	}
	v.typ, v.convert = v.mem.Elem, false
	v.n = v.mem.Size / int(v.typ.Size())
	return nil
}

func (v *variable) describeScalar(buffer rt.Resident) error {
	v.arg, v.role = buffer, firstOfMany
	if err := v.describeBuffer(buffer); err != nil {
		return err
	}
	if v.n != 1 {
		return fmt.Errorf("algo.Scalar takes a buffer of one element, not of %d; use View", v.n)
	}
	return nil
}

func (v *variable) describeMatrix(m interface{ Dims() (int, int) }, elem reflect.Type) {
	v.rows, v.cols = m.Dims()
	v.typ, v.n = elem, v.rows*v.cols
}

func (v *variable) describeResidentMatrix(m *rt.Matrix, err error) error {
	if err == nil {
		v.mem, v.convert = m.Mem, false
		v.describeMatrix(m, m.Mem.Elem)
	}
	return err
}

func (v *variable) describeRows(rows reflect.Value) (err error) {
	if v.cols, err = plan.ColumnsOf(rows); err != nil {
		return err
	}
	v.rows, v.n, v.typ = rows.Len(), rows.Len()*v.cols, rows.Type().Elem().Elem()
	return layout.Plain(v.typ)
}

func (v *variable) describeHost(r reflect.Value) {
	switch t := r.Type(); {
	case t.Kind() == reflect.Slice:
		v.typ, v.n = t.Elem(), r.Len()
	case t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Array:
		v.typ, v.n = t.Elem().Elem(), t.Elem().Len()
	case t.Kind() == reflect.Pointer:
		v.typ, v.n = t.Elem(), 1
	case hasBool(t):
		v.role, v.typ, v.arg = byValue, t, asParam(r.Interface())
	default:
		v.role, v.typ = byValue, t
	}
}

// commonLength returns the arrays' length.
func commonLength(vars []variable) (int, error) {
	var first, firstMatrix *variable
	for i := range vars {
		v := &vars[i]
		if v.role != perElement {
			continue
		}
		if first == nil {
			first = v
		}
		if v.n != first.n {
			return 0, fmt.Errorf("%s has %d elements, but %s has %d; pass arrays of one length", v.name, v.n, first.name, first.n)
		}
		if min(v.rows, v.cols) <= 1 { // a vector, whether it lies or stands
			continue
		}
		if firstMatrix == nil {
			firstMatrix = v
		}
		if m := firstMatrix; v.rows != m.rows {
			return 0, fmt.Errorf("%s is %d×%d, but %s is %d×%d; pass matrices of one shape", v.name, v.rows, v.cols, m.name, m.rows, m.cols)
		}
	}
	if first == nil {
		return 0, errors.New("there is no array among the Vars; pass a slice, a matrix or a buffer")
	}
	return first.n, nil
}

// onHost reports whether some variable is a host array.
func onHost(vars []variable) bool {
	return slices.ContainsFunc(vars, func(v variable) bool { return v.role == perElement && v.mem == nil })
}

// shareMemory reports whether two buffers overlap.
func shareMemory(vars []variable) bool {
	for i, v := range vars {
		for _, w := range vars[:i] {
			if v.mem != nil && w.mem != nil && v.mem.Overlaps(w.mem) {
				return true
			}
		}
	}
	return false
}
