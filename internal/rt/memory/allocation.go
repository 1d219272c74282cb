package memory

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// An Allocation is memory that outlives calls, shared by a buffer and its views.
type Allocation struct {
	// Handle is zero for no bytes, since drivers refuse an empty buffer.
	Handle cl.Mem
	Order  *queue.Order

	size    int      // accounted for; 0 if it was adopted
	holders int      // guarded by Manager.mu
	retired []cl.Mem // guarded by Manager.mu; see part.go
}

// Allocate returns an allocation with one holder and any content: an image, or
// if that is nil, a buffer of size bytes.
func (m *Manager) Allocate(size int, image *pixels.Image) (*Allocation, error) {
	var h cl.Mem
	var err error
	switch {
	case image != nil:
		h, err = m.NewImage(image)
	case size > 0:
		h, err = m.newBuffer(size)
	}
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.add(h, size), nil
}

func (m *Manager) add(h cl.Mem, size int) *Allocation {
	a := &Allocation{Handle: h, Order: queue.NewOrder(), size: size, holders: 1}
	if h != 0 {
		m.allocations[h] = a
		m.resident += int64(size)
	}
	return a
}

// Adopt returns the allocation of a user's buffer, which must not be a
// sub-buffer, with one more holder. A handle has only one, so that work on it stays in order.
func (m *Manager) Adopt(h cl.Mem) (*Allocation, error) {
	if err := h.Retain(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	a, known := m.allocations[h]
	if known {
		a.holders++
	} else {
		a = m.add(h, 0)
	}
	m.mu.Unlock()
	if known {
		h.Release() // a has its own reference
	}
	return a, nil
}

// Acquire adds a holder to a, unless it is gone.
func (m *Manager) Acquire(a *Allocation) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if a.holders == 0 {
		return false
	}
	a.holders++
	return true
}

// Release drops a holder of a. The last one frees it, which the driver puts off
// until queued work is done with it.
func (m *Manager) Release(a *Allocation) {
	m.mu.Lock()
	a.holders--
	last := a.holders == 0
	if last {
		delete(m.allocations, a.Handle)
		m.resident -= int64(a.size)
	}
	m.mu.Unlock()
	if last {
		m.releaseRetired(a)
		m.deallocate(a.Handle, a.size)
	}
}
