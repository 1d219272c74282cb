package plan

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// A form is how one Go type serves one parameter: as its value, or as the
// elements that it points to.
type form struct {
	typ     reflect.Type
	convert bool

	from, to layout.Num    // for a number
	codec    *layout.Codec // for anything else
	// per is the number of typ that make one of the kernel's elements: 4 for a
	// flat []float32 that serves float4*.
	per int
	err error
}

// maxForms bounds the forms that are kept for a parameter. Losing one, to this
// or to a race, only makes a later call work it out again.
const maxForms = 17

// form returns the form of t for parameter i.
func (k *Kernel) form(i int, t reflect.Type, convert bool) *form {
	var known []*form
	if list := k.forms[i].Load(); list != nil {
		known = *list
	}
	for _, f := range known {
		if idOf(f.typ) == idOf(t) && f.convert == convert {
			return f
		}
	}
	f := k.newForm(k.Sig.Params[i].Type, t, convert)
	list := append([]*form{f}, known[:min(len(known), maxForms-1)]...)
	k.forms[i].Store(&list)
	return f
}

func (k *Kernel) newForm(want *sig.Type, t reflect.Type, convert bool) *form {
	f := &form{typ: t, convert: convert, per: 1}
	if want.Kind == sig.Pointer {
		f.err = f.matchElement(want.Elem)
	} else {
		f.err = f.matchValue(want)
	}
	if f.err == nil && f.codec != nil && f.codec.Addresses && k.Device.Info.AddressBits != 64 {
		f.err = errors.New("size_t has another size on this device; use ulong in the kernel")
	}
	return f
}

func (f *form) matchValue(want *sig.Type) (err error) {
	f.from, f.to = layout.GoNum(f.typ), layout.DeviceNum(want)
	switch {
	case !f.to.IsNumber():
		f.codec, err = layout.Match(f.typ, want, f.convert)
		return err
	case !f.from.IsNumber(), f.from.Kind == sig.Bool:
		return layout.ErrMismatch
	case f.from.Kind == sig.Float && f.to.Kind != sig.Float && !f.convert: // it catches swapped arguments
		return layout.ErrMismatch
	}
	return nil
}

// matchElement matches f's type with elem, or else with the elements of that vector or array.
func (f *form) matchElement(elem *sig.Type) (err error) {
	for ; ; elem = elem.Elem {
		f.codec, err = layout.Match(f.typ, elem, f.convert)
		isSequence := (elem.Kind == sig.Array || elem.Kind == sig.Vector) && elem.Len > 0
		if !isSequence || !errors.Is(err, layout.ErrMismatch) {
			return err
		}
		isPadded := elem.Len*elem.Elem.Size != elem.Size
		if isPadded && layout.GoNum(f.typ).IsNumber() {
			return fmt.Errorf("a flat slice could hold 3 or 4 numbers for each %s; pass []%s", elem.Name, layout.GoName(elem))
		}
		f.per *= elem.Len
	}
}
