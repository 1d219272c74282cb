package tune

import (
	"errors"
	"strings"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestCandidateThatOverrunsNeverRuns(t *testing.T) {
	const source = `__kernel void k(__global const float *x, __global float *y, __local float *tile) {
		tile[get_local_id(0)] = x[get_global_id(0)];
		barrier(CLK_LOCAL_MEM_FENCE);
		y[get_global_id(0)] = tile[get_local_id(0)];
	}`
	x, y, checks := constant(3), constant(0), 0
	o := ot.Must(Search(t.Context(), Space{
		Name: t.Name(), Variants: []Variant{{Source: source}}, LocalSizes: [][]int{{32}, {16}}, Measure: quick, Fresh: true,
		Args: func(Candidate) []any { return []any{x, ocl.Out(y), ocl.LocalMem(16), ocl.Over(y)} },
		Check: func() error {
			checks++
			return Agree(y, x, 0)
		},
	}))
	if first := o.Trials[0]; first.Failed != Launch || !strings.Contains(first.Error, "ocl.LocalMem") || checks != 1 || !o.Complete {
		t.Errorf("%d checks gave %+v", checks, o)
	}
	ot.Equal(t, o.Best.Candidate.Local, []int{16})
	ot.Equal(t, y, constant(0))
}

func TestLocalSizeThatDoesNotDivide(t *testing.T) {
	const head = "__kernel void k(__global const float *x, __global float *y, int n) { int i = get_global_id(0); "
	x, y := constant(3), constant(0)
	o := ot.Must(Search(t.Context(), Space{
		Name: t.Name(), LocalSizes: [][]int{{24}}, Measure: quick, Fresh: true,
		Variants: []Variant{{Name: "bare", Source: head + "y[i] = x[i]; }"}, {Name: "guarded", Source: head + "if (i < n) y[i] = x[i]; }"}},
		Args:     func(Candidate) []any { return []any{x, ocl.Out(y), n} },
		Check:    func() error { return Agree(y, x, 0) },
	}))
	if bare := o.Trials[0]; bare.Failed != Launch || !strings.Contains(bare.Error, "doesn't divide") || o.Best.Candidate.Variant != "guarded" {
		t.Errorf("got %+v", o)
	}
}

func TestMeasureRefusesAnOverrunUnlessUnchecked(t *testing.T) {
	ot.WithoutChecks(t)
	// The compiler drops the read past the end.
	const source = "__kernel void k(__global const float *x, __global float *y) { int i = get_global_id(0); float unused = x[i + 1]; y[i] = x[i]; }"
	k := ot.Must(ot.Must(ocl.Build(source)).Kernel("k"))
	x, y := constant(3), constant(0)
	_, err := Measure(t.Context(), k, quick, x, y, ocl.Over(y))
	if e, ok := errors.AsType[*ocl.BoundsError](err); !ok || e.Param != "x" || e.Index != n {
		t.Errorf("got %v", err)
	}
	ot.NotOnOclgrind(t, "it reports the read")
	ot.Must(Measure(t.Context(), k, quick, x, y, ocl.Over(y), ocl.Unchecked()))
	ot.Equal(t, y, constant(0))
}
