package sigparse

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/cltest"
)

// A generator writes random declarations.
type generator struct {
	*rand.Rand
	count int // of the types T0, T1, ... so far
	names int
	// noTypedefArrays is for compilers that refuse an array whose element's size is no multiple of its alignment.
	noTypedefArrays bool
}

func newGenerator(seed uint64) *generator { return &generator{Rand: rand.New(rand.NewPCG(seed, 2))} }

func (g *generator) pick(words ...string) string { return words[g.IntN(len(words))] }

func (g *generator) maybe(oneIn int, text string) string {
	if g.IntN(oneIn) == 0 {
		return text
	}
	return ""
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) shuffled(words ...string) string {
	g.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return strings.Join(words, " ")
}

// builtin returns the words of a built-in type, which may stand in any order.
func (g *generator) builtin() []string {
	scalar := g.pick("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double")
	switch g.IntN(4) {
	case 0:
		return []string{scalar + g.pick("2", "3", "4", "8", "16")}
	case 1:
		return strings.Fields(g.pick("unsigned", "signed") + " " + g.pick("", "char", "short", "short int", "int", "long", "long int"))
	}
	return []string{scalar}
}

const signatureTypes = `
typedef float real; typedef real real2nd; typedef const unsigned int cuint; typedef volatile real2nd vreal;
typedef cuint cuint2nd; typedef unsigned char byte; typedef const signed char cschar;
typedef struct tag { int a; } tagged; typedef struct { float4 a; } untagged; union u { int a; float b; };
enum e { A }; typedef enum { B = -1 } choice; typedef float row[4];
typedef global real *gptr; typedef constant unsigned short *cptr; typedef local const float *restrict lptr;
typedef global float gfloat; typedef sampler_t sampler; typedef read_only image2d_t picture;
typedef float vec __attribute__((ext_vector_type(4)));
`

func (g *generator) parameter(name string) string {
	typ := g.builtin()
	if g.IntN(3) == 0 {
		typ = []string{g.pick("real", "real2nd", "cuint", "cuint2nd", "cschar", "vreal", "byte", "tagged", "struct tag",
			"untagged", "union u", "enum e", "choice", "vec")}
	}
	unused := g.maybe(8, " __attribute__((unused))")
	switch g.IntN(10) {
	case 0, 1, 2:
		return g.shuffled(append(typ, g.maybe(3, "const"), g.maybe(8, "volatile"), g.maybe(8, "private"), unused)...) + " " + name
	case 3:
		image := g.pick("image1d_t", "image2d_t", "image3d_t", "image2d_array_t", "image1d_buffer_t")
		return g.shuffled(image, g.pick("", "read_only", "__read_only", "write_only", "__write_only")) + " " + name
	case 4:
		return g.pick("sampler_t", "const sampler_t", "sampler", "picture", "gptr", "const gptr", "gptr restrict", "cptr", "lptr",
			"gfloat *", "global const row *", "global row", "global void *", "global half *", "local size_t *") + " " + name
	}
	space := g.pick("", "__") + g.pick("global", "global", "local", "constant")
	specs := g.shuffled(append(typ, space, g.maybe(3, "const"), g.maybe(6, "volatile"))...)
	return specs + " " + fmt.Sprintf(g.pick("*%s", "*%s", "*restrict %s", "*const %s", "*volatile const __restrict %s",
		"(*%s)", "%s[]", "%s[2+2]", "%s[restrict]", "(*%s)[3]", "%s[][2]"), name) + unused
}

func TestRandomSignatures(t *testing.T) {
	oracle := cltest.Oracle(t)
	g, nvidia := newGenerator(1), strings.Contains(oracle.Name, "NVIDIA")
	source := signatureTypes
	for range 300 {
		params := make([]string, g.IntN(8))
		if len(params) == 0 && nvidia {
			continue // its assembler rejects the argument info of such a kernel
		}
		for i := range params {
			params[i] = g.parameter(g.name("p"))
		}
		head := g.shuffled(g.pick("kernel", "__kernel"), "void", g.maybe(4, "__attribute__((reqd_work_group_size(1, 1, 1)))")) +
			" " + g.name("k") + "(" + strings.Join(params, ",\n") + ")"
		source += g.maybe(5, head+";\n") + head + " {}\n"
	}
	want, err := oracle.ArgInfo(source, "-w -cl-opt-disable")
	if err != nil {
		t.Fatal(err)
	}
	kernels, err := Parse(source, Config{})
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kernels {
		for i, arg := range want[k.Name] {
			// NVIDIA's older compiler keeps the "signed" of a char in more places.
			if nvidia && i < len(k.Params) && strings.HasPrefix(arg.TypeName, "signed char") && arg.TypeName == "signed "+k.Params[i].TypeName {
				want[k.Name][i].TypeName = k.Params[i].TypeName
			}
		}
	}
	t.Logf("%d kernels, %d parameters", len(kernels), agree(t, kernels, want))
}

func (g *generator) attribute() string {
	if g.IntN(5) > 0 {
		return ""
	}
	return " __attribute__((" + g.pick("packed", "__packed__", "aligned(2)", "aligned(8)", "aligned(4 * 8)", "aligned", "packed, aligned(4)") + ")) "
}

func (g *generator) length() string {
	return g.pick("1", "2", "3", "5", "TWO + 1", "sizeof(int3) / 8", "(char)258", "1 << 33", "-1 < 0u ? 1 : 2", "CHAR_BIT / 4",
		"vec_step(float3)", "THREE", "sizeof table / sizeof(table[0])", "__alignof__(long) - 'b' + 'a'")
}

var leadingAttribute = regexp.MustCompile(`^ __attribute__\(\(.*?\)\) `)

func TestLayoutOnWhichCompilersDisagree(t *testing.T) {
	_, err := Parse("typedef struct { char c;\n__attribute__((packed)) struct { int i; }; } s; kernel void k(global s *p) {}", Config{})
	if err == nil || !strings.Contains(err.Error(), "<source>:2:") || !strings.Contains(err.Error(), "anonymous member") {
		t.Errorf("got %v", err)
	}
}

func (g *generator) record(depth int, tag string) string {
	text := g.attribute() + g.pick("struct", "struct", "struct", "union") + g.attribute() + " " + tag + " {\n"
	for range 1 + g.IntN(4) {
		var typ string
		switch n := g.IntN(12); {
		case n == 0 && depth < 2:
			text += leadingAttribute.ReplaceAllString(g.record(depth+1, ""), "") + ";\n"
			continue
		case n == 1 && depth < 2:
			typ = g.record(depth+1, g.maybe(2, g.name("tag")))
		case n == 2:
			typ = "enum" + g.maybe(2, " __attribute__((packed))") + " { " + g.name("E") + " = " +
				g.pick("1", "-1", "200", "-200", "70000", "0xffffffff", "1L << 40") + ", " + g.name("E") + " }"
		case n == 3:
			text += g.pick("bool", "size_t", "global float *") + " " + g.name("f") + ";\n"
			continue
		case n < 6 && g.count > 0:
			typ = fmt.Sprint("T", g.IntN(min(g.count, 8)))
			if g.noTypedefArrays {
				text += typ + " " + g.name("f") + g.attribute() + ";\n"
				continue
			}
		default:
			typ = g.attribute() + g.shuffled(g.builtin()...)
		}
		text += typ + " " + g.name("f") + g.maybe(4, "["+g.length()+"]"+g.maybe(3, "[2]")) + g.attribute() + g.maybe(5, ", "+g.name("f")) + ";\n"
	}
	return text + "}" + g.attribute()
}

// types defines n more of T0, T1, ...
func (g *generator) types(n int) string {
	text := "enum { ONE = 1, TWO }; constant int THREE = 3; constant short table[4] = {1};\n"
	for range n {
		def := fmt.Sprintf("typedef %s T%d%s;\n", g.record(0, g.maybe(2, g.name("tag"))), g.count, g.attribute())
		if g.IntN(6) == 0 {
			def = "#pragma pack(push, " + g.pick("1", "2", "4", "16") + ")\n" + def + "#pragma pack(pop)\n"
		}
		text += def
		g.count++
	}
	return text
}

// A probe is an expression for the device, with the value that the parser expects.
type probe struct {
	expr string
	want int
}

func fieldProbes(root, path string, base int, t *Type) (probes []probe) {
	for _, f := range t.Fields {
		inner := path
		if f.Name != "" {
			member := "((global " + root + " *)out)->" + path + f.Name
			probes = append(probes,
				probe{"(global char *)&" + member + " - (global char *)out", base + f.Offset},
				probe{"sizeof(" + member + ")", f.Type.Size})
			if f.Type.Enum {
				probes = append(probes, probe{"(__typeof__(" + member + "))-1 < 0", int(Uint - f.Type.Kind)})
			}
			inner += f.Name + "."
		}
		probes = append(probes, fieldProbes(root, inner, base+f.Offset, f.Type)...)
	}
	return probes
}

func TestRandomLayouts(t *testing.T) {
	oracle := cltest.Oracle(t)
	const types = 60
	total := 0
	_, refusal := oracle.Ulongs("typedef struct { char c; } t __attribute__((aligned(8))); kernel void k(global ulong *out) { *out = sizeof(t[2]); }", "k", 1)
	for seed := range uint64(4) {
		g := newGenerator(seed)
		g.noTypedefArrays = refusal != nil // as from Clang 16 on
		source := g.types(types)
		var probes []probe
		params := make([]string, types)
		for i := range params {
			params[i] = fmt.Sprintf("global T%d *p%[1]d", i)
		}
		kernels, err := Parse(source+"kernel void k("+strings.Join(params, ",")+") {}", Config{})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, p := range kernels[0].Params {
			typ := p.Type.Elem
			probes = append(probes, probe{"sizeof(" + typ.Name + ")", typ.Size}, probe{"__alignof__(" + typ.Name + ")", typ.Align})
			probes = append(probes, fieldProbes(typ.Name, "", 0, typ)...)
		}
		var body strings.Builder
		for i, p := range probes {
			fmt.Fprintf(&body, "out[%d] = %s;\n", i, p.expr)
		}
		got, err := oracle.Ulongs(source+"kernel void k(global ulong *out) {\n"+body.String()+"}", "k", len(probes))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, p := range probes {
			if got[i] != uint64(p.want) {
				t.Fatalf("seed %d: %s is %d on the device, not %d, in\n%s", seed, p.expr, got[i], p.want, source)
			}
		}
		total += len(probes)
	}
	t.Logf("%d types, %d sizes and offsets", 4*types, total)
}

// Stand-ins for the library's definitions let the driver build the header without linking.
func TestInterfaceCompiles(t *testing.T) {
	header := libraryInterface(t).Header
	const definitions = `constant float table[2] = {1, 2}, other = 3;
float twice(pair p) { return 0; } size_t row(void) { return 0; } void clear(global float *p) {}
`
	if _, err := cltest.Oracle(t).ArgInfo(header+libraryUser+definitions, ""); err != nil {
		t.Errorf("%v\n%s", err, header)
	}
}
