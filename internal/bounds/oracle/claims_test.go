package oracle

import (
	"slices"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/access"
)

// This file holds each claim of the checker's against a trace.

func (x *trial) checkVerdicts(l bounds.Launch, t *trace) {
	r := x.checker.Check(l)
	for _, touch := range t.touches {
		if touch.array.param < 0 || t.overflowed[touch.item] && !x.call.isOutside(touch) {
			continue
		}
		switch v := r.Args[touch.array.param]; {
		case !v.Touched || touch.write && !v.Written:
			x.fail(l, "%s is %+v, but there is %+v", touch.array.name, v, touch)
		case v.Proved && (x.call.isOutside(touch) || touch.offset < v.Low || touch.offset+touch.width > v.High):
			x.fail(l, "the proved range of %s, %+v, is left by %+v", touch.array.name, v, touch)
		}
	}
	if r.AllProved && x.call.overruns(t) {
		x.fail(l, "every access is proved, but one leaves its array")
	}
	isRefused := r.Overrun.Array != nil
	if isRefused && !x.isReal(&r.Overrun, t) {
		x.fail(l, "the witness in %s isn't real: %+v", r.Overrun.Array.Name, r.Overrun)
	}

	x.tally[allLaunches]++
	switch {
	case x.call.overruns(t):
		x.tally[overruns]++
		x.tally[refused] += int(truth(isRefused))
		if !isRefused && *showMisses {
			x.t.Logf("seed %d: missed: %+v, %v\n%s", x.seed, l, &x.call, x.source)
		}
	case !t.isComplete():
		x.tally[undefinedCalls]++
	case isRefused && (r.Overrun.Array.Kind == access.IDType || r.Overrun.Overflow): // isReal has found where it leaves its type
		x.tally[overruns]++
		x.tally[refused]++
	case isRefused:
		x.fail(l, "a right call is refused: %+v", r.Overrun)
	default:
		x.tally[rightCalls]++
		x.tally[provedCalls] += int(truth(!slices.ContainsFunc(r.Args[:len(x.arrays)], func(v bounds.Verdict) bool { return !v.Proved })))
	}
}

// isReal reports whether the work-item that a witness names does what it says.
func (x *trial) isReal(o *bounds.Overrun, t *trace) bool {
	switch {
	case t.stopped[o.WorkItem]:
		return true
	case o.Array.Kind == access.IDType:
		return t.truncations[truncation{o.WorkItem, o.Index, o.Array.Name}]
	case o.Overflow: // a uint may wrap around, unless it is too short for an array
		return t.overflowed[o.WorkItem] || t.wrapped[o.WorkItem] && slices.Max(x.call.sizes) > 1<<32
	}
	return slices.ContainsFunc(t.touches, func(c touch) bool {
		if c.item != o.WorkItem || c.array.name != o.Array.Name || c.line != o.Line || c.write != o.Write {
			return false
		}
		// The index is that of an element which the access touches, and which doesn't exist.
		elem := c.array.elemSize()
		first, last := c.offset/elem-truth(c.offset%elem < 0), (c.offset+c.width-1)/elem
		isMissing := o.Index < 0 || o.Index >= o.Len
		return o.Len == x.call.sizeOf(c.array)/elem && isMissing && o.Index >= first && (o.Index <= last || last < first)
	})
}

func (t touch) isStore() bool { return t.write && t.array.space == "__global" }

func (x *trial) checkPadding(l bounds.Launch, t *trace) {
	smaller := l.Global
	for d := range l.Dims {
		smaller[d] = max(smaller[d]-x.IntN(3), 1)
	}
	if smaller == l.Global || x.checker.CanPad(l, smaller) != bounds.Harmless {
		return
	}
	x.tally[paddings]++
	for _, touch := range t.touches {
		for d, id := range touch.item {
			if id >= l.Offset[d]+smaller[d] && (touch.isStore() || x.call.isOutside(touch)) {
				x.fail(l, "padding from %v is allowed, but adds %+v", smaller, touch)
			}
		}
	}
}

// stored returns the bytes of global memory that a trace stores to.
func (t *trace) stored() map[address]bool {
	set := map[address]bool{}
	for _, touch := range t.touches {
		for i := int64(0); touch.isStore() && i < touch.width; i++ {
			set[address{touch.array, touch.offset + i}] = true
		}
	}
	return set
}

func (x *trial) checkStored(l bounds.Launch, t *trace) {
	if !t.isComplete() || x.call.overruns(t) {
		return
	}
	stored := t.stored()
	for _, a := range x.arrays[:2] {
		size := x.call.sizeOf(a)
		for _, lattice := range x.checker.Stored(nil, l, a.param) {
			for offset := max(size-2048, 0); offset < size; offset++ {
				if !lattice.Has(offset, 1) {
					continue
				}
				x.tally[storedBytes]++
				if !stored[address{a, offset}] {
					x.fail(l, "byte %d of %s is claimed as stored, by %+v", offset, a.name, lattice)
				}
			}
		}
	}
}

// checkSize compares what the inferred size stores with what some larger ones do.
func (x *trial) checkSize(local [3]int) {
	size := x.checker.Size(bounds.SizeRequest{Local: local, Spread: 64})
	if size.Rule == bounds.NoRule || size.Unserved >= 0 || slices.Max(size.Global[:]) > 600 || size.Global[0]*size.Global[1]*size.Global[2] > 600 {
		return
	}
	l := bounds.Launch{Dims: size.Dims, Global: size.Global, Local: local}
	if local[0] == 0 {
		if x.seesGroups { // what it stores is then up to the driver
			return
		}
		l.Local = [3]int{1, 1, 1}
	}
	t := x.kernel.run(l, &x.call)
	if !t.isComplete() || x.call.overruns(t) {
		return
	}
	x.tally[ruleNames[size.Rule]]++
	stored := t.stored()
	for _, groups := range []int{1, 2 + x.IntN(20)} {
		larger, d := l, x.IntN(l.Dims)
		larger.Global[d] = (l.Global[d]/l.Local[d] + groups) * l.Local[d]
		more := x.kernel.run(larger, &x.call)
		if !more.isComplete() || x.call.overruns(more) {
			continue
		}
		x.tally[largerLaunches]++
		for _, touch := range more.touches {
			// A kernel that asks for the size may move the stores of the same work-items, which isn't storing more.
			isAdded := touch.item[d] >= l.Global[d] || size.Rule == bounds.ByStride
			if isAdded && touch.isStore() && !stored[address{touch.array, touch.offset}] {
				x.fail(l, "%s: %v stays in bounds and stores more: %+v", ruleNames[size.Rule], larger.Global, touch)
			}
		}
	}
}
