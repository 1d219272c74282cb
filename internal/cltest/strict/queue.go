package strict

import (
	"sync"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// A shape says where a command has its arguments. Each is an index, or 0 if it has no such argument.
type shape struct {
	blocking, event int
	buffers         [2]int
	// works says that it does some work, which may fail.
	works bool
}

var commands = map[cl.Func]shape{
	cl.FnEnqueueReadBuffer:          {blocking: 2, event: 8, buffers: [2]int{1}, works: true},
	cl.FnEnqueueWriteBuffer:         {blocking: 2, event: 8, buffers: [2]int{1}, works: true},
	cl.FnEnqueueCopyBuffer:          {event: 8, buffers: [2]int{1, 2}, works: true},
	cl.FnEnqueueCopyBufferRect:      {event: 12, buffers: [2]int{1, 2}, works: true},
	cl.FnEnqueueFillBuffer:          {event: 8, buffers: [2]int{1}, works: true},
	cl.FnEnqueueReadImage:           {blocking: 2, event: 10, works: true},
	cl.FnEnqueueWriteImage:          {blocking: 2, event: 10, works: true},
	cl.FnEnqueueNDRangeKernel:       {event: 8, works: true},
	cl.FnEnqueueMapBuffer:           {blocking: 2, event: 8, buffers: [2]int{1}, works: true},
	cl.FnEnqueueUnmapMemObject:      {event: 5},
	cl.FnEnqueueMarker:              {event: 1},
	cl.FnEnqueueBarrierWithWaitList: {event: 3},
}

// A queue holds commands back behind a barrier that waits for a user event, the latch.
type queue struct {
	handle uintptr

	mu    sync.Mutex // held while a command is queued
	latch uintptr    // guarded by mu; 0 if no command has come since the last flush
}

// queue returns the state of a queue. That of a released one is as good as new, should its handle come again.
func (l *Layer) queue(handle uintptr) *queue {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[handle]
	if q == nil {
		q = &queue{handle: handle}
		l.queues[handle] = q
	}
	return q
}

// hold keeps the next command from starting, with q locked. That takes OpenCL 1.2.
func (q *queue) hold(c *caller) {
	if q.latch != 0 || !cl.Has(cl.FnEnqueueBarrierWithWaitList) {
		return
	}
	c.must(cl.FnGetCommandQueueInfo, q.handle, uintptr(cl.QueueContext), 8, c.outPtr(0), 0)
	q.latch = c.call(cl.FnCreateUserEvent, c.out, 0)
	c.must(cl.FnEnqueueBarrierWithWaitList, q.handle, 1, c.outPtr(q.latch), 0)
}

// flush lets the commands so far start.
func (q *queue) flush() {
	const complete = 0
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.latch == 0 {
		return
	}
	c := newCaller()
	defer c.free()
	c.must(cl.FnSetUserEventStatus, q.latch, complete)
	c.must(cl.FnReleaseEvent, q.latch)
	q.latch = 0
}

// enqueue serves a command. One that blocks is queued as one that doesn't, then flushed and waited for.
func (l *Layer) enqueue(fn cl.Func, a []uintptr, s shape) uintptr {
	own, c := newCaller(), newCaller()
	defer own.free()
	defer c.free()
	args := own.args[:copy(own.args[:], a)]
	blocks := s.blocking != 0 && args[s.blocking] != 0
	if blocks {
		args[s.blocking] = 0
	}
	args[s.event] = own.outPtr(0)
	failure := l.failureOf(fn, args, s)

	q := l.queue(a[0])
	q.mu.Lock()
	q.hold(c)
	result := l.submit(c, fn, args, s, failure != 0)
	q.mu.Unlock()

	event := own.out
	if event == 0 { // the driver has refused it
		return result
	}
	if blocks {
		q.flush()
		c.call(cl.FnWaitForEvents, 1, c.outPtr(event))
	}
	if a[s.event] == 0 {
		c.must(cl.FnReleaseEvent, event)
		return result
	}
	*at[uintptr](a[s.event]) = event
	if failure != 0 {
		l.noteFailure(event, failure)
	}
	return result
}

// submit passes a command to the driver. A marker stands in for one that fails, but a map still needs its address.
func (l *Layer) submit(c *caller, fn cl.Func, a []uintptr, s shape, fails bool) uintptr {
	switch {
	case fn == cl.FnEnqueueMapBuffer:
		return l.mapBuffer(c, a)
	case fn == cl.FnEnqueueUnmapMemObject:
		return l.unmap(c, a)
	case fails:
		return c.call(cl.FnEnqueueMarker, a[0], a[s.event])
	}
	return cl.CallDriver(fn, a)
}

// finish waits for a marker, since the driver's clFinish might wait for a later latch too.
func (l *Layer) finish(handle uintptr) uintptr {
	c := newCaller()
	defer c.free()
	if status := c.call(cl.FnEnqueueMarker, handle, c.outPtr(0)); cl.Status(status) != 0 {
		return status
	}
	marker := c.out
	defer c.must(cl.FnReleaseEvent, marker)
	l.queue(handle).flush()
	return c.call(cl.FnWaitForEvents, 1, c.outPtr(marker))
}

// waitForEvents flushes the events' own queues, and no other.
func (l *Layer) waitForEvents(a []uintptr) uintptr {
	const eventQueue = 0x11D0
	c := newCaller()
	defer c.free()
	events := unsafe.Slice(at[uintptr](a[1]), a[0])
	for _, event := range events {
		c.must(cl.FnGetEventInfo, event, eventQueue, 8, c.outPtr(0), 0)
		l.queue(c.out).flush()
	}
	result := cl.CallDriver(cl.FnWaitForEvents, a)
	for _, event := range events {
		if l.failureIn(event) != 0 {
			status := cl.EventFailed
			return uintptr(status)
		}
	}
	return result
}
