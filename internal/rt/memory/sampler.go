package memory

import (
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Sampler holds clCreateSampler's arguments.
type Sampler struct {
	Normalized         bool
	Addressing, Filter uintptr
}

// Sampler returns the argument for s. There are few kinds, so the device keeps them all.
func (m *Manager) Sampler(s Sampler) (queue.Arg, error) {
	m.mu.Lock()
	arg, ok := m.samplers[s]
	m.mu.Unlock()
	if ok {
		return arg, nil
	}
	h, err := m.dev.Context.NewSampler(s.Normalized, s.Addressing, s.Filter)
	if err != nil {
		return queue.Arg{}, err
	}
	m.mu.Lock()
	arg, ok = m.samplers[s]
	if !ok {
		arg = queue.Arg{Handle: uintptr(h), ID: core.NewID()}
		m.samplers[s] = arg
	}
	m.mu.Unlock()
	if ok {
		h.Release() // another goroutine was quicker
	}
	return arg, nil
}
