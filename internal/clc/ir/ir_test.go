package ir

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// last returns the last function of a source.
func last(t *testing.T, source string) *Func {
	t.Helper()
	src, err := cpp.Run([]cpp.Source{{Name: "t.cl", Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	file, failure := syntax.Parse(src, types.BuiltinKind)
	if failure != nil {
		t.Fatal(failure.Msg)
	}
	u := types.Check(file)
	fn, failure := NewProgram(u).Func(u.Externals[len(u.Externals)-1].Func)
	if failure != nil {
		t.Fatal(failure.Msg)
	}
	if err := fn.Check(); err != nil {
		t.Fatalf("%v\n%v", err, fn)
	}
	return fn
}

func TestPrint(t *testing.T) {
	fn := last(t, `kernel void k(global float *p, uint n) {
		int i = get_global_id(0);
		if (i >= n || !p) return;
		for (short j = 0; j < 4; j++) p[i] += 0.5f;
	}`)
	const want = `void k(global float* p.0, uint n.1) {
	declare i.2
	v1 int = const 0
	v2 size_t = builtin get_global_id v1
	p3 int = variable i.2
	v4 int = convert v2
	store p3 v4
	p6 int = variable i.2
	v7 int = load p6
	p8 uint = variable n.1
	v9 uint = load p8
	v10 uint = convert v7
	v11 int = >= v10 v9
	v12 int = || v11 {
		p13 global float* = variable p.0
		v14 global float* = load p13
		v15 int = ! v14
		yield v15
	}
	if v12 {
		return
	} {}
	declare j.3
	v19 int = const 0
	p20 short = variable j.3
	v21 short = convert v19
	store p20 v21
	#23 loop {
		p24 short = variable j.3
		v25 short = load p24
		v26 int = const 4
		v27 int = convert v25
		v28 int = < v27 v26
		yield v28
	} {
		p29 global float* = variable p.0
		v30 global float* = load p29
		p31 int = variable i.2
		v32 int = load p31
		p33 global float = index v30 v32
		v34 float = load p33
		v35 float = literal 0.5f
		v36 float = + v34 v35
		store p33 v36
	} {
		p38 short = variable j.3
		v39 short = load p38
		v40 int = const 1
		v41 int = convert v39
		v42 int = + v41 v40
		v43 short = convert v42
		store p38 v43
	}
}
`
	if got := fn.String(); got != want {
		t.Errorf("got\n%s", got)
	}
}

// ops lists the instructions that aren't about variables or constants, with their types.
func ops(b *Block) (list []string) {
	for _, in := range b.Instrs {
		switch {
		case in.Op == Variable, in.Op == Const, in.Op == Declare, in.Op == Load && in.Args[0].Op == Variable:
		case in.Type != nil:
			list = append(list, in.Op.String()+" "+in.Type.String())
		default:
			list = append(list, in.Op.String())
		}
		for _, inner := range in.Blocks {
			list = append(list, ops(inner)...)
		}
	}
	return list
}

func TestLowering(t *testing.T) {
	const head = `typedef struct { int a; float f[2]; } S; long h(long x) { return x; }
		void f(global S *s, global float4 *v, char c, uint u, size_t z) {`
	for body, want := range map[string]string{
		"c < u;":             "convert uint, < int",
		"c <= c;":            "convert int, convert int, <= int",
		"c << z;":            "convert int, << int",
		"-c;":                "convert int, neg int",
		"c *= z;":            "convert size_t, * size_t, convert char, store",
		"c--;":               "convert int, - int, convert char, store",
		"c ? u : z;":         "choose size_t, convert size_t",
		"c && u;":            "&& int",
		"h(c);":              "convert long, call long",
		"min(u, u);":         "builtin uint",
		"u[s].f[c];":         "index global S, member global float[2], subscript global float, load float",
		"s->f + 1;":          "deref global S, member global float[2], decay global float*, + global float*",
		"&v[1];":             "index global float4, address global float4*",
		"v->xy = 1;":         "deref global float4, member global float2, convert float2, store",
		"(*v * 2).x;":        "deref global float4, load float4, convert float4, * float4, temporary float4, member float, load float",
		"sizeof(c++);":       "measure size_t, convert int, + int, convert char, store",
		"int t[2] = {1, c};": "compose int[2], store",
		"switch (c) { case 1: break; default: goto out; } out:;": "convert int, switch, case, break, case, goto, label",
	} {
		if got := strings.Join(ops(last(t, head+body+"}").Body), ", "); got != want {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestVariables(t *testing.T) {
	type facts struct {
		inMemory, skippable bool
		stores              int
	}
	for body, want := range map[string]facts{
		"int x = 1;":                     {stores: 1},
		"int x; x++;":                    {stores: 2},
		"int x; int *p = &x;":            {inMemory: true},
		"local int x;":                   {inMemory: true},
		"local int *x;":                  {},
		"static int x;":                  {inMemory: true},
		"int2 x;":                        {inMemory: true},
		"goto l; int x; l:;":             {skippable: true},
		"int x; l: goto l;":              {},
		"switch (1) { int x; case 1:; }": {skippable: true},
		"int x; switch (1) { case 1:; }": {},
		"switch (1) { case 1: { int x; } case 2:; }": {},
	} {
		x := last(t, "void f(void) {"+body+"}").Vars[0]
		if got := (facts{x.InMemory, x.Skippable, x.Stores}); got != want {
			t.Errorf("%s: got %+v, want %+v", body, got, want)
		}
	}
}

func TestCheckFindsDamage(t *testing.T) {
	find := func(b *Block, op Op) *Instr {
		for _, in := range b.Instrs {
			if in.Op == op {
				return in
			}
		}
		return nil
	}
	for want, damage := range map[string]func(body, loop *Block){
		"another type":            func(body, _ *Block) { add := find(body, Add); add.Args[0] = add.Args[0].Args[0] },
		"doesn't come before it":  func(body, loop *Block) { find(body, Return).Args[0] = find(loop, Const) },
		"should be one type":      func(_, loop *Block) { find(loop, Store).Args[0].Type = types.Float },
		"wrong class":             func(body, _ *Block) { find(body, Return).Args[0] = find(body, Variable) },
		"isn't inside its target": func(body, loop *Block) { find(loop, Break).Target = find(body, Add) },
		"ID is out of range":      func(body, _ *Block) { find(body, Add).ID = 0 },
		"has 1 operands":          func(body, _ *Block) { add := find(body, Add); add.Args = add.Args[:1] },
		"more stores":             func(body, _ *Block) { find(body, Variable).Var.Stores = 0 },
	} {
		fn := last(t, "long f(int a, long b) { while (a) { a = 1; break; } return a + b; }")
		damage(fn.Body, find(fn.Body, Loop).Blocks[LoopBody])
		if err := fn.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
