package types

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/cltest"
)

// A shape is as much of a type as a kernel can measure. A pointer's is that of what it points to.
type shape struct {
	size, slots         uint64 // a vector of 3 has 4 slots
	signed, float, bool bool
}

// measuring has the compiler put the shape of x, one of whose elements is elem, into a number.
const measuring = `
#define SHAPE(i, x, elem) { typedef __typeof__(elem) T; \
	out[i] = sizeof(x) << 16 | sizeof(x) / sizeof(T) << 8 | ((T)-1 < 0) << 2 | ((T)1.5f > 1) << 1 | ((T)2 == 1); }
`

func unpack(n uint64) shape { return shape{n >> 16, n >> 8 & 0xff, n&4 != 0, n&2 != 0, n&1 != 0} }

// measure returns the shape that the checker gives an expression, and the statement that measures it. If the
// checker is wrong about a pointer or a vector's length, the statement doesn't compile.
func measure(i int, e string, t *Type) (shape, string) {
	e = "(" + e + ")"
	if t.Kind == sig.Pointer {
		e, t = "(*"+e+")", t.Elem
	}
	elem, slots, declaration := e, 1, ""
	if t.Kind == sig.Vector {
		elem, slots = e+".s0", t.Len+t.Len%2
		declaration = fmt.Sprintf("(void)sizeof(%s = %s);", "v_"+t.Basic, e)
	}
	s := t.Scalar()
	want := shape{uint64(slots * s.Size), uint64(slots), s.Signed || s.Kind == sig.Float, s.Kind == sig.Float, s.Kind == sig.Bool}
	return want, fmt.Sprintf("SHAPE(%d, %s, %s) %s\n", i, e, elem, declaration)
}

func TestRandomExpressionsAgainstTheCompiler(t *testing.T) {
	oracle := cltest.Oracle(t)
	count := 5000
	if testing.Short() {
		count = 500
	}
	g := generator{rand.New(rand.NewPCG(1, 2))}
	exprs := make([]string, count)
	for i := range exprs {
		exprs[i] = g.expression()
	}
	u, list := lastBody(t, generatorScope()+strings.Join(exprs, ";\n")+";}")
	list = list[len(list)-count:]

	var kernel strings.Builder
	kernel.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma clang diagnostic ignored \"-Weverything\"" + measuring + generatorScope())
	want, typs := make([]shape, count), make([]*Type, count)
	for i, e := range exprs {
		s, ok := list[i].(*syntax.ExprStmt)
		if !ok || !u.TypeOf(s.X).IsKnown() {
			t.Fatalf("%s has no known type", e)
		}
		var statement string
		typs[i] = u.TypeOf(s.X)
		want[i], statement = measure(i, e, typs[i])
		kernel.WriteString(statement)
	}
	got, err := oracle.Ulongs(kernel.String()+"}", "k", count)
	if err != nil {
		t.Fatalf("%.4000v", err)
	}
	for i, e := range exprs {
		if unpack(got[i]) != want[i] {
			t.Errorf("%s is no %v: the compiler gives %+v, the checker %+v", e, typs[i], unpack(got[i]), want[i])
		}
	}
}
