package algo

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
	"github.com/oclrun/oclrun/internal/option"
)

// Some texts compile, and then do what no Go programmer would expect: z*w multiplies complex numbers part by part,
// and the difference of two arrays is that of their addresses. This file finds such places.

// A reviewer looks through the function of one text.
type reviewer struct {
	*clc.Unit
	returns *types.Type
	// pairsAreComplex says that the call has complex numbers, and nothing else that is a float2 or a double2.
	pairsAreComplex bool
}

// review returns an error for the first pitfall in the texts, whose functions s holds.
func (u *userCode) review(s *source) error {
	code := cpp.Source{Name: generated, Text: option.Merge(u.opts).Prelude + s.text.String()}
	preprocessed, err := cpp.Run([]cpp.Source{code}, cpp.Config{Defines: map[string]string{"cl_khr_fp64": "1"}})
	if err != nil {
		return nil // the build says what is wrong
	}
	unit, failure := clc.Read(preprocessed, nil)
	if failure != nil {
		return nil
	}
	for _, external := range unit.Externals {
		if f := external.Func; f != nil && (f.Name == "oclrun_text" || f.Name == "oclrun_combine") && unit.Body(f).Block != nil {
			r := reviewer{unit, f.Type.Func.Result, u.types.pairsAreComplex()}
			if at, why := r.firstPitfall(unit.Body(f).Block); why != "" {
				return u.errorAt(unit.Position(at), why)
			}
		}
	}
	return nil
}

func (w *typeWriter) pairsAreComplex() (are bool) {
	for f := range w.declared {
		if f.typ.Kind() == reflect.Array && f.typ.Len() == 2 && numberOf(f.typ.Elem()).isFloat() {
			return false
		}
		are = are || numberOf(f.typ).complex
	}
	return are
}

// errorAt returns the error for a place in the source, which lies in one of the texts or in a macro that it uses.
func (u *userCode) errorAt(p sig.Position, why string) error {
	for _, t := range u.texts {
		if t.name == p.File {
			offset, _ := t.original(p.Line, p.Column)
			return t.errorAt(offset, "%s", why)
		}
	}
	return fmt.Errorf("%v: %s", p, why)
}

// firstPitfall returns a token and what is wrong there, or "". An operand's comes before its operator's, which it may cause.
func (r reviewer) firstPitfall(n syntax.Node) (at int, why string) {
	syntax.Children(n, func(child syntax.Node) {
		if why == "" {
			at, why = r.firstPitfall(child)
		}
	})
	if why != "" {
		return at, why
	}
	return r.pitfall(n)
}

func (r reviewer) pitfall(n syntax.Node) (at int, why string) {
	switch n := n.(type) {
	case *syntax.Binary:
		return n.At, r.operator(n.Op, n.X, n.Y)
	case *syntax.Assign:
		if n.Op == "" {
			return n.At, r.conversion(r.TypeOf(n.X), n.Y)
		}
		return n.At, r.operator(n.Op, n.X, n.Y)
	case *syntax.Conditional:
		if n.Then != nil {
			return n.At, r.conversion(r.TypeOf(n.Then), n.Else) + r.conversion(r.TypeOf(n.Else), n.Then)
		}
	case *syntax.Declarator:
		if _, isList := n.Init.(*syntax.InitList); n.Name != nil && n.Init != nil && !isList && r.ObjectOf(n.Name) != nil {
			return n.Name.At, r.conversion(r.ObjectOf(n.Name).Type, n.Init)
		}
	case *syntax.Call:
		return n.Func.At, r.call(n)
	case *syntax.Return:
		if n.X != nil {
			return n.Start, r.result(n.X)
		}
	case *syntax.ExprStmt:
		if e, ok := n.X.(*syntax.Binary); ok && r.returns.Kind == sig.Void && !slices.Contains([]string{",", "&&", "||"}, e.Op) {
			return e.At, "this value isn't stored anywhere; assign it, as in y = 2*x"
		}
	}
	return 0, ""
}

func (r reviewer) isComplexType(t *types.Type) bool {
	return r.pairsAreComplex && t.Kind == sig.Vector && t.Len == 2 && t.Elem.Kind == sig.Float
}

// isComplex takes components such as z.xy for a vector on purpose.
func (r reviewer) isComplex(e syntax.Expr) bool {
	if member, ok := syntax.Unparen(e).(*syntax.Member); ok && r.TypeOf(member.X).Kind == sig.Vector {
		return false
	}
	return r.isComplexType(r.TypeOf(e))
}

const partByPart = "OpenCL C would do this to each part of a complex number by itself; "

// complexFunction returns the name of complex.h's function for a type.
func complexFunction(t *types.Type, name string) string {
	if t.Scalar().Size == 8 {
		return "oclrun_z" + name
	}
	return "oclrun_c" + name
}

func (r reviewer) operator(op string, x, y syntax.Expr) string {
	tx, ty := r.TypeOf(x), r.TypeOf(y)
	switch {
	case op == ",":
	case tx.Kind == sig.Array || ty.Kind == sig.Array:
		return "this is one of C's arrays, so the operator would work on its address; take its elements, as in v[0], or make a vector with vload3(0, v)"
	case op == "*" && r.isComplex(x) && r.isComplex(y):
		return partByPart + "write " + complexFunction(ty, "mul") + "(a, b)"
	case op == "/" && r.isComplex(y) && (r.isComplex(x) || tx.IsNumber()):
		return partByPart + "write " + complexFunction(ty, "div") + "(a, b)"
	case op != "+" && op != "-":
	case r.isComplex(x):
		return r.conversion(tx, y)
	case r.isComplex(y):
		return r.conversion(ty, x)
	}
	return ""
}

// conversion is about an expression that becomes a type without a cast.
func (r reviewer) conversion(to *types.Type, e syntax.Expr) string {
	if !r.isComplexType(to) || !r.TypeOf(e).IsNumber() {
		return ""
	}
	if literal, ok := syntax.Unparen(e).(*syntax.Literal); ok && strings.Trim(r.File.Text(literal.Start), "0.fF") == "" {
		return ""
	}
	return fmt.Sprintf("OpenCL C would put this real number in both parts of a complex one; write (%s2)(v, 0) for it", to.Elem.Basic)
}

// partwise lists built-in functions that mean something else for a complex number.
var partwise = strings.Fields(`exp log sqrt fabs exp2 exp10 expm1 log2 log10 log1p rsqrt cbrt pow pown powr rootn fma mad
	sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh sinpi cospi tanpi`)

func (r reviewer) call(c *syntax.Call) string {
	if f := r.Callee(c); f != nil {
		for i, param := range f.Type.Func.Params[:min(len(f.Type.Func.Params), len(c.Args))] {
			if why := r.conversion(param.Type, c.Args[i]); why != "" {
				return why
			}
		}
		return ""
	}
	name := strings.TrimPrefix(strings.TrimPrefix(c.Func.Name, "native_"), "half_")
	if i := slices.IndexFunc(c.Args, r.isComplex); i >= 0 && slices.Contains(partwise, name) {
		t := r.TypeOf(c.Args[i])
		return fmt.Sprintf("%suse the functions of <oclrun/complex.h>, such as %s and %s", partByPart, complexFunction(t, "exp"), complexFunction(t, "abs"))
	}
	return ""
}

// result is about the value of an expression that is a whole text.
func (r reviewer) result(e syntax.Expr) string {
	if r.returns.IsInteger() && r.returns.Kind != sig.Bool && r.TypeOf(e).Kind == sig.Float {
		return fmt.Sprintf("this is a %s, but the identity is an integer, which would cut off its fraction; pass one such as float32(0) or 0.0, or cast with (T)", r.TypeOf(e).Basic)
	}
	return r.conversion(r.returns, e)
}
