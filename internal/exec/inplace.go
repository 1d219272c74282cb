package exec

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
)

// placeInHost makes a buffer of the array's own memory.
func (l *launch) placeInHost(a *plan.Argument) error {
	dev, first := l.op.Dev, l.elements(a).Ptr
	l.op.Pin(first)
	mem, err := dev.Context.NewBuffer(cl.MemReadWrite|cl.MemUseHostPtr, a.Size, first)
	dev.Transfers.Shared.Add(int64(a.Size))
	if err != nil {
		return err
	}
	l.takeOwn(a, mem)
	l.noteTransfers(a, mem, 0)
	return nil
}

func (l *launch) initializeInHost(a *plan.Argument) {
	if a.Route.Zero {
		clear(layout.Bytes(l.elements(a).Ptr, a.Size))
	}
}
