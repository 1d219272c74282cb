package cltest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// object is any of the fake's objects. Like a real driver's kernel arguments
// and memory, it has no lock, so the race detector sees every misuse.
type object struct {
	data  []byte
	args  [3]uintptr
	work  chan func()
	ended chan struct{}
}

// A Fake is a driver in Go, whose queues are goroutines.
type Fake struct {
	vendor     Vendor
	properties map[cl.Param][]byte
	objects    []atomic.Pointer[object]
	count      atomic.Uintptr
	inCall     atomic.Bool
	hook       atomic.Pointer[func()]
	running    running
}

// UseFake is UseFakeAs for a discrete GPU of an unknown vendor.
func UseFake() { UseFakeAs(Unknown) }

// UseFakeAs replaces the driver by a fake that poses as v. It must come before
// any other use of OpenCL. Interceptors work on it as on a real one.
func UseFakeAs(v Vendor) *Fake {
	f := &Fake{vendor: v, properties: v.properties(), objects: make([]atomic.Pointer[object], 1<<21)}
	f.running.shapes = map[shape]int{}
	cl.Replace(f.call)
	return f
}

func at[T any](addr uintptr) *T { return (*T)(cl.Pointer(addr)) }

func bytesAt(addr, n uintptr) []byte { return unsafe.Slice(at[byte](addr), n) }

func (f *Fake) add(o *object) uintptr {
	h := f.count.Add(1)
	f.objects[h].Store(o)
	return h
}

// get panics on a handle that was released.
func (f *Fake) get(h uintptr) *object {
	o := f.objects[h].Load()
	if o == nil {
		panic(fmt.Sprintf("handle %d is not live", h))
	}
	return o
}

// answer serves a clGet*Info call, whose last arguments are size, value and returned size.
func answer(args []uintptr, value []byte) uintptr {
	args = args[len(args)-3:]
	if args[1] != 0 {
		copy(bytesAt(args[1], args[0]), value)
	}
	if args[2] != 0 {
		*at[uintptr](args[2]) = uintptr(len(value))
	}
	return 0
}

func (f *Fake) call(fn cl.Func, a []uintptr) uintptr {
	if f.vendor.OneCallAtATime {
		if f.inCall.Swap(true) {
			panic(fmt.Sprintf("%v is called during another call", fn))
		}
		defer f.inCall.Store(false)
	}
	switch fn {
	case cl.FnGetPlatformIDs, cl.FnGetDeviceIDs:
		a = a[len(a)-2:]
		if a[0] != 0 {
			*at[uintptr](a[0]) = 1
		} else {
			*at[uint32](a[1]) = 1
		}
	case cl.FnGetPlatformInfo, cl.FnGetDeviceInfo, cl.FnGetKernelWorkGroupInfo:
		return answer(a, f.properties[cl.Param(a[len(a)-4])])
	case cl.FnGetKernelInfo:
		return answer(a, words(3))
	case cl.FnCreateContext, cl.FnCreateProgramWithSource, cl.FnCreateKernel:
		return f.add(&object{})
	case cl.FnCreateBuffer:
		return f.newBuffer(a[1], a[2], a[3])
	case cl.FnCreateSubBuffer:
		const misalignedOffset = -13
		region := at[[2]uintptr](a[3])
		if region[0]%baseAlign != 0 {
			return Refuse(fn, a, misalignedOffset)
		}
		return f.add(&object{data: f.get(a[0]).data[region[0]:][:region[1]:region[1]]})
	case cl.FnGetEventInfo:
		const complete, queued = 0, 3
		select {
		case <-f.get(a[0]).ended:
			return answer(a, words(complete))
		default:
			return answer(a, words(queued))
		}
	case cl.FnCreateCommandQueue:
		q := &object{work: make(chan func(), f.vendor.QueueLength)}
		go func() {
			for command := range q.work {
				command()
			}
		}()
		return f.add(q)
	case cl.FnSetKernelArg:
		k := f.get(a[0])
		k.args[a[1]] = 0
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&k.args[a[1]])), 8), bytesAt(a[3], a[2]))
	case cl.FnWaitForEvents:
		<-f.get(*at[uintptr](a[1])).ended
	case cl.FnFinish:
		f.finish(a[0])
	case cl.FnBuildProgram, cl.FnFlush, cl.FnGetEventProfilingInfo:
		f.get(a[0])
	default:
		if strings.HasPrefix(fn.String(), "clRelease") {
			if o := f.get(a[0]); o.work != nil {
				close(o.work)
			}
			f.objects[a[0]].Store(nil)
			return 0
		}
		return f.command(fn, slices.Clone(a))
	}
	return 0
}

func (f *Fake) newBuffer(flags, size, host uintptr) uintptr {
	switch {
	case flags&cl.MemUseHostPtr == 0:
		return f.add(&object{data: make([]byte, size)})
	case f.vendor.SharesMemory:
		return f.add(&object{data: bytesAt(host, size)})
	}
	return f.add(&object{data: slices.Clone(bytesAt(host, size))})
}

func (f *Fake) finish(queue uintptr) { f.enqueue([]uintptr{queue, 0}, true, func() {}) }

func (f *Fake) command(fn cl.Func, a []uintptr) uintptr {
	switch fn {
	case cl.FnEnqueueWriteBuffer, cl.FnEnqueueReadBuffer:
		dst, src := f.get(a[1]).data[a[3]:][:a[4]], bytesAt(a[5], a[4])
		if fn == cl.FnEnqueueReadBuffer {
			dst, src = src, dst
		}
		f.enqueue(a, a[2] != 0, func() { copy(dst, src) })
	case cl.FnEnqueueCopyBuffer:
		src, dst := f.get(a[1]).data[a[3]:][:a[5]], f.get(a[2]).data[a[4]:]
		f.enqueue(a, false, func() { copy(dst, src) })
	case cl.FnEnqueueFillBuffer:
		dst, pattern := f.get(a[1]).data[a[4]:][:a[5]], slices.Clone(bytesAt(a[2], a[3]))
		f.enqueue(a, false, func() {
			for len(dst) > 0 {
				dst = dst[copy(dst, pattern):]
			}
		})
	case cl.FnEnqueueMarker:
		f.enqueue(a, false, func() {})
	case cl.FnEnqueueBarrierWithWaitList:
		ended := f.get(*at[uintptr](a[2])).ended
		f.enqueue(a, false, func() { <-ended })
	case cl.FnEnqueueNDRangeKernel:
		return f.launch(a)
	case cl.FnEnqueueMapBuffer:
		f.finish(a[0])
		return uintptr(unsafe.Pointer(&f.get(a[1]).data[a[4]]))
	case cl.FnEnqueueUnmapMemObject:
		f.get(a[1])
		f.enqueue(a, false, func() {})
	default:
		return Refuse(fn, a, cl.InvalidValue)
	}
	return 0
}

// enqueue serves a call whose first argument is a queue, and whose last receives an event.
func (f *Fake) enqueue(a []uintptr, block bool, command func()) {
	ended := make(chan struct{})
	if out := a[len(a)-1]; out != 0 {
		*at[uintptr](out) = f.add(&object{ended: ended})
	}
	f.get(a[0]).work <- func() {
		command()
		close(ended)
	}
	if block {
		<-ended
	}
}
