package plan

import (
	"slices"
	"strings"
	"testing"
)

func bindWhole(t *testing.T, source string, args ...any) *Plan {
	t.Helper()
	p := kernelOn(t, pocl, source).NewPlan()
	if err := p.Bind(args, Cluster); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWholeSizeComesFromSplitArraysWithoutAHalo(t *testing.T) {
	source := over("x[i] = y[i];")
	for name, test := range map[string]struct {
		args []any
		want []int
	}{
		"split":         {[]any{Split{Value: floats(8)}, Split{Value: floats(8)}}, []int{8}},
		"with a halo":   {[]any{Split{Value: floats(8)}, Split{Value: floats(10), Halo: 1}}, []int{8}},
		"one is whole":  {[]any{Split{Value: floats(8)}, floats(3)}, []int{8}},
		"none is split": {[]any{floats(8), floats(8)}, nil},
		"given":         {[]any{floats(8), floats(8), global(2, 4)}, []int{2, 4}},
	} {
		if got := bindWhole(t, source, test.args...).WholeSize(); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestWholeSizeByGuardsAndShapes(t *testing.T) {
	const head = "__kernel void k(__global float *x, int n) { int i = get_global_id(0), j = get_global_id(1); "
	const line = "__kernel void k(__global float *x, int n) { int i = get_global_id(0); "
	for _, test := range []struct {
		source string
		n      any
		want   []int
	}{
		{head + "x[j * n + i] = 1; }", 4, []int{4, 6}},
		{line + "vstore4((float4)(n), i, x); }", Start, []int{6}},
		{line + "if (i < n) x[2 * i] = 1; }", 12, []int{12}},
		{line + "if (i < n) x[2 * i] = 1; }", Length, nil},
		{line + "if (i < n) x[i] = 1; }", Length, []int{24}},
	} {
		if got := bindWhole(t, test.source, Split{Value: floats(24)}, test.n).WholeSize(); !slices.Equal(got, test.want) {
			t.Errorf("%s with %v: got %v, want %v", test.source, test.n, got, test.want)
		}
	}
}

func TestGroupSizeOfAWholeLaunch(t *testing.T) {
	for _, test := range []struct {
		option  Option
		want    int
		refusal string
	}{
		{local(), 1, ""},
		{local(2048), 2048, ""}, // too large for this device, but perhaps not for the others
		{local(3), 0, "the local size 3 doesn't divide the global size 4096"},
		{Option{}, 0, "the kernel may work with its group; pass ocl.LocalSize(n)"},
	} {
		p := bindWhole(t, over("x[i] = get_local_id(0);"), Split{Value: floats(4096)}, Null(), test.option)
		p.WholeSize()
		got, err := p.GroupSize(0)
		if test.refusal == "" && (err != nil || got != test.want) {
			t.Errorf("%v: got %d, %v", test.option, got, err)
		}
		if test.refusal != "" && (err == nil || !strings.Contains(err.Error(), test.refusal)) {
			t.Errorf("%v: got %v, want %q", test.option, err, test.refusal)
		}
	}
}

func TestPlaceholderMustHoldItsLargestValue(t *testing.T) {
	p := bindWhole(t, "__kernel void k(char start) {}", Start)
	if err := p.CheckPlaceholders(127); err != nil {
		t.Error(err)
	}
	if err := p.CheckPlaceholders(128); err == nil || !strings.Contains(err.Error(), "got a cluster placeholder; 128 is out of range") {
		t.Errorf("got %v", err)
	}
}
