package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// Strides returns, in rising order, by how many elements the ids and the loops' counters move a parameter's indices
// in the latest Check: 1 and w for a[y*w + x]. It hints at an array's shape, and proves nothing.
func (c *Checker) Strides(param int) (strides []int) {
	c.ask(c.entry.launch, false)
	c.walk(0, anyAccess, func(_ int, a *access.Access) {
		array := &c.Arrays[a.Array]
		if array.Kind != access.Argument || array.Param != param {
			return
		}
		for _, t := range c.withoutTiles(c.termsOf(c.exact(a.Offset).form)) {
			if t.coef%array.Elem == 0 {
				strides = append(strides, int(max(t.coef, -t.coef)/array.Elem))
			}
		}
	})
	slices.Sort(strides)
	return slices.Compact(strides)
}

// withoutTiles leaves the groups' ids out of an index that has a local one, since they only step from tile to tile.
func (s *solver) withoutTiles(terms []term) []term {
	isLocal := func(t term) bool { return slices.Contains(s.slots[localSlots:counterSlots], t.v) }
	if !slices.ContainsFunc(terms, isLocal) {
		return terms
	}
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool {
		dim := slices.Index(s.slots[:localSlots], t.v)
		return dim >= 0 && s.inGroups(dim)
	})
}
