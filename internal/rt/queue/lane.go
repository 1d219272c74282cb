// Package queue puts a device's work on its queues, in the order that the
// memory it uses demands.
//
// Work is spread over in-order queues, the lanes, so that independent work
// overlaps. Work is numbered on each lane, and each allocation's Order remembers
// the last numbers that used it. Dependent work then goes to the same lane, which
// costs nothing, and events are needed only where two lanes meet.
//
// All of it rests on one rule: work gets its number only after its commands are
// on the queue. So a command that is queued after a number was read ends after
// the work of that number, and of every lower one.
package queue

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
)

const (
	// Half of the lanes keep times, which makes a launch slower: 22 µs against 13 on NVIDIA.
	lanesPerKind = 8
	numLanes     = 2 * lanesPerKind
	// backlog is the number of launches between checkpoints. At most twice as
	// many wait on a lane, which bounds the driver's memory.
	backlog = 4096
	// maxWaiters bounds the goroutines that wait for a lane in the driver, where
	// each takes a thread. The lane is in order, so the others lose little.
	maxWaiters = 4
)

// A lane is one in-order queue, with the numbers of its work.
type lane struct {
	set   *Set
	index int
	timed bool

	handle atomic.Uintptr // the cl.Queue, from its first use on

	queued   atomic.Uint64           // the number of the last work queued
	done     atomic.Uint64           // the number up to which all work is known to have ended
	behind   [numLanes]atomic.Uint64 // per other lane, the work that this one already waits for
	ops      atomic.Int32            // begun and not ended
	launches atomic.Int64

	lastPrinting atomic.Uint64 // the number of the last work that may print

	checkpointAt     atomic.Int64   // launches at the latest checkpoint
	checkpoint       atomic.Uintptr // its cl.Event
	checkpointNumber atomic.Uint64  // the work that it follows

	waiters cl.Limit

	reviewMu  sync.Mutex   // held during a review, so that Finish doesn't overtake one
	reviewing []unreviewed // guarded by reviewMu

	mu         sync.Mutex
	chores     []func()     // guarded by mu: what to do, in order, for work that nobody waits for
	working    bool         // guarded by mu: a goroutine is doing them
	unreviewed []unreviewed // guarded by mu
}

func (l *lane) queue() cl.Queue { return cl.Queue(l.handle.Load()) }

// start makes l's queue, unless it has one.
func (l *lane) start() error {
	if l.queue() != 0 {
		return nil
	}
	return l.makeQueue()
}

func (l *lane) makeQueue() error {
	var properties uintptr
	if l.timed {
		properties = cl.QueueProfiling
	}
	dev := l.set.dev
	queue, err := dev.Context.NewQueue(dev.ID, properties)
	if err == nil && !l.handle.CompareAndSwap(0, uintptr(queue)) {
		queue.Release() // another goroutine was quicker
	}
	return err
}

// ended reports whether the work of a number is known to have ended.
func (l *lane) ended(number uint64) bool { return number <= l.done.Load() }

// raise sets a number to at least n.
func raise(number *atomic.Uint64, n uint64) {
	for old := number.Load(); old < n && !number.CompareAndSwap(old, n); {
		old = number.Load()
	}
}

// join makes what is queued on l from now on wait for what is on other now.
func (l *lane) join(other *lane) error {
	upTo := other.queued.Load()
	ev, err := other.queue().Marker()
	if err != nil {
		return err
	}
	defer ev.Release()
	// Before 1.2 the host waits: PoCL aborts in clEnqueueWaitForEvents.
	if !l.set.dev.Can(cl.FnEnqueueBarrierWithWaitList) {
		err = other.block(ev.Wait)
	} else if err = other.queue().Flush(); err == nil {
		err = l.queue().Barrier(ev)
	}
	if err == nil {
		raise(&l.behind[other.index], upTo)
	}
	return err
}

// block makes a call that waits for l.
func (l *lane) block(call func() error) error {
	l.waiters.Enter(maxWaiters)
	defer l.waiters.Leave(maxWaiters)
	return call()
}

// await waits for what is on l now. clFinish won't do on every driver: PoCL's
// waits for an empty queue, which never comes while another goroutine fills it.
func (l *lane) await() error {
	if l.set.dev.Traits.WaitsByFinish {
		return l.block(l.queue().Finish)
	}
	ev, err := l.queue().Marker()
	if err != nil {
		return err
	}
	defer ev.Release()
	return l.block(ev.Wait)
}

// drain is await for a lane that may be idle, and notes what has ended.
func (l *lane) drain() error {
	upTo := l.queued.Load()
	usersMayQueue := l.index == 0 // they get its handle
	if l.queue() != 0 && (!l.ended(upTo) || usersMayQueue) {
		if err := l.await(); err != nil {
			return err
		}
		raise(&l.done, upTo)
	}
	l.review(upTo)
	return nil
}

// limitBacklog sets a checkpoint if one is due, and then waits for the one before.
func (l *lane) limitBacklog() error {
	latest, launches := l.checkpointAt.Load(), l.launches.Load()
	if launches-latest < backlog || !l.checkpointAt.CompareAndSwap(latest, launches) {
		return nil
	}
	overdueNumber := l.checkpointNumber.Swap(l.queued.Load())
	marker, err := l.queue().Marker()
	overdue := cl.Event(l.checkpoint.Swap(uintptr(marker)))
	if overdue == 0 {
		return err
	}
	defer overdue.Release()
	if failure := overdue.Wait(); failure != nil {
		return fmt.Errorf("an earlier launch failed: %w", failure)
	}
	l.review(overdueNumber)
	return err
}

// later runs chore after l's earlier ones. One goroutine a lane does them all,
// since each wait in the driver takes a thread.
func (l *lane) later(chore func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.chores = append(l.chores, chore)
	if !l.working {
		l.working = true
		go l.doChores()
	}
}

func (l *lane) doChores() {
	for {
		l.mu.Lock()
		batch := l.chores
		l.chores = nil
		l.working = len(batch) > 0
		l.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		for _, chore := range batch {
			chore()
		}
	}
}
