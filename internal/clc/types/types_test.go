package types

import (
	"testing"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

func check(t testing.TB, source cpp.Source) *Unit {
	t.Helper()
	src, err := cpp.Run([]cpp.Source{source}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	file, failure := syntax.Parse(src, BuiltinKind)
	if failure != nil {
		t.Fatalf("%v: %s", src.Position(src.Tokens[failure.At]), failure.Msg)
	}
	return Check(file)
}

// lastBody checks a source, and returns the statements of the function at its end.
func lastBody(t testing.TB, source string) (*Unit, []syntax.Stmt) {
	t.Helper()
	u := check(t, cpp.Source{Name: "k.cl", Text: source})
	return u, u.BodyOf(&u.Externals[len(u.Externals)-1]).Block.List
}

// typeOfLast returns the type of the expression that is a source's last statement.
func typeOfLast(t testing.TB, source string) *Type {
	t.Helper()
	u, list := lastBody(t, source)
	s, ok := list[len(list)-1].(*syntax.ExprStmt)
	if !ok {
		t.Fatalf("%s is no expression", u.File.Format(list[len(list)-1]))
	}
	return u.TypeOf(s.X)
}

const declarations = `
typedef struct { char tag; float3 pos; int row[4]; union { short half_word; }; global int *next; } node;
enum up { UP }; enum down { DOWN = -1 }; enum wide { WIDE = 0x100000000 };
constant int table[] = {1, 2, 3};
short own(long x);
int sign(int x);
__attribute__((overloadable)) int twice(int x);
__attribute__((overloadable)) long twice(long x);
__attribute__((overloadable)) uint bits(int x);
__attribute__((overloadable)) uint bits(long x);
void f(bool b, char c, uchar uc, short s, int i, uint u, long l, ulong ul, size_t z, float x, double d,
	char4 c4, uchar4 uc4, int4 i4, float3 x3, float4 x4, double2 d2, enum up up, enum down down,
	global int *gi, global const int *gc, global long *gl, global float *gx, global void *gv, local int *li, global half *gh,
	global atomic_uint *ga, global node *n, image2d_t flat, image3d_t solid, image2d_depth_t depth) {
	local float tile[4][8];
`

func TestTypesOfExpressions(t *testing.T) {
	for topic, cases := range map[string]map[string]string{
		"literals": {
			"1": "int", "1u": "uint", "1l": "long", "1UL": "ulong", "'a'": "int", "2147483648": "long", "0x80000000": "uint",
			"0x8000000000000000": "ulong", "9223372036854775808": "long long", "1ll": "long long",
			"1.f": "float", "1e3": "double", "0x1p3f": "float", "1.0h": "half", "1.0l": "?", `"ab" "c"`: "constant char[4]", `L"a"`: "?",
		},
		"constants": {
			"UINT_MAX": "uint", "M_PI": "double", "M_PI_F": "float", "FLT_MAX": "float", "DBL_DIG": "int", "NULL": "void*",
			"UP": "int", "WIDE": "ulong", "M_SIZE": "?", "FLT_COUNT": "?", "CLK_NULL_EVENT": "?", "undeclared": "?",
		},
		"operators": {
			"c + c": "int", "-uc": "int", "b + b": "int", "i + u": "uint", "u + l": "long", "l + ul": "ulong", "i + z": "size_t",
			"l + x": "float", "x + d": "double", "+up": "uint", "+down": "int", "uc << l": "int", "l >> c": "long", "d < d": "int",
			"!gi": "int", "c += l": "char", "c++": "char", "(l, c)": "char", "sizeof c": "size_t", "vec_step(x3)": "?",
			"i + UNKNOWN": "?", "i < UNKNOWN": "?", "({ i; s; })": "short",
		},
		"vectors": {
			"c4 + c4": "char4", "-c4": "char4", "2 * x4": "float4", "uc4 << 1": "uchar4", "uc4 == uc4": "char4", "!d2": "long2",
			"x4.x": "float", "x4.wzy": "float3", "x3.hi": "float2", "d2.odd": "double", "x4.s0011": "float4", "x4.rg": "float2",
			"x4[1]": "float", "(int2)(1, 2).x": "int", "x4.q": "?",
		},
		"choices": {
			"i ? c : c": "int", "i ? u : l": "long", "i ? x4 : 0": "float4", "c4 ? c : c": "char4", "i4 ? x : 1": "float4",
			"c4 ? c : uc": "?", "i4 ? down : 1": "?", "UNKNOWN ? 1 : 2": "?", "i ? *n : *n": "node", "i ? gi : gc": "global int*",
			"i ? 0 : gi": "global int*", "i ? NULL : gi": "global int*", "i ? gi : (void *)0": "global int*",
			"i ? gv : gi": "?", "i ? gi : gv": "?", "i ? gi : gl": "?", "i ? gi : li": "?", "i ? gi : UNKNOWN": "?",
		},
		"memory": {
			"*gi": "global int", "1[gi]": "global int", "1 + gi": "global int*", "gi - gi": "ptrdiff_t", "gi - UNKNOWN": "?",
			"&c": "char*", "tile[1]": "local float[8]", "*tile + 1": "local float*", "table": "constant int[3]",
			"n->pos.xy": "global float2", "n[1].row + 1": "global int*", "n->half_word": "global short", "*n->next": "global int",
			"n->missing": "global ?", "(local uchar *)li": "local uchar*",
		},
		"the source's functions": {
			"own(1)": "short", "twice(l)": "long", "twice(c)": "?", "bits(c)": "uint", "sign(i)": "int", "sign(x)": "?", "missing(i)": "?",
		},
		"built-in functions": {
			"get_global_id(0)": "size_t", "get_work_dim()": "uint", "barrier(0)": "void",
			"min(c, c)": "char", "min(i, u)": "?", "min(up, up)": "?", "clamp(x4, 0, 1)": "float4", "abs(c4)": "uchar4", "abs(x)": "?", "hadd(l, d)": "?",
			"mul24(c, s)": "int", "mul24(i, u)": "?", "upsample(i, u)": "long", "upsample(b, u)": "?", "upsample(c, uc4)": "?",
			"select(c, c, uc)": "char", "select(x, x, i4)": "?", "shuffle(x4, (uint2)0)": "float2",
			"pow(x, 2.0)": "float", "ldexp(d, x)": "double", "ldexp(x, i4)": "?", "fract(x, gx)": "float", "nan(ul)": "double",
			"dot(x4, x4)": "float", "dot(c4, c4)": "?", "isnan(d)": "int", "isnan(d2)": "long2", "native_sqrt(x3)": "float3", "native_sqrt(d)": "?",
			"convert_uchar4_sat_rte(x4)": "uchar4", "as_size_t(l)": "size_t", "vload3(0, gc)": "int3", "vload_half(0, gh)": "float", "vload5(0, gi)": "?",
			"atomic_inc(gi)": "int", "atom_add(gl, 1)": "long", "atomic_add(gl, 1)": "?", "atomic_xchg(gx, x)": "float", "atomic_add(gx, 1)": "?",
			"atomic_load(ga)": "uint", "work_group_reduce_add(l)": "long", "sub_group_broadcast(c, 0)": "?",
			"read_imagef(flat, 0)": "float4", "read_imagef(depth, 0)": "float", "get_image_dim(solid)": "int4", "get_image_dim(UNKNOWN)": "?",
		},
	} {
		t.Run(topic, func(t *testing.T) {
			for e, want := range cases {
				if got := typeOfLast(t, declarations+e+"; }").String(); got != want {
					t.Errorf("%s has the type %s, want %s", e, got, want)
				}
			}
		})
	}
}

func TestScopes(t *testing.T) {
	for source, want := range map[string]string{
		"constant long v = 1; void f(char v) { v; }":                       "char",
		"void f(char v) { { long v; } for (int v;;) {} v; }":               "char",
		"typedef long t; void f() { t t; t; }":                             "t",
		"struct s { long m; }; void f() { struct s { char m; } v; v.m; }":  "char",
		"struct s { long m; }; void f(struct s v) { struct s; v.m; }":      "long",
		"void g() { long v; } void f() { v; }":                             "?",
		"void f() { int v[vec_step(int3) > 3 ? vec_step(int2) : 1]; v; }":  "int[2]",
		"void f(int v[3]) { v; }":                                          "int*",
		"void f(int v) { this is (not) understood; enum { A }; v + A; }":   "int",
		"void f() { int v[][2] = {1, 2, 3, 4}; v; }":                       "int[][2]",
		"void f() { const int n = 2; int v[n * sizeof(short)] = {0}; v; }": "int[4]",
	} {
		if got := typeOfLast(t, source).String(); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestVariableLength(t *testing.T) {
	for length, want := range map[string]bool{
		"4": false, "fixed": false, "sizeof n": false, "UNKNOWN": false, "n": true, "late": true, "get_local_size(0)": true,
	} {
		u, list := lastBody(t, "void f(const int n) { const int fixed = 2, late = n; int a["+length+"]; }")
		if got := u.HasVariableLength(list[1].(*syntax.Decl).Declarators[0]); got != want {
			t.Errorf("int a[%s]: got %v, want %v", length, got, want)
		}
	}
}
