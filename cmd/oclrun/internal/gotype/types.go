// Package gotype gives OpenCL types and names their Go counterparts.
package gotype

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A Type is the Go type for an OpenCL one.
type Type struct {
	Expr        string
	Size, Align int
	// Exact says that it has the device's layout, which a resident buffer needs. It is false for a packed
	// struct, whose fields Go can't place alike.
	Exact bool
}

// A Struct is the Go declaration for an OpenCL struct.
type Struct struct {
	Type
	Source *sigparse.Type
	Fields []Field
}

// A Field is a member of a Struct, or padding if its Name is "_".
type Field struct {
	Type
	Name string
	// Tag is the OpenCL name, if the library wouldn't recognize it in Name.
	Tag    string
	Source sigparse.Field
}

// A Mapper maps the types of one source, and names each struct once.
type Mapper struct {
	Scope  Scope
	Prefix string
	// Half returns how the type for half is spelled.
	Half func() string
	// Structs holds the structs met so far, each after those that it contains.
	Structs []*Struct

	mapped   map[recordID]mapping
	declared map[string]*Struct // by definition
}

// A recordID is the same for all uses of a struct under one name, which share their fields.
type recordID struct {
	fields *sigparse.Field
	name   string
	size   int
}

type mapping struct {
	typ Type
	err error
}

// Map returns the Go type for a value or a pointer's element.
func (m *Mapper) Map(t *sigparse.Type) (Type, error) { return m.mapAs(t, "") }

// mapAs names a struct that has no name of its own after hint.
func (m *Mapper) mapAs(t *sigparse.Type, hint string) (Type, error) {
	number := func(expr string) (Type, error) { return Type{expr, t.Size, t.Size, true}, nil }
	bits := strconv.Itoa(8 * t.Size)
	switch {
	case t.Size == 0 && (t.Kind == sigparse.Array || t.Kind == sigparse.Struct || t.Kind == sigparse.Union):
		return Type{}, fmt.Errorf("%s is empty", t.Name)
	case t.Kind == sigparse.Bool:
		return number("bool")
	case t.Kind == sigparse.Float && t.Size == 2:
		return number(m.Half())
	case t.Kind == sigparse.Int, t.Kind == sigparse.Uint, t.Kind == sigparse.Float:
		return number(t.Kind.String() + bits)
	case t.Kind == sigparse.SizeT && (t.Name == "ptrdiff_t" || t.Name == "intptr_t"):
		return number("int" + bits)
	case t.Kind == sigparse.SizeT:
		return number("uint" + bits)
	case t.Kind == sigparse.Union:
		return bytes(t.Size), nil
	case t.Kind == sigparse.Struct:
		return m.record(t, hint)
	case t.Kind == sigparse.Vector, t.Kind == sigparse.Array:
		elem, err := m.mapAs(t.Elem, hint)
		n := t.Len
		if t.Kind == sigparse.Vector && n == 3 {
			n = 4
		}
		size := n * elem.Size
		return Type{Expr: fmt.Sprintf("[%d]%s", n, elem.Expr), Size: size, Align: elem.Align, Exact: elem.Exact && size == t.Size}, err
	case t.Kind == sigparse.Pointer:
		return Type{}, fmt.Errorf("the pointer %s means nothing to the host", t.Name)
	}
	return Type{}, fmt.Errorf("no Go type stands for %s", t.Name)
}

func bytes(n int) Type { return Type{fmt.Sprintf("[%d]byte", n), n, 1, true} }

// record goes through a struct's fields once, however many parameters have it.
func (m *Mapper) record(t *sigparse.Type, hint string) (Type, error) {
	if m.mapped == nil {
		m.mapped, m.declared = map[recordID]mapping{}, map[string]*Struct{}
	}
	id := recordID{name: t.Name, size: t.Size}
	if len(t.Fields) > 0 {
		id.fields = &t.Fields[0]
	}
	result, ok := m.mapped[id]
	if !ok {
		result.typ, result.err = m.declare(t, hint)
		m.mapped[id] = result
	}
	return result.typ, result.err
}

func (m *Mapper) declare(t *sigparse.Type, hint string) (Type, error) {
	name := strings.TrimSuffix(strings.TrimPrefix(t.Name, "struct "), "_t")
	if name == "struct" || strings.ContainsAny(name, "<({") {
		name = cmp.Or(hint, "struct")
	}
	s := &Struct{Type: Type{Align: 1, Exact: true}, Source: t}
	var names Scope
	for _, f := range t.Fields {
		goName := names.Take(Exported(cmp.Or(f.Name, f.Type.Kind.String())))
		typ, err := m.mapAs(f.Type, name+"_"+goName)
		if err != nil {
			return Type{}, fmt.Errorf("field %s of %s: %w", cmp.Or(f.Name, goName), t.Name, err)
		}
		field := Field{Type: typ, Name: goName, Source: f}
		if f.Name != "" && fold(goName) != fold(f.Name) {
			field.Tag = f.Name
		}
		s.Fields = append(s.Fields, field)
	}
	s.layOut()
	definition := s.definition()
	if known := m.declared[definition]; known != nil {
		return known.Type, nil
	}
	s.Expr = m.Scope.Take(Prefixed(m.Prefix, name))
	m.declared[definition] = s
	m.Structs = append(m.Structs, s)
	return s.Type, nil
}

// definition identifies a struct, which has as many names as typedefs, but only one place in the source.
func (s *Struct) definition() string {
	text := fmt.Append(nil, s.Source.Size)
	for _, f := range s.Fields {
		text = fmt.Appendf(text, " %s %v %#v", f.Name, f.Type, f.Source.Pos)
	}
	return string(text)
}

// fold is how the library compares the names of fields.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// layOut adds the padding that gives the fields the device's offsets, if any padding can.
func (s *Struct) layOut() {
	var padded []Field
	end := 0
	padTo := func(offset int) {
		if offset > end {
			padded = append(padded, Field{Type: bytes(offset - end), Name: "_", Source: sigparse.Field{Offset: end}})
		}
	}
	for _, f := range s.Fields {
		padTo(f.Source.Offset)
		padded = append(padded, f)
		end = f.Source.Offset + f.Size
		s.Exact = s.Exact && f.Exact && f.Source.Offset%f.Align == 0
		s.Size = roundUp(s.Size, f.Align) + f.Size
		s.Align = max(s.Align, f.Align)
	}
	padTo(s.Source.Size)
	s.Size = roundUp(s.Size, s.Align)
	s.Exact = s.Exact && s.Source.Size%s.Align == 0
	if s.Exact {
		s.Fields, s.Size = padded, s.Source.Size
	}
}

func roundUp(n, align int) int { return (n + align - 1) / align * align }

// A Class is a way of passing an argument.
type Class int

// The classes of parameter.
const (
	Value   Class = iota
	Array         // a pointer to global or constant memory
	Untyped       // the same, to void
	Local
	Image
	Sampler
)

// A Param says how Go passes a parameter. Type is that of a Value, or of an Array's elements.
type Param struct {
	Class Class
	Type
}

// Param returns how Go passes p, or why it can't.
func (m *Mapper) Param(p sigparse.Param) (Param, error) {
	switch t := p.Type; {
	case p.Space == sigparse.Local:
		return Param{Class: Local}, nil
	case t.Kind == sigparse.Sampler:
		return Param{Class: Sampler}, nil
	case t.Kind == sigparse.Image && !strings.Contains(t.Name, "_depth_") && !strings.Contains(t.Name, "_msaa_"):
		return Param{Class: Image}, nil
	case t.Kind == sigparse.Image:
		return Param{}, fmt.Errorf("images of depths or with several samples can't be passed, such as %s", t.Name)
	case t.Kind == sigparse.Bool:
		return Param{}, fmt.Errorf("OpenCL can't pass a %s; use int", t.Name)
	case t.Kind == sigparse.Pointer && t.Elem.Kind == sigparse.Void:
		return Param{Class: Untyped}, nil
	case t.Kind == sigparse.Pointer:
		elem, err := m.mapAs(t.Elem, p.Name)
		return Param{Array, elem}, err
	}
	value, err := m.mapAs(p.Type, p.Name)
	return Param{Value, value}, err
}
