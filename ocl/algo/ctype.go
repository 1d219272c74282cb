package algo

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
	"github.com/oclrun/oclrun/ocl"
)

// A cType is an OpenCL C type.
type cType struct {
	name        string
	size, align int
	// goLayout says that it has the layout of the Go type that it was made for.
	goLayout bool
	// withoutBools names a type that has uchar wherever this one has bool, or is "" if it has none.
	withoutBools string
}

// param returns the type of a kernel's parameter for c, which can have no bool.
func (c cType) param() string { return cmp.Or(c.withoutBools, c.name) }

// fromParam returns the expression that makes a c of such a parameter.
func (c cType) fromParam(name string) string {
	if c.withoutBools == "" || c.name == "bool" {
		return name
	}
	return c.name + "_of(" + name + ")"
}

// asParam returns the argument for such a parameter.
func asParam(value any) any {
	switch r := reflect.ValueOf(value); {
	case r.Kind() == reflect.Bool:
		return boolToInt(r.Bool())
	case hasBool(r.Type()):
		return ocl.Convert(value)
	}
	return value
}

func hasBool(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return hasBool(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if hasBool(f.Type) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Bool
}

// A form is a Go type with the choices that decide its cType.
type form struct {
	typ     reflect.Type
	convert bool // its numbers take the call's precision
	plain   bool // its arrays and complex numbers are C's arrays, and never vectors
}

// A typeWriter declares the OpenCL C types for Go's.
type typeWriter struct {
	*source
	precision precision
	// members lists the words that stand after a dot in the user's texts.
	members []string
	// plain holds the structs in buffers whose layout vectors would change.
	plain    map[reflect.Type]bool
	declared map[form]cType
	// named lists the structs, with the names of their Go types if they have any.
	named []struct{ goName, name string }
}

// inBuffer returns the form of a type whose values lie in a buffer, where nothing can repack them.
// It must come before any type is declared.
func (w *typeWriter) inBuffer(t reflect.Type) form {
	trial := typeWriter{source: w.newSource(), declared: map[form]cType{}}
	c, err := trial.of(form{typ: t})
	if err != nil || c.goLayout {
		return form{typ: t}
	}
	w.markPlain(t)
	return form{typ: t, plain: true}
}

// markPlain makes the structs in t plain everywhere, so that each is one type, which can be assigned.
func (w *typeWriter) markPlain(t reflect.Type) {
	switch t.Kind() {
	case reflect.Array:
		w.markPlain(t.Elem())
	case reflect.Struct:
		w.plain[t] = true
		for f := range t.Fields() {
			w.markPlain(f.Type)
		}
	}
}

// of returns a form's type, which it declares if it is new.
func (w *typeWriter) of(f form) (c cType, err error) {
	f.plain = f.plain || w.plain[f.typ]
	if c, ok := w.declared[f]; ok {
		return c, nil
	}
	switch n := numberOf(f.typ); {
	case f.typ.Size() == 0:
		return c, fmt.Errorf("%v has no content", f.typ)
	case n.IsNumber():
		c, err = w.number(f, n)
	case f.typ.Kind() == reflect.Array:
		c, err = w.array(f)
	default:
		c, err = w.structure(f)
	}
	if err == nil {
		w.declared[f] = c
	}
	return c, err
}

var errHalf = errors.New("float16.Float16 serves only as the element of an array in Vars; use float32")

func (w *typeWriter) number(f form, n number) (cType, error) {
	if f.convert {
		n = w.precision.of(n)
	}
	if n.isHalf() {
		return cType{}, errHalf
	}
	if n.complex && f.plain {
		part := number{Num: n.Num}
		return w.cArray(cType{name: part.name(), size: n.Size, align: n.Size, goLayout: true}, 2), w.canCompute(n)
	}
	c := cType{name: n.name(), size: n.bytes(), align: n.bytes(), goLayout: n.bytes() == int(f.typ.Size())}
	if c.name == "bool" {
		c.withoutBools = "uchar"
	}
	return c, w.canCompute(n)
}

func (w *typeWriter) array(f form) (cType, error) {
	length, part := f.typ.Len(), numberOf(f.typ.Elem())
	elem, err := w.of(form{f.typ.Elem(), f.convert, f.plain})
	if err != nil {
		return cType{}, err
	}
	isLane := part.IsNumber() && !part.complex && f.typ.Elem().Kind() != reflect.Bool
	if f.plain || !isLane || !slices.Contains([]int{2, 3, 4, 8, 16}, length) {
		return w.cArray(elem, length), nil
	}
	size := elem.size * (length + length%2) // three take the room of four
	return cType{name: fmt.Sprint(elem.name, length), size: size, align: size, goLayout: size == int(f.typ.Size())}, nil
}

const arrayPrefix = "oclrun_array"

func (w *typeWriter) cArray(elem cType, length int) cType {
	c := cType{name: fmt.Sprint(arrayPrefix, len(w.declared)), size: elem.size * length, align: elem.align, goLayout: elem.goLayout}
	w.line("typedef %s %s[%d];", elem.name, c.name, length)
	if elem.withoutBools != "" {
		c.withoutBools = c.name + "_param"
		w.line("typedef %s %s[%d];", elem.withoutBools, c.withoutBools, length)
	}
	return c
}

// isArray reports whether c is one of C's arrays, which can't be passed or assigned.
func (c cType) isArray() bool { return strings.HasPrefix(c.name, arrayPrefix) }

func (w *typeWriter) structure(f form) (cType, error) {
	c := cType{align: 1, goLayout: true}
	var members, paramMembers string
	var taken []string
	for field := range f.typ.Fields() {
		if field.Type.Size() == 0 {
			continue
		}
		member, name, err := w.member(f, field, taken)
		if err != nil {
			return c, fmt.Errorf("field %s: %w", field.Name, err)
		}
		offset := ceilDiv(c.size, member.align) * member.align
		c.size, c.align = offset+member.size, max(c.align, member.align)
		c.goLayout = c.goLayout && member.goLayout && offset == int(field.Offset)
		members += member.name + " " + name + "; "
		paramMembers += member.param() + " " + name + "; "
		taken = append(taken, name)
	}
	c.size = ceilDiv(c.size, c.align) * c.align
	c.name, c.goLayout = fmt.Sprint("oclrun_struct", len(w.declared)), c.goLayout && c.size == int(f.typ.Size())
	w.line("typedef struct { %s} %s;", members, c.name)
	if paramMembers != members {
		c.withoutBools = c.name + "_param"
		w.line("typedef struct { %s} %s;", paramMembers, c.withoutBools)
		w.line("static inline %[1]s %[1]s_of(%[2]s oclrun_param) { return ((union { %[2]s oclrun_in; %[1]s oclrun_out; }){oclrun_param}).oclrun_out; }",
			c.name, c.withoutBools)
	}
	w.named = append(w.named, struct{ goName, name string }{f.typ.Name(), c.name})
	return c, nil
}

// member returns a field's type and its name, which is none of those that are taken.
func (w *typeWriter) member(of form, field reflect.StructField, taken []string) (cType, string, error) {
	if field.Name == "_" {
		padding, err := w.of(form{typ: field.Type, plain: true})
		return padding, fmt.Sprint("_padding", len(taken)), err
	}
	name := field.Name
	if tag := field.Tag.Get("ocl"); tag != "" {
		name = tag
	}
	if !identifier.MatchString(name) {
		return cType{}, "", fmt.Errorf("%q is not a name in OpenCL C; give it one with a tag such as `ocl:\"name\"`", name)
	}
	member, err := w.of(form{field.Type, of.convert, of.plain})
	return member, w.spellMember(of.typ, name, taken), err
}

// spellMember returns a member's name as the texts spell it. As in ocl.Run, case and underscores don't count.
func (w *typeWriter) spellMember(of reflect.Type, name string, taken []string) string {
	if slices.Contains(w.members, name) && !slices.Contains(taken, name) {
		return name
	}
	fold := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	for _, spelling := range w.members {
		_, isAnother := of.FieldByName(spelling)
		if fold(spelling) == fold(name) && !isAnother && !slices.Contains(taken, spelling) {
			return spelling
		}
	}
	// No keyword or macro ends so.
	for name += "_"; slices.Contains(taken, name); name += "_" {
	}
	return name
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

var statementWords = strings.Fields("break case continue default do else for goto if return sizeof switch while true false")

// isKeyword reports whether OpenCL C keeps a word for itself.
func isKeyword(word string) bool {
	return syntax.Classify(word) != syntax.Name || types.BuiltinKind(word) != syntax.Ordinary || slices.Contains(statementWords, word)
}
