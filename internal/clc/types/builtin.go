package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A resultRule gives the type of a built-in function's result from those of its arguments. Built-in functions
// are overloaded, and where it is unclear which one a compiler picks, the result is Unknown.
type resultRule func(args []*Type) *Type

var resultRules = newResultRules()

func newResultRules() map[string]resultRule {
	rules := map[string]resultRule{}
	add := func(rule resultRule, names string) {
		for name := range strings.FieldsSeq(names) {
			rules[name] = rule
		}
	}
	always := func(name string) resultRule { return func([]*Type) *Type { return builtinTypes[name] } }

	add(always("size_t"), `get_global_id get_global_size get_global_offset get_global_linear_id get_group_id get_num_groups
		get_local_id get_local_size get_enqueued_local_size get_local_linear_id get_image_array_size`)
	add(always("uint"), `get_work_dim get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups
		get_sub_group_id get_sub_group_local_id get_pipe_num_packets get_pipe_max_packets`)
	add(always("void"), `barrier work_group_barrier sub_group_barrier mem_fence read_mem_fence write_mem_fence prefetch
		wait_group_events atomic_work_item_fence atomic_init atomic_store atomic_store_explicit atomic_flag_clear
		atomic_flag_clear_explicit write_imagef write_imagei write_imageui write_imageh`)
	add(always("int"), `any all printf work_group_all work_group_any sub_group_all sub_group_any read_pipe write_pipe
		get_image_width get_image_height get_image_depth get_image_channel_data_type get_image_channel_order`)
	add(always("bool"), `atomic_compare_exchange_strong atomic_compare_exchange_strong_explicit atomic_compare_exchange_weak
		atomic_compare_exchange_weak_explicit atomic_flag_test_and_set atomic_flag_test_and_set_explicit`)
	add(always("event_t"), "async_work_group_copy async_work_group_strided_copy")
	add(always("int4"), "read_imagei")
	add(always("uint4"), "read_imageui")
	add(always("half4"), "read_imageh")

	add(floating, `acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc erf
		exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot lgamma lgamma_r log log2 log10 log1p logb
		mad maxmag minmag modf nextafter pow powr remainder remquo rint round rsqrt sin sincos sinh sinpi sqrt tan
		tanh tanpi tgamma trunc degrees radians mix step smoothstep sign cross normalize`)
	add(scaled, "ldexp pown rootn")
	add(single, "fast_normalize")
	add(func(args []*Type) *Type { return single(args).Scalar() }, "fast_distance fast_length")
	add(notANumber, "nan")
	add(func(args []*Type) *Type { return floating(args).Scalar() }, "dot distance length")
	add(func(args []*Type) *Type { return shapedLike(floating(args), Int) }, "ilogb")
	add(func(args []*Type) *Type { return truthOf(floating(args)) }, `isequal isnotequal isgreater isgreaterequal isless islessequal
		islessgreater isfinite isinf isnan isnormal isordered isunordered signbit`)
	add(agreed, "min max clamp bitselect")
	add(integral, "add_sat sub_sat hadd rhadd clz ctz popcount mad_hi mad_sat mul_hi rotate")
	add(selected, "select")
	add(collective, "work_group_broadcast sub_group_broadcast sub_group_shuffle sub_group_shuffle_xor")
	for _, group := range []string{"work_group", "sub_group"} {
		for _, op := range []string{"add", "min", "max"} {
			add(collective, fmt.Sprintf("%[1]s_reduce_%[2]s %[1]s_scan_inclusive_%[2]s %[1]s_scan_exclusive_%[2]s", group, op))
		}
	}
	for name := range strings.FieldsSeq("cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan") {
		add(single, "native_"+name+" half_"+name)
	}
	for op := range strings.FieldsSeq("add sub xchg inc dec cmpxchg min max and or xor") {
		add(previous("int", "uint"), "atomic_"+op)
		add(previous("int", "uint", "long", "ulong"), "atom_"+op)
	}
	add(previous("int", "uint", "float"), "atomic_xchg")
	for op := range strings.FieldsSeq("load exchange fetch_add fetch_sub fetch_or fetch_xor fetch_and fetch_min fetch_max") {
		add(atomicValue, "atomic_"+op+" atomic_"+op+"_explicit")
	}
	add(magnitude, "abs abs_diff")
	add(product24, "mul24 mad24")
	add(upsampled, "upsample")
	add(shuffled, "shuffle shuffle2")
	add(texel, "read_imagef")
	add(imageDim, "get_image_dim")
	return rules
}

// builtinResult returns the result of calling a function that the source doesn't declare.
func builtinResult(name string, args []*Type) *Type {
	if rule := resultRules[name]; rule != nil {
		return rule(args)
	}
	family, rest, _ := strings.Cut(name, "_")
	switch {
	case family == "convert", family == "as":
		return converted(rest)
	case strings.HasPrefix(family, "vstore"):
		return Void
	case strings.HasPrefix(family, "vload") && len(args) == 2:
		return loaded(name, pointee(args[1]))
	}
	return Unknown
}

// MayBeBuiltin reports whether a function of the source's has the name of a built-in one that takes integers
// or pointers. Those are overloaded, so a call may go to either.
func MayBeBuiltin(name string) bool {
	switch name {
	case "abs", "abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "clamp", "clz", "ctz", "mad_hi", "mad_sat", "max", "min",
		"mul_hi", "rotate", "upsample", "popcount", "mad24", "mul24", "select", "bitselect", "any", "all",
		"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos", "prefetch", "printf":
		return true
	}
	family, rest, joined := strings.Cut(name, "_")
	if family == "convert" {
		return converted(rest).IsKnown()
	}
	return joined && (family == "atom" || family == "atomic") || strings.HasPrefix(name, "vload") || strings.HasPrefix(name, "vstore")
}

func builtinOrUnknown(name string) *Type {
	if t := builtinTypes[name]; t != nil {
		return t
	}
	return Unknown
}

// converted returns the type that starts the rest of a name such as convert_int4_sat.
func converted(rest string) *Type {
	if t := builtinTypes[rest]; t != nil {
		return t
	}
	name, _, _ := strings.Cut(rest, "_")
	return builtinOrUnknown(name)
}

func first(args []*Type) *Type {
	if len(args) == 0 {
		return Unknown
	}
	return args[0]
}

func pointee(t *Type) *Type {
	if t.Kind != sig.Pointer {
		return Unknown
	}
	return t.Elem.Unqualified()
}

// floating is for functions of floating-point numbers: a vector decides, or else the narrowest type, since a
// wider one beside it is a constant on a device without double.
func floating(args []*Type) *Type {
	var result *Type
	for _, t := range args {
		if t.Kind == sig.Vector && t.Elem.Kind == sig.Float {
			return t
		}
	}
	for _, t := range args {
		switch {
		case t.Kind == sig.Pointer && t.Elem.IsNumber(): // for a second result
			if t.Elem.Kind == sig.Float && (result == nil || t.Elem.Size != result.Size) {
				return Unknown
			}
		case !t.IsNumber():
			return Unknown
		case t.Kind == sig.Float && (result == nil || t.Size < result.Size):
			result = t
		}
	}
	if result == nil {
		return Float // any other overload would make the call ambiguous
	}
	return result
}

// scaled is for functions of a floating-point number and an integer.
func scaled(args []*Type) *Type {
	if len(args) != 2 || args[0].Kind != sig.Vector && !args[1].IsNumber() {
		return Unknown
	}
	return floating(args[:1])
}

// single is for functions that the specification has for float alone. Some compilers add other overloads.
func single(args []*Type) *Type {
	if t := floating(args); Identical(t.Scalar(), Float) {
		return t
	}
	return Unknown
}

func notANumber(args []*Type) *Type {
	code := first(args)
	switch code.Scalar().Basic {
	case "uint":
		return shapedLike(code, Float)
	case "ulong":
		return shapedLike(code, Double)
	}
	return Unknown
}

// agreed is for functions whose arguments and result have one type, though a vector's may be scalars.
func agreed(args []*Type) *Type {
	if i := slices.IndexFunc(args, func(t *Type) bool { return t.Kind == sig.Vector }); i >= 0 {
		return args[i]
	}
	if slices.ContainsFunc(args, func(t *Type) bool { return t.Kind == sig.Float }) {
		return floating(args)
	}
	t := first(args)
	for _, u := range args {
		if !u.IsInteger() || u.Record != nil || u.Size != t.Size || u.Signed != t.Signed || u.Kind == sig.Bool {
			return Unknown
		}
	}
	return integer(t.Size, t.Signed)
}

func selected(args []*Type) *Type {
	if len(args) != 3 {
		return Unknown
	}
	t := agreed(args[:2])
	if t.Kind != sig.Vector && !args[2].IsNumber() {
		return Unknown // a vector as the condition widens them
	}
	return t
}

// collective is for functions of a work-group or a sub-group, which only some devices have for narrow types.
func collective(args []*Type) *Type {
	if t := first(args); isPlain(t.Scalar()) && t.Scalar().Size >= 4 {
		return t
	}
	return Unknown
}

// previous is for the atomic functions of OpenCL 1.x, which exist for the given types. Compilers take a
// pointer to any other with a warning, and choose by the operand.
func previous(overloads ...string) resultRule {
	return func(args []*Type) *Type {
		if t := pointee(first(args)); slices.Contains(overloads, t.Basic) {
			return t
		}
		return Unknown
	}
}

func atomicValue(args []*Type) *Type {
	if name, atomic := strings.CutPrefix(pointee(first(args)).Basic, "atomic_"); atomic {
		return builtinOrUnknown(name)
	}
	return Unknown
}

// integral is agreed for functions that exist only for integers.
func integral(args []*Type) *Type {
	if t := agreed(args); t.Scalar().IsInteger() {
		return t
	}
	return Unknown
}

func magnitude(args []*Type) *Type {
	t := integral(args)
	return shapedLike(t, integer(t.Scalar().Size, false))
}

// product24 is for mul24 and mad24, which exist for int and uint alone.
func product24(args []*Type) *Type {
	var result *Type
	for _, t := range args {
		t = Promote(t)
		switch {
		case t.Kind == sig.Vector:
			return t
		case !t.IsInteger(), t.Size == 4 && result != nil && result != t:
			return Unknown
		case t.Size == 4:
			result = t
		}
	}
	if result == nil {
		return Unknown
	}
	return result
}

func upsampled(args []*Type) *Type {
	if len(args) != 2 {
		return Unknown
	}
	high, low := args[0], args[1]
	half := high.Scalar()
	if !isPlain(half) || !half.IsInteger() || high.Kind != sig.Vector && !low.IsNumber() {
		return Unknown
	}
	return shapedLike(high, integer(2*half.Size, half.Signed))
}

func shuffled(args []*Type) *Type {
	if len(args) < 2 || args[0].Kind != sig.Vector || args[len(args)-1].Kind != sig.Vector {
		return Unknown
	}
	return shapedLike(args[len(args)-1], args[0].Scalar())
}

func texel(args []*Type) *Type {
	switch image := first(args); {
	case image.Kind != sig.Image:
		return Unknown
	case strings.Contains(image.Basic, "depth"):
		return Float
	}
	return vectorOf(Float, 4)
}

func imageDim(args []*Type) *Type {
	switch image := first(args); {
	case image.Kind != sig.Image:
		return Unknown
	case image.Basic == "image3d_t":
		return vectorOf(Int, 4)
	}
	return vectorOf(Int, 2)
}

// loaded returns the result of vloadN, vload_halfN or vloada_halfN.
func loaded(name string, elem *Type) *Type {
	stem := strings.TrimRight(name, "0123456789")
	length := name[len(stem):]
	switch {
	case stem == "vload_half" || stem == "vloada_half":
		return builtinOrUnknown("float" + length)
	case stem == "vload" && length != "" && isPlain(elem):
		return builtinOrUnknown(elem.Basic + length)
	}
	return Unknown
}
