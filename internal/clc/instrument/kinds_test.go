package instrument_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// length is that of every array of the kinds' kernels. It is a whole number of any device's BaseAlign.
const length = 128

// A kind is a statement whose first access is to array[i]. It stands on the line of the statement, or of the text in.
type kind struct {
	array     string
	write     bool
	statement string
	in        string
}

const reads, writes = false, true

const kindsHelpers = `
#define AT(p, n) (p)[n]
#define PUT(p, n, v) do { AT(p, n) = (v); } while (0)
typedef struct { int a, b, c, d; } quad;
typedef struct { __global int *data; int pad; } holder;
__constant int table[128] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
int get(__global const int *from, int n) {
	return from[n];
}
int get_twice(__global const int *p, int n) { return 2 * get(p, n); }
inline void put_local(__local int *to, int n) {
	to[n] = 5;
}
static int get_private(int *own, int n) {
	return own[n];
}
__global int *element(__global int *p, int n) { return p + n; }
void point(__global int **to, __global int *p) { *to = p; }
int held(holder h, int n) {
	return h.data[n];
}
`

// kindsSource returns a kernel whose last work-item runs the statement that which selects, with i from data.
// If together is set, they all run it.
func kindsSource(kinds []kind, together bool) string {
	var b strings.Builder
	b.WriteString(kindsHelpers + `
__kernel void k(__global int *g, __global int *other, __constant int *c, __local int *given, __global const int *at, int which, __global int *out) {
	__local int shared[128];
	int own[128], i = at[0], id = get_local_id(0), r = 0;
	for (int n = 0; n < 128; n++) own[n] = n;
	for (int n = id; n < 128; n += 4) shared[n] = given[n] = n;
	barrier(CLK_LOCAL_MEM_FENCE);
`)
	for n, k := range kinds {
		fmt.Fprintf(&b, "\tif (which == %d && (%t || id == 3)) { %s }\n", n, together, k.statement)
	}
	b.WriteString(`	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
	out[id] = r + own[8] + 2 * shared[8] + 3 * given[8];
}`)
	return b.String()
}

func TestEachKindOfAccess(t *testing.T) {
	testKinds(t, false, []kind{
		{"g", reads, "r = g[i];", ""},
		{"g", writes, "g[i] = 5;", ""},
		{"g", writes, "g[i] += 5;", ""},
		{"g", writes, "r = g[i]++;", ""},
		{"g", reads, "r = *(g + i);", ""},
		{"g", reads, "r = i[g];", ""},
		{"g", reads, "r = g[(long)i];", ""},
		{"g", reads, "r = other[g[i] & 1];", ""},
		{"g", writes, "atomic_inc(&g[i]);", ""},
		{"g", writes, "r = atomic_cmpxchg(g + i, 8, 5);", ""},
		{"g", reads, "r = vload4(i / 4, g).y;", ""},
		{"g", writes, "vstore2((int2)(5), 0, g + i);", ""},
		{"g", reads, "r = vload_half(2 * i, (__global half *)g) + 1;", ""},
		{"g", writes, "frexp(100.0f, &g[i]);", ""},
		{"g", reads, "r = AT(g, i);", ""},
		{"g", writes, "PUT(g, i, 5);", ""},
		{"g", reads, "r = get_twice(g, i);", "return from[n]"},
		{"g", writes, "*element(g, i) = 5;", ""},
		{"g", writes, "__global int *p = other; p = g + 4; p += i - 4; *p++ = 5;", ""},
		{"g", writes, "(which < 0 ? other : g)[i] = 5;", ""},
		{"g", reads, "r = ((__global int4 *)g)[i / 4].z;", ""},
		{"g", writes, "((__global char *)g)[4L * i] = 5;", ""},
		{"g", writes, "((__global quad *)g + i / 4)->a = 5;", ""},
		{"g", reads, "quad q = ((__global quad *)g)[i / 4]; r = q.d;", ""},
		{"c", reads, "r = c[i];", ""},
		{"table", reads, "r = table[i];", ""},
		{"table", reads, "__constant int *p = table; r = p[i];", ""},
		{"shared", reads, "r = shared[i];", ""},
		{"shared", writes, "atomic_add(shared + i, 5);", ""},
		{"shared", writes, "put_local(shared, i);", "to[n] = 5"},
		{"given", writes, "given[i] = 5;", ""},
		{"given", reads, "r = vload2(0, given + i).x;", ""},
		{"own", reads, "r = own[i];", ""},
		{"own", writes, "own[i] = 5;", ""},
		{"own", reads, "r = get_private(own, i);", "return own[n]"},
	})
}

func TestPointersThatPassThroughMemory(t *testing.T) {
	testKinds(t, false, []kind{
		{"g", reads, "holder h = {g}; r = held(h, i);", "return h.data[n]"},
		{"g", writes, "holder h; h.data = g + i; *h.data = 5;", ""},
		{"g", writes, "__global int *rows[2] = {other, g}; rows[at[1]][i] = 5;", ""},
		{"g", writes, "__global int *p; point(&p, g); p[i] = 5;", ""},
		{"g", reads, "size_t n = (size_t)g; r = ((__global int *)n)[i];", ""},
		{"shared", writes, "__local int *both[2] = {given, shared}; both[at[1]][i] = 5;", ""},
		{"own", reads, "int *mine[2] = {&r, own}; r = mine[at[1]][i];", ""},
	})
}

func TestAsynchronousCopies(t *testing.T) {
	const wait = " wait_group_events(1, &e);"
	testKinds(t, true, []kind{
		{"g", reads, "event_t e = async_work_group_copy(shared + 7, g + i, 4, 0);" + wait, ""},
		{"g", writes, "event_t e = async_work_group_copy(g + i, shared, 4, 0);" + wait, ""},
		{"shared", writes, "event_t e = async_work_group_copy(shared + i, other, 4, 0);" + wait, ""},
		{"given", reads, "event_t e = async_work_group_strided_copy(other, given + i, 4, 2, 0);" + wait, ""},
	})
}

// testKinds runs each kind inside its array, just outside it, and far away. g and c are views in the middle of
// larger buffers, and only their near overruns run on a GPU.
func testKinds(t *testing.T, together bool, kinds []kind) {
	source := kindsSource(kinds, together)
	plain, checked := newKindsRun(t, deviceWith(t, off), source), newKindsRun(t, deviceWith(t, on), source)
	instrumented(t, checked.kernel, checked.args(0, 8)...)
	idle := plain.run(t, -1, 8, nil)
	for n, kind := range kinds {
		t.Run(kind.statement, func(t *testing.T) {
			want := plain.run(t, n, 8, nil)
			if slices.Equal(want, idle) {
				t.Error("it has no effect")
			}
			ot.Equal(t, checked.run(t, n, 8, nil), want)
			line, text := lineOf(source, map[bool]string{true: kind.in, false: "{ " + kind.statement + " }"}[kind.in != ""])
			for _, i := range []int{length, -4, 1 << 28, -1 << 28} {
				if kind.array != "g" && kind.array != "c" || i > length || i < -4 {
					onlyOnCPU(t)
				}
				after := checked.run(t, n, i, func(err error) {
					want := ocl.BoundsError{Kernel: "k", Param: kind.array, File: "test.cl", Line: line, Index: int64(i), Len: length, Write: kind.write}
					found(t, err, want, text, map[bool]string{false: "work-item 3:"}[together])
				})
				ot.Equal(t, after, checked.initial())
			}
		})
	}
}

type kindsRun struct {
	kernel      *ocl.Kernel
	whole, g, c *buffers.Buffer[int32]
	other, out  []int32
}

func ramp(n, first int) []int32 { return ot.Make(n, func(i int) int32 { return int32(first + i) }) }

func newKindsRun(t *testing.T, dev *ocl.Device, source string) *kindsRun {
	r := &kindsRun{kernel: kernelIn(t, dev, source), whole: ot.Must(buffers.New[int32](dev, 3*length)), other: ramp(length, 1000), out: make([]int32, 4)}
	r.g = ot.Must(r.whole.View(length, 2*length))
	r.c = ot.Must(ot.Must(buffers.From(dev, ramp(3*length, 0))).View(length, 2*length))
	return r
}

func (r *kindsRun) args(which, i int) []any {
	return []any{r.g, r.other, r.c, ocl.LocalMem(length), []int32{int32(i), 1}, which, r.out, ocl.GlobalSize(4), ocl.LocalSize(4)}
}

// initial is what run returns if nothing is stored.
func (r *kindsRun) initial() []int32 {
	return slices.Concat(ramp(3*length, -length), ramp(length, 1000), make([]int32, 4))
}

// run returns the content of g's whole buffer, other and out. Without failed, the launch must succeed.
func (r *kindsRun) run(t *testing.T, which, i int, failed func(error)) []int32 {
	t.Helper()
	ot.Check(t, r.whole.Write(ramp(3*length, -length)))
	r.other, r.out = ramp(length, 1000), make([]int32, 4)
	if err := r.kernel.Run(r.args(which, i)...); failed != nil {
		failed(err)
	} else {
		ot.Check(t, err)
	}
	return slices.Concat(sample.Read(t, r.whole), r.other, r.out)
}
