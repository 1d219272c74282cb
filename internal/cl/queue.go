package cl

import (
	"errors"
	"fmt"
	"unsafe"
)

// NewQueue makes an in-order queue.
func (c Context) NewQueue(d Device, properties uintptr) (Queue, error) {
	f := newFrame()
	defer f.free()
	return create[Queue](f, FnCreateCommandQueue, uintptr(c), uintptr(d), properties, f.statusPtr())
}

// Retain adds a reference.
func (q Queue) Retain() error { return retain(FnRetainCommandQueue, q) }

// Release gives up a reference.
func (q Queue) Release() { release(FnReleaseCommandQueue, q) }

// Flush sends the queued commands to the device.
func (q Queue) Flush() error { return simple(FnFlush, q) }

// Finish waits until the queue is empty.
func (q Queue) Finish() error { return simple(FnFinish, q) }

// Number returns a property that is a handle or a bit field.
func (q Queue) Number(param Param) (uint64, error) {
	return number(FnGetCommandQueueInfo, 8, uintptr(q), uintptr(param))
}

// enqueue calls a function whose last argument receives an event, and frees f.
// Like every method below it stores that event in *ev, unless ev is nil.
func (f *frame) enqueue(fn Func, ev *Event, args ...uintptr) error {
	err := f.command(fn, ev, args...)
	f.free()
	return err
}

// command is enqueue for a frame that stays in use.
func (f *frame) command(fn Func, ev *Event, args ...uintptr) error {
	if ev != nil {
		args[len(args)-1] = f.outPtr()
	}
	err := f.do(fn, args...)
	if ev != nil && err == nil {
		*ev = Event(f.out)
		live.Add(1)
	}
	return err
}

// Write copies host memory to m. Unless it blocks, src must stay pinned until it is done.
func (q Queue) Write(m Mem, block bool, offset, size int, src unsafe.Pointer, ev *Event) error {
	f := newFrame()
	return f.enqueue(FnEnqueueWriteBuffer, ev, uintptr(q), uintptr(m), flag(block), uintptr(offset), uintptr(size), f.ptr(src), 0, 0, 0)
}

// Read copies from m to host memory. Unless it blocks, dst must stay pinned until it is done.
func (q Queue) Read(m Mem, block bool, offset, size int, dst unsafe.Pointer, ev *Event) error {
	f := newFrame()
	return f.enqueue(FnEnqueueReadBuffer, ev, uintptr(q), uintptr(m), flag(block), uintptr(offset), uintptr(size), f.ptr(dst), 0, 0, 0)
}

// Copy copies between two buffers of one context.
func (q Queue) Copy(dst, src Mem, dstOffset, srcOffset, size int, ev *Event) error {
	return newFrame().enqueue(FnEnqueueCopyBuffer, ev, uintptr(q), uintptr(src), uintptr(dst), uintptr(srcOffset), uintptr(dstOffset), uintptr(size), 0, 0, 0)
}

// Rows are like runs of bytes in a buffer: the first starts at Offset, and each Pitch after the one before.
type Rows struct {
	Mem           Mem
	Offset, Pitch int
}

// CopyRows copies count runs of size bytes between two buffers of one context.
func (q Queue) CopyRows(dst, src Rows, size, count int, ev *Event) error {
	f := newFrame()
	origin := func(slot int, r Rows) uintptr { return f.triple(slot, [3]int{r.Offset % r.Pitch, r.Offset / r.Pitch}) }
	return f.enqueue(FnEnqueueCopyBufferRect, ev, uintptr(q), uintptr(src.Mem), uintptr(dst.Mem), origin(0, src), origin(1, dst),
		f.triple(2, [3]int{size, count, 1}), uintptr(src.Pitch), 0, uintptr(dst.Pitch), 0, 0, 0, 0)
}

// Fill repeats a pattern, whose length is a power of two up to 128.
func (q Queue) Fill(m Mem, pattern []byte, offset, size int, ev *Event) error {
	f := newFrame()
	return f.enqueue(FnEnqueueFillBuffer, ev, uintptr(q), uintptr(m), slicePtr(f, pattern), uintptr(len(pattern)), uintptr(offset), uintptr(size), 0, 0, 0)
}

// MoveImage copies a whole image to packed host memory (FnEnqueueReadImage) or
// from it (FnEnqueueWriteImage), and blocks.
func (q Queue) MoveImage(fn Func, m Mem, size [3]int, host unsafe.Pointer, ev *Event) error {
	f := newFrame()
	return f.enqueue(fn, ev, uintptr(q), uintptr(m), 1, f.triple(0, [3]int{}), f.triple(1, size), 0, 0, f.ptr(host), 0, 0, 0)
}

// Flags for Map.
const (
	MapRead  = 1 << 0
	MapWrite = 1 << 1
)

// Map maps a range of m, and blocks.
func (q Queue) Map(m Mem, flags uintptr, offset, size int, ev *Event) (unsafe.Pointer, error) {
	f := newFrame()
	defer f.free()
	var out uintptr
	if ev != nil {
		out = f.outPtr()
	}
	addr, err := f.get(FnEnqueueMapBuffer, uintptr(q), uintptr(m), 1, flags, uintptr(offset), uintptr(size), 0, 0, out, f.statusPtr())
	if ev != nil && err == nil {
		*ev = Event(f.out)
		live.Add(1)
	}
	return Pointer(addr), err
}

// Pointer turns the address of memory that can't move into a pointer.
func Pointer(addr uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&addr)) }

// Unmap undoes Map.
func (q Queue) Unmap(m Mem, p unsafe.Pointer, ev *Event) error {
	f := newFrame()
	return f.enqueue(FnEnqueueUnmapMemObject, ev, uintptr(q), uintptr(m), f.ptr(p), 0, 0, 0)
}

// Range is the geometry of one launch. A zero Local leaves the choice to the driver.
type Range struct {
	Dims                  int
	Offset, Global, Local [3]int
}

// HasOffset reports whether the first id is other than zero.
func (r *Range) HasOffset() bool { return r.Offset[0]|r.Offset[1]|r.Offset[2] != 0 }

// Launch queues a kernel with the arguments that it has now.
func (q Queue) Launch(k Kernel, r *Range, ev *Event) error {
	f := newFrame()
	defer f.free()
	return f.launch(q, k, r, ev)
}

// A Launcher launches a little sooner than Queue.Launch, since it has a frame
// of its own. It serves one goroutine at a time.
type Launcher struct{ frame frame }

// Launch is Queue.Launch.
func (l *Launcher) Launch(q Queue, k Kernel, r *Range, ev *Event) error {
	l.frame.out = 0 // as in a frame from the pool: it still holds the last event
	return l.frame.launch(q, k, r, ev)
}

func (f *frame) launch(q Queue, k Kernel, r *Range, ev *Event) error {
	var offset, local uintptr
	if r.HasOffset() { // OpenCL 1.0 takes only NULL
		offset = f.triple(0, r.Offset)
	}
	if r.Local[0] != 0 {
		local = f.triple(1, r.Local)
	}
	return f.command(FnEnqueueNDRangeKernel, ev, uintptr(q), uintptr(k), uintptr(r.Dims), offset, f.triple(2, r.Global), local, 0, 0, 0)
}

// Marker returns an event that ends after all the commands queued so far.
func (q Queue) Marker() (ev Event, err error) {
	err = newFrame().enqueue(FnEnqueueMarker, &ev, uintptr(q), 0)
	return ev, err
}

// Barrier holds back later commands until ev has ended.
func (q Queue) Barrier(ev Event) error {
	f := newFrame()
	return f.enqueue(FnEnqueueBarrierWithWaitList, nil, uintptr(q), 1, f.triple(0, [3]int{int(ev)}), 0)
}

// What tells how a command has ended.
const (
	// EventStatus is positive until a command ends, and then 0 or the Status that it failed with.
	EventStatus Param = 0x11D3
	// EventFailed is all that a wait says of a command that failed.
	EventFailed Status = -14
)

// Wait blocks until the event's command has ended. If that failed, the error has its own Status.
func (e Event) Wait() error {
	f := newFrame()
	defer f.free()
	f.out = uintptr(e)
	err := f.do(FnWaitForEvents, 1, f.outPtr())
	if err == nil || !errors.Is(err, EventFailed) {
		return err
	}
	if status, unknown := number(FnGetEventInfo, 4, uintptr(e), uintptr(EventStatus)); unknown == nil && Status(status) < 0 {
		return fmt.Errorf("a command failed on the device: %w", Status(status))
	}
	return err
}

// Complete reports whether the event's command is known to have ended well.
func (e Event) Complete() bool {
	status, err := number(FnGetEventInfo, 4, uintptr(e), uintptr(EventStatus))
	return err == nil && status == 0
}

// Span returns when a finished command of a profiling queue began and ended,
// in nanoseconds of the device's clock.
func (e Event) Span() (start, end uint64, err error) {
	const commandStart, commandEnd = 0x1282, 0x1283
	if start, err = number(FnGetEventProfilingInfo, 8, uintptr(e), commandStart); err == nil {
		end, err = number(FnGetEventProfilingInfo, 8, uintptr(e), commandEnd)
	}
	return start, end, err
}

// Release gives up a reference.
func (e Event) Release() { release(FnReleaseEvent, e) }
