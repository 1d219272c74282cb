package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

func withPrivate(floats int) string {
	return over(fmt.Sprintf("float t[%d]; int j = x[i]; t[j] = 1; y[i] = t[j / 2];", floats))
}

func TestAChosenGroupFitsTheStack(t *testing.T) {
	const n = 1<<17 + 3
	x, y := floats(n), floats(n)
	for _, test := range []struct {
		dev                 Device
		stack, floats, want int
	}{
		{pocl, 8 << 20, 16, 1024}, {pocl, 8 << 20, 4096, 64}, {pocl, 8 << 20, 1 << 16, 8}, {pocl, 8 << 20, 1 << 20, 1},
		{pocl, 1 << 20, 4096, 8}, {pocl, 64 << 20, 4096, 1024}, {pocl, 0, 4096, 8},
		{describe("Acme", "cpu", true), 8 << 20, 4096, 64}, {nvidia, 8 << 20, 1 << 16, 256},
	} {
		test.dev.ThreadStack = test.stack
		p := mustPlan(t, kernelOn(t, test.dev, withPrivate(test.floats)), x, y)
		if got := p.Whole.Local; got != [3]int{test.want, 1, 1} || p.Tail != n%test.want {
			t.Errorf("%s, %d floats on a stack of %d: got %v and a tail of %d, want %d", test.dev.Info.Platform, test.floats, test.stack, got, p.Tail, test.want)
		}
	}

	k := kernelOn(t, pocl, mulSource)
	k.Sig.Needs = sig.Needs{}
	if got := mustPlan(t, k, x, x, y).Whole.Local[0]; got != 64 {
		t.Errorf("a kernel of an old bundle got groups of %d", got)
	}
}

func TestAGroupThatOverflowsTheStackIsRefused(t *testing.T) {
	x, y := floats(1024), floats(1024)
	required := strings.Replace(withPrivate(4096), "void", "__attribute__((reqd_work_group_size(1024, 1, 1))) void", 1)
	for _, test := range []struct {
		dev     Device
		source  string
		options []any
		want    string
	}{
		{pocl, withPrivate(4096), []any{local(256)}, ""},
		{pocl, withPrivate(4096), []any{local(512)}, "ocl.LocalSize of at most 252 work-items"},
		{pocl, withPrivate(4096), []any{global(16, 8, 8), local(16, 8, 8)}, "[16 8 8] is too large"},
		{pocl, withPrivate(4096), []any{local(512), Unchecked()}, ""},
		{pocl, withPrivate(2032), []any{local(1024)}, ""},
		{pocl, withPrivate(2047), []any{local(1024)}, "[1024] is too large"},
		{pocl, required, nil, "reqd_work_group_size of at most 252"},
		{pocl, withPrivate(1 << 21), nil, "a work-item has 8388608 bytes"},
		{pocl, withPrivate(1 << 21), []any{global(0)}, ""},
		{pocl, over("float t[4096]; t[1] = x[i]; y[i] = t[1];"), []any{local(1024)}, ""},
		{nvidia, withPrivate(4096), []any{local(1024)}, ""},
	} {
		err := kernelOn(t, test.dev, test.source).NewPlan().Make(append([]any{x, y}, test.options...), BuiltKernel)
		if (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s with %v: got %v, want %q", test.source, test.options, err, test.want)
		}
	}
}
