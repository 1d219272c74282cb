package plan

import (
	"image"
	"strings"
	"testing"
)

// withScalars returns a kernel with the pointers x and y, the ints w and h, and the ids in i and j.
func withScalars(body string) string {
	return `int twice(int n) { return 2 * n; }
__constant int table[4] = {1, 2, 3, 4};
__kernel void k(__global float *x, __global float *y, int w, int h) { int i = get_global_id(0); ` + body + " }"
}

const alsoJ = "int j = get_global_id(1); "

// Each kernel is planned with the shortest x that it needs, and then with one that is an element short.
func TestOneElementShortIsRefused(t *testing.T) {
	for _, test := range []struct {
		body    string
		size    Option
		needs   int
		witness string
	}{
		{"y[i] = x[i + 1];", global(8), 9, "reads x[8] in work-item 7"},
		{"if (i < w) x[i] = 1;", global(64), 6, "writes x[5] in work-item 5"},
		{"if (i >= w || h < 0) return; x[i] = 1;", global(64), 6, "x[5]"},
		{"y[0] = i < w && x[i] > 0 ? 1 : 0;", global(64), 6, "x[5]"},
		{"x[i * w + w - 1] = 1;", global(8), 48, "x[47] in work-item 7"},
		{alsoJ + "x[j * w + i] = 1;", global(6, 4), 24, "x[23] in work-item (5, 3)"},
		{alsoJ + "x[mad24(j, w, i)] = 1;", global(6, 4), 24, "x[23]"},
		{"for (int k = 0; k < w; k++) y[i] += x[i * w + k];", global(4), 24, "x[23]"},
		{"for (int k = w; k >= 0; k--) x[k] = 1;", global(1), 7, "x[6]"},
		{"for (int k = 0; k <= i; k++) y[i] += x[i + k];", global(4), 7, "x[6]"},
		{"for (int k = i; k < 100; k += get_global_size(0)) x[k] = 1;", global(8), 100, "x[99]"},
		{"for (int k = 0, at = 0; k < h; k++, at += w) x[at] = 1;", global(1), 19, "x[18]"},
		{"__global float *row = x + i * w; row[2] = 1;", global(4), 21, "x[20]"},
		{"((__global float4 *)x)[i] = 1;", global(4), 16, "x[15]"},
		{"x[twice(i)] = 1;", global(4), 7, "x[6]"},
		{"y[i] = x[i / 2] + x[i % 3] + x[i >> 1] + x[i & 3];", global(10), 5, "x[4]"},
		{"y[i] = x[clamp(i - 1, 0, w)];", global(20), 7, "x[6]"},
		{"y[i] = vload4(i, x).x;", global(3), 12, "x[11]"},
		{"atomic_inc((__global int *)x + i + 2);", global(3), 5, "x[4]"},
	} {
		k := kernelOn(t, pocl, withScalars(test.body))
		p := mustPlan(t, k, floats(test.needs), floats(64), 6, 4, test.size)
		if b := p.Bounds(&p.Args[0]); !b.Proved || b.High != test.needs {
			t.Errorf("%s: got %+v", test.body, b)
		}
		short := []any{floats(test.needs - 1), floats(64), 6, 4, test.size}
		wantRefusal(t, k, short, "argument 1 (x): <source>:3 ", test.witness)
		p = mustPlan(t, k, append(short, Unchecked())...)
		if p.Bounds(&p.Args[0]).Proved {
			t.Errorf("%s: an overrun is proved", test.body)
		}
	}
}

func wantRefusal(t *testing.T, k *Kernel, args []any, texts ...string) {
	t.Helper()
	err := k.NewPlan().Make(args, BuiltKernel)
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
}

func TestEveryKindOfArrayIsChecked(t *testing.T) {
	const (
		tile    = `__kernel void k(__global float *x, __local float *t) { t[get_local_id(0)] = 1; x[get_global_id(0)] = t[0]; }`
		picture = `__kernel void k(__write_only image2d_t m) { write_imagef(m, (int2)(get_global_id(0), get_global_id(1)), 1); }`
	)
	plain := func(more ...any) []any { return append([]any{floats(8), floats(8), 6, 4}, more...) }
	for _, test := range []struct {
		source string
		args   []any
		want   string
	}{
		{withScalars("x[i] = y[i - 1];"), plain(), "reads y[-1] in work-item 0, but y begins at 0"},
		{withScalars("x[i] = table[i];"), plain(), "but table has 4 elements; declare it larger"},
		{withScalars("float t[4]; for (int k = 0; k < w; k++) t[k] = k; x[i] = t[0];"), plain(), "but t has 4 elements"},
		{withScalars("__local float t[4]; t[get_local_id(0)] = 1; x[i] = t[0];"), plain(local(8)), "but t has 4 elements"},
		{tile, []any{floats(8), LocalMem(4), local(8)}, "but t has 4 elements; pass a larger ocl.LocalMem"},
		{withScalars("if (w > 0) x[i] = y[0];"), []any{floats(8), Null(), 6, 4}, "but y is null"},
		{withScalars("if (w > 0) x[i] = y[0];"), []any{floats(8), []float32(nil), 6, 4}, "but y has 0 elements"},
		{withScalars("x[i] = y[i + 1];"), []any{newBuffer(pocl, 8), newBuffer(pocl, 8), 6, 4}, "reads y[8]"},
		{withScalars("char c = get_global_id(0); x[0] = c;"), plain(global(129)), "keeps an id in a char, which can't hold that of work-item 128"},
		{withScalars("x[0] = i;"), plain(global(1<<31 + 1)), "keeps an id in an int"},
		{picture, []any{image.NewGray(image.Rect(0, 0, 6, 4)), global(4, 5)}, "writes m at y = 4 in work-item (0, 4), but m is 4 pixels high"},
	} {
		wantRefusal(t, kernelOn(t, pocl, test.source), test.args, test.want)
	}
}

func TestARepeatedCallIsCheckedAgain(t *testing.T) {
	k := kernelOn(t, pocl, withScalars("if (i < w) x[i] = y[i + h];"))
	x, y := newBuffer(pocl, 8), newBuffer(pocl, 10)
	for _, test := range []struct {
		w, h  int
		given bool
		want  Likeness
	}{{8, 1, true, OtherValues}, {5, 5, true, OtherValues}, {9, 0, true, Different}, {8, 3, true, Different}, {8, 2, false, OtherValues}, {8, 3, false, Different}} {
		var size Option
		first, next := []any{x, y, 8, 1}, []any{x, y, test.w, test.h}
		if test.given {
			size = global(16)
			first, next = append(first, size), append(next, size)
		}
		p := mustPlan(t, k, first...)
		if p.Keep(); p.Repeat(next) != test.want {
			t.Errorf("%+v: got the other likeness", test)
		}
	}

	// A scalar that gives the size, or that makes padding harmless, is asked again too.
	k = kernelOn(t, pocl, withScalars("if (i < w) x[2 * i] = 1;"))
	for _, calls := range [][2][]any{
		{{x, y, 3, 0}, {x, y, 4, 0}},
		{{x, y, 3, 0, global(3), local(4)}, {x, y, 4, 0, global(3), local(4)}},
	} {
		p := mustPlan(t, k, calls[0]...)
		if p.Keep(); p.Repeat(calls[1]) != Different {
			t.Errorf("%v repeats %v", calls[1], calls[0])
		}
	}
}
