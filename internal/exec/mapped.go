package exec

import (
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// placeMapped gives a host array a mapped buffer. If kernels can't use those, or too many are in use, it gets a
// pooled one after all.
func (l *launch) placeMapped(a *plan.Argument) error {
	var m *transfer.Mapped
	if engine := l.op.Dev.Transfers; engine.Maps() {
		m, _ = engine.GetMapped(a.Size) // a lasting failure shows again in the copy
	}
	if m == nil {
		l.plan.UnmapInstead(a)
		return l.placeCopy(a)
	}
	l.places[a.Index].mapped = m
	l.values[a.Index] = queue.Arg{Handle: uintptr(m.Mem), ID: m.ID}
	l.noteTransfers(a, 0, 0)
	return nil
}
