package exec

import (
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// placeInHost makes a buffer of the array's own memory. If another launch has
// done so, or the driver refuses that memory, the kernel gets a copy after all.
func (l *launch) placeInHost(a *plan.Argument) error {
	dev, first := l.op.Dev, l.elements(a).Ptr
	l.op.Pin(first)
	wrapped, _ := dev.Transfers.Wrap(first, a.Size, a.Route.Download) // a lasting failure shows again in the copy
	if wrapped.Mem == 0 {
		l.plan.CopyInstead(a)
		return l.placeCopy(a)
	}
	dev.Transfers.Shared.Add(int64(a.Size))
	l.places[a.Index].wrapped = wrapped
	l.values[a.Index] = queue.Arg{Handle: uintptr(wrapped.Mem), ID: core.NewID()}
	l.noteTransfers(a, wrapped.Mem, 0)
	return nil
}

// initializeInHost clears an Out. The driver may have copied the host's memory as it made the buffer.
func (l *launch) initializeInHost(a *plan.Argument) error {
	switch {
	case !a.Route.Zero:
	case l.plan.Device.Traits.HostMemoryIsCoherent:
		clear(layout.Bytes(l.elements(a).Ptr, a.Size))
	default:
		return l.op.Zero(l.places[a.Index].wrapped.Mem, 0, a.Size)
	}
	return nil
}
