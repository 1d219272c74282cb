package clc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

func read(t *testing.T, name, text string) *Unit {
	t.Helper()
	src, err := cpp.Run([]cpp.Source{{Name: name, Text: text}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	u, failure := Read(src, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	return u
}

func TestKernelsAreAnalysedWhenAskedFor(t *testing.T) {
	u := read(t, "t.cl", `kernel void a(global int *p) { p[get_global_id(0)] = 1; }
		kernel void b(global int *p) { p[0] = 1; }`)
	mentioned := func(i int) bool { return u.Externals[i].Func.Type.Func.Params[0].Mentioned }
	set := u.Kernels()
	if len(set.Heads()) != 2 || set.Pending() != 2 || mentioned(0) {
		t.Fatalf("%d of %d kernels are pending", set.Pending(), len(set.Heads()))
	}
	if k := set.Kernel("a"); !k.Params[0].Use.ByID || set.Pending() != 1 || !mentioned(0) || mentioned(1) {
		t.Errorf("got %+v, with %d pending", k, set.Pending())
	}
	if all := set.All(); !all[1].Usage.Known || set.Pending() != 0 || set.Kernel("c") != nil {
		t.Errorf("got %+v", all)
	}
}

// checkStages takes every function through the stages, and checks what each promises. It returns how many
// were understood.
func checkStages(t *testing.T, u *Unit) (functions int) {
	t.Helper()
	keys := map[int]bool{}
	var checkTree func(n syntax.Node)
	checkTree = func(n syntax.Node) {
		if e, ok := n.(syntax.Expr); ok {
			if keys[e.Key()] && !e.Tokens().Empty() {
				t.Errorf("two expressions have the token at %v", u.Position(e.Key()))
			}
			keys[e.Key()] = true
		}
		if s := n.Tokens(); s.Start < 0 || s.End >= len(u.File.Src.Tokens) {
			t.Fatalf("a %T has the span %v", n, s)
		}
		syntax.Children(n, checkTree)
	}
	program := ir.NewProgram(u.Unit)
	for i := range u.Externals {
		e := &u.Externals[i]
		if e.Decl != nil {
			checkTree(e.Decl)
			u.File.Format(e.Decl)
		}
		if e.Body.Empty() {
			continue
		}
		checkTree(u.BodyOf(e).Block)
		if e.Func == nil {
			continue
		}
		if fn, problem := program.Func(e.Func); problem == nil {
			if err := fn.Check(); err != nil {
				t.Errorf("%v\n%v", err, fn)
			}
			functions++
		}
	}
	return functions
}

// checkRecords checks that each record of accesses is well formed, and returns how many kernels have none.
func checkRecords(t *testing.T, u *Unit) (missing int) {
	t.Helper()
	set := u.Kernels()
	for _, head := range set.Heads() {
		record := set.Record(head.Name)
		if record == nil {
			missing++
		} else if err := record.Check(len(set.Kernel(head.Name).Params)); err != nil {
			t.Errorf("%s: %v\n%v", head.Name, err, record)
		}
	}
	return missing
}

func TestEveryFunctionOfDarktable(t *testing.T) {
	if testing.Short() {
		t.Skip("reads real kernels")
	}
	files, _ := filepath.Glob("../../.deps/corpus/darktable/*.cl")
	if len(files) < 36 {
		t.Fatal("darktable's kernels are missing; make test unpacks them")
	}
	for _, path := range files {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		u := read(t, path, string(text))
		bodies := 0
		for _, e := range u.Externals {
			if !e.Body.Empty() {
				bodies++
			}
		}
		if understood := checkStages(t, u); understood != bodies {
			t.Errorf("%s: %d of %d functions are understood", path, understood, bodies)
		}
		if missing := checkRecords(t, u); missing > 0 {
			t.Errorf("%s: %d kernels have no record of their accesses", path, missing)
		}
	}
}

func FuzzStages(f *testing.F) {
	for _, body := range []string{
		"int i = get_global_id(0); if (i < n && p) p[i] += n ? s->a[i % 2] : -1.5f;",
		"for (char c = 0; c < 4; c++) { if (c) continue; v[c].xy = (float2)(c, 1).yx; } do { n >>= 1; } while (n);",
		"switch (n) { case A: n++; case 2 ... 3: break; default: goto out; } out: return;",
		"local S t[2 * B]; S u = {{1, 2}, .e = B}; typeof(n) m = ({ int k = sizeof t / sizeof *t; k; }); t[m] = u;",
		`struct q { union { int a; float b; }; } __attribute__((packed)) w; w.a = "ab"[n] + 'c'; atomic_inc((global int *)&s[1]);`,
		"vstore4(vload4(0, p), h(n), p + 4); int (*r)[2] = &(int[2]){1, 2}; (*r)[0] = n--, 0[p];",
		`asm("x"); int (^b)(void) = ^{ return 1; }; mystery m; n = (long long)1LL;`,
	} {
		f.Add(`enum E { A, B = 1 << 1 }; typedef struct { float a[2]; enum E e; } S; static long h(short x) { return x; }
			kernel void k(global float *p, global S *s, global float4 *v, int n) { ` + body + " }")
	}
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, `"/`) || strings.Contains(source, "</") {
			t.Skip("an absolute path would lead to the disk")
		}
		src, err := cpp.Run([]cpp.Source{{Name: "t.cl", Text: source}}, cpp.Config{FS: fstest.MapFS{}})
		if err != nil {
			return
		}
		if u, failure := Read(src, nil); failure == nil {
			checkRecords(t, u)
			u.Interface()
			checkStages(t, u)
		}
	})
}
