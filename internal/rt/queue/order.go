package queue

import (
	"fmt"
	"sync"

	"github.com/oclrun/oclrun/internal/rt/core"
)

// An Order is the order of work on one allocation, which a buffer shares with its views.
//
// An operation has the allocation to itself in one of two ways. A launch keeps
// mu locked from reading the histories until its own work is in them. Longer
// operations, which may pass from goroutine to goroutine, set held instead.
// A series of operations sets reserved; see Reserve.
type Order struct {
	id uint64 // several are locked by rising id

	mu       sync.Mutex
	held     bool      // guarded by mu
	reserved bool      // guarded by mu
	unheld   sync.Cond // on mu
	used     history   // guarded by mu: reads and writes
	written  history   // guarded by mu
	outcome  *outcome  // guarded by mu: that of the last write, unless it is known to be harmless
}

// NewOrder returns the order of an allocation that nothing has used.
func NewOrder() *Order {
	o := &Order{id: core.NewID()}
	o.unheld.L = &o.mu
	return o
}

// setOutcome takes over a hold on w, with o locked.
func (o *Order) setOutcome(w *outcome) {
	o.outcome.drop()
	o.outcome = w
}

// Discard says that the allocation's content doesn't count, and so neither does a failure that has spoiled it.
func (o *Order) Discard() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.setOutcome(nil)
}

// Alone calls f at a moment when no command on the allocation is being queued.
// While an operation holds the allocation it waits, or without wait, does nothing.
func (o *Order) Alone(wait bool, f func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for wait && o.held {
		o.unheld.Wait()
	}
	if !o.held {
		f()
	}
}

// Drain waits for the work on the allocation. It is for a function that Alone calls.
func (o *Order) Drain(s *Set) {
	for m := o.used.pending(s); m != 0; m &= m - 1 {
		_ = s.lanes[m.lowest()].await() // failed work has ended too
	}
}

// history is the last work on each lane that did something to an allocation.
type history struct {
	lanes laneMask
	last  [numLanes]uint64
}

func (h *history) note(l *lane, number uint64) {
	h.lanes |= 1 << l.index
	h.last[l.index] = number
}

// pending returns the lanes on which h's work may not have ended.
func (h *history) pending(s *Set) laneMask {
	for m := h.lanes; m != 0; m &= m - 1 {
		if i := m.lowest(); s.lanes[i].ended(h.last[i]) {
			h.lanes &^= 1 << i
		}
	}
	return h.lanes
}

// A Ref is one buffer's or view's access to an allocation. Once it is closed,
// operations that use it fail.
type Ref struct {
	order  *Order
	closed bool // guarded by order.mu
	passes bool // it is for the one who has reserved the allocation
}

// mustWait reports, with the order locked, whether another has the allocation to itself.
func (r *Ref) mustWait() bool { return r.order.held || r.order.reserved && !r.passes }

// Ref returns a new reference to o's allocation.
func (o *Order) Ref() Ref { return Ref{order: o} }

// ErrClosedBuffer is the error for work on a closed Ref.
var ErrClosedBuffer = fmt.Errorf("buffer: %w", core.ErrClosed)

// Closed reports whether r is closed.
func (r *Ref) Closed() bool {
	r.order.mu.Lock()
	defer r.order.mu.Unlock()
	return r.closed
}

// Close closes r, and reports whether it is closed now. While an operation holds
// the allocation it waits, or without wait, leaves r as it is.
func (r *Ref) Close(wait bool) (closed bool) {
	order := r.order
	order.mu.Lock()
	defer order.mu.Unlock()
	for wait && r.mustWait() && !r.closed {
		order.unheld.Wait()
	}
	if !r.mustWait() {
		r.closed = true
	}
	return r.closed
}

// A use is an operation's access to an allocation.
type use struct {
	ref   *Ref
	order *Order
	write bool
	// replaces says that it writes all of the allocation, and reads none of what was there.
	replaces bool
}

// after returns the work that u has to wait for.
func (u *use) after() *history {
	if u.write {
		return &u.order.used
	}
	return &u.order.written
}

// uses are all of an operation's, sorted by their Order's id.
type uses []use

func (us *uses) add(u use) {
	*us = append(*us, u)
	for s, i := *us, len(*us)-1; i > 0 && s[i-1].order.id > u.order.id; i-- {
		s[i-1], s[i] = s[i], s[i-1]
	}
}

// lock locks each Order once. The other methods need that done, unless they say otherwise.
func (us uses) lock() {
	var previous *Order
	for i := range us {
		if order := us[i].order; order != previous {
			order.mu.Lock()
			previous = order
		}
	}
}

func (us uses) unlock() {
	var previous *Order
	for i := range us {
		if order := us[i].order; order != previous {
			order.mu.Unlock()
			previous = order
		}
	}
}

// lockUnheld is lock, at a moment when no operation holds any of the
// allocations. If a Ref is closed it fails, and leaves nothing locked.
func (us uses) lockUnheld() error {
	for {
		us.lock()
		waiting, err := us.obstacle()
		if waiting == nil && err == nil {
			return nil
		}
		us.unlock()
		if err != nil {
			return err
		}
		waiting.order.mu.Lock()
		for waiting.mustWait() {
			waiting.order.unheld.Wait()
		}
		waiting.order.mu.Unlock()
	}
}

func (us uses) obstacle() (waiting *Ref, err error) {
	for i := range us {
		switch u := &us[i]; {
		case u.ref.closed:
			return nil, ErrClosedBuffer
		case u.ref.mustWait():
			return u.ref, nil
		}
	}
	return nil, nil
}

// awaited returns the lanes with work that the uses must wait for.
func (us uses) awaited(s *Set) (lanes laneMask) {
	for i := range us {
		lanes |= us[i].after().pending(s)
	}
	return lanes
}

// follow makes what is queued on l from now on wait for what the uses depend on.
func (us uses) follow(l *lane) error {
	for i := range us {
		h := us[i].after()
		for m := h.lanes.without(l); m != 0; m &= m - 1 {
			other := &l.set.lanes[m.lowest()]
			last := h.last[other.index]
			if other.ended(last) || last <= l.behind[other.index].Load() {
				continue
			}
			if err := l.join(other); err != nil {
				return err
			}
		}
	}
	return nil
}

// note puts the work of a number in the histories.
func (us uses) note(l *lane, number uint64) {
	for i := range us {
		u := &us[i]
		u.order.used.note(l, number)
		if u.write {
			u.order.written.note(l, number)
		}
	}
}
