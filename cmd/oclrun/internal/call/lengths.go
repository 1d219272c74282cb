package call

import (
	"errors"
	"fmt"
	"slices"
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
		if err := c.findGlobal(open, needs.Global); err != nil {
			return err
		}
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
		need := needs.Arrays[slices.Index(c.Args, a)]
		switch {
		case !a.open:
			return nil
		case a.param.Space == sig.Local:
			a.value = ocl.LocalMem(max(need.High, 1))
			return nil
		}
		return c.allocate(a, c.shapeFor(c.lengthFor(a, need, needs), need, needs))
	})()
}

// checkKnown asks by name for the arrays whose lengths are unknown, and then for the integers that may be their indices.
func (c *Call) checkKnown(needs plan.Needs) error {
	var unknown, indices, wants []string
	for i, a := range c.Args {
		switch {
		case a.open && !needs.Arrays[i].Proved:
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
