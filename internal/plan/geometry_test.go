package plan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// planFor plans a call for a device of an unknown vendor.
func planFor(t *testing.T, body, kind string, version, maxGroup int, args ...any) (ranges []Range, err error) {
	t.Helper()
	dev := describe("Acme", kind, false)
	dev.Info.OpenCL, dev.Info.MaxWorkGroupSize, dev.Info.MaxWorkItemSizes = version, maxGroup, [3]int{maxGroup, maxGroup, 64}
	p := kernelOn(t, dev, "__kernel void k(__global int *x) { "+body+" }").NewPlan()
	err = p.Make(args, BuiltKernel)
	return p.Ranges, err
}

func TestRangesCoverTheLaunchExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	for range 3000 {
		body := []string{"x[0] = get_global_id(0);", "x[0] = get_global_size(0);", "x[0] = get_local_id(0);", `__asm__("");`}[r.IntN(4)]
		size := []int{1 + r.IntN(1<<r.IntN(22)), 1 + r.IntN(40), 1 + r.IntN(3)}[:1+r.IntN(3)]
		version, maxGroup := 100+20*r.IntN(2), []int{1, 48, 256, 4096}[r.IntN(4)]
		ranges, err := planFor(t, body, []string{"cpu", "gpu"}[r.IntN(2)], version, maxGroup, []int32{0}, global(size...), local())
		if err != nil {
			t.Fatal(err)
		}
		if mayBeSplit := body == "x[0] = get_global_id(0);" && version > 100; len(ranges) > 1 && !mayBeSplit {
			t.Fatalf("%s was split on version %d", body, version)
		}
		next := 0
		for _, part := range ranges {
			ok := part.Offset == [3]int{next} && part.Global[0] > 0 && part.Local[0]*part.Local[1]*part.Local[2] <= maxGroup
			for d := range size {
				ok = ok && (part.Local[0] == 0 || part.Global[d]%part.Local[d] == 0) && (d == 0 || part.Global[d] == size[d])
			}
			next += part.Global[0]
			if !ok {
				t.Fatalf("%v became %+v", size, ranges)
			}
		}
		if next != size[0] {
			t.Fatalf("%v became %+v", size, ranges)
		}
	}
}

func TestPrimeLengthOnAGPU(t *testing.T) {
	ranges, err := planFor(t, "x[get_global_id(0)] = 1;", "gpu", 120, 1024, make([]int32, 1009))
	want := [2]Range{
		{Dims: 1, Global: [3]int{768, 1, 1}, Local: [3]int{256, 1, 1}},
		{Dims: 1, Offset: [3]int{768}, Global: [3]int{241, 1, 1}, Local: [3]int{241, 1, 1}},
	}
	if err != nil || len(ranges) != 2 || [2]Range(ranges) != want {
		t.Errorf("got %+v, %v", ranges, err)
	}
}

func TestIDMustFitItsVariable(t *testing.T) {
	const body = "int i = get_global_id(0); if (i < 1) x[i] = 1;"
	if _, err := planFor(t, body, "gpu", 120, 256, []int32{0}, global(1<<31)); err != nil {
		t.Error(err)
	}
	if _, err := planFor(t, body, "gpu", 120, 256, []int32{0}, global(1<<31+1)); err == nil {
		t.Error("an id that overflows an int was accepted")
	}
}

func TestChosenLocalSizes(t *testing.T) {
	const (
		blind    = "x[0] = i + get_global_id(1);"
		seesGrid = "x[0] = get_global_size(0);"
	)
	old := describe("Acme", "gpu", false)
	old.Info.OpenCL = 100
	for _, test := range []struct {
		name          string
		dev           Device
		body          string
		global, local []int // local is nil if the driver chooses
		tail          int
	}{
		{"NVIDIA, a multiple", nvidia, blind, []int{4096}, []int{256}, 0},
		{"NVIDIA, a prime", nvidia, blind, []int{4194301}, []int{256}, 253},
		{"NVIDIA, less than a group", nvidia, blind, []int{100}, nil, 0},
		{"NVIDIA, a kernel that would see the tail", nvidia, seesGrid, []int{1009}, nil, 0},
		{"NVIDIA, a plane", nvidia, blind, []int{640, 480}, []int{32, 8}, 0},
		{"NVIDIA, a plane of odd height", nvidia, blind, []int{640, 7}, []int{256, 1}, 128},
		{"PoCL, less than a group", pocl, blind, []int{63}, []int{1}, 0},
		{"PoCL, a prime", pocl, blind, []int{1009}, []int{64}, 49},
		{"PoCL, the largest small grid", pocl, blind, []int{65535}, []int{64}, 63},
		{"PoCL, a large grid", pocl, blind, []int{65537}, []int{1024}, 1},
		{"PoCL, a kernel that would see the tail", pocl, seesGrid, []int{1032}, []int{8}, 0},
		{"PoCL, the same with a prime", pocl, seesGrid, []int{1009}, []int{1}, 0},
		{"PoCL on a GPU", describe("Portable Computing Language", "gpu", false), blind, []int{1009}, []int{64}, 49},
		{"an unknown GPU", unknownGPU, blind, []int{1009}, []int{256}, 241},
		{"an unknown CPU", describe("Acme", "cpu", true), blind, []int{1009}, []int{64}, 49},
		{"OpenCL 1.0 has no offsets", old, blind, []int{1009}, nil, 0},
	} {
		p := mustPlan(t, kernelOn(t, test.dev, over(test.body)), floats(1), floats(1), global(test.global...))
		if s := p.Summary(); !slices.Equal(s.Global, test.global) || !slices.Equal(s.Local, test.local) || p.Tail != test.tail {
			t.Errorf("%s: want the local size %v and a tail of %d, got\n%v", test.name, test.local, test.tail, p)
		}
	}
}

func TestWhichRuleGivesEachSize(t *testing.T) {
	const required = "__attribute__((reqd_work_group_size(4, 1, 1))) "
	for _, test := range []struct {
		source  string
		options []any
		size    int
		global  GlobalRule
		local   LocalRule
	}{
		{over("x[i] = y[0];"), nil, 8, GlobalByLength, LocalChosen},
		{over("x[i] = y[0];"), []any{global(5)}, 5, GlobalGiven, LocalChosen},
		{over("x[i] = y[0];"), []any{local(2)}, 8, GlobalByLength, LocalGiven},
		{over("x[i] = y[0];"), []any{global(0)}, 0, GlobalGiven, LocalLeftToDriver},
		{required + over("x[i] = y[0];"), nil, 8, GlobalByLength, LocalRequired},
		{"__kernel void k(__global float *x, __global float *y) { *x = *y; }", nil, 1, GlobalOnce, LocalChosen},
	} {
		p := mustPlan(t, kernelOn(t, pocl, test.source), append(test.options, floats(8), floats(3))...)
		if p.Whole.Global[0] != test.size || p.GlobalRule != test.global || p.LocalRule != test.local {
			t.Errorf("%s with %v:\n%v", test.source, test.options, p)
		}
	}
}

func TestGroupLimitThatTheDriverUnderstates(t *testing.T) {
	args := []any{floats(1024), floats(1), local(1024)}
	plan := func(dev Device) error {
		k := kernelOn(t, dev, over("x[i] = 1;"))
		k.MaxGroup = 256
		return k.NewPlan().Make(args, BuiltKernel)
	}
	if err := plan(nvidia); err != nil {
		t.Error(err)
	}
	if err := plan(unknownGPU); err == nil || !strings.Contains(err.Error(), "from 1 to 256 work-items") {
		t.Errorf("got %v", err)
	}
}

func TestNoOffsetIsLargerThanTheDriverTakes(t *testing.T) {
	dev, traits := nvidia, *nvidia.Traits
	traits.OffsetBits, dev.Traits = 20, &traits
	const n = 4<<20 + 5
	k := kernelOn(t, dev, over("y[i] = x[i];"))
	p := mustPlan(t, k, floats(n), floats(n))
	want := []Range{
		{Dims: 1, Offset: [3]int{5}, Global: [3]int{n - 5, 1, 1}, Local: [3]int{256, 1, 1}},
		{Dims: 1, Global: [3]int{5, 1, 1}, Local: [3]int{5, 1, 1}},
	}
	if !slices.Equal(p.Ranges, want) || p.Stream.Chunks > 0 {
		t.Errorf("got %+v in %d chunks", p.Ranges, p.Stream.Chunks)
	}
	if p := mustPlan(t, k, floats(n), floats(n), global(1009), offset(1<<20-1)); len(p.Ranges) != 1 {
		t.Errorf("got %+v", p.Ranges)
	}
	err := k.NewPlan().Make([]any{floats(n), floats(n), global(1), offset(1 << 20)}, BuiltKernel)
	if err == nil || !strings.Contains(err.Error(), "keeps only 20 bits") {
		t.Errorf("got %v", err)
	}
}
