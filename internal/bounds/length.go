package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// isByID reports whether an argument has one element for each work-item.
func (c *Checker) isByID(param int) bool {
	a := &c.args.list[param]
	return c.sig.Params[param].Use.ByID && c.Arrays[c.arrayOf[param]].Global && !a.Null && !a.GivesNoSize
}

func (c *Checker) length(param int) int {
	return int(c.args.list[param].Size / c.Arrays[c.arrayOf[param]].Elem)
}

// certainlyDiffer reports whether two arrays of different lengths are both touched by every work-item, which is
// a mistake whatever another rule would say.
func (c *Checker) certainlyDiffer(s Size) bool {
	if s.Other < 0 {
		return false
	}
	length := -1
	for param := range c.arrayOf {
		if !c.isByID(param) || !c.sig.Params[param].Use.Always {
			continue
		}
		if length >= 0 && c.length(param) != length {
			return true
		}
		length = c.length(param)
	}
	return false
}

// commonLength sets s.First and s.Other. It reports whether every work-item touches one of the arrays that count.
func (c *Checker) commonLength(s *Size, counts []bool) (always bool) {
	s.First, s.Other = -1, -1
	for param := range c.arrayOf {
		switch {
		case !c.isByID(param) || counts != nil && !counts[param]:
			continue
		case s.First < 0:
			s.First = param
		case s.Other < 0 && c.length(param) != c.length(s.First):
			s.Other = param
		}
		always = always || c.sig.Params[param].Use.Always
	}
	return always
}

func (c *Checker) byLength(l Launch, s *Size) {
	always := c.commonLength(s, nil)
	if s.First >= 0 && (!always || s.Other >= 0) {
		always = c.commonLength(s, c.touchedByAny(l))
	}
	if s.First < 0 || s.Other >= 0 {
		return
	}
	n := c.length(s.First)
	s.First = -1
	if always || !c.largerStoresMore(l, n) { // one more work-item would leave an array that all of them touch
		s.Rule, s.Global[0] = ByLength, n
	}
}

// byUntouchedLength is byLength where these arguments leave all such arrays untouched, and no other rule applies.
func (c *Checker) byUntouchedLength(l Launch, s *Size) {
	var all, touched Size
	c.commonLength(&all, nil)
	if all.First < 0 || all.Other >= 0 {
		return
	}
	c.commonLength(&touched, c.touchedByAny(l))
	if n := c.length(all.First); touched.First < 0 && !c.largerStoresMore(l, n) {
		s.Rule, s.Global[0] = ByLength, n
	}
}

// touchedByAny returns, by parameter, whether a launch of any size may touch it.
func (c *Checker) touchedByAny(l Launch) []bool {
	touched := c.sizing.touched[:0]
	for _, array := range c.arrayOf {
		touched = append(touched, c.Arrays[array].Lost)
	}
	c.sizing.touched = touched
	c.ask(l, true)
	c.walk(0, anyAccess, func(_ int, a *access.Access) {
		if array := &c.Arrays[a.Array]; array.Kind == access.Argument {
			touched[array.Param] = true
		}
	})
	return touched
}

// largerStoresMore reports whether a launch of more than n work-items would stay in bounds and store more.
func (c *Checker) largerStoresMore(l Launch, n int) bool {
	next, certain := c.nextStoringID(l, n)
	if next >= maxExact {
		return false
	}
	larger := l
	larger.Global[0] = roundUp(int(next)+1, l.Local[0])
	if !c.staysInBounds(larger) {
		// To run nothing is no safe guess while a store is certain, and an overrun isn't.
		return n == 0 && certain && c.sizing.trial.Overrun.Array == nil
	}
	if certain {
		return true
	}
	// The store may never happen, so the length stands unless a later rule knows better, or one is found.
	other := Size{Dims: 1, Global: l.Global}
	c.byStores(l, &other)
	if other.Rule != NoRule {
		return other.Global[0] > n
	}
	return c.findsNewStore(c.grown(larger), n)
}

// nextStoringID returns a lower bound of the ids from n on that store anything. If it is certain, that very
// work-item stores, and in a place of its own.
func (c *Checker) nextStoringID(l Launch, n int) (next int64, certain bool) {
	next = infinite
	c.ask(l, true)
	c.from(firstID{0, int64(n)})
	c.walk(0, stores, func(_ int, a *access.Access) {
		id := max(c.tightRange(c.globalID(0, 0)).lo, int64(n))
		if id > next {
			return
		}
		isNew := !c.inexact && (n == 0 || !c.isPinned(a))
		next, certain = id, isNew || certain && id == next
	})
	return next, certain
}

// isPinned reports whether an access keeps to a few places, however many work-items there are: flag[0], bins[i%16].
func (c *Checker) isPinned(a *access.Access) bool {
	if c.Arrays[a.Array].Kind == access.Anywhere {
		return false
	}
	offset := c.exact(a.Offset)
	return c.depsOf(offset.form)&access.OpaqueDep == 0 && !c.followsID(offset)
}

// followsID reports whether v moves on with the ids: it has no end, or it is linear in them as far as a guard lets it.
func (s *solver) followsID(v value) bool {
	hasID, isLinear := false, true
	for _, t := range s.termsOf(v.form) {
		hasID, isLinear = hasID || slices.Contains(s.slots[:localSlots], t.v), isLinear && s.isSlot(t.v)
	}
	return hasID && isLinear || !s.tightRange(v).finite()
}

// staysInBounds reports whether a launch is proved for the arrays that are indexed by id, and isn't refused.
func (c *Checker) staysInBounds(l Launch) bool {
	c.thorough = true
	c.check(l, &c.sizing.trial)
	c.thorough = false
	for param, v := range c.sizing.trial.Args {
		if c.isByID(param) && !v.Proved {
			return false
		}
	}
	return c.sizing.trial.Overrun.Array == nil
}

// grown adds as many groups to a launch as stay in bounds, up to a few hundred.
func (c *Checker) grown(l Launch) Launch {
	for groups := 256; groups > 0; groups /= 2 {
		larger := l
		larger.Global[0] += groups * max(l.Local[0], 1)
		if c.staysInBounds(larger) {
			l = larger
		}
	}
	return l
}

// findsNewStore reports whether a work-item from n on is found to store outside the range that the same access
// has in the work-items before.
func (c *Checker) findsNewStore(l Launch, n int) bool {
	c.added = firstID{0, int64(n)}
	c.search.budget, c.search.within = boxesForLaunch, c.onlyAdded
	c.ask(l, false)
	for i := range c.Accesses {
		a := &c.Accesses[i]
		if !c.isStore(a) || c.Arrays[a.Array].Kind == access.Anywhere {
			continue
		}
		before := interval{0, -1}
		c.begin(&wholeBox)
		if c.atMost(c.globalID(0, 0).form, int64(n)-1) && c.reach(a.Scope, &wholeBox) {
			before = c.tightRange(c.exact(a.Offset))
		}
		if c.search.leaves(a, before, everything) == witnessed {
			return true
		}
	}
	return false
}
