package exec

import (
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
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
	}
}

// initializeResident clears a buffer that is passed in Out.
func (l *launch) initializeResident(a *plan.Argument) error {
	if !a.Route.Zero {
		return nil
	}
	mem := MemOf(a)
	return l.op.Zero(mem.Store(), mem.Offset, mem.Size)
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
