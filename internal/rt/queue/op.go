package queue

import (
	"cmp"
	"runtime"
	"time"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trace"
)

// An Op is a sequence of commands on one lane: a launch with its transfers, or a
// transfer alone. Call On and Use; then Hold, if commands other than Launch touch
// what it uses; then Begin, the commands, Wait and End. It belongs to one
// goroutine at a time. It can be used again, and then allocates nothing.
type Op struct {
	// Timed asks for Times. Name labels the kernel in a trace.
	Timed bool
	Times Times
	Name  string
	// Async says that no command may block.
	Async bool
	// Prints says that the kernel may call printf.
	Prints bool
	// IsPart says that it runs one chunk of a launch, which another operation counts.
	IsPart bool
	// Launched says that some of the kernel has been queued, so that the
	// operation can't be tried again.
	Launched bool

	set     *Set
	uses    uses
	lane    *lane
	kernel  *Kernel
	counted bool // in lane.ops
	held    bool
	busy    bool // the lane may have work that this Op must wait for
	waited  bool
	upTo    uint64   // work on the lane that has ended once this Op's has
	last    cl.Event // of the latest command, if it has one
	spans   []span   // the commands, if the lane is timed or the set asksEvents
	pinner  runtime.Pinner
	pinning bool

	// See outcome.go.
	bases   []base   // until they pass to the outcome
	asked   int      // the spans that have been judged, or have passed to the outcome
	failure error    // from Fail
	outcome *outcome // once it is published
	unheard *outcome // from End to Event.Note, if an Async operation has failed
}

// On starts an operation on a device's queues, with no uses yet. o must not be Active.
func (o *Op) On(s *Set) { o.set, o.uses = s, o.uses[:0] }

// Active reports whether o holds memory or has a lane, which only End gives up.
func (o *Op) Active() bool { return o.held || o.lane != nil }

// Use says that o reads an allocation, or also writes to it.
func (o *Op) Use(r *Ref, write bool) { o.uses.add(use{ref: r, order: r.order, write: write}) }

// Replace is Use for an allocation that o overwrites whole, without reading it.
func (o *Op) Replace(r *Ref) { o.uses.add(use{ref: r, order: r.order, write: true, replaces: true}) }

// Hold keeps all other work away from o's memory until Unhold or End.
func (o *Op) Hold() error {
	if o.held || len(o.uses) == 0 {
		return nil
	}
	if err := o.uses.lockUnheld(); err != nil {
		return err
	}
	defer o.uses.unlock()
	o.held = true
	for _, u := range o.uses {
		u.order.held = true
	}
	o.findBases()
	return nil
}

// Held reports whether o holds its memory.
func (o *Op) Held() bool { return o.held }

// Unhold lets other work follow the commands that o has queued.
func (o *Op) Unhold() {
	if o.held {
		o.unhold()
	}
}

func (o *Op) unhold() {
	o.uses.lock()
	defer o.uses.unlock()
	if o.busy {
		o.uses.note(o.lane, o.number())
	}
	o.publish()
	o.held = false
	for _, u := range o.uses {
		u.order.held = false
		u.order.unheld.Broadcast()
	}
}

// number numbers the commands that o has queued.
func (o *Op) number() uint64 {
	n := o.lane.queued.Add(1)
	// If another operation took a number in between, its commands may lie behind
	// o's. The end of o's then proves nothing about that number, or any after it.
	if n == o.upTo+1 {
		o.upTo = n
	}
	return n
}

// Begin picks the lane, unless o has one.
func (o *Op) Begin() error {
	if o.lane != nil {
		return nil
	}
	o.uses.lock()
	defer o.uses.unlock()
	awaited := o.uses.awaited(o.set)
	if err := o.pickLane(awaited, true); err != nil || !o.held {
		return err
	}
	if err := o.uses.follow(o.lane); err != nil {
		o.leaveLane()
		return err
	}
	o.busy = o.set.adopted || awaited != 0
	return nil
}

// pickLane gives o a lane. An operation that stays counts as load there; one
// that ends at once needs to be counted only to keep others off an idle lane.
func (o *Op) pickLane(awaited laneMask, stays bool) error {
	timed := o.Timed || trace.On()
	o.lane = o.set.natural(awaited, timed)
	o.counted = o.lane == nil || stays
	if o.lane == nil {
		o.lane = o.set.claimIdle(timed)
	} else if stays {
		o.lane.ops.Add(1)
	}
	if err := o.lane.start(); err != nil {
		o.leaveLane()
		return err
	}
	o.upTo = o.lane.queued.Load()
	return nil
}

func (o *Op) leaveLane() {
	if o.counted {
		o.lane.ops.Add(-1)
	}
	o.lane, o.counted = nil, false
}

// Queue returns the queue for o's commands. Each of them must take Event's result.
func (o *Op) Queue() cl.Queue { return o.lane.queue() }

// Pin keeps host memory in place until End.
func (o *Op) Pin(p unsafe.Pointer) {
	o.pinner.Pin(p)
	o.pinning = true
}

// Event announces a command, and returns where its event goes, or nil if it
// needs none. last says that Wait may come next.
func (o *Op) Event(p Phase, last bool) *cl.Event {
	o.busy = true
	if o.lane.timed || o.set.asksEvents {
		o.spans = append(o.spans, span{phase: p})
		return &o.spans[len(o.spans)-1].event
	}
	o.dropEvent()
	if last && !o.set.dev.Traits.WaitsByFinish {
		return &o.last
	}
	return nil
}

func (o *Op) dropEvent() {
	if o.last != 0 {
		o.last.Release()
		o.last = 0
	}
}

// Busy reports whether Wait has anything to wait for.
func (o *Op) Busy() bool { return o.busy }

// Block makes a call that waits for o's lane.
func (o *Op) Block(call func() error) error { return o.lane.block(call) }

// Blocked says that the latest command blocked until it had ended. Wait still has to say how.
func (o *Op) Blocked() { o.busy, o.waited = false, true }

// Flush makes sure that the queued commands start without anyone waiting.
func (o *Op) Flush() error {
	if o.set.dev.Traits.StartsUnflushed {
		return nil
	}
	return o.Queue().Flush()
}

// Wait waits for the commands so far. It fails if one of them has, or the earlier work
// that they build on. Even then, the driver is done with host memory afterwards.
func (o *Op) Wait() (err error) {
	if o.busy {
		err = o.Block(o.waitForLast)
		o.busy, o.waited = false, err == nil
	}
	if o.asked < len(o.spans) || o.outcome != nil || len(o.bases) > 0 {
		err = cmp.Or(o.judge(), err)
	}
	return err
}

func (o *Op) waitForLast() (err error) {
	ev := o.last
	if n := len(o.spans); n > 0 {
		ev = o.spans[n-1].event
	}
	if ev != 0 {
		err = o.waitFor(ev)
	} else {
		err = o.Queue().Finish()
	}
	if err != nil {
		_ = o.Queue().Finish()
	}
	return err
}

// pollFor is about twice what it costs to put a thread to sleep and wake it.
const pollFor = 40 * time.Microsecond

// waitFor waits for ev. Where a thread wakes slowly, one goroutine at a time
// polls instead, briefly, if the kernel was that quick the last time.
func (o *Op) waitFor(ev cl.Event) error {
	k := o.kernel
	if k == nil || !o.set.polls || !o.set.polling.CompareAndSwap(false, true) {
		return ev.Wait()
	}
	start, done := time.Now(), false
	for k.quick.Load() && !done && time.Since(start) < pollFor {
		done = ev.Complete()
	}
	o.set.polling.Store(false)
	if done {
		return nil
	}
	err := ev.Wait()
	k.quick.Store(time.Since(start) < pollFor)
	return err
}

// Later runs chore, which waits for o, on another goroutine.
func (o *Op) Later(chore func()) { o.lane.later(chore) }

// End ends the operation. Commands that use host or pooled memory must have been waited for.
func (o *Op) End() {
	o.Unhold()
	if o.outcome != nil || len(o.bases) > 0 {
		o.endOutcome()
	}
	if len(o.spans) > 0 {
		o.readTimes()
	}
	o.dropEvent()
	if o.pinning {
		o.pinner.Unpin()
	}
	if o.lane != nil && o.waited && !o.busy {
		raise(&o.lane.done, o.upTo)
	}
	o.leaveLane()
	o.kernel, o.failure, o.asked = nil, nil, 0
	o.pinning, o.busy, o.waited = false, false, false
}
