package types

import (
	"cmp"
	"math/bits"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// pointerSize is what layouts assume of the device.
const pointerSize = 8

// builtinTypes holds every type that OpenCL C names.
var builtinTypes = newBuiltinTypes()

// The types that rules name.
var (
	Unknown = &Type{}
	Void    = builtinTypes["void"]
	Int     = builtinTypes["int"]
	Uint    = builtinTypes["uint"]
	SizeT   = builtinTypes["size_t"]
	Float   = builtinTypes["float"]
	Double  = builtinTypes["double"]
)

func newBuiltinTypes() map[string]*Type {
	all := map[string]*Type{}
	add := func(kind sig.Kind, size int, signed bool, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = &Type{Kind: kind, Size: size, Signed: signed, Basic: name, name: name}
		}
	}
	add(sig.Void, 0, false, "void")
	add(sig.Bool, 1, false, "bool")
	add(sig.Int, 1, true, "char")
	add(sig.Int, 2, true, "short")
	add(sig.Int, 4, true, "int atomic_int atomic_flag")
	add(sig.Int, 8, true, "long atomic_long")
	add(sig.Uint, 1, false, "uchar")
	add(sig.Uint, 2, false, "ushort")
	add(sig.Uint, 4, false, "uint atomic_uint cl_mem_fence_flags")
	add(sig.Uint, 8, false, "ulong atomic_ulong")
	add(sig.Float, 2, false, "half atomic_half")
	add(sig.Float, 4, false, "float atomic_float")
	add(sig.Float, 8, false, "double atomic_double")
	add(sig.SizeT, pointerSize, true, "ptrdiff_t intptr_t")
	add(sig.SizeT, pointerSize, false, "size_t uintptr_t atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t")
	add(sig.Image, 0, false, `image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t image2d_depth_t
		image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t image2d_msaa_depth_t image2d_array_msaa_depth_t`)
	add(sig.Sampler, 0, false, "sampler_t")
	add(sig.Opaque, 0, false, `event_t queue_t clk_event_t reserve_id_t ndrange_t
		memory_order memory_scope kernel_enqueue_flags_t clk_profiling_info`)
	for elem := range strings.FieldsSeq("char uchar short ushort int uint long ulong half float double") {
		for _, n := range []int{2, 3, 4, 8, 16} {
			name := elem + strconv.Itoa(n)
			all[name] = &Type{Kind: sig.Vector, Elem: all[elem], Len: n, Basic: name, name: name}
		}
	}
	return all
}

// BuiltinKind tells the parser which names are types without being declared.
func BuiltinKind(name string) syntax.NameKind {
	switch t := builtinTypes[name]; {
	case t == nil:
		return syntax.Ordinary
	case t.Kind == sig.Vector:
		return syntax.VectorType
	}
	return syntax.OtherType
}

var (
	signedNames   = [...]string{"char", "short", "int", "long"}
	unsignedNames = [...]string{"uchar", "ushort", "uint", "ulong"}
)

// integer returns the plain integer type of a size in bytes.
func integer(size int, signed bool) *Type {
	switch i := bits.Len(uint(size)) - 1; {
	case i < 0 || i >= len(signedNames):
		return Unknown
	case signed:
		return builtinTypes[signedNames[i]]
	default:
		return builtinTypes[unsignedNames[i]]
	}
}

// longLong returns the type that OpenCL C reserves. Compilers take it, some with 64 bits and some with 128.
func longLong(signed bool, at int) *Type {
	t := &Type{Kind: sig.Uint, Basic: "unsigned long long", Err: errorAt(at, "OpenCL C has no type long long")}
	if signed {
		t.Kind, t.Signed, t.Basic = sig.Int, true, "long long"
	}
	t.name = t.Basic
	return t
}

// isPlain reports whether t is one of the numbers that built-in vectors are made of.
func isPlain(t *Type) bool {
	number := t.Kind == sig.Int || t.Kind == sig.Uint || t.Kind == sig.Float
	return number && t.Record == nil && t.Size > 0 && !strings.HasPrefix(t.Basic, "atomic_")
}

// vectorOf returns the vector of n elements, or elem itself if n is 1.
func vectorOf(elem *Type, n int) *Type {
	if n == 1 || !elem.IsKnown() {
		return elem
	}
	if t := builtinTypes[elem.Basic+strconv.Itoa(n)]; t != nil {
		return t
	}
	t := madeOf(sig.Vector, elem)
	t.Len, t.name = n, elem.Name()+strconv.Itoa(n)
	return t
}

// shapedLike returns elem, or a vector of it if t is one.
func shapedLike(t, elem *Type) *Type {
	switch {
	case t.Kind == sig.Vector:
		return vectorOf(elem, t.Len)
	case !t.IsKnown():
		return Unknown
	}
	return elem
}

// truthOf returns the type of a comparison of two ts: int, or for vectors, signed integers of their size.
func truthOf(t *Type) *Type {
	if t.Kind == sig.Vector {
		return vectorOf(integer(t.Elem.Size, true), t.Len)
	}
	return shapedLike(t, Int)
}

func typeOfValue(v cpp.Value) *Type {
	if v.Long {
		return integer(8, !v.Unsigned)
	}
	return integer(4, !v.Unsigned)
}

// builtinConstant returns the constant that a compiler gives an undeclared name, or nil if the name may as
// well be a type or a keyword that isn't known here. Most are macros that the preprocessor left alone.
func builtinConstant(name string) *Object {
	o := &Object{Kind: BuiltinConstant, Name: name, Type: Unknown}
	if v, ok := cpp.Limit(name); ok {
		o.Type, o.Value, o.HasValue = typeOfValue(v), v, true
		return o
	}
	switch {
	case name == "true":
		o.Type, o.Value.N, o.HasValue = builtinTypes["bool"], 1, true
	case name == "false":
		o.Type, o.HasValue = builtinTypes["bool"], true
	case name == "__func__":
		o.Type = stringType(-1)
	case name == "NULL":
		o.Type = PointerTo(Void)
	case strings.HasPrefix(name, "memory_order_"), strings.HasPrefix(name, "memory_scope_"):
		o.Type = builtinTypes[name[:len("memory_order")]]
	case strings.HasPrefix(name, "CLK_NULL_"): // an event, a queue or a reservation
	case strings.HasPrefix(name, "CLK_"):
		o.Type = Int
	case strings.ToUpper(name) != name:
		return nil
	default:
		o.Type = cmp.Or(floatMacros[name], Unknown)
	}
	return o
}

// floatMacros are the types of the macros about floating-point numbers.
var floatMacros = newFloatMacros()

func newFloatMacros() map[string]*Type {
	all := map[string]*Type{"MAXFLOAT": Float, "HUGE_VALF": Float, "INFINITY": Float, "NAN": Float, "HUGE_VAL": Double}
	for _, kind := range []struct {
		prefix, suffix string
		*Type
	}{{"FLT_", "_F", Float}, {"DBL_", "", Double}, {"HALF_", "_H", builtinTypes["half"]}} {
		for name := range strings.FieldsSeq("MAX MIN EPSILON") {
			all[kind.prefix+name] = kind.Type
		}
		for name := range strings.FieldsSeq("DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP RADIX") {
			all[kind.prefix+name] = Int
		}
		for name := range strings.FieldsSeq("E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2") {
			all["M_"+name+kind.suffix] = kind.Type
		}
	}
	return all
}

func stringType(length int) *Type {
	return arrayOf(builtinTypes["char"].with(Qualifiers{Space: Constant}), length)
}
