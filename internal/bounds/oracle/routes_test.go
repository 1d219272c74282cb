package oracle

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// checkFootprints holds what decides a launch's transfers against its trace.
func (x *trial) checkFootprints(l bounds.Launch, t *trace) {
	if !t.isComplete() || x.call.overruns(t) {
		return
	}
	verdicts, stored := x.checker.Check(l).Args, t.stored()
	dim := x.IntN(l.Dims)
	step := max(l.Local[dim], 1) * (1 + x.IntN(3))
	spans := x.checker.Chunks(dim, step)
	for _, c := range t.touches {
		if c.array.param < 0 || !verdicts[c.array.param].Proved {
			continue
		}
		v, span := verdicts[c.array.param], spans[(c.item[dim]-l.Offset[dim])/step*len(verdicts)+c.array.param]
		x.tally[narrowSpans] += int(truth(span.Len() < v.High-v.Low))
		if c.offset < span.Low || c.offset+c.width > span.High {
			x.fail(l, "in chunks of %d along %d, %v leaves %+v", step, dim, c, span)
		}
		if !c.write && !x.indexed.Traffic(c.array.param).Reads {
			x.fail(l, "%s is said not to be read, but there is %v", c.array.name, c)
		}
	}
	for _, a := range x.arrays[:2] {
		if v := verdicts[a.param]; x.checker.Overwrites(a.param) {
			x.tally[overwritten]++
			for offset := v.Low; offset < v.High; offset++ {
				if !stored[address{a, offset}] {
					x.fail(l, "%s is said to be overwritten, but its byte %d isn't", a.name, offset)
					break
				}
			}
		}
	}
}

// Each route must store the bytes of the trace, and leave all others as they were.
func TestEveryRouteGivesTheSameBytes(t *testing.T) {
	ocltest.NotOnOclgrind(t, "the kernels' work-items store to the same places")
	devices, taken := ocltest.Routes(t), map[string]int{}
	// Arrays are as large as rightCall makes them, and so each is too large for this one.
	devices["in windows"] = ocltest.With(t, rt.Options{PoolLimit: -1, MemoryLimit: 12 << 10, Traits: ocltest.Traits(t, ocltest.Copied)})
	for seed, ran := *firstSeed, 0; ran < ocltest.Scale(t, *routedKernels, 3); seed++ {
		g := newGenerator(seed)
		l, c, trace := g.rightCall()
		if trace == nil || l.Global[0]*l.Global[1]*l.Global[2] < 8 {
			continue
		}
		ran++
		for _, name := range slices.Sorted(maps.Keys(devices)) {
			for _, out := range []bool{false, true} {
				plan := g.runRouted(t, devices[name], l, c, trace, out)
				for _, route := range []string{"streamed", "pinned host memory", "only [", "don't fit", "from the device only"} {
					taken[route] += strings.Count(plan, route)
				}
				if t.Failed() {
					t.Fatalf("seed %d, %s: %+v, %v\n%s\n%s", seed, name, l, c, plan, g.source)
				}
			}
		}
	}
	t.Log(taken)
	if taken["streamed"] == 0 || taken["only ["] == 0 {
		t.Errorf("too few routes were taken: %v", taken)
	}
}

// runRouted checks one launch, and returns its plan. If out is set, the first array is passed in ocl.Out.
func (k *kernel) runRouted(t *testing.T, dev *ocl.Device, l bounds.Launch, c *call, trace *trace, out bool) string {
	short := *c
	short.sizes = slices.Clone(c.sizes)
	for _, a := range k.arrays[2:] { // tables and local memory travel whole, so they must be small
		short.sizes[a.param] = a.elemSize()
	}
	for _, touch := range trace.touches {
		if i := touch.array.param; i >= 2 {
			short.sizes[i] = max(short.sizes[i], (touch.offset+touch.width+3)/4*4)
		}
	}
	args, memory := k.deviceArguments(l, &short)
	stored, want := trace.stored(), [2][]byte{}
	for i, a := range k.arrays[:2] {
		want[i] = make([]byte, len(memory[i]))
		for offset := range memory[i] {
			memory[i][offset] = byte(1 + offset%101)
			if stored[address{a, int64(offset)}] {
				want[i][offset] = 0xff
			} else if i > 0 || !out {
				want[i][offset] = memory[i][offset]
			}
		}
	}
	if out {
		args[0] = ocl.Out(args[0])
	}
	program := ocltest.Must(ocl.Build(k.source, ocl.On(dev)))
	defer program.Close()
	kernel := ocltest.Must(program.Kernel("k"))
	plan, err := kernel.Explain(args...)
	if err != nil && strings.Contains(err.Error(), "can't run in chunks") {
		return ""
	}
	ocltest.Check(t, err)
	if err := kernel.Run(args...); err != nil {
		t.Error(err)
	}
	for i := range want {
		if !bytes.Equal(memory[i], want[i]) {
			t.Errorf("%s differs", k.arrays[i].name)
		}
	}
	return plan.String()
}
