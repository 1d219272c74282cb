// Package strict is a layer over the real driver. It does what the specification
// allows and other vendors' drivers do, but the drivers that run the tests don't:
//
//   - A CL_MEM_USE_HOST_PTR buffer is a copy, which only a map, an unmap or a transfer brings up to date.
//   - Host ranges that overlap can't be wrapped at once, nor read-only pages as writable.
//   - New buffers and small images hold garbage.
//   - Commands don't start until their queue is flushed, by clFlush or by a call that waits.
//   - A command that fails (see FailCommands and FailAllocations) says so only in its own event.
//   - clCreateImage3D refuses a depth of 1.
//   - The platform and the vendor have a name that no row of the drivers' table knows.
//
// The versions' texts stay as they are, and with them the traits that keep some versions of PoCL from aborting.
//
// The layer lies under cl.Call, so a test's interceptor sees the library's calls, and none of the layer's.
package strict

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
)

// Name is that of every platform and vendor.
const Name = "Strict"

// A Layer is the state of the layer.
type Layer struct {
	mu       sync.Mutex             // never held while the driver is called
	queues   map[uintptr]*queue     // guarded by mu
	buffers  map[uintptr]buffer     // guarded by mu: only those that are wrapped or unbacked
	failed   map[uintptr]cl.Status  // guarded by mu: the events of commands that failed
	unbacked map[kernelArg]struct{} // guarded by mu: the arguments that are unbacked buffers now
	refusals []string               // guarded by mu

	failCommand    func(cl.Func) cl.Status // guarded by mu
	failAllocation func(size int) bool     // guarded by mu
}

// Use puts the layer over the driver for the rest of the process. It must come before any other use of OpenCL.
func Use() *Layer {
	l := &Layer{
		queues: map[uintptr]*queue{}, buffers: map[uintptr]buffer{},
		failed: map[uintptr]cl.Status{}, unbacked: map[kernelArg]struct{}{},
	}
	cl.Cover(l.call)
	return l
}

// TakeRefusals describes the calls that only the layer refused, since it was last asked. A correct program makes none.
func (l *Layer) TakeRefusals() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	refusals := l.refusals
	l.refusals = nil
	return refusals
}

func (l *Layer) refuse(fn cl.Func, a []uintptr, status cl.Status, why string) uintptr {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refusals = append(l.refusals, fmt.Sprintf("%v: %s", fn, why))
	return cltest.Refuse(fn, a, status)
}

func (l *Layer) call(fn cl.Func, a []uintptr) uintptr {
	if shape, ok := commands[fn]; ok {
		return l.enqueue(fn, a, shape)
	}
	switch fn {
	case cl.FnGetPlatformInfo, cl.FnGetDeviceInfo:
		if p := cl.Param(a[1]); p == cl.PlatformName || p == cl.PlatformVendor || p == cl.DeviceVendor {
			return answerName(a[2], a[3], a[4])
		}
	case cl.FnCreateBuffer:
		return l.createBuffer(a)
	case cl.FnCreateSubBuffer:
		return l.createSubBuffer(a)
	case cl.FnCreateImage2D, cl.FnCreateImage3D:
		return l.createImage(fn, a)
	case cl.FnRetainMemObject:
		l.countBuffer(a[0], +1)
	case cl.FnReleaseMemObject:
		l.countBuffer(a[0], -1)
	case cl.FnGetMemObjectInfo:
		return l.memInfo(a)
	case cl.FnSetKernelArg:
		l.noteArg(a)
	case cl.FnReleaseKernel:
		l.forgetKernel(a[0])
	case cl.FnFlush, cl.FnReleaseCommandQueue:
		l.queue(a[0]).flush()
	case cl.FnFinish:
		return l.finish(a[0])
	case cl.FnWaitForEvents:
		return l.waitForEvents(a)
	case cl.FnGetEventInfo:
		return l.eventInfo(a)
	case cl.FnReleaseEvent:
		l.forgetEvent(a[0])
	}
	return cl.CallDriver(fn, a)
}

func answerName(size, value, sizeOut uintptr) uintptr {
	const text = Name + "\x00"
	if value != 0 {
		copy(unsafe.Slice(at[byte](value), size), text)
	}
	if sizeOut != 0 {
		*at[uintptr](sizeOut) = uintptr(len(text))
	}
	return 0
}

func at[T any](addr uintptr) *T { return (*T)(cl.Pointer(addr)) }

// A caller makes the layer's own calls. Callers are reused, so that the tests
// that count the library's allocations hold under the layer.
type caller struct {
	args [14]uintptr
	out  uintptr
}

var callers = sync.Pool{New: func() any { return new(caller) }}

func newCaller() *caller { return callers.Get().(*caller) }
func (c *caller) free()  { callers.Put(c) }

func (c *caller) call(fn cl.Func, args ...uintptr) uintptr {
	return cl.CallDriver(fn, c.args[:copy(c.args[:], args)])
}

// must is call for a function that returns a status, and has no reason to fail.
func (c *caller) must(fn cl.Func, args ...uintptr) {
	if status := cl.Status(c.call(fn, args...)); status != 0 {
		panic(fmt.Sprintf("strict layer: %v: %v", fn, status))
	}
}

// outPtr returns the address of c.out, which it sets to v.
func (c *caller) outPtr(v uintptr) uintptr {
	c.out = v
	return uintptr(unsafe.Pointer(&c.out))
}
