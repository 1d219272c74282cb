package plan

import (
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun/internal/driver"
)

// settleLocal sets the local size, and the tail.
func (p *Plan) settleLocal() error {
	local, rule := p.askedLocal()
	if rule == LocalLeftToDriver {
		if !p.anyLocalWillDo() {
			return p.localNeeded()
		}
		if !p.Empty() {
			p.chooseLocal()
		}
		return nil
	}
	if err := p.checkLocalOption(); err != nil {
		return err
	}
	if err := p.checkLocalFits(local); err != nil {
		return err
	}
	if err := p.makeWholeGroups(local); err != nil && !p.mayBeUneven(local) {
		return err
	}
	p.Whole.Local, p.LocalRule = local, rule
	return nil
}

// makeWholeGroups returns an error unless local divides the global size, or does once that is rounded up.
func (p *Plan) makeWholeGroups(local [3]int) error {
	if err := p.pad(local); err != nil {
		return err
	}
	for d := range local {
		if err := p.checkLocalDivides(local, d); err != nil {
			return err
		}
	}
	return nil
}

// mayBeUneven reports whether the driver takes a launch whose last groups are smaller than local.
func (p *Plan) mayBeUneven(local [3]int) bool {
	if !p.UnevenGroups || p.caller == Cluster {
		return false
	}
	return !slices.ContainsFunc(local[p.Whole.Dims:], func(n int) bool { return n > 1 })
}

// askedLocal returns the local size that the call or the kernel asks for, if one does.
func (p *Plan) askedLocal() ([3]int, LocalRule) {
	if given := &p.given[LocalSize]; given.dims > 0 {
		local := [3]int{1, 1, 1}
		copy(local[:], given.n[:given.dims])
		return local, LocalGiven
	}
	if required := p.Sig.WorkGroupSize; required[0] > 0 {
		return required, LocalRequired
	}
	return [3]int{}, LocalLeftToDriver
}

// anyLocalWillDo reports whether the caller says so, or the kernel provably can't tell.
func (p *Plan) anyLocalWillDo() bool {
	return p.given[LocalSize].given || p.Sig.Usage.Known && !p.Sig.Usage.Group
}

func (p *Plan) localNeeded() error {
	const remedy = "pass ocl.LocalSize(n), or ocl.LocalSize() if any will do"
	switch {
	case p.caller == Cluster:
		return p.Errorf("the kernel may work with its group; %s", remedy)
	case p.Sig.Usage.Known:
		return p.Errorf("the kernel works with its group, so a guess at its size could break it; %s", remedy)
	}
	return p.Errorf("the kernel may work with its group (%s); %s", p.Sig.Usage.Why, remedy)
}

// checkLocalOption refuses a LocalSize that contradicts the global size or the kernel.
func (p *Plan) checkLocalOption() error {
	local, rule := p.askedLocal()
	given, required := &p.given[LocalSize], p.Sig.WorkGroupSize
	switch {
	case rule != LocalGiven:
		return nil
	case given.dims != p.Whole.Dims:
		return p.Errorf("ocl.LocalSize %v and the global size %v differ in their dimensions", *given, firstOf(p.Whole.Global, p.Whole.Dims))
	case required[0] > 0 && local != required:
		return p.Errorf("ocl.LocalSize %v differs from the kernel's reqd_work_group_size %v; drop it", *given, required)
	}
	return nil
}

func (p *Plan) checkLocalFits(local [3]int) error {
	info, limit := p.Device.Info, p.MaxGroup
	if p.Device.Traits.UnderstatesGroupLimit {
		limit = info.MaxWorkGroupSize
	}
	items := 1
	for d, n := range local {
		items *= n
		if n < 1 || n > info.MaxWorkItemSizes[d] || items > limit {
			return p.Errorf("the local size %v doesn't fit %s, which takes from 1 to %d work-items a group for this kernel, and at most %v; pass another ocl.LocalSize",
				firstOf(local, p.Whole.Dims), info.Name, limit, info.MaxWorkItemSizes)
		}
	}
	return nil
}

// checkLocalDivides refuses a local size that leaves a rest in dimension d.
func (p *Plan) checkLocalDivides(local [3]int, d int) error {
	global, group := p.Whole.Global[d], local[d]
	if global%group == 0 {
		return nil
	}
	if p.caller == Cluster { // there, rounding the global size up is no remedy
		return p.Errorf("the local size %d doesn't divide the global size %d", group, global)
	}
	dims := max(p.Whole.Dims, d+1)
	return p.Errorf("the local size %v doesn't divide the global size %v; pass an ocl.LocalSize that does, or round ocl.GlobalSize up to %d and test the id in the kernel",
		firstOf(local, dims), firstOf(p.Whole.Global, dims), (global/group+1)*group)
}

// firstOf returns a copy of the first dims sizes.
func firstOf(sizes [3]int, dims int) []int { return slices.Clone(sizes[:dims]) }

// The local sizes that oclrun chooses from.
const (
	gpuGroup      = 256
	gpuGroupRows  = 8 // the most of a GPU's group that lies in dimension 1
	cpuSmallGroup = 8
	cpuGroup      = 64
	cpuLargeGroup = 1024
	cpuHugeGroup  = 4096
	// hugeGroupsPerUnit is the fewest of those that each compute unit must get.
	hugeGroupsPerUnit = 32
)

// chooseLocal picks a local size, and splits off a tail if it doesn't divide.
//
// Left to itself, a GPU's driver may run a prime size 50 times slower, and a
// CPU's may compile anew for nearly every size. So a launch runs as a body with
// one of a few fixed sizes and a tail at an offset, where the kernel can't tell.
func (p *Plan) chooseLocal() {
	usage, info := &p.Sig.Usage, p.Device.Info
	maySplit := usage.Known && !usage.Group && !usage.Grid && info.OpenCL >= 110 && p.Device.Traits.TakesOffset(p.Whole.Offset[0]+cpuHugeGroup)
	most := min(p.MaxGroup, info.MaxWorkItemSizes[0], p.roomyGroup())
	if p.Device.Traits.CompilesPerShape || info.Type == "cpu" {
		p.chooseFromFewSizes(most, maySplit)
	} else {
		p.chooseForGPU(most, maySplit)
	}
}

func (p *Plan) chooseFromFewSizes(most int, maySplit bool) {
	width := p.Whole.Global[0]
	group := fewSizesGroup(width, most, maySplit)
	if most >= cpuHugeGroup && p.suitsHugeGroups(width) {
		group = cpuHugeGroup
	}
	p.Whole.Local, p.LocalRule = [3]int{group, 1, 1}, LocalChosen
	p.Tail, p.tailGroup = width%group, 1
}

// suitsHugeGroups reports whether a launch gains from the largest size. A CPU's threads take groups
// some dozens at a time, so with larger ones each works on fewer and longer stretches of the arrays.
func (p *Plan) suitsHugeGroups(width int) bool {
	switch {
	case p.Device.Check.On: // checked mode's copy needs the room on the stack
		return false
	case width%cpuHugeGroup != 0: // so long a tail would cost more than is gained
		return false
	}
	return width/cpuHugeGroup >= hugeGroupsPerUnit*max(p.Device.Info.ComputeUnits, 1)
}

// fewSizesGroup returns the largest of the few sizes that suits width.
func fewSizesGroup(width, most int, maySplit bool) int {
	for _, n := range [...]int{cpuLargeGroup, cpuGroup, cpuSmallGroup} {
		switch {
		case n > most || n > width:
		case n == cpuLargeGroup && width <= driver.SmallGrid: // only large grids get other code anyway
		case maySplit && width < cpuGroup: // so few work-items don't repay another compilation
		case maySplit || width%n == 0:
			return n
		}
	}
	return 1
}

func (p *Plan) chooseForGPU(most int, maySplit bool) {
	width, height := p.Whole.Global[0], p.Whole.Global[1]
	group := 1 << (bits.Len(uint(min(gpuGroup, most))) - 1)
	evenRows := 1 << bits.TrailingZeros(uint(height)) // the largest power of two that divides it
	rows := min(gpuGroupRows, evenRows, group, p.Device.Info.MaxWorkItemSizes[1])
	columns := group / rows
	if width < columns || !maySplit && width%columns != 0 {
		return // the driver finds the best divisor
	}
	p.Whole.Local, p.LocalRule = [3]int{columns, rows, 1}, LocalChosen
	p.Tail = width % columns
	p.tailGroup = p.Tail
}
