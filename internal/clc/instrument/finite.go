package instrument

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// The methods here add the checks of Options.NonFinite, after a store.

// watches reports whether a store of a t is checked, into a variable of an address space.
func (p *program) watches(t *types.Type, space types.Space) bool {
	return p.NonFinite && space > types.Private && holdsFloat(t)
}

func holdsFloat(t *types.Type) bool {
	switch t.Kind {
	case sig.Vector, sig.Array:
		return holdsFloat(t.Elem)
	case sig.Struct:
		for _, f := range t.Record.Fields {
			if holdsFloat(f.Type) {
				return true
			}
		}
	}
	return t.Kind == sig.Float && !strings.HasPrefix(t.Basic, "atomic_")
}

// A store is where some numbers went.
type store struct {
	site            int
	bounds, address string
}

// plus returns the store that lies some bytes further on.
func (to store) plus(bytes string) store {
	to.address += " + " + bytes
	return to
}

// watch checks each number in a value of type t.
func (s *steps) watch(to store, value string, t *types.Type) {
	if !holdsFloat(t) {
		return
	}
	s.Unprovable = true
	switch t.Kind {
	case sig.Float:
		// Bits are compared, since isfinite may be taken for true under -cl-finite-math-only.
		bits := map[int][3]string{2: {"ushort", "0x7fff", "0x7c00"}, 4: {"uint", "0x7fffffff", "0x7f800000"}, 8: {"ulong", "LONG_MAX", "0x7ffUL << 52"}}[t.Size]
		s.add("%s", check("stored", to.site, to.bounds, to.address, fmt.Sprintf("as_%s(%s) & %s", bits[0], value, bits[1]), bits[2]))
	case sig.Vector:
		for lane := range t.Len {
			s.watch(to.plus(fmt.Sprint(lane*t.Elem.Size)), fmt.Sprintf("%s.s%x", value, lane), t.Elem)
		}
	case sig.Array:
		i, inner := s.newName(), s.newSteps()
		inner.watch(to.plus(i+" * sizeof("+value+"[0])"), value+"["+i+"]", t.Elem)
		s.add("for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++) %[3]s", i, t.Len, inner.block())
	case sig.Struct:
		for _, f := range t.Record.Fields {
			if f.Name == "" {
				s.watch(to.plus(fmt.Sprint(f.Offset)), value, f.Type)
			} else {
				s.watch(to.plus(fmt.Sprint(f.Offset)), value+"."+f.Name, f.Type)
			}
		}
	}
}

// watchPlace checks what was assigned to a place of type t.
func (s *steps) watchPlace(p *place, t *types.Type) {
	mayBeShared := p.via.space > types.Private || p.via.text != "" && p.via.space == types.NoSpace
	if !s.NonFinite || !mayBeShared {
		return
	}
	to := store{s.site(p.at, Site{Write: true, Through: p.through}), p.via.bounds, p.address()}
	if p.lanes == nil {
		s.watch(to, p.text, t)
	}
	for i, lane := range p.lanes {
		value := p.text
		if t.Kind == sig.Vector {
			value += fmt.Sprintf(".s%x", i)
		}
		s.watch(to.plus(fmt.Sprint(lane, " * ", t.Scalar().Size)), value, t.Scalar())
	}
}

// pointee returns the type that an argument points to.
func (s *steps) pointee(e syntax.Expr) *types.Type {
	if t := s.TypeOf(e).Value(); t.Kind == sig.Pointer {
		return t.Elem
	}
	return types.Unknown
}

// watchElement checks what a function such as atomic_xchg or sincos stored through an argument.
func (s *steps) watchElement(c *builtinCall, arg int) {
	if !s.NonFinite {
		return
	}
	p := c.args[arg]
	value := "(*" + p.text + ")"
	if c.Func.Name == "atomic_xchg" {
		value = "(float)" + c.args[1].text // reading it back would be a race
	}
	s.watch(store{s.siteOf(c, arg, true), p.bounds, address(p.space, p.text)}, value, s.pointee(c.Args[arg]))
}

// watchVector checks the lanes that a vstore put at an address. Halves are read back, since a finite float may not fit one.
func (s *steps) watchVector(c *builtinCall, kind string, lanes int, at string) {
	if !s.NonFinite {
		return
	}
	p, t := c.args[2], s.pointee(c.Args[2])
	site, size := s.siteOf(c, 2, true), t.Size
	if kind != "vstore" {
		t, size = types.Float, 2
	}
	first := s.declare("ulong", fmt.Sprintf("(%s - %s) / %d", at, address(p.space, p.text), max(size, 1)))
	for lane := range lanes {
		value := fmt.Sprintf("%s[%s + %d]", p.text, first, lane)
		if kind != "vstore" {
			value = fmt.Sprintf("vload_half(%s + %d, %s)", first, lane, p.text)
		}
		s.watch(store{site, p.bounds, fmt.Sprintf("%s + %d", at, lane*size)}, value, t)
	}
}

// watchCopy checks what an asynchronous copy is about to store. The group's work-items share the elements out.
func (s *steps) watchCopy(c *builtinCall) {
	t := s.pointee(c.Args[0])
	if !s.NonFinite || !holdsFloat(t) {
		return
	}
	to, from := c.args[0], c.args[1]
	i, inner := s.newName(), s.newSteps()
	toIndex, fromIndex := i, i
	switch {
	case len(c.args) == 5 && to.space == types.Local:
		fromIndex += " * " + c.args[3].text
	case len(c.args) == 5:
		toIndex += " * " + c.args[3].text
	}
	inner.watch(store{s.siteOf(c, 0, true), to.bounds, address(to.space, to.text+" + "+toIndex)}, from.text+"["+fromIndex+"]", t)
	s.add("for (size_t %[1]s = OCLRUN_ITEM; %[1]s < %[2]s; %[1]s += OCLRUN_ITEMS) %[3]s", i, c.args[2].text, inner.block())
}

// watchPixel checks the colour that was written to an image.
func (s *steps) watchPixel(c *builtinCall, image string) {
	if !s.NonFinite || c.Func.Name != "write_imagef" {
		return
	}
	colour := s.declare("float4", c.args[len(c.args)-1].text)
	site := s.site(c.Func.At, Site{Write: true, Image: true, Through: s.quote(c.Args[0])})
	for lane := range 4 {
		s.watch(store{site, image, "0"}, fmt.Sprint(colour, ".s", lane), types.Float)
	}
}
