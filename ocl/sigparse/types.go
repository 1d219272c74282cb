package sigparse

import (
	"io/fs"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/twin"
)

// Config says how a source is preprocessed. The zero value is ready to use.
type Config struct {
	// Defines holds macros as -D gives them. A name may be function-like, as in "F(x)".
	// The value is the macro's text exactly, so "" defines an empty macro.
	Defines map[string]string
	// IncludeDirs are searched, in order, for included files.
	IncludeDirs []string
	// FS is where files are read from; nil means the disk. Absolute IncludeDirs are always on disk.
	FS fs.FS
	// Predefined gives the device compiler's own macros. It is asked about a name that the source has
	// neither defined nor undefined when a conditional consults it, or when it stands in ordinary text and
	// is reserved to the compiler (__UPPER_CASE, cl_*, CL_*); and about feature tests, spelled as one name
	// such as "__has_builtin(x)". A value equal to the name means that it is defined but stays unexpanded.
	// Nil stands for the macros that every OpenCL C 1.2 compiler has.
	Predefined func(name string) (value string, defined bool)
	// Linked describes functions that the source only declares, and a linked library defines.
	Linked map[string]Usage
}

// A Position is a place in a source file. Lines and columns count from 1, columns in bytes of UTF-8.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// String returns "file:line:column".
func (p Position) String() string { return sig.Position(p).String() }

// An Error says what could not be understood, and where. It is used as *Error.
type Error struct {
	Pos Position `json:"pos,omitzero"`
	Msg string   `json:"msg,omitempty"`

	cause error
}

// Error returns "file:line:column: message".
func (e *Error) Error() string { return e.Pos.String() + ": " + e.Msg }

// Unwrap returns the preprocessor's error, if this is one.
func (e *Error) Unwrap() error { return e.cause }

// A Kernel is a kernel's signature, with what a launch needs to know of its body.
// Its types may be shared with other kernels of the same source, so treat them as read-only.
type Kernel struct {
	Name   string   `json:"name"`
	Params []Param  `json:"params,omitempty"`
	Pos    Position `json:"pos,omitzero"`
	// Doc is the comment directly above the kernel, without its markers.
	Doc string `json:"doc,omitempty"`
	// WorkGroupSize is the reqd_work_group_size attribute, or zeros.
	WorkGroupSize [3]int `json:"work_group_size,omitzero"`
	Usage         Usage  `json:"usage,omitzero"`
	// Err is set if the signature could not be understood. Only Name, Pos and Doc are valid then.
	Err *Error `json:"err,omitempty"`

	needs sig.Needs //nolint:unused // it keeps the layout of the internal twin, and is always zero
}

// A Param is one parameter of a kernel.
type Param struct {
	Name string `json:"name,omitempty"`
	// TypeName is spelled as clGetKernelArgInfo does: "float4*", "uint", a typedef's own name.
	TypeName string `json:"type_name,omitempty"`
	// Space is where a pointer points. Images and pipes are Global, and values Private.
	Space AddressSpace `json:"space,omitempty"`
	// Const says that the pointee is const, or in the constant space.
	Const bool `json:"const,omitempty"`
	// Restrict says that the pointer is restrict.
	Restrict bool `json:"restrict,omitempty"`
	// Volatile says that the pointee is volatile.
	Volatile bool `json:"volatile,omitempty"`
	// Access is that of an image or a pipe.
	Access Access   `json:"access,omitempty"`
	Type   *Type    `json:"type,omitempty"`
	Pos    Position `json:"pos,omitzero"`
	Use    Use      `json:"use,omitzero"`
}

// String returns the parameter's type as error messages show it, such as "__global const float*".
func (p Param) String() string { return twin.As[sig.Param](p).String() }

// A Type is an OpenCL C type with its layout on a device that has 64-bit addresses.
// It is a plain tree: a pointer inside a struct has an Elem of kind Opaque that holds only a name.
type Type struct {
	Kind Kind `json:"kind,omitempty"`
	// Name is the type as written: a typedef's name, "struct tag", or a built-in name such as "uint".
	// An image is always named "image2d_t" and so on, even through a typedef.
	Name  string `json:"name,omitempty"`
	Size  int    `json:"size,omitempty"`
	Align int    `json:"align,omitempty"`
	// Elem is the element of a Pointer, Array, Vector or Pipe.
	Elem *Type `json:"elem,omitempty"`
	// Len is the length of an Array or Vector. It is 3 for float3, whose Size is 16.
	Len int `json:"len,omitempty"`
	// Fields are the members of a Struct or Union.
	Fields []Field `json:"fields,omitempty"`
	// Enum marks an Int or Uint that was declared as an enum.
	Enum bool `json:"enum,omitempty"`
}

// A Field is a member of a struct or union.
type Field struct {
	// Name is "" for an anonymous struct or union.
	Name   string   `json:"name,omitempty"`
	Type   *Type    `json:"type,omitempty"`
	Offset int      `json:"offset,omitempty"`
	Pos    Position `json:"pos,omitzero"`
}

// Usage says what a kernel, with every function that it can reach, asks about its work-item.
// The other fields mean something only if Known is set.
type Usage struct {
	// Known is false if the code holds something that the analysis can't see through, such as inline
	// assembly, a block, or a call of a function that is declared but neither defined nor linked.
	Known bool `json:"known,omitempty"`
	// Why is a short reason, with its position, for Known being false.
	Why string `json:"why,omitempty"`
	// Dims are the dimensions passed to any work-item function: all three if one is not a constant.
	Dims [3]bool `json:"dims,omitzero"`
	// Group says that it works with its group: local memory, barriers, local or group ids and sizes.
	Group bool `json:"group,omitempty"`
	// Grid says that it could see a launch being split into a body and a tail: it asks for the global
	// size, offset or linear id, or the number of dimensions.
	Grid bool `json:"grid,omitempty"`
	// Extent are the dimensions whose global size or number of groups it asks for.
	Extent [3]bool `json:"extent,omitzero"`
	// IDBits is the fewest value bits of any variable or cast that holds the id in a ByID use: 31 for int,
	// 32 for uint, 63 for long, 64 for size_t. It is 0 if no parameter is ByID.
	IDBits int `json:"id_bits,omitempty"`
	// IDValue says that get_global_id(d), or something computed from it, may be used for other than a
	// subscript of one of the kernel's pointer parameters: stored, compared or passed on. A group id counts too.
	IDValue [3]bool `json:"id_value,omitzero"`
}

// Use holds what is proved about one pointer or image parameter. The zero value claims nothing.
type Use struct {
	// Unused says that the parameter is never mentioned.
	Unused bool `json:"unused,omitempty"`
	// ReadOnly says that nothing is ever stored through it.
	ReadOnly bool `json:"read_only,omitempty"`
	// ByID says that it is used, and that every use is p[id], where id is get_global_id(0).
	ByID bool `json:"by_id,omitempty"`
	// Always says that every work-item touches p[id], whatever other uses there are.
	Always bool `json:"always,omitempty"`
	// Overwritten says that it is ByID and that every work-item assigns all of p[id] before any read of it.
	// Like the rest it speaks only of this parameter, not of another that is given the same memory.
	Overwritten bool `json:"overwritten,omitempty"`
	// NoID says, by dimension, that no subscript or offset of it depends on a global or group id. What is read
	// from a parameter is data, whichever element is picked: in t[a[id]], t is NoID. It may still be written.
	NoID [3]bool `json:"no_id,omitzero"`
	// Strides holds, by dimension, the S for which every subscript is get_global_id(d)*S plus terms that
	// depend on no id of that dimension, and that don't visibly lead into another id's S elements.
	Strides [3]Stride `json:"strides,omitzero"`
	// Texel is "f", "i" or "ui" for an image that is read or written, and only by the read_image and
	// write_image functions with that suffix.
	Texel string `json:"texel,omitempty"`
	// Bounded says that every index is made of ids, sizes, constants, scalar arguments and loop counters, so
	// that a launch can work out its range. A pointer that is never used is bounded.
	Bounded bool `json:"bounded,omitempty"`
}

// A Stride is a number of elements: Times, multiplied by at most one further factor. The zero value is not known.
type Stride struct {
	Times int32 `json:"times,omitempty"`
	// Param, if not 0, makes that factor the value of parameter Param-1.
	Param int16 `json:"param,omitempty"`
	// Global, if not 0, makes it get_global_size(Global-1).
	Global int8 `json:"global,omitempty"`
}

// An Interface is what code needs in order to call a library whose source it doesn't have.
type Interface struct {
	// Header is OpenCL C that holds the library's extension pragmas, types, prototypes, extern
	// declarations of its constants and its macros, but no function body and no initializer.
	Header string `json:"header,omitempty"`
	// Funcs describes each function that Header declares. It is fit for Config.Linked.
	Funcs map[string]Usage `json:"funcs,omitempty"`

	needs map[string][]sig.Overload //nolint:unused // it keeps the layout of the internal twin, and is always nil
}

// An AddressSpace is one of OpenCL's kinds of memory.
type AddressSpace uint8

// The address spaces.
const (
	Private AddressSpace = iota
	Global
	Local
	Constant
)

// String returns "private", "global", "local" or "constant".
func (s AddressSpace) String() string { return sig.AddressSpace(s).String() }

// MarshalText returns the same as String.
func (s AddressSpace) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (s *AddressSpace) UnmarshalText(text []byte) error {
	return (*sig.AddressSpace)(s).UnmarshalText(text)
}

// Access is what a kernel may do with an image or a pipe.
type Access uint8

// The access qualifiers. NoAccess is for parameters that are neither images nor pipes.
const (
	NoAccess Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

// String returns "none", "read_only", "write_only" or "read_write".
func (a Access) String() string { return sig.Access(a).String() }

// MarshalText returns the same as String.
func (a Access) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (a *Access) UnmarshalText(text []byte) error { return (*sig.Access)(a).UnmarshalText(text) }

// A Kind is a class of types.
type Kind uint8

// The kinds of type.
const (
	Invalid Kind = iota
	Void
	Bool
	Int   // char is an Int of Size 1
	Uint  // an enum without negative values is a Uint
	Float // half is a Float of Size 2
	Vector
	Array
	Struct
	Union
	Pointer
	Image
	Sampler
	Pipe
	SizeT  // size_t, ptrdiff_t, intptr_t or uintptr_t, whose size depends on the device
	Opaque // event_t, queue_t, an incomplete struct
)

// String returns the kind's name in lower case.
func (k Kind) String() string { return sig.Kind(k).String() }

// MarshalText returns the same as String.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (k *Kind) UnmarshalText(text []byte) error { return (*sig.Kind)(k).UnmarshalText(text) }
