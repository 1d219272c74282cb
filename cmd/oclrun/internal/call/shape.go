package call

import (
	"slices"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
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

// follows reports whether a result's indices take only steps that an input's take too.
func follows(result, input plan.Need) bool {
	return !slices.ContainsFunc(result.Strides, func(stride int) bool { return !slices.Contains(input.Strides, stride) })
}

// lengthFor returns the end of what is touched, or a given array's length if a stencil skips the same border on its
// sides. A length in AtLeast takes the place of that guess.
func (c *Call) lengthFor(result *Arg, need plan.Need, all plan.Needs) int {
	if numbers, ok := c.AtLeast[result.Name]; ok {
		each := len(result.element.fields)
		return max(need.High, (numbers+each-1)/each, 1)
	}
	isInput := func(a *Arg, i int) bool { return isGrid(a, i) || follows(need, all.Arrays[i]) }
	if need.Strides != nil && c.findGiven(need.Low+need.High, isInput) != nil {
		return max(need.Low+need.High, 1)
	}
	return max(need.High, 1)
}

// shapeFor returns the shape for n elements: the sizes of a given array or of the launch, if it has as many, in the
// order that the strides suggest.
func (c *Call) shapeFor(n int, need plan.Need, all plan.Needs) []int {
	isAlike := func(a *Arg, i int) bool { return isGrid(a, i) && follows(need, all.Arrays[i]) }
	if a := c.findGiven(n, isAlike); a != nil {
		return a.shape
	}
	launch, launchFit := []int{n}, 0
	if items, _ := array.Count(c.inferred, n); len(c.inferred) > 0 && items == n {
		sizes := slices.Clone(c.inferred)
		slices.Reverse(sizes)
		launch, launchFit = reorder(sizes, need.Strides)
	}
	if a := c.findGiven(n, isGrid); a != nil {
		if given, fit := reorder(a.shape, need.Strides); fit >= launchFit {
			return given
		}
	}
	return launch
}

// mostAxesToReorder bounds the orders that are tried.
const mostAxesToReorder = 6

// reorder returns the order of sizes whose rows fit the strides best, with the sum of their fits. In a tie the sizes keep
// their order, and an axis of 1 keeps its place.
func reorder(sizes, strides []int) (shape []int, fit int) {
	long := slices.DeleteFunc(slices.Clone(sizes), func(size int) bool { return size == 1 })
	if len(long) <= mostAxesToReorder {
		long, fit = bestOrder(long, 1, strides)
	}
	shape = slices.Clone(sizes)
	for axis, size := range sizes {
		if size != 1 {
			shape[axis], long = long[0], long[1:]
		}
	}
	return shape, fit
}

// bestOrder tries each size as the last axis. One step along that axis passes inner elements.
func bestOrder(sizes []int, inner int, strides []int) (best []int, bestFit int) {
	if len(sizes) < 2 {
		return sizes, 0
	}
	for i, size := range slices.Backward(sizes) {
		order, fit := bestOrder(slices.Concat(sizes[:i], sizes[i+1:]), inner*size, strides)
		if fit += fitOf(inner*size, strides); best == nil || fit > bestFit {
			best, bestFit = append(order, size), fit
		}
	}
	return best, bestFit
}

// fitOf returns 2 if an index steps from row to row, 1 if it steps by several rows, and else 0.
func fitOf(row int, strides []int) int {
	switch {
	case slices.Contains(strides, row):
		return 2
	case slices.ContainsFunc(strides, func(stride int) bool { return row > 0 && stride%row == 0 }):
		return 1
	}
	return 0
}
