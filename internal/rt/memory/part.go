package memory

import (
	"runtime"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
)

// A driver destroys a sub-buffer when its last reference goes, which may be a command's, on one of the driver's
// threads. With the trait SubBufferChangesRace that must not happen while a command on the same memory is being
// queued. So oclrun keeps its own reference until it is the last, and gives it up while no work can be queued.

// maxRetired bounds the sub-buffers that are kept so. The driver walks them at each command.
const maxRetired = 32

// NewPart returns a sub-buffer of a.
func (m *Manager) NewPart(a *Allocation, offset, size int) (part cl.Mem, err error) {
	if !m.dev.Traits.SubBufferChangesRace {
		return a.Handle.Sub(offset, size)
	}
	a.Order.Alone(true, func() {
		if m.sweep(a) >= maxRetired { // each command on the whole buffer holds them all
			a.Order.Drain(m.queues)
			m.sweep(a)
		}
		part, err = a.Handle.Sub(offset, size)
	})
	return part, err
}

// ReleasePart gives up a reference to a sub-buffer of a, which the caller still holds.
func (m *Manager) ReleasePart(a *Allocation, part cl.Mem) {
	if !m.dev.Traits.SubBufferChangesRace || part == 0 {
		part.Release()
		return
	}
	m.retire(a, part)
	a.Order.Alone(false, func() { m.sweep(a) })
}

func (m *Manager) retire(a *Allocation, parts ...cl.Mem) {
	m.mu.Lock()
	defer m.mu.Unlock()
	a.retired = append(a.retired, parts...)
}

func (m *Manager) takeRetired(a *Allocation) []cl.Mem {
	m.mu.Lock()
	defer m.mu.Unlock()
	parts := a.retired
	a.retired = nil
	return parts
}

// sweep releases the retired parts that nothing else refers to, while a's Order is alone.
func (m *Manager) sweep(a *Allocation) (left int) {
	parts := slices.DeleteFunc(m.takeRetired(a), func(part cl.Mem) bool {
		if isShared(part) {
			return false
		}
		part.Release()
		return true
	})
	m.retire(a, parts...)
	return len(parts)
}

// releaseRetired is for an allocation that has lost its last holder.
func (m *Manager) releaseRetired(a *Allocation) {
	parts := m.takeRetired(a)
	if len(parts) > 0 && a.size == 0 { // it was adopted, and so may get more commands
		a.Order.Alone(false, func() { a.Order.Drain(m.queues) })
	}
	for _, part := range parts {
		part.Release()
	}
}

// ReleaseBlockPart gives up a sub-buffer of a block that the caller has to itself, and whose commands have ended.
func (m *Manager) ReleaseBlockPart(part cl.Mem) {
	if m.dev.Traits.SubBufferChangesRace && part != 0 {
		// A command lets go just after its end. One that the driver refused halfway may never.
		for start := time.Now(); isShared(part) && time.Since(start) < 5*time.Second; {
			runtime.Gosched()
		}
	}
	part.Release()
}

func isShared(part cl.Mem) bool {
	references, err := part.Number(cl.MemReferences)
	return err == nil && references > 1
}
