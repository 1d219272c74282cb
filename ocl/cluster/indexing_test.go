package cluster_test

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/cluster"
)

// The grid is many times what a device of these tests holds, so it is always cut.
const width, height = 8, 1500

func pictureSource(more, body string) string {
	return "kernel void k(global const int *a, global int *c, int w, int h" + more + ") {\n" +
		"int x = get_global_id(0), y = get_global_id(1), at = y * w + x;\n" + body + "\n}"
}

func scattered(n int) []int32 {
	return ot.Make(n, func(i int) int32 { return int32(i * 7919 % 1013) })
}

func TestProvedIndicesRun(t *testing.T) {
	g := group(t, separate(t, 3, 32<<10)...)
	a := scattered(4 * width * (height + 2))
	for name, test := range map[string]struct {
		body   string
		values int // of a, for each work-item
		halo   int
		want   func(x, y, at int) int32
	}{
		"channels": {"c[at] = a[(y * w + x) * 4] - a[(y * w + x) * 4 + 3];", 4, 0, func(_, _, at int) int32 { return a[4*at] - a[4*at+3] }},
		"mad24":    {"c[mad24(y, w, x)] = a[mul24(y, w) + x];", 1, 0, func(_, _, at int) int32 { return a[at] }},
		"vload4":   {"int4 v = vload4(at, a); c[at] = v.y + 2 * v.w;", 4, 0, func(_, _, at int) int32 { return a[4*at+1] + 2*a[4*at+3] }},
		"guards":   {"if (x >= w || y >= h) return; c[at] = a[at];", 1, 0, func(_, _, at int) int32 { return a[at] }},
		"along a row": {"c[at] = a[y * w + min(x + 1, w - 1)]; if (x > 0) c[at] += a[at - 1];", 1, 0, func(x, y, at int) int32 {
			return a[y*width+min(x+1, width-1)] + a[max(at-1, 0)]*int32(min(x, 1))
		}},
		"in the halo": {"int s = 0; for (int dy = 0; dy < 3; dy++) s += (dy + 1) * a[at + dy * w]; c[at] = s;", 1, 1, func(_, _, at int) int32 {
			return a[at] + 2*a[at+width] + 3*a[at+2*width]
		}},
		"a column from data": {"c[at] = a[y * w + (a[at] & 7)];", 1, 0, func(_, y, at int) int32 { return a[y*width+int(a[at]&7)] }},
	} {
		if testing.Short() && name != "vload4" { // each is one more compilation
			continue
		}
		t.Run(name, func(t *testing.T) {
			in, got := cluster.Split(a[:test.values*width*height]), make([]int32, width*height)
			if test.halo > 0 {
				in = cluster.Halo(a[:width*(height+2*test.halo)], test.halo)
			}
			want := ot.Make(len(got), func(at int) int32 { return test.want(at%width, at/width, at) })
			source := pictureSource("", test.body)
			ot.Check(t, g.Run(source, in, cluster.Split(got), width, height, ocl.GlobalSize(width, height), cluster.Along(1)))
			ot.Equal(t, got, want)

			// The size is inferred, and without a halo the rows are too.
			clear(got)
			args := []any{in, cluster.Split(got), width, height}
			if test.halo > 0 {
				args = append(args, cluster.Along(1))
			}
			ot.Check(t, g.Run(source, args...))
			ot.Equal(t, got, want)
		})
	}
}

func TestGuardsAndGroupsInOneDimension(t *testing.T) {
	g := group(t, separate(t, 3, 32<<10)...)
	const n = 8 * 1501
	a := scattered(n)
	run := func(body string, more ...any) ([]int32, error) {
		got := make([]int32, n)
		source := "kernel void k(global const int *a, global int *c, int n) { int i = get_global_id(0); " + body + " }"
		return got, g.Run(source, append([]any{cluster.Split(a), cluster.Split(got)}, more...)...)
	}
	const guarded = "if (i < n) c[i] = a[i];"
	ot.Equal(t, ot.Must(run(guarded, cluster.Len())), a)
	ot.Equal(t, ot.Must(run(guarded, n, ocl.Over(a))), a)
	mirrored := ot.Must(run("c[i] = a[get_group_id(0) * 8 + 7 - get_local_id(0)];", 0, ocl.LocalSize(8)))
	ot.Equal(t, mirrored, ot.Make(n, func(i int) int32 { return a[i^7] }))

	// Each of these would depend on where a part begins or ends.
	for body, value := range map[string]any{
		guarded:                             n - 1,
		"if (i < n - 1) c[i] = a[i];":       cluster.Len(),
		"c[i] = i + 1 < n ? a[i] : 0;":      cluster.Len(),
		"if (i % 2 == 0) c[i] = a[i];":      0,
		"int t[2] = {3, n}; c[i] = t[i&1];": 0,
		"int s = 0; for (int j = 0; j < i; j++) s += n; c[i] = s;": 1,
	} {
		got, err := run(body, value, ocl.Over(a))
		ot.Refused(t, err, "cluster.Start()")
		ot.Equal(t, got, make([]int32, n))
	}
}

func TestOverAMatrix(t *testing.T) {
	m := mat.NewDense(height, width, nil)
	const source = "kernel void k(global double *m, int w, int start) { int x = get_global_id(0), y = get_global_id(1); m[mad24(y, w, x)] = (start + y) * w + x; }"
	ot.Check(t, group(t, separate(t, 2, 32<<10)...).Run(source, cluster.Split(m), width, cluster.Start(), ocl.Over(m)))
	ot.Equal(t, m.RawMatrix().Data, ot.Make(width*height, func(i int) float64 { return float64(i) }))
}

func TestLeavingTheRowsIsRefusedBeforeAnyPartRuns(t *testing.T) {
	devices := separate(t, 2, 33<<10) // no other test's, on which a spare part may still be running
	var launches atomic.Int64
	onLaunch(t, devices, func(int) bool { return launches.Add(1) > 0 })
	const column = "int s = 0; for (int dy = -1; dy <= 1; dy++) if (COND) s += a[at + dy * w]; c[at] = s;"
	under := func(cond string) string { return strings.Replace(column, "COND", cond, 1) }
	for name, test := range map[string]struct {
		body    string
		halo    int // -1 for Split
		refusal string
	}{
		"guarded in the whole": {under("start + y + dy >= 0 && start + y + dy < h"), -1, "reads outside its rows"},
		"guarded in the part":  {under("y + dy >= 0 && y + dy < len"), -1, "reads outside its rows"},
		"in one row":           {under("start + y == 777"), -1, ", 777): a["},
		"under data":           {under("a[at] > 5 && start + y + dy >= 0 && start + y + dy < h"), -1, "if the data lets it"},
		"vouched for":          {under("start + y + dy >= 0 && start + y + dy < h"), 0, "reads outside its rows"},
		"vouched, in one row":  {under("start + y == 777"), 0, ", 777): a["},
		"before the halo":      {under("1"), 1, "with a halo of 1 rows"},
		"past the halo":        {"c[at] = a[at + 3 * w];", 1, "with a halo of 1 rows"},
		"past the row's end":   {"c[at] = a[at]; if (start + y + 1 < h) c[at] += a[y * w + (x + 1)];", -1, "outside its"},
		"a store":              {"for (int dy = 0; dy < 2; dy++) if (start + y + dy < h) c[at + dy * w] = a[at];", -1, "writes outside its rows"},
	} {
		if testing.Short() && name != "guarded in the whole" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			in, c := cluster.Split(scattered(width*height)), ones(width*height)
			if test.halo >= 0 {
				in = cluster.Halo(scattered(width*(height+2*test.halo)), test.halo)
			}
			for count := range devices {
				err := group(t, devices[:count+1]...).Run(pictureSource(", int start, int len", test.body),
					in, cluster.Split(c), width, height, cluster.Start(), cluster.Len(), ocl.GlobalSize(width, height), cluster.Along(1))
				ot.Refused(t, err, test.refusal)
			}
			ot.Equal(t, c, ones(len(c)))
		})
	}
	if n := launches.Load(); n != 0 {
		t.Errorf("%d parts ran", n)
	}
}

func TestOverrunOfASharedArray(t *testing.T) {
	g, c := group(t, separate(t, 2, 32<<10)...), ones(20_000)
	const source = "kernel void k(global const int *table, global int *c, int start) { int i = get_global_id(0); c[i] = table[(start + i) / 100]; }"
	err := g.Run(source, scattered(199), cluster.Split(c), cluster.Start())
	if e, ok := errors.AsType[*ocl.BoundsError](err); !ok || e.Param != "table" || e.Index != 199 {
		t.Fatalf("got %v", err)
	}
	ot.Equal(t, c, ones(len(c)))
	table := scattered(200)
	ot.Check(t, g.Run(source, table, cluster.Split(c), cluster.Start()))
	ot.Equal(t, c, ot.Make(len(c), func(i int) int32 { return table[i/100] }))
}

func TestSharedArrayNeedsTheStartInItsIndex(t *testing.T) {
	g, a, c := group(t, separate(t, 2, 1<<20)...), scattered(width*height), make([]int32, width*height)
	run := func(body string) error {
		return g.Run(pictureSource(", int start", body), a, cluster.Split(c), width, height, cluster.Start(), cluster.Along(1))
	}
	ot.Refused(t, run("c[at] = a[mad24(y, w, x)];"), "a, which isn't split")
	ot.Check(t, run("c[at] = a[mad24(start + y, w, x)];"))
	ot.Equal(t, c, a)
}

func TestWhatTheCallerAnswersFor(t *testing.T) {
	ot.WithoutChecks(t)
	g := group(t, separate(t, 2, 32<<10)...)
	const n = 20_000
	a, got := scattered(n), make([]int32, n)
	source := func(body string) string {
		return "kernel void k(global const int *a, global int *c, int start, int len) { int i = get_global_id(0); " + body + " }"
	}
	// It leaves its own row, but not its part.
	ot.Check(t, g.Run(source("c[len - 1 - i] = a[len - 1 - i];"), cluster.Halo(a, 0), cluster.Halo(got, 0), cluster.Start(), cluster.Len(), ocl.Over(a)))
	ot.Equal(t, got, a)

	// A column that data keeps inside the row.
	picture := make([]int32, width*height)
	inner := ot.Make(len(picture), func(at int) int32 { return int32(width - 1 - at%width) })
	ot.Check(t, g.Run(pictureSource("", "for (int j = 0; j < 2; j++) if (a[at] > 0) c[at] += a[at + j];"),
		cluster.Split(inner), cluster.Split(picture), width, height, ocl.GlobalSize(width, height), cluster.Along(1)))
	ot.Equal(t, picture, ot.Make(len(picture), func(at int) int32 { return max(2*inner[at]-1, 0) }))

	// A read past the edge whose value isn't used; the compiler drops it.
	got = make([]int32, n)
	edge := source("int next = a[i + 1]; c[i] = a[i] + 0 * next;")
	args := []any{cluster.Halo(a, 0), cluster.Split(got), cluster.Start(), cluster.Len(), ocl.Over(a)}
	ot.Refused(t, g.Run(edge, args...), "outside its rows")
	ot.NotOnOclgrind(t, "it reports the read")
	ot.Check(t, g.Run(edge, append(slices.Clone(args), ocl.Unchecked())...))
	ot.Equal(t, got, a)
}

func TestConvertTakesWhatAPartStored(t *testing.T) {
	const old, n = 3 - 1e-9, 20_000 // as a float, old is 3
	g := group(t, separate(t, 2, 32<<10)...)
	for guard, stored := range map[string]int{"i < len": n, "start + i < 12345": 12345, "x[i] < 0": 0} {
		source := "__kernel void k(__global float *x, int start, int len) { int i = get_global_id(0); if (" + guard + ") x[i] = floor(x[i]); }"
		x := slices.Repeat([]float64{old}, n)
		ot.Check(t, g.Run(source, cluster.Split(ocl.Convert(x)), cluster.Start(), cluster.Len()))
		ot.Equal(t, x, append(slices.Repeat([]float64{3}, stored), slices.Repeat([]float64{old}, n-stored)...))
	}
}
