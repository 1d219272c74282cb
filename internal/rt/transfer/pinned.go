package transfer

import (
	"runtime"
	"sync"
	"unsafe"
)

// pinned is the Go memory that the driver has locked in place.
type pinned struct {
	mu     sync.RWMutex
	ranges map[uintptr]pinnedRange // guarded by mu; by address, so as not to keep it alive
}

type pinnedRange struct {
	size    int
	wrapped Wrapped
}

// Pinned returns size zeroed bytes, aligned to a page, that move at the link's
// full speed until they become unreachable or the device is freed.
//
// They are Go's memory, so that no slice can outlive them. A GPU driver locks
// the pages of a CL_MEM_USE_HOST_PTR buffer, and then moves them directly in any
// transfer. The buffer itself is never used.
func (e *Engine) Pinned(size int) (unsafe.Pointer, error) {
	// Go puts an allocation of more than 32 KiB on pages of its own.
	const page, large = 8 << 10, 40 << 10
	size = max((size+page-1)&^(page-1), large)
	first := &make([]byte, size)[0]
	// A device that works in the host's memory gains nothing, and must be free to wrap it for a launch.
	if (e.dev.Info.Type == "cpu" || e.dev.Traits.UsesHostMemory) && !e.dev.Traits.PinnedIsFaster {
		return unsafe.Pointer(first), nil
	}
	wrapped, err := e.Wrap(unsafe.Pointer(first), size, true)
	if err != nil {
		return nil, err
	}
	p := &e.pinned
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ranges == nil {
		p.ranges = map[uintptr]pinnedRange{}
	}
	p.ranges[uintptr(unsafe.Pointer(first))] = pinnedRange{size, wrapped}
	// Unlike a cleanup, a finalizer runs before the memory is used again.
	runtime.SetFinalizer(first, e.unpin)
	return unsafe.Pointer(first), nil
}

func (e *Engine) unpin(first *byte) {
	p, addr := &e.pinned, uintptr(unsafe.Pointer(first))
	p.mu.Lock()
	wrapped := p.ranges[addr].wrapped
	delete(p.ranges, addr)
	p.mu.Unlock()
	e.Unwrap(wrapped)
	runtime.KeepAlive(first)
}

// IsPinned reports whether a range of memory lies in one that the driver has locked in place.
func (e *Engine) IsPinned(ptr unsafe.Pointer, size int) bool {
	p := &e.pinned
	p.mu.RLock()
	defer p.mu.RUnlock()
	for addr, r := range p.ranges {
		if uintptr(ptr) >= addr && uintptr(ptr)+uintptr(size) <= addr+uintptr(r.size) {
			return true
		}
	}
	return false
}

// unpinAll releases the buffers with their lock held, so that no finalizer lets its memory
// go while the driver still has it. The device has no user left to keep waiting.
func (e *Engine) unpinAll() {
	p := &e.pinned
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.ranges {
		e.Unwrap(r.wrapped)
	}
	clear(p.ranges)
}
