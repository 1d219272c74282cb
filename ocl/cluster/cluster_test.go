package cluster_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/cluster"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestMain(m *testing.M) { ot.Main(m) }

// Every kernel adds to its output, so a result that lands twice or never shows.
const (
	addSource = `__kernel void add(__global const int *a, __global int *c, __constant int *table) {
		size_t i = get_global_id(0);
		c[i] += a[i] + table[a[i] % 3];
	}`
	stencilSource = `__kernel void stencil(__global const int *a, __global int *c, int halo, long start) {
		size_t i = get_global_id(0);
		c[i] += a[i] - 2 * a[i + halo] + 3 * a[i + 2 * halo] + start + i;
	}`
	productSource = `__kernel void product(__global const double *a, __global const double *b, __global double *c, int k, int n) {
		size_t col = get_global_id(0), row = get_global_id(1);
		for (int j = 0; j < k; j++) c[row * n + col] += a[row * k + j] * b[j * n + col];
	}`
)

// separate opens the default device n times, each with a context and a memory of its own.
func separate(t *testing.T, n int, memory int64) []*ocl.Device {
	return ot.Make(n, func(i int) *ocl.Device { return ot.Device(t, device.MemoryLimit(memory+int64(i))) })
}

func group(t *testing.T, devices ...*ocl.Device) *cluster.Group {
	g := ot.Must(cluster.New(devices...))
	t.Cleanup(func() { ot.Check(t, g.Close()) })
	return g
}

// onLaunch calls f before each launch, with the index of its device. If f returns false, the launch fails.
func onLaunch(t *testing.T, devices []*ocl.Device, f func(device int) bool) {
	contexts := ot.Make(len(devices), func(i int) uint64 { return uint64(devices[i].Handles().Context) })
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnEnqueueNDRangeKernel {
			if i := slices.Index(contexts, ot.Must(cl.Queue(args[0]).Number(cl.QueueContext))); i >= 0 && !f(i) {
				return cltest.Refuse(fn, args, -2)
			}
		}
		return cl.Call(fn, args)
	})
}

func TestRandomSplitsEqualOneDevice(t *testing.T) {
	devices := separate(t, 4, 32<<10)
	var lives [4]atomic.Int64 // launches before each device fails
	var failures atomic.Int64
	onLaunch(t, devices, func(i int) bool {
		if lives[i].Add(-1) < 0 {
			failures.Add(1)
		}
		return lives[i].Load() >= 0
	})
	r := rand.New(rand.NewPCG(8, 1))
	numbers := func(n int) []int32 { return ot.Make(n, func(int) int32 { return r.Int32N(1000) }) }
	matrix := func(rows, cols int) *mat.Dense {
		return mat.NewDense(rows, cols, ot.Make(rows*cols, func(int) float64 { return float64(r.IntN(9)) }))
	}
	trials := 150
	if testing.Short() {
		trials = 30
	}
	// How many parts a device gets depends on timing, so it may take more trials for one to fail.
	for trial := 0; trial < trials || failures.Load() == 0 && trial < 20*trials; trial++ {
		count, n := 1+r.IntN(4), r.IntN(1<<r.IntN(16))
		for i := range count {
			lives[i].Store([]int64{1 << 40, r.Int64N(6)}[r.IntN(2)])
		}
		lives[r.IntN(count)].Store(1 << 40)
		g := group(t, devices[:count]...)
		switch got, want := numbers(n), make([]int32, n); trial % 3 {
		case 0:
			a, table := numbers(n), numbers(3)
			copy(want, got)
			ot.Check(t, g.Run(addSource, cluster.Split(a), cluster.Split(got), table))
			ot.Check(t, ocl.Run(addSource, a, want, table))
			ot.Equal(t, got, want)
		case 1:
			halo := r.IntN(20)
			a := numbers(n + 2*halo)
			copy(want, got)
			ot.Check(t, g.Run(stencilSource, cluster.Halo(a, halo), cluster.Split(got), halo, cluster.Start()))
			ot.Check(t, ocl.Run(stencilSource, a, want, halo, 0))
			ot.Equal(t, got, want)
		case 2:
			rows, k, cols := n/16+1, 1+r.IntN(9), 1+r.IntN(9)
			a, b, whole := matrix(k+1, rows).Slice(1, k+1, 0, rows).T(), matrix(k, cols), matrix(rows+1, cols+2)
			copied, size := mat.DenseCopyOf(whole), ocl.GlobalSize(cols, rows)
			ot.Check(t, g.Run(productSource, cluster.Split(a), b, cluster.Split(whole.Slice(1, rows+1, 1, cols+1)), k, cols, size, cluster.Along(1)))
			ot.Check(t, ocl.Run(productSource, a, b, copied.Slice(1, rows+1, 1, cols+1), k, cols, size))
			ot.Equal(t, whole.RawMatrix().Data, copied.RawMatrix().Data)
		}
	}
	t.Log(failures.Load(), "failures")
	if failures.Load() == 0 {
		t.Error("no failure was injected")
	}
}

func TestWrappersGroupsAndPlaceholders(t *testing.T) {
	const source = `__kernel void k(__global const float *x, __global float *y, __global int *last, int start, int len) {
		__local float tile[8];
		size_t i = get_global_id(0), me = get_local_id(0);
		tile[me] = x[i];
		barrier(CLK_LOCAL_MEM_FENCE);
		y[i] = tile[7 - me];
		last[i] += start + i < start + len && len % 8 == 0;
	}`
	const n = 8 * 1001
	x, last := ot.Make(n, func(i int) float64 { return float64(i) }), slices.Repeat([]int32{5}, n)
	shared := ocl.Convert(cluster.Split(x))
	ot.Check(t, group(t, separate(t, 2, 32<<10)...).Run(source, shared, shared, ocl.Out(cluster.Split(last)), cluster.Start(), cluster.Len(), ocl.LocalSize(8)))
	ot.Equal(t, x, ot.Make(n, func(i int) float64 { return float64(i ^ 7) }))
	ot.Equal(t, last, slices.Repeat([]int32{1}, n))
}

func gridSource(body string) string {
	return "__kernel void k(__global const int *a, __global int *c, int n) { int x = get_global_id(0), y = get_global_id(1); " + body + " }"
}

func TestRowsAndElements(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles many kernels")
	}
	g := group(t, separate(t, 2, 32<<10)...)
	const width, height = 7, 3001
	a := ot.Make(width*height, func(i int) int32 { return int32(i) })
	for body, split := range map[string]func(any) any{
		"c[y * n + x] = a[y * n + (n - 1 - x)];":                                 cluster.Split,
		"size_t w = get_global_size(0); c[x + w * y] = a[7 * y + x] + x;":        cluster.Split,
		"__global const int *row = a + y * n; (&c[y * n])[x] = row[x] + row[0];": cluster.Split,
		"c[mad24(y, n, x)] = a[mad24(y, n, x)];":                                 func(v any) any { return cluster.Halo(v, 0) },
	} {
		got, want, size := make([]int32, len(a)), make([]int32, len(a)), ocl.GlobalSize(width, height)
		ot.Check(t, g.Run(gridSource(body), split(a), split(got), width, size, cluster.Along(1)))
		ot.Check(t, ocl.Run(gridSource(body), a, want, width, size))
		ot.Equal(t, got, want)
	}

	m := mat.NewDense(height, width, nil)
	const source = `__kernel void k(__global double *m, int start, int len) { size_t i = get_global_id(0); if (i < len) m[i] = start + i; }`
	ot.Check(t, g.Run(source, cluster.Split(m), cluster.Start(), cluster.Len()))
	ot.Equal(t, m.RawMatrix().Data, ot.Make(len(a), func(i int) float64 { return float64(i) }))
}

func TestRefusals(t *testing.T) {
	g, split := group(t, separate(t, 2, 32<<10)...), cluster.Split
	a, c, m := make([]int32, 100), make([]int32, 100), mat.NewDense(3, 3, nil)
	body := func(text string) string {
		return "__kernel void k(__global const int *a, __global int *c) { size_t i = get_global_id(0); " + text + " }"
	}
	started := func(typ, text string) string {
		return "__kernel void k(__global int *c, " + typ + " s) { size_t i = get_global_id(0); " + text + " }"
	}
	grid := func(text string) []any {
		return []any{gridSource(text), split(a), split(c), 10, ocl.GlobalSize(10, 10), cluster.Along(1)}
	}
	plain := body("c[i] = a[i] + 1;")
	tooLarge := make([]int, 100_000)
	tooLarge[len(tooLarge)-1] = 1 << 40
	for want, call := range map[string][]any{
		"argument 2 (c): kernel wants __global int*, got []int32; every device would write": {plain, split(a), c},
		"would have its own copy":     {plain, split(a), ocl.In(c)},
		"pass []int32":                {plain, split([]float32{1}), split(c)},
		"same number of rows":         {plain, split(a[1:]), split(c)},
		"a, which isn't split":        {plain, a, split(c)},
		"only read-only inputs":       {plain, split(a), cluster.Halo(c, 1)},
		"can't have a halo of 51":     {plain, cluster.Halo(a, 51), split(c)},
		"overlaps":                    {body("c[i] = a[i + 1];"), cluster.Halo(c, 1), split(c[1:99])},
		"no buffers":                  {plain, ot.Must(buffers.From(ot.Device(t), a)), split(c)},
		"for one device":              {plain, split(a), split(c), ocl.On(ot.Device(t))},
		"GlobalOffset":                {plain, split(a), split(c), ocl.GlobalOffset(1)},
		"no multiple of the 100 rows": {plain, split(a), split(c), ocl.GlobalSize(50)},
		"element 99999":               {plain, split(ocl.Convert(tooLarge)), split(make([]int32, len(tooLarge)))},
		"cluster.Start()":             {body("c[i] = a[i] + i;"), split(a), split(c)},
		"that of a part":              {body("c[i] = a[i] + get_global_size(0);"), split(a), split(c)},
		"cluster.Halo":                {body("c[i] = a[i + 1];"), split(a), split(c)},
		"may reach outside":           {body("c[i] = a[0];"), split(a), split(c)},
		"can't hold":                  {body("c[i] = a[0];"), make([]int32, 8000), split(c)},
		"undeclared":                  {body("oops;"), split(a), split(c)},
		"one kernel":                  {"", split(a)},
		"cluster.Along":               {productSource, split(m), m, split(mat.NewDense(3, 3, nil)), 3, 3, ocl.GlobalSize(3, 3)},
		"number of groups":            {body("c[i] = a[i] / get_num_groups(0);"), split(a), split(c), ocl.LocalSize(4)},
		"pass ocl.LocalSize":          {body("c[i] = a[i] + get_local_id(0);"), split(a), split(c)},
		"more than indexing":          {"typedef struct { int v[2]; } s; __kernel void k(__global const s *a, __global int *c) { size_t i = get_global_id(0); c[i] = a[i].v[i % 2]; }", split(make([]struct{ V [2]int32 }, 100)), split(c)},
		"isn't provably":              {started("int", "c[s + i] = 1;"), split(c), cluster.Start(), ocl.GlobalSize(100)},
		"is out of range":             {started("char", "c[i] = s;"), split(make([]int32, 1000)), cluster.Start()},
		"be that of a part":           {started("int", "c[i] = (s + i) / get_global_size(0);"), split(c), cluster.Start()},
		"moves on by 5 ":              grid("c[y * n + x] = a[y * 5 + x];"),
		"if it does keep":             grid("c[y * n + x] = a[x * n + y];"),
		"a is split, but isn't":       grid("c[y * n + x] = a[(y + 1) * n + x];"),
		"for neighbours":              grid("int at = y * n + x; c[at] = a[at - n];"),
		"a is split, but its":         {productSource, split(m), m, split(mat.NewDense(3, 3, nil)), 3, 3, ocl.GlobalSize(3, 3), cluster.Along(0)},
	} {
		if testing.Short() && call[0] != plain { // every other source is one more compilation
			continue
		}
		ot.Refused(t, g.Run(call[0].(string), call[1:]...), want)
		ot.Equal(t, c, make([]int32, 100))
	}
	ot.Refused(t, ocl.Run(plain, split(a), c), "only for Group.Run")
	g.Close()
	ot.Refused(t, g.Run(plain, split(a), split(c)), "after Close")
	if _, err := cluster.Open("abacus"); !errors.Is(err, ocl.ErrNoDevice) {
		t.Errorf("got %v", err)
	}
}

func ones(n int) []int32 { return slices.Repeat([]int32{1}, n) }

func TestFailureOfEveryDeviceNamesWhatIsDone(t *testing.T) {
	devices := separate(t, 3, 32<<10)
	var launches atomic.Int64
	onLaunch(t, devices, func(int) bool { return launches.Add(1) < 20 })
	c := ones(100_000)
	err := group(t, devices...).Run(addSource, cluster.Split(ones(len(c))), cluster.Split(c), ones(3))
	e, ok := errors.AsType[*cluster.IncompleteError](err)
	if !ok || len(e.Done) == 0 || !errors.Is(err, cl.Status(-2)) {
		t.Fatalf("got %v", err)
	}
	want := ones(len(c))
	for _, r := range e.Done {
		copy(want[r.Start:r.End], slices.Repeat([]int32{3}, r.End-r.Start))
	}
	ot.Equal(t, c, want)
}

func TestFailureToAnswer(t *testing.T) {
	devices, c := separate(t, 3, 32<<10), ones(100_000)
	for _, dev := range devices { // build ahead
		ot.Check(t, ocl.Run(addSource, ones(64), ones(64), ones(3), ocl.On(dev)))
	}
	silent, wake := make(chan struct{}), make(chan struct{})
	reached := sync.OnceFunc(func() { close(silent) })
	healthy := devices[1].Handles().Context
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnCreateBuffer && args[2] > 256 { // for a part
			if args[0] != healthy {
				reached()
				<-wake
			}
			<-silent
		}
		return cl.Call(fn, args)
	})
	both, alone := group(t, devices[:2]...), group(t, devices[2])
	ot.Check(t, both.Run(addSource, cluster.Split(ones(len(c))), cluster.Split(c), ones(3)))
	ot.Equal(t, both.Shares(), []int{0, len(c)})

	alone.SetTimeout(100 * time.Millisecond)
	ot.Refused(t, alone.Run(addSource, cluster.Split(ones(len(c))), cluster.Split(c), ones(3)), "no answer within 100ms")

	// The late results land nowhere, and the device serves again.
	close(wake)
	alone.SetTimeout(0)
	ot.Check(t, alone.Run(addSource, cluster.Split(ones(len(c))), cluster.Split(c), ones(3)))
	ot.Equal(t, c, slices.Repeat([]int32{5}, len(c)))
}

func TestJobLargerThanTheDevice(t *testing.T) {
	const limit = 1 << 20
	// Made to copy, since a CPU would otherwise hold nothing.
	dev := ot.With(t, rt.Options{PoolLimit: -1, MemoryLimit: limit, Traits: ot.Traits(t, ot.Copied)})
	c := ones(8 * limit / 8)
	ot.Check(t, group(t, dev).Run(addSource, cluster.Split(ones(len(c))), cluster.Split(c), ones(3)))
	ot.Equal(t, c, slices.Repeat([]int32{3}, len(c)))
	if s := dev.Stats(); s.PeakBytesHeld > limit || s.BytesToDevice != 8*limit+12 {
		t.Errorf("%+v", s)
	}
}

func TestEveryDeviceOfTheMachine(t *testing.T) {
	g, c := ot.Must(cluster.Open("")), ones(1_000_003)
	defer g.Close()
	ot.Check(t, g.Run(addSource, cluster.Split(ones(len(c))), cluster.Split(c), ones(3)))
	ot.Equal(t, c, slices.Repeat([]int32{3}, len(c)))
	if got, want := len(g.Devices()), len(ot.Must(ocl.Devices())); got != want {
		t.Errorf("the group has %d of %d devices", got, want)
	}
}
