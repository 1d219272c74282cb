package linalg

import "math/bits"

const (
	// cpuThinRows is the number of results that a CPU's work-item computes.
	cpuThinRows = 512
	// groupsPerUnit is how many work-groups keep a compute unit busy.
	groupsPerUnit = 16
	// A slice's work-items add at least minSteps terms each, which pays for a
	// second launch. That one adds up to maxSlices terms one after the other.
	minSteps, maxSlices = 64, 512
)

func (e *engine[T]) thinOnCPU(f *family, c, a, b view[T], how blend[T]) error {
	return e.launch(f, "thin", ceilDiv(c.rows, cpuThinRows)*c.cols, 1, c.args(), a.args(), b.args(), []any{c.rows, c.cols, a.cols}, how.into(c))
}

// direct enqueues a product with the portable kernels, which read the operands
// where they lie. If c is too small to occupy the device, work-groups take
// slices of the inner dimension, and a second kernel adds their results.
func (e *engine[T]) direct(thin bool, c, a, b view[T], how blend[T]) error {
	f, m, n, k := e.portable, c.rows, c.cols, a.cols
	name, groups, lanes := "tiled", ceilDiv(m, f.rows)*ceilDiv(n, f.cols), 1
	if thin {
		lanes = lanesFor(a, f.group)
		name, groups = "thin", ceilDiv(m, f.group/lanes)*n
	}
	slices := min(groupsPerUnit*e.info.ComputeUnits/groups, k/lanes/minSteps, maxSlices, e.maxScratch()/m/n)
	target, inTarget := c, how
	if slices > 1 && e.reserve(slices*m*n) == nil {
		target, inTarget = viewOf[T](e.scratch.Buffer(), shape{rows: m, cols: n, stride: n}), blend[T]{1, 0}
	} else {
		slices = 1
	}
	sizes := []any{m, n, k, roundUp(ceilDiv(k, slices), f.depth)}
	if thin {
		sizes = append(sizes, lanes)
	}
	err := e.launch(f, name, groups*slices, f.group, target.args(), a.args(), b.args(), sizes, inTarget.into(target))
	if err != nil || slices == 1 {
		return err
	}
	return e.launch(f, "add_slices", ceilDiv(m*n, f.group), f.group, c.args(), []any{target.buf, m, n, slices}, how.into(c))
}

// lanesFor returns how many of a group's work-items share a row of a, so that
// neighbours read neighbouring elements and few are idle. It is a power of two.
func lanesFor[T float](a view[T], group int) int {
	powerOfTwo := func(n int) int { return min(1<<bits.Len(uint(max(n, 1)-1)), group) }
	if a.colStep == 1 {
		return powerOfTwo(a.cols / 4)
	}
	return group / powerOfTwo(a.rows)
}
