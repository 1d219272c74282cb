package cltest

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// FakeSource is the only program that the fake driver knows.
const FakeSource = `__kernel void add(__global const int *a, __global int *c, int v) {
	size_t i = get_global_id(0);
	c[i] += a[i] + v;
}`

// object is any of the fake's objects. Like a real driver's kernel arguments
// and memory, it has no lock, so the race detector sees every misuse.
type object struct {
	data  []byte
	args  [3]uintptr
	work  chan func()
	ended chan struct{}
}

type fake struct {
	objects []atomic.Pointer[object]
	count   atomic.Uintptr
}

// UseFake replaces the driver by one in Go, for the race detector: a discrete
// GPU whose queues are goroutines. It must come before any other use of OpenCL.
func UseFake() {
	f := &fake{objects: make([]atomic.Pointer[object], 1<<21)}
	cl.Replace(f.call)
}

func at[T any](addr uintptr) *T { return (*T)(cl.Pointer(addr)) }

func bytesAt(addr, n uintptr) []byte { return unsafe.Slice(at[byte](addr), n) }

func (f *fake) add(o *object) uintptr {
	h := f.count.Add(1)
	f.objects[h].Store(o)
	return h
}

// get panics on a handle that was released.
func (f *fake) get(h uintptr) *object {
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

func words(v ...uint64) (b []byte) {
	for _, w := range v {
		b = binary.LittleEndian.AppendUint64(b, w)
	}
	return b
}

var fakeProperties = map[cl.Param][]byte{
	cl.PlatformName: []byte("Fake"), cl.PlatformVersion: []byte("OpenCL 1.2"), cl.DeviceVersion: []byte("OpenCL 1.2"),
	cl.DeviceName: []byte("Fake"), cl.DevicePlatform: words(1), cl.DeviceType: words(cl.TypeGPU),
	cl.DeviceAddressBits: words(64), cl.DeviceAvailable: words(1), cl.DeviceLittleEndian: words(1),
	cl.DeviceGlobalMem: words(1 << 32), cl.DeviceMaxAlloc: words(1 << 30), cl.DeviceBaseAlignBits: words(1024),
	cl.DeviceMaxWorkGroupSize: words(256), cl.DeviceMaxWorkItemSizes: words(256, 256, 256),
	cl.KernelMaxWorkGroupSize: words(256),
}

func (f *fake) call(fn cl.Func, a []uintptr) uintptr {
	switch fn {
	case cl.FnGetPlatformIDs, cl.FnGetDeviceIDs:
		if a = a[len(a)-2:]; a[0] != 0 {
			*at[uintptr](a[0]) = 1
		} else {
			*at[uint32](a[1]) = 1
		}
	case cl.FnGetPlatformInfo, cl.FnGetDeviceInfo, cl.FnGetKernelWorkGroupInfo:
		return answer(a, fakeProperties[cl.Param(a[len(a)-4])])
	case cl.FnGetKernelInfo:
		return answer(a, words(3))
	case cl.FnCreateContext, cl.FnCreateProgramWithSource, cl.FnCreateKernel:
		return f.add(&object{})
	case cl.FnCreateBuffer:
		return f.add(&object{data: make([]byte, a[2])})
	case cl.FnCreateCommandQueue:
		q := &object{work: make(chan func(), 1<<16)}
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
		f.enqueue([]uintptr{a[0], 0}, true, func() {})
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

func (f *fake) command(fn cl.Func, a []uintptr) uintptr {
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
		args := f.get(a[1]).args
		in, out, v := f.get(args[0]).data, f.get(args[1]).data, uint32(args[2])
		var first uintptr
		if a[3] != 0 {
			first = *at[uintptr](a[3])
		}
		end, le := first+*at[uintptr](a[4]), binary.LittleEndian
		f.enqueue(a, false, func() {
			for i := 4 * first; i < 4*end; i += 4 {
				le.PutUint32(out[i:], le.Uint32(out[i:])+le.Uint32(in[i:])+v)
			}
		})
	default:
		return Refuse(fn, a, cl.InvalidValue)
	}
	return 0
}

// enqueue serves a call whose first argument is a queue, and whose last receives an event.
func (f *fake) enqueue(a []uintptr, block bool, command func()) {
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
