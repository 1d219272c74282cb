package clc

import (
	"math"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	. "github.com/oclrun/oclrun/internal/clc/sig"
)

// The limits on one type. A signature that needs a larger one has an error.
const (
	maxNesting   = 64      // of brackets in a declaration, and of types in types
	maxTypeNodes = 1 << 16 // in a type written out as a tree
	maxTypeSize  = math.MaxInt32
	maxNodes     = 1 << 22 // in the types of all parameters of a source
)

const pointerSize = 8

type qualifiers struct {
	isConst, volatile, restrict bool
	space                       AddressSpace
}

func (q *qualifiers) add(more qualifiers) {
	q.isConst, q.volatile, q.restrict = q.isConst || more.isConst, q.volatile || more.volatile, q.restrict || more.restrict
	q.space = max(q.space, more.space)
}

// A ctype is a type as declarations build it. Unlike a Type it has qualifiers, and it may refer to a struct
// that is completed later.
type ctype struct {
	qualifiers // an array's are also its elements'
	kind       Kind
	name       string // as written
	spelling   string // as clGetKernelArgInfo gives it
	hidden     string // clang's spelling behind parentheses or a qualified typedef: "unsigned int" for uint
	size       int    // of a built-in type
	align      int    // if a typedef sets it
	length     int    // of an array or a vector; -1 if an array has none
	depth      int
	access     Access
	function   bool
	signed     bool // of a SizeT
	elem       *ctype
	record     *record // of a struct, union or enum
}

// A record is what a tag stands for.
type record struct {
	attributes
	layout layout // its Type is nil until it is complete
	err    *Error // its definition wasn't understood
}

// A layout is a finished type, with what it takes to write it out as a tree.
type layout struct {
	*Type
	nodes, depth int
}

// builtinType returns the type that OpenCL C gives a name.
func builtinType(name string) (t ctype, ok bool) {
	t = ctype{name: name, spelling: name}
	switch name {
	case "void":
		t.kind = Void
	case "bool":
		t.kind, t.size = Bool, 1
	case "char":
		t.kind, t.size = Int, 1
	case "uchar":
		t.kind, t.size = Uint, 1
	case "short":
		t.kind, t.size = Int, 2
	case "ushort":
		t.kind, t.size = Uint, 2
	case "int", "atomic_int", "atomic_flag":
		t.kind, t.size = Int, 4
	case "uint", "atomic_uint", "cl_mem_fence_flags":
		t.kind, t.size = Uint, 4
	case "long", "atomic_long":
		t.kind, t.size = Int, 8
	case "ulong", "atomic_ulong":
		t.kind, t.size = Uint, 8
	case "half", "atomic_half":
		t.kind, t.size = Float, 2
	case "float", "atomic_float":
		t.kind, t.size = Float, 4
	case "double", "atomic_double":
		t.kind, t.size = Float, 8
	case "size_t", "ptrdiff_t", "intptr_t", "uintptr_t",
		"atomic_size_t", "atomic_ptrdiff_t", "atomic_intptr_t", "atomic_uintptr_t":
		t.kind, t.size, t.signed = SizeT, pointerSize, name == "ptrdiff_t" || name == "intptr_t"
	case "image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t", "image2d_array_t", "image3d_t",
		"image2d_depth_t", "image2d_array_depth_t", "image2d_msaa_t", "image2d_array_msaa_t",
		"image2d_msaa_depth_t", "image2d_array_msaa_depth_t":
		t.kind = Image
	case "sampler_t":
		t.kind = Sampler
	case "event_t", "queue_t", "clk_event_t", "reserve_id_t", "ndrange_t":
		t.kind = Opaque
	default:
		scalar, length := cbody.SplitVector(name)
		if length == 0 {
			return t, false
		}
		elem, _ := builtinType(scalar)
		t.kind, t.elem, t.length = Vector, &elem, length
	}
	return t, true
}

// derived returns a type of some kind that is made of elem.
func (r *reader) derived(kind Kind, elem ctype, at int) ctype {
	if elem.depth == maxNesting {
		r.fail(at, "a type is nested more than %d deep", maxNesting)
	}
	return ctype{kind: kind, elem: &elem, depth: elem.depth + 1}
}

func (r *reader) pointerTo(elem ctype, at int) ctype {
	t := r.derived(Pointer, elem, at)
	t.spelling = elem.spelling + "*"
	if t.name = t.spelling; elem.name != elem.spelling {
		t.name = elem.name + "*"
	}
	return t
}

func (r *reader) arrayOf(elem ctype, length, at int) ctype {
	t := r.derived(Array, elem, at)
	t.qualifiers, t.length = elem.qualifiers, length
	size := "[]"
	if length >= 0 {
		size = "[" + strconv.Itoa(length) + "]"
	}
	// The outer size is written first.
	name, inner, nested := strings.Cut(elem.name, "[")
	if t.name = name + size; nested {
		t.name += "[" + inner
	}
	t.spelling = t.name
	return t
}

func roundUp(n int64, align int) int64 { return (n + int64(align) - 1) / int64(align) * int64(align) }

// finish gives a type its layout. Inside a struct, pointers lead to names only, so that there is no cycle.
func (r *reader) finish(t *ctype, inStruct bool, at int) layout {
	if t.function {
		r.fail(at, "OpenCL C has no pointers to functions")
	}
	l := layout{&Type{Kind: t.kind, Name: t.name, Size: t.size, Align: t.size}, 1, 1}
	var elem layout
	switch {
	case t.record != nil && t.record.err != nil:
		panic(t.record.err)
	case t.record != nil && t.record.layout.Type == nil:
		l.Kind = Opaque
	case t.record != nil:
		*l.Type, l.nodes, l.depth = *t.record.layout.Type, t.record.layout.nodes, t.record.layout.depth
		l.Name = t.name
	case t.kind == Pointer && inStruct:
		elem = layout{&Type{Kind: Opaque, Name: t.elem.name}, 1, 1}
		l.Size, l.Align = pointerSize, pointerSize
	case t.kind == Pointer, t.kind == Pipe:
		elem = r.finish(t.elem, false, at)
		l.Size, l.Align = pointerSize, pointerSize
	case t.kind == Vector:
		elem = r.finish(t.elem, inStruct, at)
		l.Len, l.Size = t.length, elem.Size
		for l.Size < t.length*elem.Size {
			l.Size *= 2
		}
		l.Align = l.Size
	case t.kind == Array:
		if elem = r.complete(t.elem, inStruct, at); t.length < 0 {
			r.fail(at, "the array type %s has no size", t.name)
		}
		l.Len, l.Align = t.length, elem.Align
		l.Size = r.checkSize(roundUp(int64(t.length)*int64(elem.Size), elem.Align), at)
	}
	if elem.Type != nil {
		l.Elem, l.nodes, l.depth = elem.Type, elem.nodes+1, elem.depth+1
	}
	if t.align > 0 && l.Align > 0 {
		l.Align = t.align
	}
	return l
}

// complete is finish for a type that must have a size.
func (r *reader) complete(t *ctype, inStruct bool, at int) layout {
	l := r.finish(t, inStruct, at)
	if l.Align == 0 {
		r.fail(at, "the type %s has no size", t.name)
	}
	return l
}

func (r *reader) checkSize(size int64, at int) int {
	if size > maxTypeSize {
		r.fail(at, "a type is larger than %d bytes", maxTypeSize)
	}
	return int(size)
}
