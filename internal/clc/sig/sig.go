// Package sig holds kernels' signatures, with what is proved about their bodies. It is what the front end
// gives the rest of oclrun, and its JSON is part of the bundle format.
//
// Package sigparse has a public twin of each type here, and documents every field.
package sig

import (
	"strconv"
	"strings"
)

// A Position is a place in a source file. Lines and columns count from 1, columns in bytes of UTF-8.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// String returns "file:line:column".
func (p Position) String() string {
	return p.File + ":" + strconv.Itoa(p.Line) + ":" + strconv.Itoa(p.Column)
}

// An Error says what could not be understood, and where. It is used as *Error.
type Error struct {
	Pos Position `json:"pos,omitzero"`
	Msg string   `json:"msg,omitempty"`

	Cause error `json:"-"`
}

// Error returns "file:line:column: message".
func (e *Error) Error() string { return e.Pos.String() + ": " + e.Msg }

// Unwrap returns the preprocessor's error, if this is one.
func (e *Error) Unwrap() error { return e.Cause }

// A Kernel is a kernel's signature, with what a launch needs to know of its body.
// Its types may be shared with other kernels of the same source, so treat them as read-only.
type Kernel struct {
	Name          string   `json:"name"`
	Params        []Param  `json:"params,omitempty"`
	Pos           Position `json:"pos,omitzero"`
	Doc           string   `json:"doc,omitempty"`
	WorkGroupSize [3]int   `json:"work_group_size,omitzero"`
	Usage         Usage    `json:"usage,omitzero"`
	Err           *Error   `json:"err,omitempty"`
	Needs         Needs    `json:"needs,omitzero"`
}

// A Param is one parameter of a kernel.
type Param struct {
	Name     string       `json:"name,omitempty"`
	TypeName string       `json:"type_name,omitempty"`
	Space    AddressSpace `json:"space,omitempty"`
	Const    bool         `json:"const,omitempty"`
	Restrict bool         `json:"restrict,omitempty"`
	Volatile bool         `json:"volatile,omitempty"`
	Access   Access       `json:"access,omitempty"`
	Type     *Type        `json:"type,omitempty"`
	Pos      Position     `json:"pos,omitzero"`
	Use      Use          `json:"use,omitzero"`
}

// String returns the parameter's type as error messages show it, such as "__global const float*".
func (p Param) String() string {
	var b strings.Builder
	switch {
	case p.Access != NoAccess:
		b.WriteString("__" + p.Access.String() + " ")
	case p.Space != Private:
		b.WriteString("__" + p.Space.String() + " ")
	}
	if p.Const && p.Space != Constant {
		b.WriteString("const ")
	}
	if p.Volatile {
		b.WriteString("volatile ")
	}
	if p.Type != nil && p.Type.Kind == Pipe {
		b.WriteString("pipe ")
	}
	b.WriteString(p.TypeName)
	return b.String()
}

// A Type is an OpenCL C type with its layout on a device that has 64-bit addresses.
// It is a plain tree: a pointer inside a struct has an Elem of kind Opaque that holds only a name.
type Type struct {
	Kind   Kind    `json:"kind,omitempty"`
	Name   string  `json:"name,omitempty"`
	Size   int     `json:"size,omitempty"`
	Align  int     `json:"align,omitempty"`
	Elem   *Type   `json:"elem,omitempty"`
	Len    int     `json:"len,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	Enum   bool    `json:"enum,omitempty"`
}

// A Field is a member of a struct or union.
type Field struct {
	Name   string   `json:"name,omitempty"`
	Type   *Type    `json:"type,omitempty"`
	Offset int      `json:"offset,omitempty"`
	Pos    Position `json:"pos,omitzero"`
}

// Usage says what a kernel, with every function that it can reach, asks about its work-item.
// The other fields mean something only if Known is set.
type Usage struct {
	Known   bool    `json:"known,omitempty"`
	Why     string  `json:"why,omitempty"`
	Dims    [3]bool `json:"dims,omitzero"`
	Group   bool    `json:"group,omitempty"`
	Grid    bool    `json:"grid,omitempty"`
	Extent  [3]bool `json:"extent,omitzero"`
	IDBits  int     `json:"id_bits,omitempty"`
	IDValue [3]bool `json:"id_value,omitzero"`
}

// Use holds what is proved about one pointer or image parameter. The zero value claims nothing.
type Use struct {
	Unused      bool      `json:"unused,omitempty"`
	ReadOnly    bool      `json:"read_only,omitempty"`
	ByID        bool      `json:"by_id,omitempty"`
	Always      bool      `json:"always,omitempty"`
	Overwritten bool      `json:"overwritten,omitempty"`
	NoID        [3]bool   `json:"no_id,omitzero"`
	Strides     [3]Stride `json:"strides,omitzero"`
	Texel       string    `json:"texel,omitempty"`
	Bounded     bool      `json:"bounded,omitempty"`
}

// A Stride is a number of elements: Times, multiplied by at most one further factor. The zero value is not known.
type Stride struct {
	Times  int32 `json:"times,omitempty"`
	Param  int16 `json:"param,omitempty"`
	Global int8  `json:"global,omitempty"`
}

// An Interface is what code needs in order to call a library whose source it doesn't have.
type Interface struct {
	Header string                `json:"header,omitempty"`
	Funcs  map[string]Usage      `json:"funcs,omitempty"`
	Needs  map[string][]Overload `json:"needs,omitempty"`
}
