package plan

import (
	"image"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/pixels"
)

func TestInferredSizes(t *testing.T) {
	for _, test := range []struct {
		body   string
		x, y   int // their lengths; w is 6 and h is 4
		local  []int
		rule   GlobalRule
		global []int
	}{
		{"x[i] = y[i];", 8, 8, nil, GlobalByLength, []int{8}},
		{"if (i < w) x[i] = y[i];", 8, 8, nil, GlobalByLength, []int{8}},
		{"x[i] = 1; if (w < 0) y[i] = 1;", 8, 1, nil, GlobalByLength, []int{8}},
		{"if (i < h) x[i] = 1; if (i < w) y[i + 1] = 1;", 4, 7, nil, GlobalByGuards, []int{6}},
		{"if (i < w) x[2 * i] = 1;", 20, 1, nil, GlobalByGuards, []int{6}},
		{alsoJ + "if (i >= w || j >= h) return; x[j * w + i] = 1;", 30, 1, nil, GlobalByGuards, []int{6, 4}},
		{alsoJ + "if (i >= w || j >= h) return; x[j * w + i] = 1;", 30, 1, []int{4, 4}, GlobalByGuards, []int{8, 4}},
		{"x[2 * i] = 1; x[2 * i + 1] = 2;", 10, 1, nil, GlobalByShapes, []int{5}},
		{"vstore4((float4)(1), i, x);", 12, 1, nil, GlobalByShapes, []int{3}},
		{alsoJ + "x[j * w + i] = 1;", 30, 1, nil, GlobalByShapes, []int{6, 5}},
		{"for (int k = i; k < w; k += get_global_size(0)) x[k] = 1;", 6, 1, nil, GlobalByStride, []int{256}},
		{"if (i < w) x[i] = y[i];", 6, 6, []int{4}, GlobalByLength, []int{8}},
	} {
		args := []any{floats(test.x), floats(test.y), 6, 4}
		if test.local != nil {
			args = append(args, local(test.local...))
		}
		p := mustPlan(t, kernelOn(t, pocl, withScalars(test.body)), args...)
		if s := p.Summary(); p.GlobalRule != test.rule || !slices.Equal(s.Global, test.global) {
			t.Errorf("%s: got %v, %s", test.body, s.Global, s.GlobalWhy)
		}
	}
}

func TestSizesThatAreRefused(t *testing.T) {
	for _, test := range []struct {
		body string
		args []any
		want string
	}{
		{"x[2 * i] = 1;", []any{floats(8), floats(1)}, "cannot infer"},
		{alsoJ + "x[j * w + i] = 1;", []any{floats(25), floats(1)}, "ocl.GlobalSize(width, height)"},
		{"x[i] = y[2 * i];", []any{[]float32{}, floats(8)}, "it is empty, so no work-item would run, but y has 8 elements"},
		{"x[2 * i] = x[2 * i + 1] = y[3 * i];", []any{[]float32{}, floats(9)}, "it is empty"},
		{"x[get_group_id(0)] = 1;", []any{floats(8), floats(1)}, "ocl.LocalSize(n)"},
		// Padding would store, leave an array, or be seen.
		{"x[i] = 1;", []any{floats(8), floats(1), global(6), local(4)}, "isn't rounded up to 8, since the added work-items might store"},
		{"float v = y[i]; if (i < w) x[i] = v;", []any{floats(6), floats(6), local(4)}, "doesn't divide"},
		{"if (i < w) x[i] = get_global_size(0);", []any{floats(6), floats(1), local(4)}, "since the kernel asks for it"},
		{"__local float t[2]; t[get_local_id(0)] = 1; if (i < w) x[i] = t[0];", []any{floats(6), floats(1), local(4)}, "but t has 2 elements"},
		{"if (i >= w) return; barrier(CLK_LOCAL_MEM_FENCE); x[i] = 1;", []any{floats(6), floats(1), local(4)}, "might miss a barrier"},
	} {
		wantRefusal(t, kernelOn(t, pocl, withScalars(test.body)), append(test.args, 6, 4), test.want)
	}
}

func TestOver(t *testing.T) {
	k := kernelOn(t, pocl, "__kernel void k(void) {}")
	for _, test := range []struct {
		v    any
		want []int
	}{
		{floats(5), []int{5}},
		{out(convert(make([]float64, 5))), []int{5}},
		{&[7]int32{}, []int{7}},
		{mat.NewVecDense(3, nil), []int{3}},
		{mat.NewDense(2, 3, nil), []int{3, 2}},
		{mat.NewDense(2, 3, nil).T(), []int{2, 3}},
		{mat.NewCDense(2, 3, nil), []int{3, 2}},
		{image.NewGray(image.Rect(1, 1, 5, 3)), []int{4, 2}},
		{pixels.NewSlice(reflect.ValueOf(floats(24)), []int{4, 3, 2}, pixels.Code{}), []int{4, 3, 2}},
	} {
		if s := mustPlan(t, k, Over(test.v, testFace)).Summary(); !slices.Equal(s.Global, test.want) || s.GlobalWhy != "as asked by ocl.Over" {
			t.Errorf("%T: got %v, %s", test.v, s.Global, s.GlobalWhy)
		}
	}
	for want, args := range map[string][]any{
		"ocl.Over: its argument is nil":        {Over((*mat.Dense)(nil), testFace)},
		"ocl.Over: int has no length":          {Over(5, testFace)},
		"ocl.Over: its argument can't be read": {Over(mat.Transpose{}, testFace)},
		"both give the global size":            {Over(floats(1), testFace), global(1)},
	} {
		wantRefusal(t, k, args, want)
	}
}
