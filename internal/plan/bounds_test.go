package plan

import "testing"

func TestWhatIsProved(t *testing.T) {
	const structs = `typedef struct { float v[2]; } pair;
	__kernel void k(__global pair *x, __global float *y) { size_t i = get_global_id(0); x[i].v[(int)y[i]] = 1; }`
	all, none := Bounds{Proved: true, High: 8}, Bounds{Proved: true}
	for _, test := range []struct {
		name, source string
		args         []any
		x, y         Bounds
	}{
		{"by id", over("x[i] = y[i];"), []any{floats(8), floats(8)}, all, all},
		{"with an offset", over("x[i] = y[i];"), []any{floats(8), floats(9), global(3), offset(5)}, Bounds{true, 5, 8}, Bounds{true, 5, 8}},
		{"unused", over("x[i] = 1;"), []any{floats(8), Null()}, all, none},
		{"no work-item", over("x[i] = y[i];"), []any{floats(8), floats(8), global(0), offset(99)}, none, none},
		{"a neighbour", over("x[i] = y[i + 1];"), []any{floats(8), floats(9)}, all, Bounds{true, 1, 9}},
		{"a guard", over("x[i] = 1; if (i < 4) y[i] = 1;"), []any{floats(8), floats(4), global(8)}, all, Bounds{true, 0, 4}},
		{"a null pointer", over("x[i] = 1; if (i > 9) y[i] = 1;"), []any{floats(8), Null()}, all, none},
		{"an index within the element", structs, []any{make([]struct{ V [2]float32 }, 8), floats(8)}, Bounds{}, all},
		{"no analysis", over(`x[i] = 1; __asm__("");`), []any{floats(8), floats(8), global(8), local()}, Bounds{}, Bounds{}},
	} {
		p := mustPlan(t, kernelOn(t, pocl, test.source), test.args...)
		if x, y := p.Bounds(&p.Args[0]), p.Bounds(&p.Args[1]); x != test.x || y != test.y {
			t.Errorf("%s: got %+v and %+v, want %+v and %+v", test.name, x, y, test.x, test.y)
		}
	}
}
