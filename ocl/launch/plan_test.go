package launch

import (
	"math/rand/v2"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// planFor plans a call for a device that is only described.
func planFor(t *testing.T, body, kind string, version, maxGroup int, args ...any) (*call, error) {
	t.Helper()
	kernels, err := sigparse.Parse("__kernel void k(__global int *x) { "+body+" }", sigparse.Config{})
	if err != nil {
		t.Fatal(err)
	}
	info := &driver.Info{Type: kind, OpenCL: version, MaxBuffer: 1 << 40, MaxWorkItemSizes: [3]int{maxGroup, maxGroup, 64}}
	info.AddressBits = 64
	c := newPlan(twin.As[*sig.Kernel](&kernels[0]), info, &driver.Traits{}, maxGroup, 0).newCall()
	return c, c.check(args, false)
}

func TestRangesCoverTheLaunchExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	for range 3000 {
		body := []string{"x[0] = get_global_id(0);", "x[0] = get_global_size(0);", "x[0] = get_local_id(0);", `__asm__("");`}[r.IntN(4)]
		size := []int{1 + r.IntN(1<<r.IntN(22)), 1 + r.IntN(40), 1 + r.IntN(3)}[:1+r.IntN(3)]
		version, maxGroup := 100+20*r.IntN(2), []int{1, 48, 256, 4096}[r.IntN(4)]
		c, err := planFor(t, body, []string{"cpu", "gpu"}[r.IntN(2)], version, maxGroup, []int32{0}, GlobalSize(size...), LocalSize())
		if err != nil {
			t.Fatal(err)
		}
		if mayBeSplit := body == "x[0] = get_global_id(0);" && version > 100; len(c.ranges) > 1 && !mayBeSplit {
			t.Fatalf("%s was split on version %d", body, version)
		}
		next := 0
		for _, part := range c.ranges {
			ok := part.Offset == [3]int{next} && part.Global[0] > 0 && part.Local[0]*part.Local[1]*part.Local[2] <= maxGroup
			for d := range size {
				ok = ok && (part.Local[0] == 0 || part.Global[d]%part.Local[d] == 0) && (d == 0 || part.Global[d] == size[d])
			}
			if next += part.Global[0]; !ok {
				t.Fatalf("%v became %+v", size, c.ranges)
			}
		}
		if next != size[0] {
			t.Fatalf("%v became %+v", size, c.ranges)
		}
	}
}

func TestPrimeLengthOnAGPU(t *testing.T) {
	c, err := planFor(t, "x[get_global_id(0)] = 1;", "gpu", 120, 1024, make([]int32, 1009))
	want := [2]cl.Range{
		{Dims: 1, Global: [3]int{768, 1, 1}, Local: [3]int{256, 1, 1}},
		{Dims: 1, Offset: [3]int{768}, Global: [3]int{241, 1, 1}, Local: [3]int{241, 1, 1}},
	}
	if err != nil || len(c.ranges) != 2 || c.storage != want {
		t.Errorf("got %+v, %v", c.ranges, err)
	}
}

func TestIDMustFitItsVariable(t *testing.T) {
	const body = "int i = get_global_id(0); if (i < 1) x[i] = 1;"
	if _, err := planFor(t, body, "gpu", 120, 256, []int32{0}, GlobalSize(1<<31)); err != nil {
		t.Error(err)
	}
	if _, err := planFor(t, body, "gpu", 120, 256, []int32{0}, GlobalSize(1<<31+1)); err == nil {
		t.Error("an id that overflows an int was accepted")
	}
}
