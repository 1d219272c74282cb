package sigparse

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/cltest"
)

// Random kernels work on p. They fold what they read into q[0]. On the device, q[11] stands for the id.
const executionHelpers = `
ulong get(global ulong *a, int k) { return a[k]; }
void put(global ulong *a, int k, ulong v) { a[k] = v; }
void putIf(global ulong *a, int k, int n) { if (n == 1) return; a[k] = 5; }
void putNext(global ulong *a, int k) { k++; a[k] = 6; }
int id(global ulong *q) { return get_global_id(0); }
int idOr(global ulong *q, int n) { if (n == 2) return 3; return get_global_id(0); }
global ulong *same(global ulong *a) { return a; }
`

func (g *generator) subscript() string {
	if g.IntN(5) > 0 {
		return g.pick("i", "i", "i", "(uint)i", "get_global_id(0)", "id(q)")
	}
	return g.pick("j", "j", "n", "0", "i + 1", "idOr(q, n)", "(n ? i : 0)", "(n, i)")
}

func (g *generator) array() string {
	return g.pick("p", "p", "p", "p", "p", "(p)", "r", "same(p)") + g.maybe(20, " + 1")
}

func (g *generator) element() string {
	return fmt.Sprintf(g.pick("(%s)[%s]", "(%s)[%s]", "(%s)[%s]", "((%s)[%s])", "(%[2]s)[%[1]s]"), g.array(), g.subscript())
}

func (g *generator) statement(depth int, inLoop bool) string {
	cond := g.pick("n", "n == 1", "!n", "i == 1", "n > 1")
	inner := func(inLoop bool) string {
		return "{ " + g.statement(depth+1, inLoop) + " " + g.statement(depth+1, inLoop) + " }"
	}
	kinds := 22
	if depth == 2 {
		kinds = 15 // none that nests
	}
	switch n := g.IntN(kinds); {
	case n < 4:
		return g.element() + g.pick(" = 7;", " = q[0];", " = n;", " += 2;", "++;", " = 1 + "+g.element()+";")
	case n < 7:
		return "q[0] = 3 * q[0] + " + g.pick(g.element(), "get("+g.array()+", "+g.subscript()+")") + ";"
	case n < 9:
		return fmt.Sprintf(g.pick("put(%s, %s, 9);", "put(%s, %s, 9);", "putIf(%s, %s, n);", "putNext(%s, %s);"), g.array(), g.subscript())
	case n < 10:
		return g.pick("i = 3;", "j = n;", "r = p + 2;", "*&i = 0;", "*&"+g.element()+" = 4;", "*p = 8;")
	case n < 11:
		return cond + g.pick(" && ", " || ") + "(" + g.element() + " = 3);"
	case n < 13 && inLoop:
		return "if (" + cond + ") " + g.pick("break;", "continue;")
	case n < 13:
		return "if (" + cond + ") " + g.pick("return;", "goto end;", "q[0]++;")
	case n < 15:
		return "q[0]++;"
	case n < 17:
		return "if (" + cond + ") " + inner(inLoop) + g.maybe(2, " else "+inner(inLoop))
	case n < 18:
		return "for (int k = 0; k < n; k++) " + inner(true)
	case n < 19:
		return "do " + inner(true) + " while (0);"
	case n < 20:
		return "switch (n) { case 0: " + inner(inLoop) + g.maybe(2, " break;") + " case 1: " + inner(inLoop) + " }"
	}
	return "{ " + g.pick("int i = n;", "int j = 0;", "global ulong *p = q + 2;", "global ulong *r = p + 1;") + inner(inLoop) + " }"
}

// Each kernel is run for every id, n and way of filling p, on a q and a p of these lengths.
const (
	executionIDs, executionNs, executionFills = 2, 3, 3
	executionQ, executionCells                = 12, 24
)

// The second fill differs from the first in every element but p[id], and the third in p[id] alone.
// The loops stay out of the kernel itself, where PoCL 7.1's compiler aborts on their control flow.
const executionHarness = `
__attribute__((noinline)) void runAll(global ulong *q) {
	for (int f = 0; f < %d; f++)
	for (int id = 1; id <= 2; id++)
	for (int n = 0; n < 3; n++)
	for (int fill = 0; fill < 3; fill++, q += 24) {
		for (int k = 0; k < 12; k++) {
			q[k] = k == 11 ? id : 0;
			q[12 + k] = 1000 + 100 * k + (fill == (k == id ? 2 : 1) ? 50 : 0);
		}
		switch (f) { %s }
	}
}
kernel void run(global ulong *q) { runAll(q); }
`

// TestProofsHoldWhenRun runs random kernels on the device, as functions, and checks each proof against what
// the kernel changed and what its results depended on.
func TestProofsHoldWhenRun(t *testing.T) {
	oracle := cltest.Oracle(t)
	const count = 400
	g := newGenerator(3)
	var functions []string
	var calls strings.Builder
	for i := range count {
		body := "int i = get_global_id(0); " + g.pick("int j = i;", "int j; j = i;", "int j = 0;") + " global ulong *r = p;"
		for range 1 + g.IntN(3) {
			body += "\n" + g.statement(0, false)
		}
		functions = append(functions, fmt.Sprintf("void k%d(global ulong *p, global ulong *q, int n) { %s\nend:; }\n", i, body))
		fmt.Fprintf(&calls, "case %d: k%[1]d(q + 12, q, n); break;\n", i)
	}
	kernels, err := Parse(executionHelpers+"kernel "+strings.Join(functions, "kernel "), Config{})
	if err != nil {
		t.Fatal(err)
	}
	const runs = executionIDs * executionNs * executionFills
	out, err := oracle.Ulongs("#pragma clang diagnostic ignored \"-Weverything\"\n#undef get_global_id\n#define get_global_id(d) q[11]\n"+
		executionHelpers+strings.Join(functions, "")+fmt.Sprintf(executionHarness, count, &calls),
		"run", count*runs*executionCells)
	if err != nil {
		t.Fatal(err)
	}
	proofs := make(map[rune]int)
	for i, k := range kernels {
		use := k.Params[0].Use
		if !k.Usage.Known {
			t.Fatalf("%s in\n%s", k.Usage.Why, functions[i])
		}
		for _, letter := range use.letters() {
			proofs[letter]++
		}
		for run := range executionIDs * executionNs {
			cells := out[(i*runs+run*executionFills)*executionCells:]
			if wrong := refute(use, 1+run/executionNs, cells); wrong != "" {
				t.Fatalf("%s is wrong, with id %d and n %d, for\n%s", wrong, 1+run/executionNs, run%executionNs, functions[i])
			}
		}
	}
	t.Logf("of %d kernels, %d were ReadOnly, %d ByID and %d Overwritten", count, proofs['R'], proofs['I'], proofs['O'])
	if min(proofs['R'], proofs['I'], proofs['O']) < count/20 {
		t.Error("too little was proved")
	}
}

// refute returns the name of a proof that the three fills' results contradict, or "".
func refute(use Use, id int, cells []uint64) string {
	var q, p [executionFills][]uint64
	for fill := range executionFills {
		run := cells[fill*executionCells:][:executionCells]
		q[fill], p[fill] = run[:executionQ], run[executionQ:]
	}
	for k, v := range p[0] {
		switch changed := v != uint64(1000+100*k); {
		case changed && use.ReadOnly:
			return "ReadOnly"
		case changed && use.ByID && k != id:
			return "ByID"
		}
	}
	same := func(fill int) bool { return slices.Equal(q[0], q[fill]) && p[0][id] == p[fill][id] }
	switch {
	case use.ByID && !same(1):
		return "ByID"
	case use.Overwritten && !same(2):
		return "Overwritten"
	}
	return ""
}
