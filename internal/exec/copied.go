package exec

import (
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// placeCopy gives a host array a block from the pool.
func (l *launch) placeCopy(a *plan.Argument) error {
	if a.Route.Streamed && l.plan.Stream.Windowed {
		return nil // its workers have the blocks
	}
	if err := l.takeBlock(a); err != nil {
		return err
	}
	l.noteTransfers(a, l.places[a.Index].block.Handle, 0)
	return nil
}

// takeBlock passes a block from the pool to the kernel, in a's stead.
func (l *launch) takeBlock(a *plan.Argument) error {
	block, err := l.op.Dev.Memory.Get(max(a.Size, 1)) // drivers refuse an empty buffer
	if err != nil {
		return err
	}
	l.places[a.Index].block = block
	l.values[a.Index] = queue.Arg{Handle: uintptr(block.Handle), ID: block.ID}
	return nil
}

// initializeBlock clears a's block, or fills it from a resident buffer.
func (l *launch) initializeBlock(a *plan.Argument) error {
	switch {
	case a.Route.Streamed:
	case a.Route.Zero && a.Route.Way == plan.Mapped:
		clear(l.places[a.Index].mapped.Data[:a.Size])
	case a.Route.Zero:
		return l.op.Zero(l.places[a.Index].block.Handle, a.Route.Guard, a.Size)
	case a.Route.Upload && a.Kind == plan.ResidentArray:
		return l.copyFromResident(a)
	}
	return nil
}
