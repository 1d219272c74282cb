package instrument_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/config"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ot.Main(m) }

var (
	off       = config.Check{}
	on        = config.Check{On: true}
	all       = config.Check{On: true, All: true}
	nonFinite = config.Check{On: true, NonFinite: true}
)

func deviceWith(t testing.TB, check config.Check) *ocl.Device {
	return ot.With(t, rt.Options{PoolLimit: -1, Check: check})
}

// onlyOnCPU skips a test whose kernel would leave its arrays if a check were missed.
func onlyOnCPU(t *testing.T) {
	if ot.Device(t).Info().Type != "cpu" && !ot.Traits(t).Simulator {
		t.Skip("a missed check could harm a GPU that others use")
	}
}

// kernelIn builds the kernel k of a file called test.cl.
func kernelIn(t testing.TB, dev *ocl.Device, source string, opts ...ocl.BuildOption) *ocl.Kernel {
	t.Helper()
	p, err := ocl.BuildSources([]ocl.Source{{Name: "test.cl", Text: source}}, append(opts, ocl.On(dev))...)
	ot.Check(t, err)
	t.Cleanup(func() { ot.Check(t, p.Close()) })
	return ot.Must(p.Kernel("k"))
}

// lineOf returns the number and the text of the first line that holds part.
func lineOf(source, part string) (int, string) {
	before, _, _ := strings.Cut(source, part)
	n := strings.Count(before, "\n")
	return n + 1, strings.TrimSpace(strings.Split(source, "\n")[n])
}

// found checks that err holds want, and each of the texts.
func found(t *testing.T, err error, want ocl.BoundsError, texts ...string) {
	t.Helper()
	if got, ok := errors.AsType[*ocl.BoundsError](err); !ok || *got != want {
		t.Errorf("got %#v in %v,\nwant %#v", got, err, want)
		return
	}
	ot.Refused(t, err, texts...)
}

// instrumented ends the test unless a call would run the instrumented kernel.
func instrumented(t testing.TB, k *ocl.Kernel, args ...any) {
	t.Helper()
	plan, err := k.Explain(args...)
	if err != nil || !strings.Contains(plan.String(), "the kernel is instrumented") {
		t.Fatalf("the kernel isn't instrumented: %v\n%v", err, plan)
	}
}
