// Package cl is the OpenCL C API, loaded at run time without cgo. It is the
// only package that calls foreign code, and it adds no policy of its own.
//
// Load must succeed before any other function is called.
package cl

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Handles to the driver's objects. Zero is no object.
type (
	Platform uintptr
	Device   uintptr
	Context  uintptr
	Queue    uintptr
	Mem      uintptr
	Sampler  uintptr
	Program  uintptr
	Kernel   uintptr
	Event    uintptr
)

// frame holds one call's arguments and results. Frames live on the heap, where
// addresses don't move, and are reused so that a call allocates nothing.
type frame struct {
	args   [14]uintptr
	words  [9]uintptr
	out    uintptr
	status int32
	keep   [4]unsafe.Pointer
	kept   int
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func newFrame() *frame { return frames.Get().(*frame) }

func (f *frame) free() {
	clear(f.keep[:f.kept])
	f.kept, f.out, f.status = 0, 0, 0
	frames.Put(f)
}

// ptr moves p's target to the heap and keeps it alive until the frame is freed.
func (f *frame) ptr(p unsafe.Pointer) uintptr {
	f.keep[f.kept] = p
	f.kept++
	return uintptr(p)
}

func slicePtr[T any](f *frame, s []T) uintptr {
	if len(s) == 0 {
		return 0
	}
	return f.ptr(unsafe.Pointer(&s[0]))
}

func (f *frame) str(s string) uintptr { return slicePtr(f, append([]byte(s), 0)) }
func (f *frame) outPtr() uintptr      { return uintptr(unsafe.Pointer(&f.out)) }
func (f *frame) statusPtr() uintptr   { return uintptr(unsafe.Pointer(&f.status)) }

// triple stores three sizes in one of the frame's three slots for them.
func (f *frame) triple(slot int, v [3]int) uintptr {
	w := f.words[3*slot : 3*slot+3]
	w[0], w[1], w[2] = uintptr(v[0]), uintptr(v[1]), uintptr(v[2])
	return uintptr(unsafe.Pointer(&w[0]))
}

// An Interceptor stands between the binding and the driver, for tests. It gets
// the C arguments, and returns the C result, from Call or of its own.
type Interceptor func(fn Func, args []uintptr) uintptr

var (
	interceptor atomic.Pointer[Interceptor]
	serial      atomic.Bool
	serialMu    sync.Mutex // held during each call, if serial is set
	live        atomic.Int64
	layer       Interceptor // see Cover
	callers     Limit
)

// maxCallers bounds the threads that are in the drivers, since any call may block. No call
// waits for one that is yet to be made, so those that get no turn can't hold up the others.
const maxCallers = 256

// Intercept sends every call through i. Nil ends that.
func Intercept(i Interceptor) {
	if i == nil {
		interceptor.Store(nil)
		return
	}
	interceptor.Store(&i)
}

// Serialize makes calls take turns from now on, for a driver that isn't thread-safe.
func Serialize() { serial.Store(true) }

// Live returns the number of references to driver objects that are not yet released.
func Live() int64 { return live.Load() }

// Cover puts a layer between Call and the real driver, for tests. It must come before Load.
func Cover(i Interceptor) { layer = i }

// Call makes a call that no Interceptor sees.
func Call(fn Func, args []uintptr) (result uintptr) {
	callers.Enter(maxCallers)
	if layer != nil && replacement == nil {
		result = layer(fn, args)
	} else {
		result = CallDriver(fn, args)
	}
	callers.Leave(maxCallers)
	return result
}

// CallDriver calls the driver itself. It is for the layer of Cover.
func CallDriver(fn Func, args []uintptr) uintptr {
	if serial.Load() {
		serialMu.Lock()
		defer serialMu.Unlock()
	}
	if replacement != nil {
		return replacement(fn, args)
	}
	r, _, _ := purego.SyscallN(entries[fn], args...)
	return r
}

func (f *frame) call(fn Func, args []uintptr) uintptr {
	a := f.args[:copy(f.args[:], args)]
	if i := interceptor.Load(); i != nil {
		return (*i)(fn, a)
	}
	return Call(fn, a)
}

// do calls a function that returns a status.
func (f *frame) do(fn Func, args ...uintptr) error {
	if !Has(fn) {
		return missing(fn)
	}
	return check(fn, Status(f.call(fn, args)))
}

// get calls a function that returns a value and takes the frame's statusPtr.
func (f *frame) get(fn Func, args ...uintptr) (uintptr, error) {
	if !Has(fn) {
		return 0, missing(fn)
	}
	r := f.call(fn, args)
	if r == 0 && f.status == 0 {
		f.status = int32(InvalidValue)
	}
	return r, check(fn, Status(f.status))
}

// create is get for a function that returns a new object.
func create[H ~uintptr](f *frame, fn Func, args ...uintptr) (H, error) {
	h, err := f.get(fn, args...)
	if h != 0 {
		live.Add(1)
	}
	return H(h), err
}

func simple[H ~uintptr](fn Func, h H) error {
	f := newFrame()
	defer f.free()
	return f.do(fn, uintptr(h))
}

func retain[H ~uintptr](fn Func, h H) error {
	err := simple(fn, h)
	if err == nil {
		live.Add(1)
	}
	return err
}

// release gives up a reference. Its status is dropped: a handle can't be used
// again whatever the driver says, so the caller could do nothing about it.
func release[H ~uintptr](fn Func, h H) {
	if h != 0 {
		_ = simple(fn, h)
		live.Add(-1)
	}
}

// info runs one of the clGet*Info functions, whose leading arguments are head.
func info(fn Func, head ...uintptr) ([]byte, error) {
	f := newFrame()
	defer f.free()
	if err := f.do(fn, append(head, 0, 0, f.outPtr())...); err != nil || f.out == 0 {
		return nil, err
	}
	b := make([]byte, f.out)
	return b, f.do(fn, append(head, f.out, slicePtr(f, b), 0)...)
}

// number is info for an integer of the given size, in one call.
func number(fn Func, size uintptr, head ...uintptr) (uint64, error) {
	f := newFrame()
	defer f.free()
	var args [7]uintptr
	err := f.do(fn, append(append(args[:0], head...), size, f.outPtr(), 0)...)
	return uint64(f.out), err
}

func text(b []byte, err error) (string, error) {
	for len(b) > 0 && b[len(b)-1] == 0 {
		b = b[:len(b)-1]
	}
	return string(b), err
}

// list runs a function that fills an array and reports its length as a cl_uint.
func list[T any](fn Func, head ...uintptr) ([]T, error) {
	f := newFrame()
	defer f.free()
	if err := f.do(fn, append(head, 0, 0, f.outPtr())...); err != nil || f.out == 0 {
		return nil, err
	}
	s := make([]T, f.out)
	if err := f.do(fn, append(head, f.out, slicePtr(f, s), 0)...); err != nil {
		return nil, err
	}
	return s, nil
}

func flag(b bool) uintptr {
	if b {
		return 1
	}
	return 0
}
