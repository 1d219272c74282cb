package call

import (
	"slices"

	"github.com/oclrun/oclrun/internal/plan"
)

// findGiven returns the first given array that has n elements and suits, or nil.
func (c *Call) findGiven(n int, suits func(a *Arg, param int) bool) *Arg {
	for i, a := range c.Args {
		if a.isArray() && a.given && a.Len() == n && suits(a, i) {
			return a
		}
	}
	return nil
}

func isGrid(a *Arg, _ int) bool { return len(a.shape) > 1 }

// lengthFor returns the end of what is touched, or a given array's length if a stencil skips the same border on its sides.
func (c *Call) lengthFor(need plan.Need, all plan.Needs) int {
	isInput := func(a *Arg, i int) bool { return isGrid(a, i) || slices.Equal(all.Arrays[i].Strides, need.Strides) }
	if c.findGiven(need.Low+need.High, isInput) != nil {
		return max(need.Low+need.High, 1)
	}
	return max(need.High, 1)
}

// shapeFor returns the shape for n elements: the sizes of a given array or of the launch, if it has as many, in the
// order that the strides suggest.
func (c *Call) shapeFor(n int, need plan.Need, all plan.Needs) []int {
	isAlike := func(a *Arg, i int) bool { return isGrid(a, i) && slices.Equal(all.Arrays[i].Strides, need.Strides) }
	if a := c.findGiven(n, isAlike); a != nil {
		return a.shape
	}
	var given []int
	if a := c.findGiven(n, isGrid); a != nil {
		given = a.shape
	}
	own, items := shapeOfStrides(n, need.Strides), 1
	for _, size := range c.inferred {
		items *= size
	}
	switch {
	case haveSameSizes(own, given), haveSameSizes(own, c.inferred) && len(own) >= len(given):
		return own
	case given != nil:
		return given
	case items == n && len(c.inferred) > 0:
		launch := slices.Clone(c.inferred)
		slices.Reverse(launch)
		return launch
	}
	return []int{n}
}

// shapeOfStrides divides n elements into rows, and those into shorter ones, by each stride that fits.
func shapeOfStrides(n int, strides []int) (shape []int) {
	for _, stride := range slices.Backward(strides) {
		if stride > 1 && stride < n && n%stride == 0 {
			shape, n = append(shape, n/stride), stride
		}
	}
	return append(shape, n)
}

func haveSameSizes(a, b []int) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
