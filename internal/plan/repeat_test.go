package plan

import (
	"encoding/binary"
	"reflect"
	"testing"
)

const stepSource = `__kernel void step(__global float *x, __local float *scratch, int n) { x[get_global_id(0)] = n; }`

func TestOnlyTheSameCallRepeats(t *testing.T) {
	k := kernelOn(t, nvidia, stepSource)
	x, room := newBuffer(nvidia, 8), LocalMem(4)
	integers, readOnly := newBuffer(nvidia, 8), newBuffer(nvidia, 8)
	integers.Elem, readOnly.ReadOnly = reflect.TypeFor[int32](), true
	for name, test := range map[string]struct {
		args []any
		want Likeness
	}{
		"the same":             {[]any{x, room, 1, local(2)}, OtherValues},
		"another value":        {[]any{local(2), x, room, int8(7)}, OtherValues},
		"a wrong value":        {[]any{x, room, 1 << 40, local(2)}, Different},
		"nil":                  {[]any{x, room, nil, local(2)}, Different},
		"a placeholder":        {[]any{x, room, Start, local(2)}, Different},
		"a like buffer":        {[]any{newBuffer(nvidia, 8), room, 1, local(2)}, OtherBuffers},
		"a shorter buffer":     {[]any{newBuffer(nvidia, 6), room, 1, local(2)}, Different},
		"another device's":     {[]any{newBuffer(pocl, 8), room, 1, local(2)}, Different},
		"one of integers":      {[]any{integers, room, 1, local(2)}, Different},
		"a read-only one":      {[]any{readOnly, room, 1, local(2)}, Different},
		"a wrapper":            {[]any{out(x), room, 1, local(2)}, Different},
		"a slice":              {[]any{floats(8), room, 1, local(2)}, Different},
		"more local memory":    {[]any{x, LocalMem(5), 1, local(2)}, Different},
		"another size":         {[]any{x, room, 1, local(4)}, Different},
		"an option less":       {[]any{x, room, 1}, Different},
		"an option twice":      {[]any{x, room, 1, local(2), local(2)}, Different},
		"a build option":       {[]any{x, room, 1, local(2), buildOption{}}, Different},
		"an argument too few":  {[]any{x, room, local(2)}, Different},
		"an argument too many": {[]any{x, room, 1, 1, local(2)}, Different},
	} {
		p := mustPlan(t, k, x, room, 1, local(2))
		if !p.Keep() || p.Repeat(test.args) != test.want {
			t.Errorf("%s: want Repeat to be %v", name, test.want)
		}
	}
}

func TestSwappedBuffersRepeatUnlessTheyShareMemory(t *testing.T) {
	k := kernelOn(t, nvidia, mulSource)
	x, y, z := newBuffer(nvidia, 8), newBuffer(nvidia, 8), newBuffer(nvidia, 8)
	shifted := *x
	shifted.Offset = 4
	for name, test := range map[string]struct {
		first, next []any
		want        Likeness
	}{
		"swapped":             {[]any{x, y, z}, []any{z, y, x}, OtherBuffers},
		"the same aliases":    {[]any{x, y, x}, []any{x, y, x}, OtherValues},
		"a new alias":         {[]any{x, y, z}, []any{x, y, x}, Different},
		"an alias no more":    {[]any{x, y, x}, []any{x, y, z}, Different},
		"an overlapping view": {[]any{x, y, z}, []any{x, y, &shifted}, Different},
	} {
		p := mustPlan(t, k, test.first...)
		p.Keep()
		if got := p.Repeat(test.next); got != test.want || got != Different && p.Args[2].Resident != test.next[2] {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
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
	if p.Repeat([]any{x, LocalMem(4), 77, local(2)}) != OtherValues || binary.LittleEndian.Uint32(value) != 77 {
		t.Errorf("the value is %v", value)
	}
	p.Keep()
	x.closed = true
	if p.Repeat([]any{x, LocalMem(4), 77, local(2)}) != Different {
		t.Error("a closed buffer was taken")
	}
}

func TestPlanWithHostArraysIsNotKept(t *testing.T) {
	args := []any{floats(8), LocalMem(4), 1, local(2)}
	p := mustPlan(t, kernelOn(t, nvidia, stepSource), args...)
	if p.Keep() || p.Repeat(args) != Different || p.Args[0].Host.Ptr != nil {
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
