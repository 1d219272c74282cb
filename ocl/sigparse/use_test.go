package sigparse

import (
	"fmt"
	"strings"
	"testing"
)

func letters(set map[byte]bool, order string) string {
	var s []byte
	for _, c := range []byte(order) {
		if set[c] {
			s = append(s, c)
		}
	}
	return string(s)
}

func (u Use) letters() string {
	return letters(map[byte]bool{'U': u.Unused, 'R': u.ReadOnly, 'I': u.ByID, 'A': u.Always, 'O': u.Overwritten, 'N': u.NoID == [3]bool{true, true, true}}, "URIAON")
}

func (u Usage) summary() string {
	if !u.Known {
		return "unknown"
	}
	return letters(map[byte]bool{
		'x': u.Dims[0], 'y': u.Dims[1], 'z': u.Dims[2], 'G': u.Group, 'S': u.Grid,
		'0': u.IDValue[0], '1': u.IDValue[1], '2': u.IDValue[2],
	}, "xyzGS012")
}

// lastKernel parses helpers, then a kernel with the parameter p of a type, and the id in i.
func lastKernel(t *testing.T, helpers, typ, body string) Kernel {
	t.Helper()
	kernels, err := Parse(fmt.Sprintf(`typedef struct { float x, p, f[4]; struct { float g[2]; }; } S;
%s
kernel void k(global %s *p, global int *q, int n) { size_t i = get_global_id(0); %s }`, helpers, typ, body), Config{})
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return kernels[len(kernels)-1]
}

const customVectors = `typedef float v2 __attribute__((ext_vector_type(2)));
typedef float v4 __attribute__((vector_size(16)));
typedef struct { v2 v; } V;`

// The letters are Unused, ReadOnly, ByID, Always, Overwritten and NoID.
var useCases = []struct{ helpers, typ, body, want string }{
	{body: "", want: "URN"},
	{body: "p[i] = 1;", want: "IAO"},
	{body: "q[i] = p[i];", want: "RIA"},
	{body: "if (i >= n) return; p[i] = 1;", want: "I"},
	{body: "p[i] = 1; if (n) return; p[i]++;", want: "IAO"},
	{body: "float s = 0; for (int k = 0; k < n; k++) { if (k) continue; s += q[k]; } if (n) s = 1; p[i] = s;", want: "IAO"},
	{body: "p[(int)get_global_id(0)] = q[i] = 1;", want: "IAO"},
	{body: "q[i] = p[i] = 1;", want: "IAO"},
	{body: "size_t j; j = get_global_id(0); p[j] = 1;", want: "IAO"},
	{body: "int x = get_global_id(0), y = get_global_id(1); p[x] = y;", want: "IAO"},
	{body: "const int d = 0; p[get_global_id(d)] = 1;", want: "IAO"},
	{body: "do { p[i] = 1; } while (0);", want: "IAO"},
	{body: "unsigned long long j = i; p[j] = 1;", want: "IAO"},
	{body: "(p[i]) = 1;", want: "IAO"},
	{body: "i[p] = 1;", want: "IAO"},
	{body: "global float *r = p; r[i] = 1;", want: "IAO"},
	{helpers: "int id(void) { return get_global_id(0); }", body: "p[id()] = 1;", want: "IAO"},
	{helpers: "void set(global float *a, int j) { a[j] = 1; }", body: "set(p, i);", want: "IAO"},
	{helpers: "int f(int n) { if (n) return 1; return 2; }", body: "p[i] = f(n);", want: "IAO"},
	{helpers: "#define AT(a) a[get_global_id(0)]", body: "AT(p) = 1;", want: "IAO"},
	{helpers: "kernel void j(global float *a) { a[get_global_id(0)] = 1; }", body: "j(p);", want: "IAO"},

	// Read first, or not certainly written.
	{body: "p[i] = p[i] + 1;", want: "IA"},
	{body: "p[i] += 1;", want: "IA"},
	{body: "(p)[i]++;", want: "IA"},
	{body: "--p[i];", want: "IA"},
	{body: "if (n) q[0] = p[i]; p[i] = 1;", want: "IA"},
	{body: "q[(int)p[i]] = p[i] = 1;", want: "IA"},
	{body: "if (n) p[i] = 1;", want: "I"},
	{body: "n && (p[i] = 1);", want: "I"},
	{body: "n ? p[i] = 1 : 0;", want: "I"},
	{body: "n = sizeof(p[i] = 1);", want: "I"},
	{body: "while (n--) p[i] = 1;", want: "I"},
	{body: "do { if (n) break; p[i] = 1; } while (0);", want: "I"},
	{body: "do { switch (n) { case 1: continue; } p[i] = 1; } while (0);", want: "I"},
	{body: "switch (n) { case 0: n++; default: p[i] = 1; }", want: "I"},
	{body: "if (n) goto end; p[i] = 1; end:;", want: "I"},
	{body: "p[i] = ({ if (n) return; 1; });", want: "I"},
	{helpers: "void set(global float *a, int j, int n) { if (n) return; a[j] = 1; }", body: "set(p, i, n);", want: "I"},
	{helpers: "void set(global float *a, int j) { a[j] = 1; }", body: "if (n) set(p, i); q[0] = p[i]; set(p, i);", want: "IA"},
	{
		helpers: "int set(global float *a, int j) { a[j] = 1; return 0; } int get(global float *a, int j) { return a[j]; }",
		body:    "n = set(p, i) + get(p, i);", want: "IA",
	},

	// Parts of an element.
	{typ: "float4", body: "p[i].x = 1;", want: "IA"},
	{typ: "float4", body: "p[i][1] = 1;", want: "IA"},
	{typ: "S", body: "p[i].f[n] = p[i].g[1];", want: "IA"},
	{typ: "S", body: "S s = {.p = 1}; s.p = 2; p[i] = s;", want: "IAO"},
	{typ: "S", body: "S s, *r = &s; s.p = r->p;", want: "URN"},
	{typ: "S", body: "global float *r = p[i].f; r[0] = 1;", want: ""},
	{typ: "S", body: "*p[i].g = 1;", want: ""},
	{typ: "S", body: "vstore4((float4)(0), 0, p[i].f);", want: ""},
	{typ: "S", body: "p->x = 1;", want: "N"},

	// Not the id.
	{body: "p[2*i] = 1;", want: ""},
	{body: "p[i] = p[i+1];", want: "A"},
	{body: "*p = p[i];", want: "A"},
	{body: "p[get_global_id(1)] = 1;", want: ""},
	{body: "p[get_global_id(n)] = 1;", want: ""},
	{body: "i++; p[i] = 1;", want: ""},
	{body: "p[i] = 1; i = 0;", want: ""},
	{body: "size_t *r = &(i); *r = 0; p[i] = 1;", want: ""},
	{body: "short j = i; p[j] = 1;", want: ""},
	{typ: "long", body: "((global long long *)p)[i] = 1;", want: ""},
	{body: "p[(int)(float)i] = 1;", want: ""},
	{body: "typedef uchar uint; uint j = i; p[j] = 1;", want: ""},
	{body: "{ int i = 0; p[i] = 1; }", want: "N"},
	{body: "for (int i = 0; i < n; i++) p[i] = 1;", want: "N"},
	{body: "for (int i = 0; i < n; i++) {} p[i] = 1;", want: "IAO"},
	{body: "{ enum { i }; p[i] = 1; }", want: "N"},
	{body: "{ int (i) = 0; p[i] = 1; }", want: "N"},
	{body: "{ S *p, (*q)[2]; p[i].x = 1; }", want: "URN"},
	{body: "{ int S = 1; S * p[i]; }", want: "RIA"},
	{body: "size_t j; if (n) j = i; p[j] = 1;", want: ""},
	{body: "size_t j; if (n) goto use; j = i; use: p[j] = 1;", want: ""},
	{body: "switch (n) { case 0:; size_t j = i; case 1: p[j] = 1; }", want: ""},
	{body: "local int j; j = i; p[j] = 1;", want: ""},
	{body: "n = i; p[n] = 1;", want: ""},
	{helpers: "char id(void) { return get_global_id(0); }", body: "p[id()] = 1;", want: ""},
	{helpers: "int id(int n) { if (n) return 0; return get_global_id(0); }", body: "p[id(n)] = 1;", want: ""},
	{helpers: "void set(global float *a, int j) { j++; a[j] = 1; }", body: "set(p, i);", want: ""},
	{helpers: "void set(global char *a, int j) { a[j] = 1; }", body: "set(p, i);", want: ""},

	// The id, in forms that don't count for the global size.
	{body: "p[+i] = 1;", want: ""},
	{body: "int j = 0; p[j = i] = 1;", want: ""},
	{body: "int j[1]; p[j[0] = i] = 1;", want: ""},
	{body: "p[q[0] = i] = 1;", want: ""},
	{body: "int j; p[j = i] = 1;", want: "IAO"},
	{helpers: customVectors, typ: "v2", body: "p[i] = 1;", want: ""},
	{helpers: customVectors, typ: "v4", body: "p[i] = 1;", want: ""},
	{helpers: customVectors, typ: "float2", body: "((global v2 *)p)[i] = 1;", want: ""},
	{helpers: customVectors, typ: "V", body: "n = p[i].v.x;", want: "RA"},
	{helpers: customVectors, typ: "V", body: "p[i].v[0] = 1;", want: "A"},
	{helpers: customVectors, typ: "V", body: "p[i].v = 1;", want: "IA"},
	{helpers: "typedef float row[2];", typ: "row", body: "global float (*r)[2] = p; r[i][0] = 1;", want: ""},
	{helpers: "typedef float row[2];", typ: "row", body: "global row *r = p; r[i][0] = 1;", want: "IA"},

	// Constant lengths, and declarations in each other.
	{body: "float t[32 - __builtin_clz(256)], u[__builtin_bswap16(256)]; p[i] = 1;", want: "IAO"},
	{body: "const int m = __builtin_popcount(7); float t[m]; p[i] = 1;", want: "IAO"},
	{body: "float t[__builtin_offsetof(S, p)], u[__builtin_choose_expr(1, 2, n)]; p[i] = __builtin_offsetof(S, f);", want: "IAO"},
	{body: "p[i] = " + strings.Repeat("({ float t = ", 300) + "1" + strings.Repeat("; t; })", 300) + ";", want: "IAO"},

	// Pointers that move or escape.
	{body: "p++; p[i] = 1;", want: ""},
	{body: "p = (global float *)q; n = p[i];", want: ""},
	{body: "global float **r = &p; n = p[i];", want: ""},
	{body: "((global char *)p)[i] = 1;", want: ""},
	{typ: "const float", body: "*(global float *)p = 1;", want: "N"},
	{body: "*(global float *)(size_t)p = 1;", want: ""},
	{body: "(n ? p : (global float *)q)[0] = 1;", want: ""},
	{body: "(n, p)[0] = 1;", want: "N"},
	{body: "({ p; })[0] = 1;", want: "N"},
	{body: "struct { global float *r; } s = {p}; s.r[0] = 1;", want: ""},
	{body: "global float *r[1]; r[0] = p; *r[0] = 1;", want: ""},
	{body: "typeof(p) r = p; *r = 1;", want: ""},
	{body: "fract(1.0f, &p[i]);", want: ""},
	{typ: "int", body: "atomic_inc(&p[q[i]]);", want: "N"},
	{helpers: "global float *at(global float *a) { return a + 1; }", body: "*at(p) = 1;", want: "N"},
	{
		helpers: "__attribute__((overloadable)) void f(global float *a, int n) {} __attribute__((overloadable)) void f(global float *a, float n) { *a = n; }",
		body:    "f(p, 1.0f);", want: "",
	},
	{helpers: "void vstore2(int a, int b, global float *c) {}", body: "vstore2((float2)(0), 0, p);", want: ""},

	// Only read.
	{body: "n = vload4(i, p).x;", want: "R"},
	{body: "global float *row = p + n; n = row[1] + *row;", want: "RN"},
	{body: "if (p) n = p[i];", want: "R"},
	{helpers: "float sum(global float *a, int n) { float s = 0; while (n--) s += a[n]; return s; }", body: "q[i] = sum(p, n);", want: "RN"},

	// Subscripts that owe something to the id.
	{body: "if (i < n) for (int k = 0; k < n; k++) q[i] += p[k];", want: "RN"},
	{body: "int a = 0, b = 0; while (n--) { q[0] = p[a]; a = b; b = i; }", want: "R"},
	{body: "int k = 0; if (i) k = 1; n = p[k];", want: "R"},
	{body: "int k; for (k = 0; ; k++) if (k == i) break; n = p[k];", want: "R"},
	{body: "int k = 0; again: k++; if (k < i) goto again; n = p[k];", want: "R"},
	{body: "int a[1] = {0}; while (n--) { q[0] = p[a[0]]; a[0] = i; }", want: "R"},
	{body: "n = p[((int2)(i, 0)).x];", want: "R"},
	{body: "n = p[min((int)i, 3)];", want: "R"},
	{body: "n = p[get_group_id(0)];", want: "R"},
	{helpers: "int f(int j) { if (j) return 1; return 1 + 1; }", body: "n = p[f(i)];", want: "R"},
}

func TestUse(t *testing.T) {
	for _, tc := range useCases {
		if tc.typ == "" {
			tc.typ = "float"
		}
		k := lastKernel(t, tc.helpers, tc.typ, tc.body)
		if got := k.Params[0].Use.letters(); got != tc.want || !k.Usage.Known {
			t.Errorf("%s %s: got %q, want %q %s", tc.helpers, tc.body, got, tc.want, k.Usage.Why)
		}
	}
}

// The letters are the dimensions, Group, Grid (S) and the dimensions in IDValue.
func TestUsage(t *testing.T) {
	for _, tc := range []struct{ helpers, body, want string }{
		{body: "p[i] = q[i] * 2;", want: "x"},
		{body: "int k = get_global_id(1) * n; k += i; p[k] = 1;", want: "xy"},
		{body: "p[i] = i;", want: "x0"},
		{body: "if (get_global_id(2) < n) p[i] = 1;", want: "xz2"},
		{body: "p[i] = sin((float)i);", want: "x0"},
		{body: "float t[4]; p[i] = t[i];", want: "x0"},
		{body: `printf("%d" "\n", i);`, want: "x0"},
		{body: "p[i] = get_global_size(1);", want: "xyS"},
		{body: "p[i] = get_global_offset(n);", want: "xyzS"},
		{body: "p[i] = get_work_dim();", want: "xS"},
		{body: "p[get_global_linear_id()] = 1;", want: "xyzS"},
		{body: "p[i] = get_local_id(0);", want: "xG"},
		{body: "barrier(CLK_LOCAL_MEM_FENCE);", want: "xG"},
		{body: "p[i] = work_group_reduce_add(1);", want: "xG"},
		{body: "__local float t[4];", want: "xG"},
		{helpers: "typedef local float tile[4];", body: "tile t;", want: "xG"},
		{helpers: "void f(void) { barrier(0); } void g(void) { f(); }", body: "g();", want: "xG"},
		{helpers: `void unused(void) { barrier(0); asm("x"); @ }`, body: "p[i] = __builtin_popcount(n);", want: "x"},
		{helpers: "int id(int d) { return get_global_id(d); }", body: "p[id(1)] = 1;", want: "xy"},
		{helpers: "void f(void);", body: "f(); } void f(void) { get_num_groups(1);", want: "xyG"},

		{body: `asm volatile("mov");`, want: "unknown"},
		{body: `__asm__("mov");`, want: "unknown"},
		{body: "int (^b)(void) = ^{ return 1; };", want: "unknown"},
		{body: "p[i] = __nvvm_read_ptx_sreg_tid_x();", want: "unknown"},
		{body: "p[i] = get_vendor_lane();", want: "unknown"},
		{body: "vendor_t *i;", want: "unknown"},
		{body: "(n, p[i]) = 1;", want: "unknown"},
		{body: "(n ? p[i] : p[0]) = 1;", want: "unknown"},
		{body: "extern void f(void); f();", want: "unknown"},
		{body: "p[i] = 1 +;", want: "unknown"},
		{body: "n = " + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000) + ";", want: "unknown"},
		{body: "n = 1" + strings.Repeat("+1", 50000) + ";", want: "unknown"},
		{helpers: "void f(int *a) {}", body: "int a __attribute__((cleanup(f)));", want: "unknown"},
		{helpers: "void f(void);", body: "f();", want: "unknown"},
		{helpers: "vendor_t f(void) { barrier(0); }", body: "f();", want: "unknown"},
		{helpers: "void f(int n) { if (n) f(n - 1); }", body: "f(n);", want: "unknown"},
		{helpers: "size_t get_global_id(uint d) { return 0; }", want: "unknown"},
		{helpers: "__attribute__((overloadable)) void f(float); __attribute__((overloadable)) void f(int n) {}", body: "f(1.0f);", want: "unknown"},
	} {
		k := lastKernel(t, tc.helpers, "float", tc.body)
		if got := k.Usage.summary(); got != tc.want {
			t.Errorf("%s %.80s: got %q, want %q %s", tc.helpers, tc.body, got, tc.want, k.Usage.Why)
		}
		if !k.Usage.Known && (!strings.Contains(k.Usage.Why, " at <source>:") || k.Params[0].Use != Use{} || k.Params[1].Use != Use{}) {
			t.Errorf("%.80s: got the reason %q and the uses %+v", tc.body, k.Usage.Why, k.Params)
		}
	}
}

func TestBounded(t *testing.T) {
	for body, want := range map[string]bool{
		"":                            true,
		"again: if (--n) goto again;": true, // unused, in a kernel that has no record
		"p[i] = 1;":                   true,
		"if (q[i]) p[2 * i + n] = 1;": true,
		"for (int j = 0; j < n; j++) p[i * n + j] = 1;": true,
		"vstore4((float4)(1), i, p + 1);":               true,
		"p[q[i]] = 1;":                                  false,
		"for (int j = 0; j < q[i]; j++) p[j] = 1;":      false,
		"*(global float *)((size_t)p + q[0]) = 1;":      false,
		`asm("nop");`: false,
	} {
		k := lastKernel(t, "", "float", body)
		if got := k.Params[0].Use.Bounded; got != want || k.Params[2].Use.Bounded {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

func TestIntrinsicsAreFolded(t *testing.T) {
	for call, want := range map[string]int{
		"clz(256)": 23, "clzl(256)": 55, "clz(0x100000001)": 31, "ctz(64)": 6, "ctzl(1L << 40)": 40, "ffs(12)": 3, "parity(7)": 1,
		"popcount(-1)": 32, "popcountl(-1)": 64, "choose_expr(0, 2, 3)": 3, "offsetof(S, f)": 8,
		"clz(0)": -1, "ctz(0)": -1, "clzll(1)": -1, "offsetof(S, none)": -1,
	} {
		kernels, _ := Parse("typedef struct { float x, y, f[4]; } S; kernel void k(global char (*p)[__builtin_"+call+"]) {}", Config{})
		got := -1
		if k := kernels[0]; k.Err == nil {
			got = k.Params[0].Type.Elem.Len
		}
		if got != want {
			t.Errorf("%s: got %d, want %d", call, got, want)
		}
	}
}

func TestIDBits(t *testing.T) {
	for body, want := range map[string]int{
		"p[i] = 1;":                                   64,
		"long j = i; p[j] = 1;":                       63,
		"unsigned j = i; p[j] = 1;":                   32,
		"int j = i; ulong l = j; p[i] = q[l];":        31,
		"p[i] = q[(int)i] + q[0];":                    31,
		"typedef int index; p[(size_t)(index)i] = 1;": 31,
		"p[0] = 1;":                                   0,
	} {
		if got := lastKernel(t, "", "float", body).Usage.IDBits; got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

// A call tree that doubles at each level must not take exponential time.
func TestCallFan(t *testing.T) {
	helpers := "float f0(global float *a, int j) { return a[j]; }\n"
	for i := 1; i <= 100; i++ {
		helpers += fmt.Sprintf("float f%d(global float *a, int j) { return f%d(a, j) + f%[2]d(a, j); }\n", i, i-1)
	}
	if k := lastKernel(t, helpers, "float", "q[i] = f100(p, i);"); k.Params[0].Use.letters() != "RIA" {
		t.Errorf("got %+v, %+v", k.Usage, k.Params[0].Use)
	}
}

func TestKernelsAreAnalysedApart(t *testing.T) {
	kernels, err := Parse(`float f(global float *a, int j) { j += 1; return a[j]; }
kernel void a(global float *p, local float *t) { f(p, get_global_id(1)); }
kernel void b(global float *p) { f(p, 3); }`, Config{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"yG R", " RN"} {
		if got := kernels[i].Usage.summary() + " " + kernels[i].Params[0].Use.letters(); got != want {
			t.Errorf("%s: got %q, want %q", kernels[i].Name, got, want)
		}
	}
}

func TestStrides(t *testing.T) {
	n, width := Stride{Times: 1, Param: 2}, Stride{Times: 1, Global: 1}
	for body, want := range map[string][2]Stride{
		"p[x] = 0;":                               {{Times: 1}},
		"p[2 * x] = p[2 * x + 1];":                {{Times: 2}},
		"p[2 * x] = p[2 * x + 2];":                {},
		"p[2 * x] = p[3 * x];":                    {},
		"p[x + 1] = 0;":                           {},
		"p[y * n + x] = 0;":                       {1: n},
		"(p + n * y)[x] = 0;":                     {1: n},
		"p[x + y * get_global_size(0)] = 0;":      {1: width},
		"p[(y + 1) * n + x] = 0;":                 {},
		"p[y * n - x] = 0;":                       {},
		"p[x - y * n] = 0;":                       {},
		"p[y * n + y] = 0;":                       {},
		"p[y * y] = 0;":                           {},
		"n++; p[y * n] = 0;":                      {},
		"((__global char *)p)[y * n] = 0;":        {},
		"p[y * n] = p[0];":                        {},
		"int at = y * n; at += x; p[at] = 0;":     {},
		"for (int j = 0; j < n; j++) p[x*n+j]++;": {n},
	} {
		kernels, err := Parse("kernel void k(global int *p, int n) { int x = get_global_id(0), y = get_global_id(1); "+body+" }", Config{})
		if err != nil {
			t.Fatal(err)
		}
		if got := kernels[0].Params[0].Use.Strides; [2]Stride(got[:2]) != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}
