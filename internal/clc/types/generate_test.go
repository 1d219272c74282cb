package types

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes random expressions that OpenCL C allows. It knows nothing of the checker.
type generator struct{ *rand.Rand }

var (
	integers = strings.Fields("char uchar short ushort int uint long ulong")
	floats   = strings.Fields("float double")
	numbers  = append(integers[:len(integers):len(integers)], floats...)
	widths   = []string{"", "2", "3", "4", "8", "16"}
)

// generatorScope opens a kernel with what the expressions name: for each type T a variable v_T, and for each
// scalar a pointer p_T.
func generatorScope() string {
	var b strings.Builder
	b.WriteString(`
enum up { UP }; enum down { DOWN = -1 }; enum wide { WIDE = 0x100000000 }; enum high { HIGH = 0x80000000 };
enum __attribute__((packed)) small { SMALL = 200 };
typedef struct { uchar tag; short row[3]; float3 pos; global long *next; } node;
kernel void k(global ulong *out) {
bool v_bool; size_t v_size_t; ptrdiff_t v_ptrdiff_t; uintptr_t v_uintptr_t; global node *n; ushort grid[2][3];
enum up v_up; enum down v_down; enum wide v_wide; enum high v_high; enum small v_small;
`)
	for _, elem := range numbers {
		fmt.Fprintf(&b, "global %s *p_%[1]s; %[1]s v_%[1]s", elem)
		for _, width := range widths[1:] {
			fmt.Fprintf(&b, "; %s v_%[1]s", elem+width)
		}
		b.WriteString(";\n")
	}
	return b.String()
}

func (g generator) pick(list []string) string { return list[g.IntN(len(list))] }

func (g generator) word(words string) string { return g.pick(strings.Fields(words)) }

func (g generator) oneOf(forms ...func() string) string { return forms[g.IntN(len(forms))]() }

// expression returns one of any kind.
func (g generator) expression() string {
	return g.oneOf(
		func() string { return g.integer(3) },
		func() string { return g.integer(1) },
		func() string { return g.scalar(2) },
		g.vector, g.components, g.pointer, g.integerCall, g.floatCall, g.otherCall)
}

// integer returns a scalar of some integer type.
func (g generator) integer(depth int) string {
	if depth == 0 {
		return g.oneOf(
			func() string { return "v_" + g.pick(integers) },
			func() string { return "v_" + g.word("bool size_t ptrdiff_t uintptr_t up down wide high small") },
			func() string {
				return g.word("UP DOWN WIDE HIGH SMALL 'a' true CHAR_MIN UCHAR_MAX UINT_MAX LONG_MIN FLT_DIG n->tag grid[1][2] *n->next")
			},
			func() string {
				return g.word("1 077 2147483647 2147483648 4294967296 0x7fffffff 0x80000000 037777777777 0x100000000 0x8000000000000000") +
					g.pick([]string{"", "", "u", "L", "ul", "LU"})
			})
	}
	sub := func() string { return "(" + g.integer(g.IntN(depth)) + ")" }
	return g.oneOf(
		func() string { return sub() + g.word("+ - * / % & | ^ << >>") + sub() },
		func() string { return sub() + g.word("+ - * &") + sub() },
		func() string { return g.word("+ - ~ ! sizeof") + sub() },
		func() string { return sub() + "?" + sub() + ":" + sub() },
		func() string { return "(" + g.scalar(depth-1) + ")" + g.word("< >= == != && || ,") + sub() },
		func() string { return "v_" + g.pick(integers) + g.word("= += <<= |=") + sub() },
		func() string { return "v_" + g.pick(integers) + g.word("++ --") },
		func() string { return "(" + g.pick(integers) + ")" + sub() })
}

// scalar returns an integer or a floating-point number.
func (g generator) scalar(depth int) string {
	if depth == 0 {
		if g.IntN(2) == 0 {
			return g.integer(0)
		}
		return g.word("v_float v_double 1.f 2e3 0x1p2f .5 M_PI M_E_F FLT_MAX DBL_EPSILON INFINITY n->pos.y")
	}
	sub := func() string { return "(" + g.scalar(g.IntN(depth)) + ")" }
	return g.oneOf(
		func() string { return sub() + g.word("+ - * /") + sub() },
		func() string { return g.word("+ - !") + sub() },
		func() string { return "v_int?" + sub() + ":" + sub() })
}

// of returns an expression of exactly one type.
func (g generator) of(elem, width string) string {
	v := "v_" + elem + width
	return g.pick([]string{v, v, "(" + elem + width + ")(1)", "(" + v + "=" + v + ")", "convert_" + elem + width + "(v_int" + width + ")"})
}

// sameSize returns the signed integer of an element's size.
func sameSize(elem string) string {
	return strings.NewReplacer("float", "int", "double", "long").Replace(strings.TrimPrefix(elem, "u"))
}

func (g generator) vector() string {
	elem, whole, width := g.pick(numbers), g.pick(integers), g.pick(widths[1:])
	v, w, one := g.of(elem, width), g.of(whole, width), g.of(elem, "")
	cond := g.of(g.pick([]string{"", "u"})+sameSize(elem), width)
	op := g.word("+ - * / < == >= && ||")
	return g.pick([]string{
		v + op + v, v + op + one, one + op + v, g.word("+ - !") + v, "~" + w, w + g.word("% & | ^") + w,
		w + g.word("<< >>") + g.of(g.pick(integers), g.pick([]string{"", width})),
		"v_int?" + v + ":" + one, cond + "?" + v + ":" + v, cond + "?" + one + ":" + v, cond + "?" + one + ":" + one,
	})
}

func (g generator) components() string {
	width := g.pick(widths[1:])
	names := "x y yx xxy yyxx s0 S1 s01 s10101010 s0101010101010101 lo hi even odd"
	if width == "16" {
		names += " sF sabc hi.lo even.odd.x"
	}
	return "(" + g.of(g.pick(numbers), width) + ")." + g.word(names)
}

func (g generator) pointer() string {
	p, i := "p_"+g.pick(numbers), "("+g.integer(1)+")"
	return g.pick([]string{
		p + "+" + i, i + "+" + p, p + "-" + i, p + "-" + p, p + "[" + i + "]", i + "[" + p + "]", "&" + p + "[1]", "*" + p + "++",
		p + "<" + p, "!" + p, i + "?" + p + ":0", i + "?(void *)0:" + p, i + "?" + p + ":" + p + "+1",
		"(global " + g.pick(numbers) + g.pick(widths) + " *)" + p, "n->row+" + i, "*grid+" + i, "&n[" + i + "].pos", "&v_" + g.pick(numbers),
	})
}

func call(name string, args ...string) string { return name + "(" + strings.Join(args, ",") + ")" }

func (g generator) integerCall() string {
	elem, width := g.pick(integers), g.pick(widths)
	v, one := g.of(elem, width), g.of(elem, "")
	word, narrow := g.of(g.word("int uint"), width), g.pick(integers[:6])
	return g.pick([]string{
		call(g.word("abs clz popcount"), v), call(g.word("abs_diff add_sat sub_sat hadd rhadd mul_hi rotate min max"), v, v),
		call(g.word("clamp mad_hi mad_sat bitselect"), v, v, v), call(g.word("min max"), v, one), call("clamp", v, one, one),
		call("mul24", word, word), call("mad24", word, word, word), call("mul24", g.of(g.pick(integers[:4]), ""), "v_int"),
		call("upsample", g.of(narrow, width), g.of("u"+sameSize(narrow), width)), call(g.word("any all"), g.of(sameSize(elem), width)),
		call(g.word("min max"), "v_size_t", "get_global_id(0)"), call("abs", "v_ptrdiff_t"),
	})
}

func (g generator) floatCall() string {
	elem, width := g.pick(floats), g.pick(widths)
	v, one, short := g.of(elem, width), g.of(elem, ""), g.pick(widths[:4])
	single, point := g.of("float", width), g.of(elem, short)
	return g.pick([]string{
		call(g.word("acos cbrt ceil cospi erf exp10 fabs floor lgamma log1p logb rint round rsqrt sqrt tanh trunc degrees sign ilogb"), v),
		call(g.word("atan2 copysign fdim fmax fmod hypot maxmag nextafter pow powr remainder step min max"), v, v),
		call(g.word("fma mad mix clamp smoothstep bitselect"), v, v, v),
		call(g.word("fmin fmax min max"), v, one), call("step", one, v), call("mix", v, v, one),
		call(g.word("ldexp pown rootn"), v, g.of("int", width)), call("nan", g.of("u"+sameSize(elem), width)),
		call(g.word("fract modf sincos"), v, "&v_"+elem+width), call(g.word("frexp lgamma_r"), v, "&v_int"+width),
		call(g.word("isnan isinf isfinite isnormal signbit"), v), call(g.word("isequal isless isgreaterequal isordered"), v, v),
		call(g.word("native_ half_")+g.word("cos exp2 log recip rsqrt"), single), call(g.word("native_divide half_powr"), single, single),
		call(g.word("length normalize"), point), call(g.word("dot distance"), point, point),
		call("cross", "v_"+elem+"3", "v_"+elem+"3"), call(g.word("fast_length fast_normalize"), g.of("float", short)),
	})
}

func (g generator) otherCall() string {
	elem, width, even := g.pick(numbers), g.pick(widths), g.word("2 4 8 16")
	v, source, mask := g.of(elem, width), g.of(elem, even), g.of("u"+sameSize(elem), g.word("2 4 8 16"))
	counter := "p_" + g.word("int uint")
	return g.pick([]string{
		call(g.word("get_global_id get_local_size get_num_groups get_global_offset"), "0"), "get_work_dim()",
		call("convert_"+g.pick(integers)+width+g.pick([]string{"", "_sat", "_rte", "_sat_rtz"}), v), call("as_"+sameSize(elem)+width, v),
		call("select", v, v, g.of(sameSize(elem), width)), call("shuffle", source, mask), call("shuffle2", source, source, mask),
		call("vload"+g.pick(widths[1:]), "0", "p_"+elem), call("vload_half"+width, "0", "(global half *)out"),
		call(g.word("atomic_ atom_")+g.word("add xchg min or"), counter, "*"+counter), call("atomic_inc", counter),
		call("atomic_xchg", "p_float", "1.f"),
	})
}
