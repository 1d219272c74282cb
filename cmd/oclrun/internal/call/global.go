package call

import (
	"fmt"
	"slices"
	"sort"

	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
)

// findGlobal is for a kernel that Run could give a global size only by the lengths that are open. It sets that size,
// or those lengths. guarded is the size that the kernel's guards end in, or nil.
func (c *Call) findGlobal(open []bool, guarded []int) error {
	if c.Global = c.givenLength(open); c.Global != nil {
		return nil
	}
	if c.Global = c.largestLaunch(open); c.Global != nil {
		c.cutToFit = true
		return nil
	}
	if c.copyLengths() {
		return nil
	}
	if c.Random && guarded != nil {
		c.Global = guarded // for timing, the work-items that do the work are enough
		return nil
	}
	err := fmt.Errorf("%w; give it with -global", plan.ErrNoSize)
	if i := slices.IndexFunc(c.Args, func(a *Arg) bool { return a.open && a.isArray() && a.param.Use.ByID }); i >= 0 {
		return fmt.Errorf("%w, or give an array its length, as in %s=random:1024", err, c.Args[i].Name)
	}
	return err
}

// isProved reports whether a launch of n work-items provably stays in the given arrays.
func (c *Call) isProved(n int, open []bool) bool {
	needs, err := (*exec.Handle)(c.Kernel).Needs(append(c.Arguments(), ocl.GlobalSize(n)), open)
	return err == nil && needs.AllProved
}

// givenLength returns the length of the first given array that is indexed by id, or nil if that won't do as the size.
func (c *Call) givenLength(open []bool) []int {
	i := slices.IndexFunc(c.Args, func(a *Arg) bool { return a.isArray() && !a.open && a.param.Use.ByID })
	if i < 0 || c.Args[i].Len() == 0 || (*exec.Handle)(c.Kernel).Signature().Usage.Dims != [3]bool{true} || !c.isProved(c.Args[i].Len(), open) {
		return nil
	}
	return []int{c.Args[i].Len()}
}

// largestLaunch returns the most work-items of one dimension that provably stay in the given arrays, or nil if those set no limit.
func (c *Call) largestLaunch(open []bool) []int {
	if usage := (*exec.Handle)(c.Kernel).Signature().Usage; usage.Dims != [3]bool{true} || usage.Extent[0] {
		return nil
	}
	step, longest := 1, 0
	if c.Local != nil {
		step = c.Local[0]
	}
	for _, a := range c.Args {
		longest = max(longest, len(a.data))
	}
	fails := func(steps int) bool { return !c.isProved((steps+1)*step, open) }
	limit := longest/step + 1
	if steps := sort.Search(limit, fails); steps > 0 && steps < limit {
		return []int{steps * step}
	}
	return nil
}

// copyLengths gives the open arrays the shape of the first given one that the ids index, if the launch is then proved
// and reaches that one's end.
func (c *Call) copyLengths() (done bool) {
	first := slices.IndexFunc(c.Args, func(a *Arg) bool { return a.isArray() && !a.open && a.param.Use.NoID != [3]bool{true, true, true} })
	if first < 0 {
		return false
	}
	open := slices.DeleteFunc(slices.Clone(c.Args), func(a *Arg) bool { return !a.open })
	defer func() {
		for _, a := range open {
			a.open = !done
		}
	}()
	for _, a := range open {
		if !a.isArray() || c.allocate(a, c.Args[first].shape) != nil {
			return false
		}
	}
	p, err := c.Plan()
	if err != nil {
		return false
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.IsArray() && !p.Bounds(a).Proved {
			return false
		}
	}
	return p.Bounds(&p.Args[first]).High == c.Args[first].Len()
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

// Notes names the given arrays whose ends the launch doesn't reach, where that may be a surprise: the size was cut to
// fit them, or half of one is left.
func (c *Call) Notes() (notes []string) {
	p, err := c.Plan()
	if err != nil {
		return nil
	}
	for i, a := range c.Args {
		if !a.isArray() || !a.given || a.param.Use.Unused || p.Args[i].Image != nil {
			continue
		}
		if b := p.Bounds(&p.Args[i]); b.Proved && b.High < a.Len() && (c.cutToFit || b.High <= a.Len()/2) {
			notes = append(notes, fmt.Sprintf("%s has %d elements, but the launch of %v work-items touches only the first %d", a.Name, a.Len(), p.UnpaddedSize(), b.High))
		}
	}
	return notes
}
