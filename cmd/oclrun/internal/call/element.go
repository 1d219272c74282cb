package call

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// An element says where the numbers of one of a kernel's types lie.
type element struct {
	size   int
	fields []field
	// shape is that of the numbers: none for one, and [4] for a float4.
	shape []int
}

type field struct {
	offset int
	num    layout.Num
}

func elementOf(t *sig.Type) (element, error) {
	e := element{size: max(t.Size, 1)}
	if err := e.add(t, 0); err != nil {
		return e, err
	}
	if len(e.fields) == 0 {
		return e, fmt.Errorf("%s holds no number", t.Name)
	}
	if len(e.fields) > 1 {
		e.shape = []int{len(e.fields)}
	}
	return e, nil
}

// elementLike returns the element that is one number.
func elementLike(num layout.Num) element { return element{size: num.Size, fields: []field{{0, num}}} }

// maxFields bounds the numbers in an element.
const maxFields = 1 << 20

func (e *element) add(t *sig.Type, offset int) (err error) {
	num := layout.DeviceNum(t)
	switch {
	case len(e.fields) > maxFields || t.Kind == sig.Union && t.Size > maxFields:
		return fmt.Errorf("one element has more than %d numbers", maxFields)
	case t.Kind == sig.Vector || t.Kind == sig.Array:
		for i := 0; i < t.Len && err == nil; i++ {
			err = e.add(t.Elem, offset+i*t.Elem.Size)
		}
	case t.Kind == sig.Struct:
		for i := 0; i < len(t.Fields) && err == nil; i++ {
			err = e.add(t.Fields[i].Type, offset+t.Fields[i].Offset)
		}
	case t.Kind == sig.Union || t.Kind == sig.Void || num.Kind == sig.Bool:
		for i := range max(t.Size, 1) {
			e.fields = append(e.fields, field{offset + i, array.Uint8})
		}
	case num.IsNumber():
		e.fields = append(e.fields, field{offset, num})
	default:
		return fmt.Errorf("no value can stand for %s", t.Name)
	}
	return err
}

// number returns the bytes and the type of the ith number in some elements.
func (e element) number(data []byte, i int) ([]byte, layout.Num) {
	f := e.fields[i%len(e.fields)]
	return data[i/len(e.fields)*e.size+f.offset:][:f.num.Size], f.num
}

// numbersIn returns how many numbers some elements hold.
func (e element) numbersIn(data []byte) int { return len(data) / e.size * len(e.fields) }

// onlyNum returns the type of all its numbers, if they have the same.
func (e element) onlyNum() (layout.Num, bool) {
	num := e.fields[0].num
	return num, !slices.ContainsFunc(e.fields, func(f field) bool { return f.num != num })
}

func (e element) hasIntegers() bool {
	return slices.ContainsFunc(e.fields, func(f field) bool { return f.num.Kind != sig.Float })
}

// valueOf returns the Go value for a t that lies in data.
func valueOf(t *sig.Type, data []byte) reflect.Value {
	var parts []reflect.Value
	switch t.Kind {
	case sig.Union:
		return reflect.ValueOf(data[:t.Size]).Convert(reflect.ArrayOf(t.Size, reflect.TypeFor[byte]()))
	case sig.Vector, sig.Array:
		list := reflect.New(reflect.ArrayOf(t.Len, valueOf(t.Elem, make([]byte, t.Elem.Size)).Type())).Elem()
		for i := range t.Len {
			list.Index(i).Set(valueOf(t.Elem, data[i*t.Elem.Size:]))
		}
		return list
	case sig.Struct:
		var fields []reflect.StructField
		for i, f := range t.Fields {
			parts = append(parts, valueOf(f.Type, data[f.Offset:]))
			fields = append(fields, reflect.StructField{Name: "F" + strconv.Itoa(i), Type: parts[i].Type(), Tag: reflect.StructTag("ocl:" + strconv.Quote(f.Name))})
		}
		record := reflect.New(reflect.StructOf(fields)).Elem()
		for i, part := range parts {
			record.Field(i).Set(part)
		}
		return record
	}
	return array.Value(data, layout.DeviceNum(t))
}
