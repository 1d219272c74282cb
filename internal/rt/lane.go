package rt

import (
	"math/bits"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
)

// Work is spread over in-order queues, the lanes, so that independent work
// overlaps. Half of them keep times, which makes a launch slower (22 µs against
// 13 on NVIDIA). Work is numbered on each lane, and every store remembers the
// last numbers that used it. Dependent work then goes to the same lane, which
// costs nothing, and events are needed only where two lanes meet.
const (
	lanesPerKind = 8
	// backlog is the number of launches between checkpoints. At most twice as
	// many wait on a lane, which bounds the driver's memory.
	backlog = 4096
)

type lane struct {
	index int
	timed bool
	queue cl.Queue

	queued     uint64                   // the number of the last work queued,
	done       atomic.Uint64            // and of the last that is known to have ended; set under the lock
	behind     [2 * lanesPerKind]uint64 // per other lane, the work that this one already waits for
	ops        int                      // begun and not ended
	checkpoint cl.Event
	unchecked  int

	chores  []func() // what to do, in order, for work that nobody waits for
	working bool
}

// history is the last work on each lane that did something to a store.
type history struct {
	lanes uint16
	last  [2 * lanesPerKind]uint64
}

func (h *history) note(l *lane) {
	h.lanes |= 1 << l.index
	h.last[l.index] = l.queued
}

// pending returns the lanes on which h's work may not have ended.
func (d *Device) pending(h *history) uint16 {
	for m := h.lanes; m != 0; m &= m - 1 {
		if i := bits.TrailingZeros16(m); h.last[i] <= d.lanes[i].done.Load() {
			h.lanes &^= 1 << i
		}
	}
	return h.lanes
}

// A Use is an operation's access to resident memory.
type Use struct {
	Mem   *Mem
	Write bool
}

// after returns the work that u has to wait for.
func (u Use) after() *history {
	if u.Write {
		return &u.Mem.store.used
	}
	return &u.Mem.store.written
}

func (d *Device) start(l *lane) (err error) {
	if l.queue == 0 {
		var properties uintptr
		if l.timed {
			properties = cl.QueueProfiling
		}
		l.queue, err = d.Context.NewQueue(d.ID, properties)
	}
	return err
}

// pick chooses a lane: one that the work must wait for anyway, else an idle one.
func (d *Device) pick(uses []Use, timed bool) *lane {
	if d.adopted {
		return &d.lanes[0]
	}
	first := 0
	if timed {
		first = lanesPerKind
	}
	var busy uint16
	for _, u := range uses {
		busy |= d.pending(u.after())
	}
	if m := uint8(busy >> first); m != 0 {
		return &d.lanes[first+bits.TrailingZeros8(m)]
	}
	kind := d.lanes[first : first+lanesPerKind]
	for i := range kind {
		if l := &kind[i]; l.ops == 0 && l.done.Load() == l.queued {
			return l
		}
	}
	d.turn++
	best := &kind[d.turn%lanesPerKind]
	for i := range kind {
		if kind[i].ops < best.ops {
			best = &kind[i]
		}
	}
	return best
}

// follow makes what is queued on l from now on wait for what uses depend on.
func (d *Device) follow(l *lane, uses []Use) error {
	for _, u := range uses {
		h := u.after()
		for m := d.pending(h) &^ (1 << l.index); m != 0; m &= m - 1 {
			if other := &d.lanes[bits.TrailingZeros16(m)]; h.last[other.index] > l.behind[other.index] {
				if err := d.join(l, other); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (d *Device) join(l, other *lane) error {
	ev, err := other.queue.Marker()
	if err != nil {
		return err
	}
	defer ev.Release()
	// Before 1.2 the host waits: PoCL aborts in clEnqueueWaitForEvents.
	if !d.Can(cl.FnEnqueueBarrierWithWaitList) {
		err = ev.Wait()
	} else if err = other.queue.Flush(); err == nil {
		err = l.queue.Barrier(ev)
	}
	if err == nil {
		l.behind[other.index] = other.queued
	}
	return err
}

// await waits for what is on a queue now. clFinish won't do: PoCL's waits for an
// empty queue, which never comes while another goroutine keeps filling it.
func await(queue cl.Queue) error {
	ev, err := queue.Marker()
	if err != nil {
		return err
	}
	defer ev.Release()
	return ev.Wait()
}

// drain waits for what is on l now.
func (d *Device) drain(l *lane) error {
	d.mu.Lock()
	queue, upTo := l.queue, l.queued
	idle := l.done.Load() == upTo && l.index != 0 // users may have put their own work on the first
	d.mu.Unlock()
	if queue == 0 || idle {
		return nil
	}
	wait := await
	if d.Traits.WaitsByFinish {
		wait = cl.Queue.Finish
	}
	err := wait(queue)
	if err == nil {
		d.mu.Lock()
		l.done.Store(max(l.done.Load(), upTo))
		d.mu.Unlock()
	}
	return err
}

// later runs chore after l's earlier ones. One goroutine a lane does them all,
// since each wait in the driver takes a thread.
func (d *Device) later(l *lane, chore func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l.chores = append(l.chores, chore)
	if l.working {
		return
	}
	l.working = true
	go func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		for len(l.chores) > 0 {
			batch := l.chores
			l.chores = nil
			d.mu.Unlock()
			for _, chore := range batch {
				chore()
			}
			d.mu.Lock()
		}
		l.working = false
	}()
}
