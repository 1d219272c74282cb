package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// A Padding says whether a launch may have work-items beyond a smaller global size, and if not, why.
type Padding uint8

// The answers of CanPad.
const (
	// MayDoHarm says that the added work-items might store something or leave an array.
	MayDoHarm Padding = iota
	// MayMissBarrier says that they might miss a barrier. PoCL then takes the first work-item's way for the whole
	// group, past any guard.
	MayMissBarrier
	// Harmless says that they provably stay in bounds, and store nothing in global memory. If work-items may
	// work together, the kernel also has a guard for them.
	Harmless
)

// CanPad judges the work-items that a launch has beyond a smaller global size.
func (c *Checker) CanPad(l Launch, smaller [3]int) Padding {
	if c.Diverges {
		return MayMissBarrier
	}
	e := c.entry
	if key := (padding{l, smaller}); e.padding != key {
		e.padding, e.canPad = key, c.canPad(l, smaller)
	}
	if e.canPad {
		return Harmless
	}
	return MayDoHarm
}

type padding struct {
	launch  Launch
	smaller [3]int
}

func (c *Checker) canPad(l Launch, smaller [3]int) bool {
	for _, array := range c.arrayOf {
		if c.Arrays[array].Lost {
			return false
		}
	}
	c.search.budget, c.search.within = boxesForLaunch, c.onlyAdded
	for d := range l.Dims {
		if smaller[d] == l.Global[d] {
			continue
		}
		c.ask(l, false)
		c.added, c.suspects = firstID{d, int64(l.Offset[d] + smaller[d])}, c.suspects[:0]
		c.onlyAdded()
		harmless, accessesByID := true, false
		c.walk(0, anyAccess, func(_ int, a *access.Access) {
			inside := interval{0, c.sizeOf(a) - a.Width}
			offsets := c.rangeWithin(c.exact(a.Offset), inside)
			accessesByID = accessesByID || c.followsWorkItem(a, d)
			switch {
			case c.isStore(a):
				harmless = false
			case !offsets.within(inside):
				c.suspects = append(c.suspects, suspect{a, offsets})
			}
		})
		for _, s := range c.suspects {
			harmless = harmless && c.search.run(s.access, c.sizeOf(s.access), s.offsets) == ruledOut
		}
		if !harmless || c.sig.Usage.Group && !c.expectsAdded(l, accessesByID) {
			return false
		}
	}
	return true
}

// followsWorkItem reports whether an access to global memory has a place for each work-item along a dimension.
func (c *Checker) followsWorkItem(a *access.Access, d int) bool {
	deps, both := c.deps[a.Offset], (access.GroupIDDep|access.LocalIDDep)<<d
	return c.Arrays[a.Array].Global && (deps&(access.GlobalIDDep<<d) != 0 || deps&both == both)
}

// expectsAdded reports whether the kernel is written for work-items past its data. If not, they may add to what
// their group computes. It is if they get to none of its accesses by id, or if a guard ends exactly before them.
func (c *Checker) expectsAdded(l Launch, accessesByID bool) bool {
	d := c.added.dim
	for i := range c.Accesses {
		if !accessesByID && c.followsWorkItem(&c.Accesses[i], d) {
			return true
		}
	}
	c.ask(l, false)
	for scope := int32(1); int(scope) < len(c.Scopes) && c.steps <= maxSteps; scope++ {
		if c.scopes[scope].deps&((access.GlobalIDDep|access.GroupIDDep)<<d) == 0 {
			continue
		}
		c.begin(&wholeBox)
		if c.onlyAdded() && c.reach(scope, &wholeBox) {
			continue
		}
		c.begin(&wholeBox)
		last := c.added.id - 1
		if c.from(firstID{d, last}) && c.atMost(c.globalID(d, 0).form, last) && c.reach(scope, &wholeBox) {
			return c.steps <= maxSteps
		}
	}
	return false
}
