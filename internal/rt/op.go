package rt

import (
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trace"
)

// An Op is a sequence of commands on one lane: a launch with its transfers, or
// a transfer alone. Set Dev and Uses; call Hold if commands other than Launch
// touch the Uses; then Begin, the commands, Wait and End. An Op can be used
// again, and then allocates nothing.
type Op struct {
	Dev  *Device
	Uses []Use
	// Timed asks for Times. Name labels the kernel in a trace.
	Timed bool
	Times Times
	Name  string
	// Async says that no command may block.
	Async bool
	// Launched says that some of the kernel has been queued, so that the
	// operation can't be tried again.
	Launched bool

	lane    *lane
	kernel  *Kernel
	held    bool
	busy    bool // the lane may have work that this Op must wait for
	waited  bool
	upTo    uint64   // work on the lane that has ended once this Op's has
	last    cl.Event // of the latest command, if it has one
	spans   []span
	pinner  runtime.Pinner
	pinning bool
	handle  uintptr // an argument's value, at an address that stays put
	transfers
}

type phase int

const (
	uploading phase = iota
	running
	downloading
)

type span struct {
	phase phase
	event cl.Event
}

// awaitHolders waits, with the device locked, until no other Op holds o's memory.
func (o *Op) awaitHolders() error {
	for i := 0; i < len(o.Uses); i++ {
		switch m := o.Uses[i].Mem; {
		case m.freed:
			return fmt.Errorf("buffer: %w", ErrClosed)
		case m.store.held && !o.held:
			o.Dev.unheld.Wait()
			i = -1
		}
	}
	return nil
}

// Hold keeps all other work away from o's memory until Unhold or End.
func (o *Op) Hold() error {
	if o.held || len(o.Uses) == 0 {
		return nil
	}
	o.Dev.mu.Lock()
	defer o.Dev.mu.Unlock()
	if err := o.awaitHolders(); err != nil {
		return err
	}
	o.held = true
	for _, u := range o.Uses {
		u.Mem.store.held = true
	}
	return nil
}

// Unhold lets other work follow the commands that o has queued.
func (o *Op) Unhold() {
	if o.held {
		o.Dev.mu.Lock()
		defer o.Dev.mu.Unlock()
		o.unhold()
	}
}

func (o *Op) unhold() {
	if o.busy {
		// What others have queued since may lie behind the command that o will wait for.
		alone := o.lane.queued == o.upTo
		if o.record(); alone {
			o.upTo = o.lane.queued
		}
	}
	o.held = false
	for _, u := range o.Uses {
		u.Mem.store.held = false
	}
	o.Dev.unheld.Broadcast()
}

// record numbers the commands that o has queued, and notes them in its stores.
func (o *Op) record() {
	o.lane.queued++
	for _, u := range o.Uses {
		u.Mem.store.used.note(o.lane)
		if u.Write {
			u.Mem.store.written.note(o.lane)
		}
	}
}

// Begin picks the lane, unless o has one.
func (o *Op) Begin() error {
	if o.lane != nil {
		return nil
	}
	o.Dev.mu.Lock()
	defer o.Dev.mu.Unlock()
	return o.begin()
}

func (o *Op) begin() error {
	d := o.Dev
	l := d.pick(o.Uses, o.Timed || trace.On())
	if err := d.start(l); err != nil {
		return err
	}
	if o.held {
		if err := d.follow(l, o.Uses); err != nil {
			return err
		}
		o.busy = d.adopted
		for _, u := range o.Uses {
			o.busy = o.busy || d.pending(u.after()) != 0
		}
	}
	o.lane, o.upTo = l, l.queued
	l.ops++
	return nil
}

// Pin keeps host memory in place until End.
func (o *Op) Pin(p unsafe.Pointer) {
	o.pinner.Pin(p)
	o.pinning = true
}

// event returns where the next command's event goes, or nil if it needs none.
// NVIDIA waits 2 µs sooner in clFinish than on an event; see await for the others.
func (o *Op) event(p phase, last bool) *cl.Event {
	o.busy = true
	if o.lane.timed {
		o.spans = append(o.spans, span{phase: p})
		return &o.spans[len(o.spans)-1].event
	}
	o.last.Release()
	o.last = 0
	if last && !o.Dev.Traits.WaitsByFinish {
		return &o.last
	}
	return nil
}

// Flush makes sure that the queued commands start without anyone waiting.
// PoCL and NVIDIA start them by themselves.
func (o *Op) Flush() error {
	if o.Dev.Traits.StartsUnflushed {
		return nil
	}
	return o.lane.queue.Flush()
}

// Wait waits for the commands so far. Even if it fails, the driver is done with
// host memory afterwards.
func (o *Op) Wait() (err error) {
	if !o.busy {
		return nil
	}
	ev := o.last
	if n := len(o.spans); n > 0 {
		ev = o.spans[n-1].event
	}
	if ev != 0 {
		err = o.waitFor(ev)
	} else {
		err = o.lane.queue.Finish()
	}
	if err != nil {
		_ = o.lane.queue.Finish()
	}
	o.busy, o.waited = false, err == nil
	return err
}

// pollFor is about twice what it costs to put a thread to sleep and wake it.
const pollFor = 40 * time.Microsecond

// waitFor waits for ev. PoCL's CPU puts a waiting thread to sleep, and waking it
// is half the time of a short launch. So one goroutine at a time polls instead,
// briefly, if the kernel was that quick the last time.
func (o *Op) waitFor(ev cl.Event) error {
	k := o.kernel
	if k == nil || !o.Dev.polls || !o.Dev.polling.CompareAndSwap(false, true) {
		return ev.Wait()
	}
	start, done := time.Now(), false
	for k.quick.Load() && !done && time.Since(start) < pollFor {
		done = ev.Complete()
	}
	o.Dev.polling.Store(false)
	if done {
		return nil
	}
	err := ev.Wait()
	k.quick.Store(time.Since(start) < pollFor)
	return err
}

// Later runs chore, which waits for o, on another goroutine.
func (o *Op) Later(chore func()) { o.Dev.later(o.lane, chore) }

// End ends the operation. Commands that use host or pooled memory must have been waited for.
func (o *Op) End() {
	if len(o.spans) > 0 {
		o.readTimes()
	}
	o.last.Release()
	if o.pinning {
		o.pinner.Unpin()
	}
	if o.lane != nil || o.held {
		o.Dev.mu.Lock()
		o.end()
		o.Dev.mu.Unlock()
	}
	o.last, o.pinning, o.busy, o.waited, o.scratchUsed = 0, false, false, false, 0
}

func (o *Op) end() {
	if o.held {
		o.unhold()
	}
	if l := o.lane; l != nil {
		l.ops--
		if !o.busy && o.waited {
			l.done.Store(max(l.done.Load(), o.upTo))
		}
	}
	o.lane, o.kernel = nil, nil
}

func (o *Op) addTime(p phase, track string, start time.Time, length time.Duration) {
	*[...]*time.Duration{&o.Times.Upload, &o.Times.Kernel, &o.Times.Download}[p] += length
	if trace.On() {
		category := [...]string{"transfer", "kernel", "transfer"}[p]
		name := [...]string{"upload", o.Name, "download"}[p]
		trace.Span(fmt.Sprintf("%s: %s %d", o.Dev.Info.Name, track, o.lane.index), category, name, start, length)
	}
}

// readTimes adds up the commands' times. The device has its own clock, so for
// the trace the last command is taken to have ended just now.
func (o *Op) readTimes() {
	now := time.Now()
	var latest uint64
	for i := len(o.spans) - 1; i >= 0; i-- {
		s := o.spans[i]
		if s.event != 0 && !o.busy {
			if start, end, err := s.event.Span(); err == nil && end >= start {
				latest = max(latest, end)
				o.addTime(s.phase, "queue", now.Add(-time.Duration(latest-start)), time.Duration(end-start))
			}
		}
		s.event.Release()
	}
	o.spans = o.spans[:0]
}
