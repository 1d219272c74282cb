package launch

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/driver"
)

// shape works out c.ranges.
func (c *call) shape() error {
	r := &c.storage[0]
	*r = cl.Range{Dims: 1, Global: [3]int{1, 1, 1}}
	c.ranges = c.storage[:1]
	var err error
	if c.given[globalSize].given {
		err = c.takeGlobal(r)
	} else {
		r.Global[0], err = c.inferGlobal()
	}
	if err != nil {
		return err
	}
	c.items = r.Global[0]
	empty := min(r.Global[0], r.Global[1], r.Global[2]) == 0
	if !empty {
		if err := c.checkReach(r); err != nil {
			return err
		}
	}
	if err := c.takeLocal(r); err != nil {
		return err
	}
	if empty {
		c.ranges = nil
	} else if r.Local[0] == 0 {
		c.chooseLocal()
	}
	return nil
}

func (c *call) takeGlobal(r *cl.Range) error {
	global, offset := &c.given[globalSize], &c.given[globalOffset]
	r.Dims, r.Offset = global.dims, offset.n
	copy(r.Global[:], global.n[:global.dims])
	if offset.given && offset.dims != global.dims {
		return c.errorf("ocl.GlobalOffset %v and ocl.GlobalSize %v differ in their dimensions", *offset, *global)
	}
	if r.Offset != [3]int{} && c.info.OpenCL < 110 {
		return c.errorf("ocl.GlobalOffset needs OpenCL 1.1, which %s lacks: %w", c.info.Name, errors.ErrUnsupported)
	}
	limit := uint64(1)<<min(c.info.AddressBits, 62) - 1
	total := uint64(1)
	for d, n := range r.Global {
		var high uint64
		if high, total = bits.Mul64(total, uint64(n)); high != 0 || total > limit || uint64(n)+uint64(r.Offset[d]) > limit {
			return c.errorf("ocl.GlobalSize %v, with its offset, is more than %s can count", *global, c.info.Name)
		}
	}
	return nil
}

func (c *call) inferGlobal() (int, error) {
	cannot := func(why, example string) error {
		return c.errorf("cannot infer the global size: %s; pass ocl.GlobalSize(%s)", why, example)
	}
	switch u := &c.sig.Usage; {
	case c.given[globalOffset].given:
		return 0, cannot("the launch has an offset", "n")
	case !u.Known:
		return 0, cannot("the kernel can't be analysed ("+u.Why+")", "n")
	case u.Dims[2]:
		return 0, cannot("the kernel uses dimension 2", "width, height, depth")
	case u.Dims[1]:
		return 0, cannot("the kernel uses dimension 1", "width, height")
	case !u.Dims[0]:
		return 1, nil
	}
	first := -1
	for i := range c.args {
		switch a := &c.args[i]; {
		case !a.isArray() || !c.sig.Params[i].Use.ByID:
		case first < 0:
			first = i
		case a.count != c.args[first].count:
			return 0, c.wrong(i, "it has %d elements, but %s has %d, and both are indexed by id; make them equal, or pass ocl.GlobalSize(n)",
				a.count, c.sig.Params[first].Name, c.args[first].count)
		}
	}
	if first < 0 {
		var arrays []string
		for i, p := range c.sig.Params {
			if c.args[i].isArray() {
				arrays = append(arrays, fmt.Sprintf("; %s is %v, got %s", p.Name, p, c.args[i].describe()))
			}
		}
		return 0, cannot("no array is indexed by get_global_id(0) alone"+strings.Join(arrays, ""), "n")
	}
	n := c.args[first].count
	for i := range c.args {
		a, s := &c.args[i], c.sig.Params[i].Use.Strides[0]
		if a.isArray() && s.Times > 1 && s.Param == 0 && s.Global == 0 && n > 0 && a.count <= (n-1)*int(s.Times) {
			return 0, c.wrong(i, "it has %d elements and is indexed by %d times the id, but %s makes that run to %d; pass a longer one, or ocl.GlobalSize(n)",
				a.count, s.Times, c.sig.Params[first].Name, n-1)
		}
	}
	return n, nil
}

// checkReach refuses a launch that certainly leaves an array, or local memory.
func (c *call) checkReach(r *cl.Range) error {
	if int64(c.localMemory) > c.info.LocalMemory { // PoCL would abort
		return c.errorf("the kernel declares %d bytes of local memory, but %s has %d; make its __local arrays smaller", c.localMemory, c.info.Name, c.info.LocalMemory)
	}
	end := r.Offset[0] + r.Global[0]
	if b := c.sig.Usage.IDBits; b > 0 && b < 63 && end > 1<<b {
		return c.errorf("the kernel keeps its id in %d bits, too few for %d work-items; use size_t", b, end)
	}
	for i := range c.args {
		switch a, use := &c.args[i], &c.sig.Params[i].Use; {
		case !a.isArray() || a.image != nil:
		case use.Always && end > a.count:
			return c.wrong(i, "it has %d elements, but work-items up to %d index it; pass a longer one, or a smaller ocl.GlobalSize", a.count, end-1)
		case a.count == 0 && a.stores && a.changes && isMatrix(a.value):
			return c.wrong(i, "the matrix is empty; give it its size first, as with mat.NewDense")
		}
	}
	return nil
}

// takeLocal sets the local size if the call or the kernel gives one.
func (c *call) takeLocal(r *cl.Range) error {
	given, required, u := &c.given[localSize], c.sig.WorkGroupSize, &c.sig.Usage
	local := [3]int{1, 1, 1}
	copy(local[:], given.n[:given.dims])
	switch {
	case given.dims > 0 && given.dims != r.Dims:
		return c.errorf("ocl.LocalSize %v and the global size %v differ in their dimensions", *given, slices.Clone(r.Global[:r.Dims]))
	case given.dims > 0 && required[0] > 0 && local != required:
		return c.errorf("ocl.LocalSize %v differs from the kernel's reqd_work_group_size %v; drop it", *given, required)
	case required[0] > 0:
		local = required
	case given.dims > 0:
	case given.given || u.Known && !u.Group:
		return nil
	case u.Known:
		return c.errorf("the kernel works with its group, so a guess at its size could break it; pass ocl.LocalSize(n), or ocl.LocalSize() if any will do")
	default:
		return c.errorf("the kernel may work with its group (%s); pass ocl.LocalSize(n), or ocl.LocalSize() if any will do", u.Why)
	}
	limit, items := c.maxGroup, 1
	if c.traits.UnderstatesGroupLimit {
		limit = c.info.MaxWorkGroupSize
	}
	for d, n := range local {
		if items *= n; n < 1 || n > c.info.MaxWorkItemSizes[d] || items > limit {
			return c.errorf("the local size %v doesn't fit %s, which takes from 1 to %d work-items a group for this kernel, and at most %v; pass another ocl.LocalSize",
				slices.Clone(local[:r.Dims]), c.info.Name, limit, c.info.MaxWorkItemSizes)
		}
	}
	for d, n := range local {
		if r.Global[d]%n != 0 {
			dims := max(r.Dims, d+1)
			return c.errorf("the local size %v doesn't divide the global size %v; pass an ocl.LocalSize that does, or round ocl.GlobalSize up to %d and test the id in the kernel",
				slices.Clone(local[:dims]), slices.Clone(r.Global[:dims]), (r.Global[d]/n+1)*n)
		}
	}
	r.Local = local
	return nil
}

// The local sizes that oclrun chooses from.
const (
	gpuGroup      = 256
	cpuGroup      = 64
	cpuLargeGroup = 1024
)

// chooseLocal picks a local size, and splits off a tail if it doesn't divide.
//
// Left to itself, NVIDIA runs a prime size 50 times slower, and PoCL compiles
// anew for nearly every size. So a launch runs as a body with one of a few
// fixed sizes and a tail at an offset, where the kernel can't tell.
func (c *call) chooseLocal() {
	r, u := &c.storage[0], &c.sig.Usage
	split := u.Known && !u.Group && !u.Grid && c.info.OpenCL >= 110
	most := min(c.maxGroup, c.info.MaxWorkItemSizes[0])
	width := r.Global[0]
	r.Local = [3]int{1, 1, 1}
	fewSizes := c.traits.CompilesPerShape || c.info.Type == "cpu"
	if fewSizes {
		for _, n := range [...]int{cpuLargeGroup, cpuGroup, 8} {
			// PoCL has other code for large grids anyway, so their size comes free.
			if n <= min(most, width) && (n < cpuLargeGroup || width > driver.SmallGrid) && (split && n > 8 || !split && width%n == 0) {
				r.Local[0] = n
				break
			}
		}
	} else {
		group := 1 << (bits.Len(uint(min(gpuGroup, most))) - 1)
		r.Local[1] = min(8, r.Global[1]&-r.Global[1], group, c.info.MaxWorkItemSizes[1])
		if r.Local[0] = group / r.Local[1]; width < r.Local[0] || !split && width%r.Local[0] != 0 {
			r.Local = [3]int{} // the driver finds the best divisor
			return
		}
	}
	if rest := width % r.Local[0]; rest > 0 {
		r.Global[0] -= rest
		tail := &c.storage[1]
		*tail = *r
		tail.Offset[0], tail.Global[0], tail.Local[0] = r.Offset[0]+r.Global[0], rest, rest
		if fewSizes {
			tail.Local[0] = 1
		}
		c.ranges = c.storage[:2]
	}
}

// overwrites reports whether the launch assigns every byte of argument i before it reads any.
func (c *call) overwrites(i int) bool {
	a, p := &c.args[i], &c.sig.Params[i]
	return p.Use.Overwritten && len(c.ranges) > 0 && c.items == a.count && c.storage[0].Offset[0] == 0 && !hasGaps(p.Type.Elem)
}

// hasGaps reports whether assigning a t may leave some of its bytes as they were.
func hasGaps(t *sig.Type) bool {
	covered := t.Size
	switch t.Kind {
	case sig.Vector, sig.Array:
		if hasGaps(t.Elem) {
			return true
		}
		covered = t.Len * t.Elem.Size
	case sig.Struct:
		covered = 0
		for _, f := range t.Fields {
			if hasGaps(f.Type) {
				return true
			}
			covered += f.Type.Size
		}
	case sig.Union:
		return true
	}
	return covered != t.Size
}
