package plan

import (
	"image"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/driver"
)

func TestRoutes(t *testing.T) {
	const (
		small    = 1000
		medium   = driver.StageFrom / 4
		adds     = "y[i] += x[i];"
		assigns  = "y[i] = x[i];"
		scribble = "x[i] += 1; y[i] = x[i];"
	)
	large := driver.UsualSizes.StagePlainFrom / 4
	var (
		up          = Route{Way: Copied, Upload: true, Obstacle: OwnMemory}
		both        = Route{Way: Copied, Upload: true, Download: true, Obstacle: OwnMemory}
		down        = Route{Way: Copied, Download: true, Replaced: true, Obstacle: OwnMemory}
		inPlace     = Route{Way: InPlace}
		overwritten = Route{Way: InPlace, Replaced: true}
	)
	as := func(r Route, way Way) Route { r.Way = way; return r }
	staged := func(r Route) Route { r.Staged = true; return r }
	since := func(r Route, why Obstacle) Route { r.Obstacle = why; return r }
	replaced := func(r Route) Route { r.Replaced = true; return r }

	x, y := floats(large+1), floats(large)
	drop := func(r Route, n int) Route { r.Drop = n; return r }
	nvidia, traits := nvidia, *nvidia.Traits // streams have their own tests
	traits.Streams, nvidia.Traits = false, &traits
	pinning, capped := nvidia, nvidia
	pinning.Memory = fakeMemory{pinned: unsafe.Pointer(&x[0])}
	capped.MemoryCapped = true

	for _, test := range []struct {
		name string
		dev  Device
		body string
		args []any
		x, y Route
	}{
		{"NVIDIA packs small inputs", nvidia, adds, []any{x[:small], y[:small]}, as(up, Packed), as(both, Packed)},
		{"but not one alone", nvidia, assigns, []any{x[:small], y[:small]}, up, down},
		{"nor more than 32 KiB", nvidia, adds, []any{x[:4097], y[:4097]}, up, both},
		{"nor under a memory limit", capped, adds, []any{x[:small], y[:small]}, up, both},
		{"NVIDIA copies below 4 MiB", nvidia, adds, []any{x[:large-1], y[:large-1]}, up, both},
		{"and stages from there", nvidia, adds, []any{x[:large], y}, staged(up), staged(both)},
		{"unless the array is pinned", pinning, adds, []any{x[:large], y}, up, staged(both)},

		{"an unknown GPU packs nothing", unknownGPU, adds, []any{x[:small], y[:small]}, up, both},
		{"and stages no plain array", unknownGPU, adds, []any{x[:large], y}, up, both},
		{"but one that is converted", unknownGPU, adds, []any{convert(make([]float64, medium)), y[:medium]}, staged(up), both},
		{"an unused array stays", unknownGPU, "y[i] = 1;", []any{x[:small], y[:small]}, Route{Way: Copied, Drop: small, Obstacle: OwnMemory}, down},
		{"Out starts as zeros", unknownGPU, adds, []any{x[:small], out(y[:small])}, up, Route{Way: Copied, Zero: true, Download: true, Replaced: true, Obstacle: OwnMemory}},
		{"a part is not the whole", unknownGPU, assigns, []any{x[:small], y[:small], global(small - 1)}, drop(up, 1), drop(down, 1)},
		{"an alias may read what is overwritten", unknownGPU, "x[i] = y[i];", []any{x[:small], x[:small]}, both, Route{Way: Aliased}},

		{"an integrated GPU copies small arrays", integrated, adds, []any{x[:medium-1], y[:medium-1]}, since(up, TooSmall), since(both, TooSmall)},
		{"uses large ones in place, and reads them back", integrated, adds, []any{x[:medium], y[:medium]}, inPlace, Route{Way: InPlace, Download: true}},
		{"if they start on a page", integrated, assigns, []any{x[1:], y}, since(up, Misaligned), Route{Way: InPlace, Download: true, Replaced: true}},

		{"PoCL works in place", pocl, assigns, []any{x[1:4], y[:3]}, inPlace, overwritten},
		{"unless it may assume more alignment", pocl, "y[i] = x[0];", []any{x[1:4], y[:3]}, drop(since(up, Misaligned), 2), overwritten},
		{"or would change an input", pocl, scribble, []any{in(x[:3]), y[:3]}, since(up, MustNotChange), overwritten},
		{"or inputs overlap", pocl, "(void)(x[i] + y[i]);", []any{in(x[:3]), in(x[1:4])}, since(up, OverlapsInput), since(up, OverlapsInput)},
		{"or a result may be refused", pocl, scribble, []any{convert(make([]int8, 3)), y[:3]}, replaced(since(both, OtherLayout)), since(down, MayNotFit)},
		{"or an array is empty", pocl, "y[i] = i > 9 ? x[0] : 0;", []any{x[:0], y[:3]}, since(up, NoElements), overwritten},

		{"buffers are used as they are", nvidia, adds, []any{newBuffer(nvidia, 3), newBuffer(nvidia, 3)}, Route{}, Route{}},
		{"Out clears one", nvidia, adds, []any{newBuffer(nvidia, 3), out(newBuffer(nvidia, 3))}, Route{Upload: true}, Route{Zero: true, Download: true, Replaced: true}},
		{"In protects one", nvidia, scribble, []any{in(newBuffer(nvidia, 3)), y[:3]}, Route{Way: Duplicated, Upload: true}, down},
	} {
		p := mustPlan(t, kernelOn(t, test.dev, over(test.body)), test.args...)
		for i, want := range []Route{test.x, test.y} {
			got := p.Args[i].Route
			got.align = 0
			if got != want {
				t.Errorf("%s: %s goes by\n%+v, want\n%+v", test.name, p.Args[i].Param.Name, got, want)
			}
		}
	}
}

func TestPackHasAlignedSlots(t *testing.T) {
	k := kernelOn(t, nvidia, mulSource)
	for n, want := range map[int]Pack{1: {2, 128}, 1000: {2, 4096}, 4096: {2, 16384}, 4097: {}} {
		if got := mustPlan(t, k, floats(n), floats(n), floats(n)).Pack; got != want {
			t.Errorf("%d elements: got %+v, want %+v", n, got, want)
		}
	}
}

func TestRoutesOfImagesAndMatrices(t *testing.T) {
	const source = `__kernel void k(__read_only image2d_t picture, __global const double *column, __global const double *symmetric) {
		(void)(read_imagef(picture, (int2)(0)).x + column[0] + symmetric[0]);
	}`
	column, symmetric := mat.NewDense(2, 2, nil).ColView(0), mat.NewSymDense(2, []float64{1, 2, 0, 3})
	p := mustPlan(t, kernelOn(t, pocl, source), image.NewGray(image.Rect(0, 0, 2, 2)), column, symmetric)
	if p.Args[0].Route.Way != AsImage || p.Args[1].Route.Obstacle != HasGaps || p.Args[2].Route.Way != InPlace {
		t.Errorf("got\n%v", p)
	}
	elements, err := p.Args[2].Elements()
	if err != nil || *(*[4]float64)(elements.Ptr) != [4]float64{1, 2, 2, 3} || uintptr(elements.Ptr)%uintptr(pocl.Info.BaseAlign) != 0 {
		t.Errorf("the symmetric matrix is at %+v, %v", elements, err)
	}
}

// unreadable is a matrix whose elements nobody may ask for.
type unreadable struct{ mat.Matrix }

func (unreadable) Dims() (int, int)    { return 2, 2 }
func (unreadable) At(int, int) float64 { panic("an element was read") }

func TestPlanningReadsNoElement(t *testing.T) {
	p := mustPlan(t, kernelOn(t, pocl, mulSource), convert(unreadable{}), convert([]float64{1e300, 0, 0, 0}), floats(4))
	if _, err := p.Args[0].Elements(); err == nil || err.Error() != "the matrix can't be read: an element was read" {
		t.Errorf("got %v", err)
	}
}
