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
	if len(c.inferred) > 0 && product(c.inferred) == n {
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

// reorder picks each axis, from the last one on, so that the rows fit the strides. In a tie the sizes keep their order,
// and an axis of 1 keeps its place. It also returns the sum of the fits.
func reorder(sizes, strides []int) (shape []int, fit int) {
	shape = slices.Clone(sizes)
	for axis := len(shape) - 1; axis > 0; axis-- {
		if shape[axis] == 1 {
			continue
		}
		inner := product(shape[axis+1:])
		for other := axis - 1; other >= 0; other-- {
			if shape[other] > 1 && fitOf(inner*shape[other], strides) > fitOf(inner*shape[axis], strides) {
				shape[axis], shape[other] = shape[other], shape[axis]
			}
		}
		fit += fitOf(inner*shape[axis], strides)
	}
	return shape, fit
}

// fitOf returns 2 if an index steps from row to row, 1 if it steps by several rows, and else 0.
func fitOf(row int, strides []int) int {
	switch {
	case slices.Contains(strides, row):
		return 2
	case slices.ContainsFunc(strides, func(stride int) bool { return stride%row == 0 }):
		return 1
	}
	return 0
}

func product(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}
