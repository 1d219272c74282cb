package plan

import (
	"encoding/binary"
	"testing"
)

const stepSource = `__kernel void step(__global float *x, __local float *scratch, int n) { x[get_global_id(0)] = n; }`

func TestOnlyTheSameCallRepeats(t *testing.T) {
	k := kernelOn(t, nvidia, stepSource)
	x, room := newBuffer(nvidia, 8), LocalMem(4)
	for name, test := range map[string]struct {
		args    []any
		repeats bool
	}{
		"the same":             {[]any{x, room, 1, local(2)}, true},
		"another value":        {[]any{local(2), x, room, int8(7)}, true},
		"a wrong value":        {[]any{x, room, 1 << 40, local(2)}, false},
		"nil":                  {[]any{x, room, nil, local(2)}, false},
		"a placeholder":        {[]any{x, room, Start, local(2)}, false},
		"another buffer":       {[]any{newBuffer(nvidia, 8), room, 1, local(2)}, false},
		"a wrapper":            {[]any{out(x), room, 1, local(2)}, false},
		"a slice":              {[]any{floats(8), room, 1, local(2)}, false},
		"more local memory":    {[]any{x, LocalMem(5), 1, local(2)}, false},
		"another size":         {[]any{x, room, 1, local(4)}, false},
		"an option less":       {[]any{x, room, 1}, false},
		"an option twice":      {[]any{x, room, 1, local(2), local(2)}, false},
		"a build option":       {[]any{x, room, 1, local(2), buildOption{}}, false},
		"an argument too few":  {[]any{x, room, local(2)}, false},
		"an argument too many": {[]any{x, room, 1, 1, local(2)}, false},
	} {
		p := mustPlan(t, k, x, room, 1, local(2))
		if !p.Keep() || p.Repeat(test.args) != test.repeats {
			t.Errorf("%s: want Repeat to be %v", name, test.repeats)
		}
	}
}

func TestRepeatChangesValuesInPlace(t *testing.T) {
	x := newBuffer(nvidia, 8)
	p := mustPlan(t, kernelOn(t, nvidia, stepSource), x, LocalMem(4), 1, local(2))
	value := p.Args[2].Bytes
	p.Keep()
	if p.Args[0].Given != nil || p.Args[0].value != nil {
		t.Error("the kept plan keeps the caller's buffer alive")
	}
	if !p.Repeat([]any{x, LocalMem(4), 77, local(2)}) || binary.LittleEndian.Uint32(value) != 77 {
		t.Errorf("the value is %v", value)
	}
	p.Keep()
	x.closed = true
	if p.Repeat([]any{x, LocalMem(4), 77, local(2)}) {
		t.Error("a closed buffer was taken")
	}
}

func TestPlanWithHostArraysIsNotKept(t *testing.T) {
	args := []any{floats(8), LocalMem(4), 1, local(2)}
	p := mustPlan(t, kernelOn(t, nvidia, stepSource), args...)
	if p.Keep() || p.Repeat(args) || p.Args[0].Host.Ptr != nil {
		t.Errorf("it was kept: %+v", p.Args[0])
	}
}

func TestPlanningAgainAllocatesNothing(t *testing.T) {
	p := kernelOn(t, nvidia, mulSource).NewPlan()
	args := []any{floats(1009), newBuffer(nvidia, 1009), out(floats(1009)), global(1009)}
	allocations := testing.AllocsPerRun(10, func() {
		if err := p.Make(args, BuiltKernel); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("it allocates %v times", allocations)
	}
}
