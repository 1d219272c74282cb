package rt

import (
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Reserve gives several launches one place in the order of work on some buffers of one device. Until the
// reservation is released they take each buffer's Pass, and no other memory that anyone else may use.
func Reserve(mems ...*Mem) (queue.Reservation, error) {
	refs := make([]*queue.Ref, len(mems))
	for i, m := range mems {
		refs[i] = &m.ref
	}
	return queue.Reserve(refs...)
}

// Pass returns what stands for m among a launch's arguments while m is reserved. It owns nothing.
func (m *Mem) Pass() Embedded {
	m.passOnce.Do(func() {
		m.pass = &MemHandle{mem: &Mem{
			Dev: m.Dev, Handle: m.Handle, ID: m.ID, Offset: m.Offset, Size: m.Size, Elem: m.Elem,
			ReadOnly: m.ReadOnly, WriteOnly: m.WriteOnly, isWhole: m.isWhole, allocation: m.allocation, ref: m.allocation.Order.Pass(),
		}}
		m.pass.lease = core.NewLease(m.pass, func() {})
	})
	return Embed(m.pass)
}
