package launch_test

import (
	"errors"
	"image"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// explainAgrees checks that Explain gives the error that ocl.Run gave. It
// returns false if source and the build options among args give no one kernel.
func explainAgrees(t *testing.T, source string, args []any, fromRun error) bool {
	t.Helper()
	var options []ocl.BuildOption
	var rest []any
	for _, v := range args {
		if o, ok := v.(ocl.BuildOption); ok {
			options = append(options, o)
		} else {
			rest = append(rest, v)
		}
	}
	p, err := ocl.Build(source, options...)
	if err != nil {
		return false
	}
	defer p.Close()
	if len(p.Signatures()) != 1 {
		return false
	}
	plan, err := ot.Must(p.Kernel(p.Signatures()[0].Name)).Explain(rest...)
	if plan != nil || err == nil || fromRun == nil || err.Error() != fromRun.Error() {
		t.Errorf("Explain gave %v\nRun gave     %v", err, fromRun)
	}
	_, blames := errors.AsType[*ocl.ArgError](err)
	if _, runBlames := errors.AsType[*ocl.ArgError](fromRun); blames != runBlames {
		t.Errorf("only one of Run and Explain gave an *ArgError: %v", err)
	}
	return true
}

// unreadable is a matrix whose elements can't be read.
type unreadable struct{ mat.Matrix }

func (unreadable) Dims() (int, int)    { return 2, 2 }
func (unreadable) At(int, int) float64 { panic("no such element") }

func TestExplainRefusesTheDataThatRunRefuses(t *testing.T) {
	const staged = driver.StageFrom / 4
	overflows := func(n int) any { return ocl.Convert(append(make([]float64, n-1), 1e300)) }
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		c, first := make([]float32, 4), "element 65535"
		if (*rt.Handle)(dev).Device().Traits.MapsHostMemory { // then neither is staged
			first = "(a): kernel wants __global const float*, got ocl.Convert([]float64); element 3"
		}
		for want, args := range map[string][]any{
			"(b): kernel wants __global const float*, got ocl.Convert([]float64); element 3": {sample.Ramp(4), overflows(4), c},
			"no such element": {overflows(4), ocl.Convert(unreadable{}), c},
			// Of two wrong arrays, the one that a launch converts first is blamed.
			first: {overflows(4), overflows(staged), c, ocl.GlobalSize(4)},
		} {
			args = append(args, ocl.On(dev))
			err := sample.RunMul(args...)
			ot.Refused(t, err, want)
			explainAgrees(t, sample.MulSource, args, err)
		}
		// What isn't uploaded isn't converted.
		k := sample.Kernel(t, sample.MulSource, "mul", ocl.On(dev))
		ot.Must(k.Explain(sample.Ramp(4), sample.Ramp(4), overflows(4)))
		ot.Must(k.Explain(overflows(4), sample.Ramp(4), c, ocl.GlobalSize(0)))
	})
}

func TestExplainChangesNothing(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		k := sample.Kernel(t, sample.MulSource, "mul", ocl.On(dev))
		a, c := sample.Ramp(1009), sample.Constant(1009, float32(7))
		resident := ot.Must(buffers.From(dev, c))
		before := dev.Stats()
		var plan *ocl.Plan
		calls := cltest.Count(func() {
			ot.Must(k.Explain(a, a, ocl.Out(resident), ocl.GlobalSize(3)))
			plan = ot.Must(k.Explain(a, ocl.Convert(make([]float64, 1009)), ocl.Out(c)))
		})
		for _, fn := range []cl.Func{cl.FnCreateBuffer, cl.FnSetKernelArg, cl.FnEnqueueWriteBuffer, cl.FnEnqueueFillBuffer, cl.FnEnqueueNDRangeKernel} {
			if calls[fn] > 0 {
				t.Errorf("Explain called %v", fn)
			}
		}
		after := dev.Stats()
		if after.Launches != before.Launches || after.BytesToDevice != before.BytesToDevice || after.BytesShared != before.BytesShared {
			t.Errorf("%+v became %+v", before, after)
		}
		ot.Equal(t, append(sample.Read(t, resident), c...), sample.Constant(2*1009, float32(7)))

		ot.Equal(t, plan.Global, []int{1009})
		for i, array := range plan.Arrays {
			want := ocl.ArrayPlan{Param: "abc"[i : i+1], Proved: true, High: 1009, Route: array.Route}
			if array != want || !strings.Contains(plan.String(), array.Route) || array.Route == "" {
				t.Errorf("got %+v in\n%v", array, plan)
			}
		}
		ot.Refused(t, errors.New(plan.String()), "mul on "+dev.Info().Name, "indexed by id: a, b, c", "with a tail of")
	})
}

func TestExplainTellsWhatRunDoes(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		const n = 1024
		k := sample.Kernel(t, sample.MulSource, "mul", ocl.On(dev))
		args := []any{sample.Ramp(n), ocl.Convert(make([]float64, n)), sample.Ramp(n), ocl.LocalSize(64)}
		plan := ot.Must(k.Explain(args...))
		inPlace := 0
		for _, a := range plan.Arrays {
			if strings.HasPrefix(a.Route, "used in place") {
				inPlace += 4 * n
			}
		}
		before := dev.Stats().BytesShared
		ot.Check(t, k.Run(args...))
		if shared := dev.Stats().BytesShared - before; shared != int64(inPlace) || !slices.Equal(plan.Local, []int{64}) {
			t.Errorf("%d bytes were used in place, after the plan\n%v", shared, plan)
		}
	})
}

func TestExplainListsImagesButNoValues(t *testing.T) {
	const source = `__kernel void k(sampler_t s, __read_only image2d_t picture, int n, __global float *x) {
		x[n] = read_imagef(picture, s, (int2)(0)).x;
	}`
	plan := ot.Must(sample.Kernel(t, source, "k").Explain(buffers.Sampler{}, image.NewGray(image.Rect(0, 0, 2, 2)), 0, sample.Ramp(1)))
	if a := plan.Arrays; len(a) != 2 || a[0].Param != "picture" || a[1].Param != "x" || !a[0].Proved || a[0].High != 4 || !a[1].Proved || a[1].High != 1 {
		t.Errorf("got\n%v", plan)
	}
}

func TestExplainNeedsAnOpenKernel(t *testing.T) {
	_, err := (*ocl.Kernel)(nil).Explain()
	ot.Refused(t, err, "the kernel is nil")
	p := ot.Must(ocl.Build(sample.MulSource))
	k := ot.Must(p.Kernel("mul"))
	_, err = k.Explain(ocl.Define("N", 1))
	ot.Refused(t, err, "built already")
	p.Close()
	_, err = k.Explain()
	ot.Refused(t, err, "after Close")
}
