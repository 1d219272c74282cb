package call

import (
	"slices"

	"github.com/oclrun/oclrun/internal/plan"
)

// givenGrid returns the place of the first given array that has n elements and several dimensions, or -1.
func (c *Call) givenGrid(n int) int {
	return slices.IndexFunc(c.Args, func(a *Arg) bool { return a.isArray() && a.given && a.Len() == n && len(a.shape) > 1 })
}

// lengthFor returns the end of what is touched, or a given grid's length if a stencil skips the same border on its sides.
func (c *Call) lengthFor(need plan.Need) int {
	if c.givenGrid(need.Low+need.High) >= 0 {
		return max(need.Low+need.High, 1)
	}
	return max(need.High, 1)
}

// shapeFor returns the shape for n elements: that of a given array or of the launch, if it has as many.
func (c *Call) shapeFor(n int, need plan.Need, all plan.Needs) []int {
	items := 1
	for _, size := range c.inferred {
		items *= size
	}
	switch i := c.givenGrid(n); {
	case need.RowsByX && items == n:
		return c.inferred
	case i >= 0 && need.RowsByX && !all.Arrays[i].RowsByX:
		return reversed(c.Args[i].shape)
	case i >= 0:
		return c.Args[i].shape
	case items == n && len(c.inferred) > 0:
		return reversed(c.inferred)
	}
	return []int{n}
}

func reversed(shape []int) []int {
	shape = slices.Clone(shape)
	slices.Reverse(shape)
	return shape
}
