package syntax

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

func testBuiltin(name string) NameKind {
	return map[string]NameKind{"uint": OtherType, "float4": VectorType}[name]
}

func parse(t testing.TB, source string) *File {
	t.Helper()
	src, err := cpp.Run([]cpp.Source{{Name: "t.cl", Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	f, failure := Parse(src, testBuiltin)
	if failure != nil {
		t.Fatal(failure.Msg)
	}
	return f
}

func statements(t *testing.T, body string) (*File, []Stmt) {
	t.Helper()
	f := parse(t, "typedef int T; typedef float4 V; void f(int param) {"+body+"}")
	return f, f.Body(f.Externals[2]).List
}

func TestStatements(t *testing.T) {
	for source, want := range map[string]string{
		"a - b - c * d;":        "{ExprStmt {Binary {Binary a - b} - {Binary c * d}} ;}",
		"a = b += c ? d : e;":   "{ExprStmt {Assign a = {Assign b += {Conditional c ? d : e}}} ;}",
		"-*p++;":                "{ExprStmt {Unary - {Unary * {IncDec p ++}}} ;}",
		"f(a, b)[1].x->y;":      "{ExprStmt {Member {Member {Index {Call f ( a , b )} [ 1 ]} . x} -> y} ;}",
		"T * p;":                "{Decl {Specifiers T} {Declarator * p}}",
		"param * p;":            "{ExprStmt {Binary param * p} ;}",
		"(T)(a, b);":            "{ExprStmt {Cast ( {TypeName {Specifiers T}} ) {Paren ( {Binary a , b} )}} ;}",
		"(V)(a, b).x;":          "{ExprStmt {Member {VectorLiteral ( {TypeName {Specifiers V}} ) ( a , b )} . x} ;}",
		"sizeof(T) * 2;":        "{ExprStmt {Binary {Measure sizeof ( {TypeName {Specifiers T}} )} * 2} ;}",
		"int a = x ? 1, 2 : 3;": "{Decl {Specifiers int} {Declarator a = {Conditional x ? {Binary 1 , 2} : 3}}}",
		"int pipe, generic;":    "{Decl {Specifiers int} {Declarator pipe} , {Declarator generic}}",
		"mystery m;":            "{Decl {Specifiers mystery} {Declarator m}}",
		"local T (*r)[N + 1];":  "{Decl {Specifiers local T} {Declarator ( {Declarator * r} ) [ {Binary N + 1} ]}}",

		"if (a) if (b) c; else d;":     "{If if ( a ) {If if ( b ) {ExprStmt c ;} else {ExprStmt d ;}}}",
		"for (;; i++) break;":          "{Loop for ( {EmptyStmt ;} ; {IncDec i ++} ) {Jump break ;}}",
		"do ; while (a);":              "{Loop do {EmptyStmt ;} while ( a ) ;}",
		"case 1 ... 2: out: return a;": "{Labeled {Label case 1 ... 2 :} {Label out :} {Return return a ;}}",
		`asm volatile("" : : );`:       `{Asm asm volatile ( "" : : ) ;}`,
	} {
		f, list := statements(t, source)
		if got := f.Format(list[0]); len(list) != 1 || got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestNamesHaveScopes(t *testing.T) {
	_, list := statements(t, "{ int T = 1, y = T * 2; T * y; } T * p; for (int T;;) T * p; T * q;")
	isDecl := func(s Stmt) bool { _, ok := s.(*Decl); return ok }
	inner := list[0].(*Block).List
	if _, product := inner[0].(*Decl).Declarators[1].Init.(*Binary); !product || isDecl(inner[1]) || isDecl(list[2].(*Loop).Body) {
		t.Error("a variable doesn't hide the type of its name")
	}
	if !isDecl(list[1]) || !isDecl(list[3]) {
		t.Error("the type stays hidden after the variable's scope")
	}
}

func TestABadPartHarmsNoOther(t *testing.T) {
	f, list := statements(t, "a; b + ; if (c d) { e; } g;")
	var got []string
	for _, s := range list {
		if bad, ok := s.(*BadStmt); ok {
			got = append(got, bad.Err.Msg)
		} else {
			got = append(got, f.Text(s.Tokens().Start))
		}
	}
	if want := `a|unexpected ";"|unexpected "d"|g`; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}

	f = parse(t, "int a b; int c[1 +], d = 2; void e(void) {}")
	first, second, third := f.Externals[0], f.Externals[1].Decl, f.Externals[2]
	if _, bad := second.Declarators[0].Sizes[0].Len.(*BadExpr); first.Err == nil || !bad || second.Declarators[1].Init == nil || third.Body.Empty() {
		t.Errorf("got %+v, %s and %+v", first, f.Format(second), third)
	}
}

func TestTheTreeIsNeverTooDeep(t *testing.T) {
	const n = 100_000
	for _, body := range []string{
		"a" + strings.Repeat("+a", n) + ";", "a" + strings.Repeat(",a", n) + ";", "a" + strings.Repeat("[0]", n) + ";",
		strings.Repeat("!", n) + "a;", strings.Repeat("a=", n) + "a;", strings.Repeat("if (a) ", n) + ";",
		strings.Repeat("(", 500) + "a" + strings.Repeat(strings.Repeat("+a", 200)+")", 500) + ";",
		strings.Repeat("int a = ({", 1000) + strings.Repeat("});", 1000),
	} {
		_, list := statements(t, body)
		bad := false
		var height func(Node) int
		height = func(n Node) (h int) {
			_, isBad := n.(*BadStmt)
			bad = bad || isBad
			Children(n, func(child Node) { h = max(h, height(child)) })
			return h + 1
		}
		if h := height(list[0]); !bad || h > maxHeight+maxNesting {
			t.Errorf("%.20s: the height is %d; is it refused? %v", body, h, bad)
		}
	}
}

func TestManyShapesAreForgotten(t *testing.T) {
	var source strings.Builder
	for i := range maxShapes + 10 {
		source.WriteString("int a")
		for bit := range 11 {
			source.WriteString([]string{", b", ", *b"}[i>>bit&1])
		}
		source.WriteString(";")
	}
	for i, e := range parse(t, source.String()).Externals {
		if pointers := len(e.Decl.Declarators[1].Pointers); pointers != i&1 {
			t.Fatalf("declaration %d has %d pointers", i, pointers)
		}
	}
	if len(shapes.rules) > maxShapes {
		t.Errorf("%d shapes are kept", len(shapes.rules))
	}
}

// BenchmarkNewShape is what a kernel of four parameters costs beyond a parse, if its shape is new to the process.
func BenchmarkNewShape(b *testing.B) {
	f := parse(b, "kernel void saxpy(const float a, global const float *x, global float *y, const int n) {}")
	shape, _ := f.newParser().lex(f.Externals[0].Span)
	for b.Loop() {
		if rule, _ := applyGrammar(shape); rule == nil {
			b.Fatal("refused")
		}
	}
}
