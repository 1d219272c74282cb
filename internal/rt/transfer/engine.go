// Package transfer moves arrays between the host and a device: by the driver's
// own copies, or through staging chunks, repacking them on the way.
package transfer

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt/core"
)

// An Engine is what one device's transfers share.
type Engine struct {
	// ToDevice and FromDevice count bytes copied, and Shared those that a kernel used in place.
	ToDevice, FromDevice, Shared atomic.Int64

	dev        *core.Device
	workers    int          // for one staged transfer
	stagers    chan *stager // the idle ones; a nil stands for one that isn't made yet
	pinned     pinned
	mapped     mappedPool
	hostRanges *HostRanges
}

// NewEngine returns dev's engine. All the devices of a process must have the same hostRanges.
func NewEngine(dev *core.Device, hostRanges *HostRanges) *Engine {
	e := &Engine{dev: dev, workers: 1, hostRanges: hostRanges}
	if dev.Traits.ConcurrentWrites {
		e.workers = min(runtime.GOMAXPROCS(0), MaxStagers)
	}
	e.stagers = make(chan *stager, max(e.workers, 2))
	for range cap(e.stagers) {
		e.stagers <- nil
	}
	return e
}

// Free releases the staging chunks and unpins all memory. Nothing may use e any more.
func (e *Engine) Free() {
	for range cap(e.stagers) {
		if w := <-e.stagers; w != nil {
			w.free()
		}
	}
	e.freeAllMapped()
	e.unpinAll()
}

// Borrow returns one thread's staging memory, of Sizes.Staging bytes, and what gives it back. That must be
// called after an error too.
func (e *Engine) Borrow() (staging []byte, giveBack func(), err error) {
	w := <-e.stagers
	if w == nil {
		w, err = newStager(e.dev)
	}
	if err == nil {
		staging = unsafe.Slice(&w.slots[0][0], e.dev.Sizes.Staging)
	}
	return staging, func() { e.stagers <- w }, err
}

// stages reports whether m goes through the staging chunks.
func (e *Engine) stages(m *Move) bool {
	if m.Staging != StagedIfFaster {
		return m.Staging == Staged
	}
	size := m.Size()
	switch {
	case size < driver.StageFrom || m.Image != nil:
		return false
	case !m.Verbatim():
		return true
	}
	return e.dev.Sizes.StagesPlain(&e.dev.Traits, size) && !e.IsPinned(m.Host.Ptr, size)
}
