package plan

import (
	"cmp"
	"math"
)

// A CPU's driver may run a work-group as a loop over its work-items, with all their private variables on one
// thread's stack. If they don't fit, the process ends, or another thread's memory is overwritten.

const (
	// assumedStack stands in for a thread's stack whose size isn't known. It is the smallest that is usual.
	assumedStack = 512 << 10
	// driverStack is the bytes of a stack that the driver and the C library take at least.
	driverStack = 8 << 10
	// smallVariables is the bytes that a work-item is allowed for the variables that sig.PrivateMemory leaves out.
	smallVariables = 256
	// unseenVariables is what it is allowed at least if some of the code isn't at hand. On a usual stack that gives
	// groups of 64; those of 8 would make a simple kernel four times slower.
	unseenVariables = 64 << 10
)

// roomyGroup returns the largest work-group that leaves half of a CPU thread's stack free.
func (k *Kernel) roomyGroup() int {
	if k.Device.Info.Type != "cpu" {
		return math.MaxInt
	}
	stack := k.Device.ThreadStack
	if stack == 0 {
		stack = assumedStack
	}
	each := max(k.Sig.Needs.Private.Most+smallVariables, smallVariables) // a bundle may hold any number
	if !k.Sig.Needs.Complete {
		each = max(each, unseenVariables)
	}
	return max(stack/2/each, 1)
}

// checkPrivate refuses a launch whose work-groups overflow the stack.
func (p *Plan) checkPrivate() error {
	stack, private := p.Device.ThreadStack, p.Sig.Needs.Private
	if private.Largest == 0 || !p.Device.Traits.GroupOnThreadStack || stack == 0 || p.Empty() || p.IsUnchecked() {
		return nil
	}
	const (
		why  = "%s keeps those of a whole group on a thread's stack of %d bytes"
		rest = "move them to a __global array, or raise ulimit -s (ocl.Unchecked() runs it anyway)"
	)
	local, name := p.Whole.Local, p.Device.Info.Name
	items, room := local[0]*local[1]*local[2], stack-driverStack
	switch {
	case private.Largest > room:
		return p.Errorf("a work-item has %d bytes of private variables or more, and "+why+"; "+rest, private.Largest, name, stack)
	case items <= 1 || private.Inlined <= room/items:
		return nil
	}
	smaller := "pass an ocl.LocalSize"
	if p.Sig.WorkGroupSize[0] > 0 {
		smaller = "give it a reqd_work_group_size"
	}
	return p.Errorf("the local size %v is too large: each work-item has %d bytes of private variables, and "+why+"; %s of at most %d work-items, "+rest,
		firstOf(local, p.Whole.Dims), private.Inlined, name, stack, smaller, p.roomyGroup())
}

// fitsStack reports whether a work-group certainly fits a CPU thread's stack with more bytes for each work-item.
func (p *Plan) fitsStack(more int) bool {
	stack := cmp.Or(p.Device.ThreadStack, assumedStack)
	return p.Sig.Needs.Private.Most+smallVariables+more <= (stack-driverStack)/max(p.groupItems(), 1)
}
