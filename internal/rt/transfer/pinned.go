package transfer

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// pinned is the Go memory that the driver has locked in place.
type pinned struct {
	mu     sync.RWMutex
	ranges map[uintptr]pinnedRange // guarded by mu; by address, so as not to keep it alive
}

type pinnedRange struct {
	size int
	mem  cl.Mem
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
	if e.dev.Info.Type == "cpu" && !e.dev.Traits.PinnedIsFaster {
		return unsafe.Pointer(first), nil
	}
	mem, err := e.dev.Context.NewBuffer(cl.MemReadWrite|cl.MemUseHostPtr, size, unsafe.Pointer(first))
	if err != nil {
		return nil, err
	}
	p := &e.pinned
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ranges == nil {
		p.ranges = map[uintptr]pinnedRange{}
	}
	p.ranges[uintptr(unsafe.Pointer(first))] = pinnedRange{size, mem}
	// Unlike a cleanup, a finalizer runs before the memory is used again.
	runtime.SetFinalizer(first, p.unpin)
	return unsafe.Pointer(first), nil
}

func (p *pinned) unpin(first *byte) {
	addr := uintptr(unsafe.Pointer(first))
	p.mu.Lock()
	mem := p.ranges[addr].mem
	delete(p.ranges, addr)
	p.mu.Unlock()
	mem.Release()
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

// free releases the buffers with p locked, so that no finalizer lets its memory
// go while the driver still has it. The device has no user left to keep waiting.
func (p *pinned) free() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.ranges {
		r.mem.Release()
	}
	clear(p.ranges)
}
