package types

import (
	"math"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// The limits on one type. A larger one has no layout.
const (
	maxTypeNodes = 1 << 16 // in a type written out as a tree
	maxTypeSize  = math.MaxInt32
)

// A Layout is a type's size, alignment and offsets on a device with 64-bit addresses.
type Layout struct {
	*sig.Type
	// Nodes counts the parts of the type, written out as a tree.
	Nodes int

	depth int
}

// LayoutOf returns t's layout as it is at a token, where a struct that is defined later is still incomplete.
func LayoutOf(t *Type, at int) (Layout, *syntax.Error) { return layoutOf(t, false, at) }

// SizeOf returns the bytes that a t takes, as sizeof at a token gives them.
func SizeOf(t *Type, at int) (int, *syntax.Error) {
	if t.IsNumber() && t.Record == nil && t.Err == nil {
		return t.Size, nil
	}
	l, err := sizedLayout(t, at)
	if err != nil {
		return 0, err
	}
	return l.Size, nil
}

// sizedLayout is for a type that must have a size, such as a member's.
func sizedLayout(t *Type, at int) (Layout, *syntax.Error) { return sized(t, true, at) }

func sized(t *Type, inStruct bool, at int) (Layout, *syntax.Error) {
	l, err := layoutOf(t, inStruct, at)
	if err == nil && l.Align == 0 {
		err = errorAt(at, "the type %s has no size", t.Name())
	}
	return l, err
}

// layoutOf lets the pointers inside a struct lead to names only, so that there is no cycle.
func layoutOf(t *Type, inStruct bool, at int) (l Layout, err *syntax.Error) {
	l = Layout{&sig.Type{Kind: t.Kind, Name: t.Name(), Size: t.Size, Align: t.Size}, 1, 1}
	var elem Layout
	switch r := t.Record; {
	case t.Err != nil:
		return l, t.Err
	case t.Func != nil:
		return l, errorAt(at, "OpenCL C has no pointers to functions")
	case !t.IsKnown():
		return l, errorAt(at, "only a type or a variable can be measured here")
	case r != nil && r.err != nil:
		return l, r.err
	case r != nil && (!r.defined || at < r.end):
		l.Kind = sig.Opaque
	case r != nil:
		*l.Type, l.Nodes, l.depth = *r.layout.Type, r.layout.Nodes, r.layout.depth
		l.Name = t.Name()
	case t.Kind == sig.Pointer && inStruct:
		elem = Layout{&sig.Type{Kind: sig.Opaque, Name: t.Elem.Name()}, 1, 1}
		l.Size, l.Align = pointerSize, pointerSize
	case t.Kind == sig.Pointer, t.Kind == sig.Pipe:
		elem, err = layoutOf(t.Elem, false, at)
		l.Size, l.Align = pointerSize, pointerSize
	case t.Kind == sig.Vector:
		elem, err = sized(t.Elem, inStruct, at)
		l.Len, l.Size = t.Len, elem.Size
		for l.Size < t.Len*elem.Size {
			l.Size *= 2
		}
		l.Align = l.Size
	case t.Kind == sig.Array:
		elem, err = sized(t.Elem, inStruct, at)
		if err != nil {
			return l, err
		}
		if t.Len < 0 {
			return l, errorAt(at, "the array type %s has no size", t.Name())
		}
		l.Len, l.Align = t.Len, elem.Align
		l.Size, err = checkSize(roundUp(int64(t.Len)*int64(elem.Size), elem.Align), at)
	}
	if elem.Type != nil {
		l.Elem, l.Nodes, l.depth = elem.Type, elem.Nodes+1, elem.depth+1
	}
	if t.align > 0 && l.Align > 0 {
		l.Align = t.align
	}
	return l, err
}

// layOut places the members of a struct or union that starts at a token.
func (c *checker) layOut(r *Record, kind sig.Kind, members []Declared, at int) (l Layout, err *syntax.Error) {
	pack := packingAt(c.packing, at)
	l = Layout{&sig.Type{Kind: kind, Align: max(r.align, 1)}, 1, 1}
	for i, m := range members {
		// An anonymous member's place is its start, and it is complete only at its end.
		from := m.At
		if m.Name == "" {
			from = m.Type.Record.end
		}
		field, err := sizedLayout(m.Type, from)
		if err != nil {
			return l, err
		}
		align := field.Align
		if r.packed || m.attributes.packed {
			align = 1
		}
		align = max(align, m.attributes.align)
		if pack > 0 {
			align = min(align, pack)
		}
		var offset int64
		if kind == sig.Struct {
			offset = roundUp(int64(l.Size), align)
		}
		end, err := checkSize(offset+int64(field.Size), m.At)
		l.Size, l.Align = max(l.Size, end), max(l.Align, align)
		l.Nodes, l.depth = l.Nodes+field.Nodes, max(l.depth, field.depth+1)
		switch {
		case err != nil:
			return l, err
		case l.Nodes > maxTypeNodes:
			return l, errorAt(m.At, "a type has more than %d parts", maxTypeNodes)
		case l.depth > maxNesting:
			return l, errorAt(m.At, "a type is nested more than %d deep", maxNesting)
		}
		r.Fields[i].Offset = int(offset)
		l.Fields = append(l.Fields, sig.Field{Name: m.Name, Type: field.Type, Offset: int(offset), Pos: sig.Position(c.file.Position(m.At))})
	}
	l.Size, err = checkSize(roundUp(int64(l.Size), l.Align), at)
	return l, err
}

func roundUp(n int64, align int) int64 { return (n + int64(align) - 1) / int64(align) * int64(align) }

func checkSize(size int64, at int) (int, *syntax.Error) {
	if size > maxTypeSize {
		return 0, errorAt(at, "a type is larger than %d bytes", maxTypeSize)
	}
	return int(size), nil
}
