package call

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
)

// settleLengths gives each open array the length that the kernel needs.
func (c *Call) settleLengths() error {
	open := make([]bool, len(c.Args))
	for i, a := range c.Args {
		open[i] = a.open
	}
	if !slices.Contains(open, true) {
		return nil
	}
	needs, err := (*exec.Handle)(c.Kernel).Needs(c.Arguments(), open)
	if errors.Is(err, plan.ErrNoSize) {
		if c.Global = c.largestLaunch(open); c.Global != nil {
			return c.settleLengths()
		}
		if err := c.copyLengths(); err == nil || !c.Random || needs.Global == nil {
			return err
		}
		c.Global = needs.Global // for timing, the work-items that do the work are enough
		return c.settleLengths()
	}
	if err == nil {
		err = c.checkKnown(needs)
	}
	if err != nil {
		return err
	}
	c.inferred = needs.Global
	return c.each(func(a *Arg) error {
		n := max(needs.Counts[slices.Index(c.Args, a)], 1)
		switch {
		case !a.open:
			return nil
		case a.param.Space == sig.Local:
			a.value = ocl.LocalMem(n)
			return nil
		}
		each := len(a.element.fields)
		return c.allocate(a, c.shapeFor(max(n, (c.AtLeast[a.Name]+each-1)/each)))
	})()
}

// checkKnown asks by name for the arrays whose lengths are unknown, and then for the integers that may be their indices.
func (c *Call) checkKnown(needs plan.Needs) error {
	var unknown, indices, wants []string
	for i, a := range c.Args {
		switch {
		case a.open && needs.Counts[i] < 0:
			unknown = append(unknown, a.Name)
		case !needs.AllProved && a.isArray() && !a.given && a.element.hasIntegers() && a.param.Use.ReadOnly && !a.param.Use.Unused:
			indices = append(indices, a.Name)
		}
	}
	if unknown != nil {
		example := unknown[0] + "=random:1024"
		if c.Args[slices.IndexFunc(c.Args, func(a *Arg) bool { return a.Name == unknown[0] })].param.Space == sig.Local {
			example = unknown[0] + "=256"
		}
		wants = append(wants, fmt.Sprintf("the length of %s can't be worked out, so give it, as in %s", strings.Join(unknown, ", "), example))
	}
	if indices != nil {
		wants = append(wants, fmt.Sprintf("%s may hold indices, so give the numbers, as in %s=FILE.npy", strings.Join(indices, ", "), indices[0]))
	}
	if wants == nil {
		return nil
	}
	return errors.New(strings.Join(wants, "; "))
}

// largestLaunch returns the most work-items of one dimension that provably stay in the given arrays, or nil if those set no limit.
func (c *Call) largestLaunch(open []bool) []int {
	kernel := (*exec.Handle)(c.Kernel)
	if usage := kernel.Signature().Usage; usage.Dims != [3]bool{true} || usage.Extent[0] {
		return nil
	}
	step, longest := 1, 0
	if c.Local != nil {
		step = c.Local[0]
	}
	for _, a := range c.Args {
		longest = max(longest, len(a.data))
	}
	fails := func(steps int) bool {
		needs, err := kernel.Needs(append(c.Arguments(), ocl.GlobalSize((steps+1)*step)), open)
		return err != nil || !needs.AllProved
	}
	limit := longest/step + 1
	if steps := sort.Search(limit, fails); steps > 0 && steps < limit {
		return []int{steps * step}
	}
	return nil
}

// copyLengths is for a kernel that only the arrays it stores to give a global size. Those get the shape of the first
// that is given, if the launch is then proved.
func (c *Call) copyLengths() (err error) {
	first := slices.IndexFunc(c.Args, func(a *Arg) bool { return a.isArray() && !a.open })
	refusal := fmt.Errorf("%w; give it with -global", plan.ErrNoSize)
	if i := slices.IndexFunc(c.Args, func(a *Arg) bool { return a.open && a.isArray() && a.param.Use.ByID }); i >= 0 {
		refusal = fmt.Errorf("%w, or give an array its length, as in %s=random:1024", refusal, c.Args[i].Name)
	}
	if first < 0 {
		return refusal
	}
	open := slices.DeleteFunc(slices.Clone(c.Args), func(a *Arg) bool { return !a.open })
	defer func() {
		for _, a := range open {
			a.open = err != nil
		}
	}()
	for _, a := range open {
		if !a.isArray() || c.allocate(a, c.Args[first].shape) != nil {
			return refusal
		}
	}
	p, err := c.Plan()
	if err != nil {
		return refusal
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.IsArray() && !p.Bounds(a).Proved {
			return refusal
		}
	}
	return nil
}

// shapeFor returns the shape for n elements: that of a given array or of the launch, if it has as many.
func (c *Call) shapeFor(n int) []int {
	for _, a := range c.Args {
		if a.isArray() && a.given && a.Len() == n && len(a.shape) > 1 {
			return a.shape
		}
	}
	shape, items := slices.Clone(c.inferred), 1
	for _, size := range shape {
		items *= size
	}
	if slices.Reverse(shape); items == n && len(shape) > 0 {
		return shape
	}
	return []int{n}
}

// settleGlobal holds the launch to the size for which the lengths were worked out, if those would suggest another.
func (c *Call) settleGlobal() {
	if c.Global != nil || c.inferred == nil {
		return
	}
	if p, err := c.Plan(); err != nil || !slices.Equal(p.UnpaddedSize(), c.inferred) {
		c.Global = c.inferred
	}
}
