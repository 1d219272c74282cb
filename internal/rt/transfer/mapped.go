package transfer

import (
	"log/slog"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt/core"
)

const (
	// MappedLimit bounds the bytes of a device's Mapped buffers.
	MappedLimit = 32 << 20
	leastMapped = 64 << 10
)

// A Mapped is a buffer in the host's pinned memory, which stays mapped while kernels use it. OpenCL doesn't
// promise that this works, so Engine.Maps tries it first.
type Mapped struct {
	Mem  cl.Mem
	ID   uint64
	Data []byte
}

// mappedPool keeps Mapped buffers, whose sizes are powers of two.
type mappedPool struct {
	tested sync.Once
	failed atomic.Bool

	opened  sync.Once
	queue   cl.Queue // maps and unmaps them
	noQueue error

	mu    sync.Mutex
	idle  []*Mapped // guarded by mu: the oldest first
	bytes int       // guarded by mu: of all, idle or not
}

// Maps reports whether kernels and the host see each other's writes to a Mapped buffer. The first call finds out.
func (e *Engine) Maps() bool {
	e.mapped.tested.Do(func() {
		if err := e.testMapping(); err != nil {
			e.mapped.failed.Store(true)
			slog.Debug("ocl: kernels can't work on mapped memory", "device", e.dev.Info.Name, "why", err)
		}
	})
	return !e.MappingFailed()
}

// MappingFailed reports whether Maps has returned false.
func (e *Engine) MappingFailed() bool { return e.mapped.failed.Load() }

// GetMapped returns a buffer of at least size bytes, with any content, or nil if too many are in use.
func (e *Engine) GetMapped(size int) (*Mapped, error) {
	size = 1 << bits.Len(uint(max(size, leastMapped)-1))
	m, evicted, fits := e.mapped.take(size)
	for _, old := range evicted {
		e.freeMapped(old)
	}
	if m != nil || !fits {
		return m, nil
	}
	m, err := e.newMapped(size)
	if err != nil {
		e.mapped.mu.Lock()
		defer e.mapped.mu.Unlock()
		e.mapped.bytes -= size
	}
	return m, err
}

// take returns an idle buffer of a size. Without one it counts a new one, if that fits once the evicted ones are freed.
func (p *mappedPool) take(size int) (m *Mapped, evicted []*Mapped, fits bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.idle) - 1; i >= 0; i-- {
		if m = p.idle[i]; len(m.Data) == size {
			p.idle = append(p.idle[:i], p.idle[i+1:]...)
			return m, nil, true
		}
	}
	for p.bytes+size > MappedLimit && len(p.idle) > 0 {
		evicted, p.bytes, p.idle = append(evicted, p.idle[0]), p.bytes-len(p.idle[0].Data), p.idle[1:]
	}
	if fits = p.bytes+size <= MappedLimit; fits {
		p.bytes += size
	}
	return nil, evicted, fits
}

// PutMapped undoes GetMapped. No queued work may use m.
func (e *Engine) PutMapped(m *Mapped) {
	e.mapped.mu.Lock()
	defer e.mapped.mu.Unlock()
	e.mapped.idle = append(e.mapped.idle, m)
}

func (e *Engine) newMapped(size int) (_ *Mapped, err error) {
	m, d := &Mapped{ID: core.NewID()}, e.dev
	e.mapped.opened.Do(func() { e.mapped.queue, e.mapped.noQueue = d.Context.NewQueue(d.ID, 0) })
	if e.mapped.noQueue != nil {
		return nil, e.mapped.noQueue
	}
	if d.Info.Has(cl.HostBufferExtension) {
		m.Mem, err = d.Context.NewHostBuffer(d.Platform, size)
	} else {
		m.Mem, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemAllocHostPtr, size, nil)
	}
	if err != nil {
		return nil, err
	}
	p, err := e.mapped.queue.Map(m.Mem, cl.MapRead|cl.MapWrite, 0, size, nil)
	if err != nil {
		m.Mem.Release()
		return nil, err
	}
	m.Data = layout.Bytes(p, size)
	return m, nil
}

func (e *Engine) freeMapped(m *Mapped) {
	_ = e.mapped.queue.Unmap(m.Mem, unsafe.Pointer(&m.Data[0]), nil) // it is released either way
	_ = e.mapped.queue.Finish()
	m.Mem.Release()
}

func (e *Engine) freeAllMapped() {
	for _, m := range e.mapped.idle {
		e.freeMapped(m)
	}
	e.mapped.queue.Release()
}
