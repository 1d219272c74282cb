package strict

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

const (
	memCopyHostPtr = 1 << 5
	// garbageSize is the most that a memory object gets as it is made.
	garbageSize = 1 << 20
)

// garbage is a NaN as a float of any width, and no small integer.
var garbage = sync.OnceValue(func() uintptr {
	for i := range garbageBytes {
		garbageBytes[i] = [...]byte{0xFD, 0x7F}[i%2]
	}
	return uintptr(unsafe.Pointer(&garbageBytes))
})

var garbageBytes [garbageSize]byte

// A buffer is what the layer knows of one that is wrapped or unbacked.
type buffer struct {
	references int
	unbacked   bool
	host       span // what it wraps, if anything
	isPart     bool
	mapped     span // the latest range that was mapped for writing
}

// A span is a range of the host's memory.
type span struct{ start, size uintptr }

func (s span) overlaps(t span) bool {
	return max(s.start, t.start) < min(s.start+s.size, t.start+t.size)
}

func (l *Layer) buffer(handle uintptr) buffer {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffers[handle]
}

// add notes a new buffer, unless it wraps memory that another does.
func (l *Layer) add(handle uintptr, b buffer) (added bool) {
	if handle == 0 || !b.unbacked && b.host.size == 0 {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, other := range l.buffers {
		if !b.isPart && other.host.overlaps(b.host) {
			return false
		}
	}
	b.references = 1
	l.buffers[handle] = b
	return true
}

func (l *Layer) countBuffer(handle uintptr, change int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	b, known := l.buffers[handle]
	b.references += change
	if known && b.references > 0 {
		l.buffers[handle] = b
	} else {
		delete(l.buffers, handle)
	}
}

func (l *Layer) createBuffer(a []uintptr) uintptr {
	const fn = cl.FnCreateBuffer
	context, flags, size, host, status := a[0], a[1], a[2], a[3], a[4]
	c := newCaller()
	defer c.free()
	var b buffer
	var handle uintptr
	switch {
	case flags&cl.MemUseHostPtr != 0:
		b.host = span{host, size}
		if !neverWritten(flags) && hasReadOnlyPages(b.host) {
			return l.refuse(fn, a, cl.OutOfHostMemory, "read-only pages are wrapped as writable")
		}
		handle = c.call(fn, context, flags&^cl.MemUseHostPtr|memCopyHostPtr, size, host, status)
	case host != 0:
		handle = cl.CallDriver(fn, a)
	case size <= garbageSize:
		handle = c.call(fn, context, flags|memCopyHostPtr, size, garbage(), status)
	default:
		handle = cl.CallDriver(fn, a)
		if handle != 0 {
			c.fillWithGarbage(context, handle, size)
		}
	}
	if _, choose := l.choosers(); choose != nil {
		b.unbacked = choose(int(size))
	}
	if !l.add(handle, b) {
		c.must(cl.FnReleaseMemObject, handle)
		return l.refuse(fn, a, cl.OutOfHostMemory, "the host range overlaps another buffer's")
	}
	return handle
}

// neverWritten reports whether flags rule out writes by both kernels and the host.
func neverWritten(flags uintptr) bool {
	return flags&cl.MemReadOnly != 0 && flags&(cl.MemHostReadOnly|cl.MemHostNoAccess) != 0
}

// hasReadOnlyPages asks Linux. Elsewhere it finds none.
func hasReadOnlyPages(s span) bool {
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		addresses, permissions, _ := strings.Cut(line, " ")
		if permissions[1] == 'w' {
			continue
		}
		var start, end uintptr
		if _, err := fmt.Sscanf(addresses, "%x-%x", &start, &end); err == nil && s.overlaps(span{start, end - start}) {
			return true
		}
	}
	return false
}

// fillWithGarbage uses a queue of its own. If the driver has no room, the buffer's first user will hear of it.
func (c *caller) fillWithGarbage(context, handle, size uintptr) {
	const contextDevices = 0x1081
	c.must(cl.FnGetContextInfo, context, contextDevices, 8, c.outPtr(0), 0)
	q := c.call(cl.FnCreateCommandQueue, context, c.out, 0, 0)
	for done := uintptr(0); done < size; done += garbageSize {
		c.call(cl.FnEnqueueWriteBuffer, q, handle, 0, done, min(size-done, garbageSize), garbage(), 0, 0, 0)
	}
	c.call(cl.FnFinish, q)
	c.must(cl.FnReleaseCommandQueue, q)
}

func (l *Layer) createSubBuffer(a []uintptr) uintptr {
	handle := cl.CallDriver(cl.FnCreateSubBuffer, a)
	whole, region := l.buffer(a[0]), at[span](a[3])
	part := buffer{unbacked: whole.unbacked, isPart: true}
	if whole.host.size > 0 {
		part.host = span{whole.host.start + region.start, region.size}
	}
	l.add(handle, part)
	return handle
}

func (l *Layer) createImage(fn cl.Func, a []uintptr) uintptr {
	const invalidImageSize, largestPixel = -40, 16
	pixels, host := a[3]*a[4], len(a)-2
	if fn == cl.FnCreateImage3D {
		if a[5] == 1 {
			return l.refuse(fn, a, invalidImageSize, "the depth is 1")
		}
		pixels *= a[5]
	}
	if a[host] != 0 || pixels*largestPixel > garbageSize {
		return cl.CallDriver(fn, a)
	}
	c := newCaller()
	defer c.free()
	args := c.args[:copy(c.args[:], a)]
	args[1], args[host] = args[1]|memCopyHostPtr, garbage()
	return cl.CallDriver(fn, args)
}

// memInfo hides the flag that the layer has put in.
func (l *Layer) memInfo(a []uintptr) uintptr {
	result := cl.CallDriver(cl.FnGetMemObjectInfo, a)
	if cl.Status(result) == 0 && cl.Param(a[1]) == cl.MemFlags && a[3] != 0 {
		flags := at[uintptr](a[3])
		*flags &^= memCopyHostPtr
		if l.buffer(a[0]).host.size > 0 {
			*flags |= cl.MemUseHostPtr
		}
	}
	return result
}

// mapBuffer reads a wrapped buffer into the host's memory, and gives that.
func (l *Layer) mapBuffer(c *caller, a []uintptr) uintptr {
	queue, handle, flags, offset, size := a[0], a[1], a[3], a[4], a[5]
	b := l.buffer(handle)
	if b.host.size == 0 {
		return cl.CallDriver(cl.FnEnqueueMapBuffer, a)
	}
	mapped := span{b.host.start + offset, size}
	if flags != cl.MapRead {
		l.mu.Lock()
		b = l.buffers[handle]
		b.mapped = mapped
		l.buffers[handle] = b
		l.mu.Unlock()
	}
	*at[cl.Status](a[9]) = cl.Status(c.call(cl.FnEnqueueReadBuffer, queue, handle, 0, offset, size, mapped.start, a[6], a[7], a[8]))
	return mapped.start
}

// unmap writes what was mapped for writing to a wrapped buffer.
func (l *Layer) unmap(c *caller, a []uintptr) uintptr {
	queue, handle, start := a[0], a[1], a[2]
	l.mu.Lock()
	b := l.buffers[handle]
	mapped := b.mapped
	if mapped.start == start {
		b.mapped = span{}
		l.buffers[handle] = b
	}
	l.mu.Unlock()
	switch {
	case b.host.size == 0:
		return cl.CallDriver(cl.FnEnqueueUnmapMemObject, a)
	case mapped.start != start:
		return c.call(cl.FnEnqueueMarker, queue, a[5])
	}
	return c.call(cl.FnEnqueueWriteBuffer, queue, handle, 0, start-b.host.start, mapped.size, start, a[3], a[4], a[5])
}
