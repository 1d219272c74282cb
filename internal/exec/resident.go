package exec

import (
	"cmp"
	"encoding/binary"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// loadResidents passes the buffers and images to the kernel, and orders the launch
// after the earlier work on them. Another way than AsItIs replaces a value later.
func (l *launch) loadResidents() {
	l.forgetUses()
	for i := range l.plan.Args {
		a := &l.plan.Args[i]
		if a.Kind != plan.ResidentArray {
			continue
		}
		mem := MemOf(a)
		l.op.Uses = append(l.op.Uses, rt.Use{Mem: mem, Write: a.WritesResident(), Replaces: a.Route.Replaced && a.Part() == nil})
		if a.AliasOf != nil { // two views of one range are two objects to the driver
			mem = MemOf(a.AliasOf)
		}
		l.values[i].Handle, l.values[i].ID = uintptr(mem.Handle), mem.ID
		if isShifted(a) {
			l.values[i].Handle, l.values[i].ID = uintptr(mem.Store()), core.NewID()
		}
	}
}

func isShifted(a *plan.Argument) bool { return cmp.Or(a.AliasOf, a).Route.Way == plan.Shifted }

// loadKernel picks the kernel or its Windowed copy. That takes each global pointer back by a number of bytes, which
// wraps around.
func (l *launch) loadKernel() error {
	l.object, l.passed = l.kernel.live.Object, l.values
	if !l.plan.Shifts {
		return nil
	}
	windowed, err := l.kernel.live.Windowed(l.plan.HasLargeGroups())
	if err != nil {
		return l.plan.Errorf("%w", err)
	}
	l.object = windowed.Object
	for i := range l.plan.Args {
		a, back := &l.plan.Args[i], 0
		if a.Param.Type.Kind != sig.Pointer || a.Param.Space != sig.Global {
			continue
		}
		if isShifted(a) {
			back = -a.Start()
		}
		// l.values has room for these, so it stays the start of l.passed.
		l.passed = append(l.passed, queue.Arg{Bytes: binary.NativeEndian.AppendUint64(nil, uint64(back))})
	}
	return nil
}

// initializeResident clears a buffer that is passed in Out.
func (l *launch) initializeResident(a *plan.Argument) error {
	if !a.Route.Zero {
		return nil
	}
	return l.op.Zero(MemOf(a).Store(), a.Start(), a.Size)
}

// copyFromResident queues the copy of a's buffer to its block.
func (l *launch) copyFromResident(a *plan.Argument) error {
	mem, block := MemOf(a), l.places[a.Index].block
	if part := a.Part(); part != nil {
		return l.op.Gather(block.Handle, a.Route.Guard, mem.Store(), mem.Offset, part)
	}
	return l.op.Copy(block.Handle, mem.Store(), a.Route.Guard, mem.Offset, mem.Size)
}

// returnDuplicates queues the copy back of each duplicate that has results.
func (l *launch) returnDuplicates() error {
	for i := range l.plan.Args {
		if a := &l.plan.Args[i]; a.Route.Way == plan.Duplicated && a.Route.Download {
			if err := l.copyToResident(a); err != nil {
				return blame(a, err)
			}
		}
	}
	return nil
}

// copyToResident queues the copy back.
func (l *launch) copyToResident(a *plan.Argument) error {
	mem, block := MemOf(a), l.places[a.Index].block
	if part := a.Part(); part != nil {
		return l.op.Scatter(block.Handle, a.Route.Guard, mem.Store(), mem.Offset, part)
	}
	return l.op.Copy(mem.Store(), block.Handle, mem.Offset, a.Route.Guard, mem.Size)
}
