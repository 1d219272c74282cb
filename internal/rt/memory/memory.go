// Package memory accounts for a device's memory: the pool that calls borrow
// from, the allocations that outlive calls, images and samplers.
package memory

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// maxDefaultPool caps the pool's default bound, a quarter of the device's memory.
const maxDefaultPool = 2 << 30

// A Manager holds one device's memory. It calls the driver only with mu unlocked.
type Manager struct {
	dev        *core.Device
	poolLimit  int64
	exactSizes bool
	queues     *queue.Set

	queue   atomic.Uintptr // Commit's cl.Queue, from its first use on
	commits cl.Limit

	mu             sync.Mutex
	held, peak     int64                  // guarded by mu: bytes, the pool's included
	pool           pool                   // guarded by mu
	allocations    map[cl.Mem]*Allocation // guarded by mu
	users          map[User]struct{}      // guarded by mu
	resident       int64                  // guarded by mu: the allocations' bytes
	nextCollection int64                  // guarded by mu: the resident bytes that start a collection
	samplers       map[Sampler]queue.Arg  // guarded by mu
}

// NewManager returns dev's manager. A negative poolLimit stands for the default.
// exactSizes keeps the sizes of blocks from being rounded up.
func NewManager(dev *core.Device, queues *queue.Set, poolLimit int64, exactSizes bool) *Manager {
	if poolLimit < 0 {
		poolLimit = min(dev.Info.GlobalMemory/4, maxDefaultPool)
	}
	m := &Manager{
		dev: dev, queues: queues, poolLimit: poolLimit, exactSizes: exactSizes,
		pool:        pool{idle: map[class][]*Block{}},
		allocations: map[cl.Mem]*Allocation{}, users: map[User]struct{}{}, samplers: map[Sampler]queue.Arg{},
	}
	m.nextCollection = m.leastGrowth()
	return m
}

// Free releases the pool and the samplers. Nothing may use m any more.
func (m *Manager) Free() {
	m.emptyPool()
	cl.Queue(m.queue.Load()).Release()
	for _, s := range m.samplers {
		cl.Sampler(s.Handle).Release()
	}
}

// Held returns the bytes that are held now, and the most that they have been.
func (m *Manager) Held() (now, peak int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.held, m.peak
}

// Available returns the bytes that buffers and images leave to calls.
func (m *Manager) Available() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.dev.Info.GlobalMemory - m.resident
}

// allocate accounts for size bytes, and calls create for them.
func (m *Manager) allocate(size int, create func() (cl.Mem, error)) (cl.Mem, error) {
	evicted, fits := m.reserve(int64(size))
	releaseAll(evicted)
	if !fits { // drivers allocate lazily or from swap, so they notice too late or never
		return 0, cl.AllocationFailure
	}
	h, err := create()
	if err != nil {
		m.deallocate(0, size)
	}
	return h, err
}

// reserve counts size bytes as held, if they fit once the evicted blocks are released.
func (m *Manager) reserve(size int64) (evicted []*Block, fits bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if over := m.held + size - m.dev.Info.GlobalMemory; over > 0 {
		evicted = m.trim(m.pool.bytes - over)
	}
	if m.held+size > m.dev.Info.GlobalMemory {
		return evicted, false
	}
	m.held += size
	m.peak = max(m.peak, m.held)
	return evicted, true
}

func (m *Manager) deallocate(h cl.Mem, size int) {
	h.Release()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held -= int64(size)
}

func (m *Manager) newBuffer(size int) (cl.Mem, error) {
	return m.allocate(size, func() (cl.Mem, error) { return m.dev.Context.NewBuffer(cl.MemReadWrite, size, nil) })
}

// Fits returns an error if no single buffer can hold n elements of the given size.
func (m *Manager) Fits(n, size int) error {
	info := &m.dev.Info
	if size > 0 && int64(n) > info.MaxBuffer/int64(size) {
		return fmt.Errorf("%d elements of %d bytes are more than the largest buffer of %s, %d bytes; work on a part at a time, as ocl/cluster does",
			n, size, info.Name, info.MaxBuffer)
	}
	return nil
}
