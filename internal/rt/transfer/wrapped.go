package transfer

import (
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// HostRanges are the pages that a process's CL_MEM_USE_HOST_PTR buffers wrap. The specification
// leaves work on such buffers undefined if they overlap, and Intel's GPUs refuse to make them.
type HostRanges struct {
	mu     sync.Mutex
	ranges []hostRange // guarded by mu
}

type hostRange struct{ start, end uintptr }

func pagesOf(first unsafe.Pointer, size int) hostRange {
	mask := uintptr(os.Getpagesize() - 1)
	return hostRange{uintptr(first) &^ mask, (uintptr(first) + uintptr(size) + mask) &^ mask}
}

// claim adds r, unless it overlaps a range that is there.
func (h *HostRanges) claim(r hostRange) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if slices.ContainsFunc(h.ranges, func(s hostRange) bool { return r.start < s.end && s.start < r.end }) {
		return false
	}
	h.ranges = append(h.ranges, r)
	return true
}

func (h *HostRanges) give(r hostRange) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ranges = slices.DeleteFunc(h.ranges, func(s hostRange) bool { return s == r })
}

// A Wrapped is a buffer of the host's memory. The zero value is none.
type Wrapped struct {
	Mem     cl.Mem
	claimed hostRange
}

// Wrap makes a buffer of host memory, which must stay in place until Unwrap. It makes none if a part of that
// memory is wrapped already. Unless it is writable, neither a kernel nor a transfer may write to the buffer.
func (e *Engine) Wrap(first unsafe.Pointer, size int, writable bool) (w Wrapped, err error) {
	flags := uintptr(cl.MemReadWrite)
	if !e.dev.Traits.HostMemoryIsCoherent {
		w.claimed = pagesOf(first, size)
		if !e.hostRanges.claim(w.claimed) {
			return Wrapped{}, nil
		}
		if !writable { // the pages may be read-only, as those of a mapped file are
			flags = cl.MemReadOnly
			if e.dev.Info.OpenCL >= 120 {
				flags |= cl.MemHostReadOnly
			}
		}
	}
	if w.Mem, err = e.dev.Context.NewBuffer(flags|cl.MemUseHostPtr, size, first); err != nil {
		e.Unwrap(w)
		return Wrapped{}, err
	}
	return w, nil
}

// Unwrap undoes Wrap. The commands on the buffer must have ended.
func (e *Engine) Unwrap(w Wrapped) {
	w.Mem.Release()
	if w.claimed != (hostRange{}) {
		e.hostRanges.give(w.claimed)
	}
}
