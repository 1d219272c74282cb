package types

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// maxNesting bounds how deep types lie in types.
const maxNesting = 64

// A Space is an address space as the source names it.
type Space uint8

// The address spaces. NoSpace is what a type has if the source names none: for what a pointer points to that
// means Private before OpenCL C 2.0, and Generic where the device has that.
const (
	NoSpace Space = iota
	Private
	Generic
	Global
	Local
	Constant
)

var spaceNames = [...]string{"", "private", "generic", "global", "local", "constant"}

// String returns the space's keyword without underscores, or "" for NoSpace.
func (s Space) String() string { return spaceNames[s] }

// Qualifiers are what a type may have beside its values.
type Qualifiers struct {
	Const, Volatile, Restrict bool
	Space                     Space
}

func (q Qualifiers) plus(more Qualifiers) Qualifiers {
	return Qualifiers{q.Const || more.Const, q.Volatile || more.Volatile, q.Restrict || more.Restrict, max(q.Space, more.Space)}
}

// A Type is an OpenCL C type. It never changes, though the Record that it refers to may be completed later.
// Its Kind is sig.Invalid if it isn't known, and sig.Opaque for a function.
type Type struct {
	Qualifiers // an array's are also its elements'
	Kind       sig.Kind
	Access     sig.Access
	// Signed is set for a signed integer of any Kind.
	Signed bool
	// Inferred says that typeof took it from an expression. No proof relies on such a type.
	Inferred bool
	// Custom says that it is a vector that an attribute has made.
	Custom bool
	// Basic is the built-in type under all typedefs, such as "uint" or "image2d_t", or "" for any other.
	Basic string
	// Size is that of a number in bytes, and 0 if compilers disagree on it.
	Size int
	// Len is that of an array or a vector, and -1 if an array's isn't known.
	Len    int
	Elem   *Type
	Record *Record    // of a struct, union or enum
	Func   *Signature // of a function
	// Bracket is the token that opens an array's length.
	Bracket int
	// Err says why the type has no layout. Its other fields hold all the same.
	Err *syntax.Error

	name     string // as written; "" if it follows from Elem
	spelling string // as clGetKernelArgInfo gives it; "" if it follows from Elem
	hidden   string // clang's spelling behind parentheses or a qualified typedef: "unsigned int" for uint
	align    int    // if a typedef sets it
	depth    int
	plain    *Type // the same without qualifiers, if it has any
}

// A Signature is a function's result and parameters.
type Signature struct {
	Result *Type
	Params []*Object
	// Ellipsis is the token "...", or 0 if there is none.
	Ellipsis int

	scope []*Object // all that the parameter list declares, which the body sees
}

// Name returns the type as written, without qualifiers: a typedef's name, "struct tag", "float4*".
func (t *Type) Name() string {
	switch {
	case t.name != "":
		return t.name
	case t.Kind == sig.Pointer:
		return t.Elem.Name() + "*"
	case t.Kind == sig.Array:
		size := "[]"
		if t.Len >= 0 {
			size = "[" + strconv.Itoa(t.Len) + "]"
		}
		// The outer size is written first.
		elem := t.Elem.Name()
		inner := strings.IndexByte(elem+"[", '[')
		return elem[:inner] + size + elem[inner:]
	case t.Func != nil:
		return t.Func.Result.Name() + "()"
	}
	return "?"
}

// Spelling returns the type as clGetKernelArgInfo spells it.
func (t *Type) Spelling() string {
	if t.spelling == "" && t.Kind == sig.Pointer {
		return t.Elem.Spelling() + "*"
	}
	return cmp.Or(t.spelling, t.Name())
}

// String returns the name, after the address space of the object or of what it points to.
func (t *Type) String() string {
	space := t.Space
	if t.Kind == sig.Pointer {
		space = t.Elem.Space
	}
	if space == NoSpace {
		return t.Name()
	}
	return space.String() + " " + t.Name()
}

// IsInteger reports whether t is bool, an enum or any other integer.
func (t *Type) IsInteger() bool {
	return t.Kind == sig.Int || t.Kind == sig.Uint || t.Kind == sig.Bool || t.Kind == sig.SizeT
}

// IsNumber reports whether t is an integer or a floating-point scalar.
func (t *Type) IsNumber() bool { return t.IsInteger() || t.Kind == sig.Float }

// IsKnown reports whether the checker could work t out.
func (t *Type) IsKnown() bool { return t.Kind != sig.Invalid }

// Scalar returns a vector's element, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == sig.Vector {
		return t.Elem
	}
	return t
}

// Unqualified returns t without its own qualifiers.
func (t *Type) Unqualified() *Type { return cmp.Or(t.plain, t) }

// Value returns the type that an expression of type t has as an operand: an array becomes a pointer to its
// first element, and anything else loses its qualifiers.
func (t *Type) Value() *Type {
	if t.Kind == sig.Array {
		return PointerTo(t.Elem)
	}
	return t.Unqualified()
}

// MentionsLocal reports whether t lies in local memory, or leads there through pointers.
func (t *Type) MentionsLocal() bool {
	return t != nil && (t.Space == Local || t.Elem.MentionsLocal())
}

// with returns t with more qualifiers.
func (t *Type) with(q Qualifiers) *Type {
	if t.plus(q) == t.Qualifiers {
		return t
	}
	u := *t
	u.Qualifiers, u.plain = t.plus(q), t.Unqualified()
	if t.Kind == sig.Array {
		q.Restrict = false
		u.Elem = t.Elem.with(q)
	}
	return &u
}

// PointerTo returns the type of a pointer to elem.
func PointerTo(elem *Type) *Type { return madeOf(sig.Pointer, elem) }

func madeOf(kind sig.Kind, elem *Type) *Type {
	return &Type{Kind: kind, Elem: elem, Err: elem.Err, Inferred: elem.Inferred, depth: elem.depth + 1}
}

func arrayOf(elem *Type, length int) *Type {
	t := madeOf(sig.Array, elem)
	t.Qualifiers, t.Len = elem.Qualifiers, length
	t.Restrict = false
	return t
}

// Identical reports whether a and b are certainly the same type, typedefs and qualifiers aside.
func Identical(a, b *Type) bool {
	switch {
	case a.Kind != b.Kind || !a.IsKnown() || a.Func != nil || b.Func != nil:
		return false
	case a.Elem != nil:
		return a.Len == b.Len && a.Len >= 0 && Identical(a.Elem, b.Elem)
	}
	return a.Basic == b.Basic && a.Record == b.Record
}

// Promote applies C's integer promotions, which also turn an enum or a size_t into the plain type of its size.
func Promote(t *Type) *Type {
	switch {
	case !t.IsInteger() || t.Size == 0:
		return t
	case t.Size < 4:
		return Int
	case t.Kind == sig.SizeT:
		return t
	}
	return integer(t.Size, t.Signed)
}

// Common returns the type in which an operator works on a and b: that of C's usual arithmetic conversions, or
// else that of a vector.
func Common(a, b *Type) *Type {
	switch {
	case a.Kind == sig.Vector:
		return a
	case b.Kind == sig.Vector:
		return b
	case !a.IsNumber() || !b.IsNumber():
		return Unknown
	case a.Kind == sig.Float && (b.Kind != sig.Float || a.Size >= b.Size):
		return a
	case b.Kind == sig.Float:
		return b
	}
	a, b = Promote(a), Promote(b)
	switch {
	case a.Size == 0: // long long is at least as wide as any other
		return a
	case b.Size == 0 || b.Size > a.Size || b.Size == a.Size && a.Signed && !b.Signed:
		return b
	}
	return a
}
