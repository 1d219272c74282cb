package launch

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/layout"
)

// A plan is all that checking a call needs: a signature, a device's limits, and
// what has been worked out for the Go types seen so far. It holds no live object.
type plan struct {
	sig    *sig.Kernel
	info   *driver.Info
	traits *driver.Traits
	// maxGroup and localMemory are the kernel's own, on this device.
	maxGroup, localMemory int

	forms []atomic.Pointer[[]*form] // per parameter
	calls sync.Pool                 // of *call
}

func newPlan(sig *sig.Kernel, info *driver.Info, traits *driver.Traits, maxGroup, localMemory int) *plan {
	return &plan{sig: sig, info: info, traits: traits, maxGroup: maxGroup, localMemory: localMemory, forms: make([]atomic.Pointer[[]*form], len(sig.Params))}
}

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

// form returns the form of t for parameter i.
func (p *plan) form(i int, t reflect.Type, convert bool) *form {
	var known []*form
	if list := p.forms[i].Load(); list != nil {
		known = *list
	}
	for _, f := range known {
		if address(f.typ) == address(t) && f.convert == convert { // a type's descriptor is unique
			return f
		}
	}
	f := &form{typ: t, convert: convert, per: 1}
	if f.err = f.match(p.sig.Params[i].Type); f.err == nil && f.codec != nil && f.codec.Addresses && p.info.AddressBits != 64 {
		f.err = errors.New("size_t has another size on this device; use ulong in the kernel")
	}
	const most = 16 // a race or an overflow only makes a later call work it out again
	list := append([]*form{f}, known[:min(len(known), most)]...)
	p.forms[i].Store(&list)
	return f
}

func (f *form) match(want *sig.Type) (err error) {
	if want.Kind != sig.Pointer {
		if f.from, f.to = layout.GoNum(f.typ), layout.DeviceNum(want); f.to == (layout.Num{}) {
			f.codec, err = layout.Match(f.typ, want, f.convert)
			return err
		}
		if f.from == (layout.Num{}) || f.from.Kind == sig.Bool || f.from.Kind == sig.Float && f.to.Kind != sig.Float && !f.convert {
			return layout.ErrMismatch
		}
		return nil
	}
	for elem := want.Elem; ; elem = elem.Elem {
		f.codec, err = layout.Match(f.typ, elem, f.convert)
		flat := elem.Kind == sig.Array || elem.Kind == sig.Vector
		if !errors.Is(err, layout.ErrMismatch) || !flat || elem.Len == 0 {
			return err
		}
		if elem.Len*elem.Elem.Size != elem.Size && layout.GoNum(f.typ) != (layout.Num{}) {
			return fmt.Errorf("a flat slice could hold 3 or 4 numbers for each %s; pass []%s", elem.Name, layout.GoName(elem))
		}
		f.per *= elem.Len
	}
}

func (p *plan) argError(i int, err error) error {
	e := &ArgError{Kernel: p.sig.Name, Index: i, cause: err}
	if i < len(p.sig.Params) {
		e.Param = p.sig.Params[i].Name
	}
	return e
}

// wrong returns the error for an argument, with both types before the remedy.
func (c *call) wrong(i int, format string, args ...any) error {
	return c.argError(i, fmt.Errorf("kernel wants %v, got %s; %w", c.sig.Params[i], c.args[i].describe(), fmt.Errorf(format, args...)))
}

func (p *plan) errorf(format string, args ...any) error {
	return fmt.Errorf("ocl: %s: %w", p.sig.Name, fmt.Errorf(format, args...))
}

func (a *Arg) describe() string {
	text := "nil"
	switch {
	case a.wrap&localMem != 0:
		text = fmt.Sprintf("ocl.LocalMem(%d)", a.local)
	case a.wrap&null != 0:
		text = "ocl.Null()"
	case a.wrap&placeholder != 0:
		text = "a cluster placeholder"
	case a.value != nil:
		text = reflect.TypeOf(a.value).String()
	}
	if a.wrap&split != 0 {
		text = "cluster.Split(" + text + ")"
	}
	for i, name := range []string{"In", "Out", "Convert"} {
		if a.wrap&(1<<i) != 0 {
			text = "ocl." + name + "(" + text + ")"
		}
	}
	return text
}

// suggest says what a parameter takes.
func suggest(p *sig.Param) string {
	t, slice := p.Type, ""
	switch {
	case p.Space == sig.Local:
		return "pass ocl.LocalMem(n)"
	case t.Kind == sig.Image:
		return "pass an image, or buffers.Pixels(slice, width, height)"
	case t.Kind == sig.Sampler:
		return "pass a buffers.Sampler"
	case t.Kind == sig.Int || t.Kind == sig.Uint:
		return "pass an integer, such as " + layout.GoName(t)
	case t.Kind == sig.Pointer:
		t, slice = t.Elem, "[]"
	}
	if name := layout.GoName(t); name != "" {
		return "pass " + slice + name
	}
	return "no Go value can stand for that type"
}

// mismatch explains f's error.
func (c *call) mismatch(i int, f *form) error {
	p := &c.sig.Params[i]
	if !errors.Is(f.err, layout.ErrMismatch) {
		if layout.Plain(f.typ) != nil {
			return c.wrong(i, "%w; %s", f.err, suggest(p))
		}
		return c.wrong(i, "%w", f.err)
	}
	if c.args[i].mem == nil && f.to == (layout.Num{}) && c.form(i, f.typ, true).err == nil {
		return c.wrong(i, "%s, or wrap it in ocl.Convert", suggest(p))
	}
	return c.wrong(i, "%s", suggest(p))
}

func (p *plan) declaration() string {
	params := make([]string, len(p.sig.Params))
	for i, param := range p.sig.Params {
		params[i] = param.String() + " " + param.Name
	}
	return p.sig.Name + "(" + strings.Join(params, ", ") + ")"
}

// cloneSignature copies k so deeply that a caller may change it.
func cloneSignature(k sig.Kernel) sig.Kernel {
	k.Params = slices.Clone(k.Params)
	for i := range k.Params {
		k.Params[i].Type = cloneType(k.Params[i].Type)
	}
	return k
}

func cloneType(t *sig.Type) *sig.Type {
	if t == nil {
		return nil
	}
	c := *t
	c.Elem, c.Fields = cloneType(t.Elem), slices.Clone(t.Fields)
	for i := range c.Fields {
		c.Fields[i].Type = cloneType(c.Fields[i].Type)
	}
	return &c
}
