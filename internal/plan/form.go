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

	// numbers is for a number that is passed by value, or a vector of other numbers than the kernel's.
	numbers layout.Lenient
	codec   *layout.Codec // for anything else
	// parts is how many of the codec's elements one typ is: 2 for a complex128 that serves double*.
	parts int
	// per is the number of those that make one of the kernel's elements: 4 for a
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
	f := &form{typ: t, convert: convert, parts: 1, per: 1}
	if want.Kind == sig.Pointer {
		f.err = f.matchParts(want.Elem)
	} else {
		f.err = f.matchValue(want)
	}
	if f.err == nil && f.codec != nil && f.codec.Addresses && k.Device.Info.AddressBits != 64 {
		f.err = errors.New("size_t has another size on this device; use ulong in the kernel")
	}
	return f
}

func (f *form) matchValue(want *sig.Type) (err error) {
	f.numbers = layout.Lenient{From: layout.GoNum(f.typ), To: layout.DeviceNum(want), N: 1}
	if !f.numbers.To.IsNumber() {
		f.codec, err = layout.Match(f.typ, want, f.convert)
		var ok bool
		if f.numbers, ok = layout.MatchLeniently(f.typ, want); err == nil || !ok {
			return err
		}
	}
	switch from, to := f.numbers.From, f.numbers.To; {
	case !from.IsNumber(), from.Kind == sig.Bool && to.Kind == sig.Float:
		return layout.ErrMismatch
	case from.Kind == sig.Float && to.Kind != sig.Float && !f.convert: // it catches swapped arguments
		return layout.ErrMismatch
	}
	return nil
}

// matchParts matches f's type with elem, or else the parts that it is a row of, or theirs. None of the kernel's
// elements may reach from one row into the next, so [][3]float32 doesn't serve float4*.
func (f *form) matchParts(elem *sig.Type) error {
	whole := f.matchElement(f.typ, elem)
	if !errors.Is(whole, layout.ErrMismatch) {
		return whole
	}
	for t, n := layout.Components(f.typ); n > 0; t, n = layout.Components(t) {
		f.parts, f.per = f.parts*n, 1
		if f.matchElement(t, elem) == nil && n%f.per == 0 {
			return nil
		}
	}
	return whole
}

var errFlatTriples = errors.New("a flat slice could hold 3 or 4 numbers")

// matchElement matches t with elem, or else with the elements of that vector or array.
func (f *form) matchElement(t reflect.Type, elem *sig.Type) (err error) {
	for ; ; elem = elem.Elem {
		f.codec, err = layout.Match(t, elem, f.convert)
		isSequence := (elem.Kind == sig.Array || elem.Kind == sig.Vector) && elem.Len > 0
		if !isSequence || !errors.Is(err, layout.ErrMismatch) {
			return err
		}
		isPadded := elem.Len*elem.Elem.Size != elem.Size
		if isPadded && layout.GoNum(t).IsNumber() {
			return fmt.Errorf("%w for each %s", errFlatTriples, elem.Name)
		}
		f.per *= elem.Len
	}
}
