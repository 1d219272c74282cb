package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// A SizeRequest is what the global size depends on, besides the arguments.
type SizeRequest struct {
	// Local is the local size that the call or the kernel asks for, or zeros.
	Local [3]int
	// Spread is the most work-items that are worth starting for a grid-stride loop.
	Spread int
}

// A Rule is a way of inferring the global size. They are tried in this order.
type Rule uint8

// The rules.
const (
	NoRule Rule = iota
	// ByLength is the common length of the arrays that are indexed by id, unless a larger launch would stay in
	// bounds and store more. An array that these arguments leave untouched counts only if nothing else gives a size.
	ByLength
	// ByGuards is the smallest size past which no work-item stores anything.
	ByGuards
	// ByShapes is the one size at which the unguarded stores fill their arrays exactly.
	ByShapes
	// ByStride is one that suits the device, for a grid-stride loop whose result can't depend on it.
	ByStride
)

// A Size is the answer to a SizeRequest.
type Size struct {
	Rule   Rule
	Dims   int
	Global [3]int
	// If no rule applies and two arrays that are indexed by id differ in length, those are First and Other.
	// Otherwise both are -1.
	First, Other int
	// Unserved is, for a size of 0 that comes from an empty array, another that has elements for the kernel
	// to work on. Otherwise it is -1.
	Unserved int
	// Guarded is, if no rule applies, the size that holds every work-item which a guard lets store. It has a 0 if there is none.
	Guarded [3]int
}

// sizing is the memory for inferring a size.
type sizing struct {
	lattices      []Lattice
	pieces        []piece
	touched       []bool // by parameter
	trial, larger Result
	// guarded is, by dimension, the last id that gets to any store which a guard ends.
	guarded [3]int64
	// repeats says that a guard lets several work-items do the same work: see solver.repeats.
	repeats bool
}

// Size infers the global size of a launch with the bound arguments, of a kernel that asks for an id.
func (c *Checker) Size(r SizeRequest) Size {
	e := c.entry
	if !e.sized || e.request != r {
		e.size = c.infer(r)
		e.sized, e.request = true, r
	}
	return e.size
}

func (c *Checker) infer(r SizeRequest) Size {
	l := Launch{Dims: 1, Global: [3]int{1, 1, 1}, Local: r.Local}
	for d, asked := range c.asked {
		if asked {
			l.Dims = d + 1
		}
	}
	size := Size{Dims: l.Dims, Global: l.Global, First: -1, Other: -1, Unserved: -1}
	if l.Dims == 1 {
		c.byLength(l, &size)
	}
	if size.Rule == NoRule && !c.certainlyDiffer(size) {
		c.byStores(l, &size)
	}
	if size.Rule == NoRule && c.Strided {
		c.byStride(l, r.Spread, &size)
	}
	if size.Rule == NoRule && l.Dims == 1 {
		c.byUntouchedLength(l, &size)
	}
	if size.Rule != NoRule {
		size.First, size.Other, size.Guarded = -1, -1, [3]int{}
	}
	if size.Rule != ByGuards && slices.Contains(size.Global[:], 0) {
		size.Unserved = c.unserved(l)
	}
	return size
}

func roundUp(n, multiple int) int {
	if multiple == 0 {
		return n
	}
	return (n + multiple - 1) / multiple * multiple
}

// byStores applies the rules of guards and of shapes. A dimension that the guards leave open goes by shapes.
func (c *Checker) byStores(l Launch, s *Size) {
	if c.scopes[0].holds != stores || c.sig.Usage.Group && l.Local[0] == 0 { // who works with whom must be known
		return
	}
	last, exact := c.lastStoringIDs(l)
	if c.sizing.repeats {
		return
	}
	for d, id := range c.sizing.guarded {
		if s.Guarded[d] = 1; c.asked[d] {
			s.Guarded[d] = int(id + 1)
		}
	}
	global, rule := l.Global, ByGuards
	counts, filled := [3]int64{}, false
	for d := range l.Dims {
		if c.asked[d] && last[d] >= infinite {
			counts, filled = c.fillShapes()
			break
		}
	}
	for d := range l.Dims {
		switch {
		case !c.asked[d]:
			continue
		case last[d] >= infinite && filled && counts[d] >= 0:
			global[d], rule = int(counts[d]), ByShapes
			if c.inGroups(d) {
				global[d] *= l.Local[d]
			}
			if c.sizing.guarded[d] >= int64(global[d]) {
				return
			}
			continue
		case c.sig.Usage.Extent[d]: // the stores themselves may depend on the size
			return
		case !exact:
			last[d] = c.searchLastStoringID(l, d, last[d])
		}
		if last[d] >= maxExact {
			return
		}
		global[d] = int(last[d] + 1)
	}
	l.Global = global
	if rule == ByShapes && c.leavesInput(l) {
		return
	}
	s.Rule, s.Global = rule, global
}

// leavesInput reports whether one more work-group would find more to read, as when the array for the groups' sums
// is too short.
func (c *Checker) leavesInput(l Launch) bool {
	if l.Dims > 1 || !c.inGroups(0) || l.Global[0] == 0 {
		return false
	}
	larger := l
	larger.Global[0] += l.Local[0]
	c.check(l, &c.sizing.trial)
	c.check(larger, &c.sizing.larger)
	for param, v := range c.sizing.larger.Args {
		if before := c.sizing.trial.Args[param]; v.Proved && !v.Written && before.Proved && v.High > before.High {
			return true
		}
	}
	return false
}

// lastStoringIDs returns a bound on the global ids that store anything, or -1 if none does, and whether the
// bounds are reached. It also gathers the lattices of the stores that grow with an id.
func (c *Checker) lastStoringIDs(l Launch) (last [3]int64, exact bool) {
	last, exact = [3]int64{-1, -1, -1}, true
	c.sizing.lattices, c.sizing.guarded, c.sizing.repeats = c.sizing.lattices[:0], last, false
	c.ask(l, true)
	c.walk(0, stores, func(_ int, a *access.Access) {
		open := false
		for d := range l.Dims {
			id := c.tightRange(c.globalID(d, 0)).hi
			last[d], open = max(last[d], id), open || id >= infinite
			if id < infinite {
				c.sizing.guarded[d] = max(c.sizing.guarded[d], id)
			}
		}
		if len(c.facts) > 0 && c.Arrays[a.Array].Kind == access.Argument && c.repeats(a) {
			c.sizing.repeats = true
		}
		exact = exact && !c.inexact
		if kind := c.Arrays[a.Array].Kind; !open || kind != access.Argument && kind != access.Image {
			return
		}
		stored, ok := c.lattice(a)
		if ok && slices.ContainsFunc(stored.axes[:stored.count], func(a axis) bool { return a.count == 0 }) {
			c.sizing.lattices = append(c.sizing.lattices, stored)
		}
	})
	return last, exact
}

// searchLastStoringID lowers a bound on the ids that store anything, by asking where there are none.
func (c *Checker) searchLastStoringID(l Launch, d int, bound int64) int64 {
	storesFrom := func(id int64) (any bool) {
		c.begin(&wholeBox)
		if c.from(firstID{d, id}) {
			c.walk(0, stores, func(int, *access.Access) { any = true })
		}
		return any
	}
	c.ask(l, true)
	high := min(bound, 1<<40)
	if bound < 0 || storesFrom(high) {
		return bound
	}
	low := int64(-1) // ids from low on may store, and none from high on does
	for gap := int64(1); high-low > 1; gap = min(2*gap, high) {
		// The bound is seldom far off, so the first tries are near it.
		if middle := max(low+(high-low)/2, high-gap); storesFrom(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	if c.steps > maxSteps { // then every id seemed to store
		return infinite
	}
	return low
}

// byStride gives each round of the loops a work-item, as far as the device gains from that.
func (c *Checker) byStride(l Launch, spread int, s *Size) {
	step := 256
	if l.Dims > 1 {
		step, spread = 16, 1<<(12-l.Dims)
	}
	var rounds [3]int64
	asked := l.Local
	l.Local = [3]int{1, 1, 1}
	for scope := int32(1); int(scope) < len(c.Scopes); scope++ {
		c.ask(l, false)
		if cond := c.Scopes[scope].Cond; c.Scopes[scope].Loop && c.reach(scope, &wholeBox) {
			for d := range l.Dims {
				if c.deps[cond]&(access.GridDep<<d) != 0 && c.scopes[c.Scopes[scope].Parent].deps&(access.GridDep<<d) == 0 {
					rounds[d] = max(rounds[d], c.vars[c.slots[counterSlots+c.loops-1]].hi)
				}
			}
		}
	}
	for d := range l.Dims {
		if !c.asked[d] {
			continue
		}
		n := int(min(max(rounds[d], 1), int64(spread)))
		if rounds[d] > 1<<30 { // the index passes its end by up to the size, and must still fit an int
			n = min(n, 1<<16)
		}
		s.Global[d] = roundUp(roundUp(n, step), asked[d])
	}
	s.Rule = ByStride
}

// unserved returns an array that has elements for a first work-item to work on, and more for each further one.
func (c *Checker) unserved(l Launch) int {
	grows := c.sizing.touched[:0]
	for range c.arrayOf {
		grows = append(grows, false)
	}
	c.sizing.touched = grows
	c.ask(l, true)
	c.walk(0, anyAccess, func(_ int, a *access.Access) {
		array := &c.Arrays[a.Array]
		if array.Kind != access.Argument || !array.Global {
			return
		}
		offset := c.exact(a.Offset)
		deps := c.depsOf(offset.form)
		if deps&access.OpaqueDep == 0 && deps&access.AnyIDDep != 0 && c.followsID(offset) {
			grows[array.Param] = true
		}
	})
	for d := range l.Dims {
		l.Global[d] = max(l.Local[d], 1)
	}
	c.check(l, &c.sizing.trial)
	for param, v := range c.sizing.trial.Args {
		if grows[param] && v.Proved && c.args.list[param].Size > 0 {
			return param
		}
	}
	return -1
}
