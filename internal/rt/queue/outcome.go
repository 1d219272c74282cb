package queue

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
)

// An outcome is how an operation's commands end.
//
// A driver may fail a command, say so only in that command's event, and run the later ones on stale data.
// So each allocation remembers the outcome of the last operation that wrote to it, and an operation fails
// if one of its own commands does, or one of the outcomes that it builds on.
type outcome struct {
	holders atomic.Int32
	// harmless says that operations from now on needn't build on it: it has
	// ended well, or the failure was its own, and its caller has heard of it.
	harmless atomic.Bool

	// mu is held while the outcome is settled, and so before that of an earlier outcome.
	mu      sync.Mutex
	events  []cl.Event // not released until it is settled
	bases   []base     // guarded by mu; dropped once it is settled
	settled bool       // guarded by mu
	verdict            // guarded by mu

	eventRoom [2]cl.Event
	baseRoom  [4]base
}

// A base is the outcome that left an allocation as an operation finds it.
type base struct {
	*outcome
	// replaced says that the operation overwrites the allocation without reading it.
	replaced bool
}

// A verdict is an operation's own first failure, and the first that it inherits from its bases.
type verdict struct{ own, inherited error }

func (v verdict) cause() error { return cmp.Or(v.inherited, v.own) }

func (v verdict) err() error {
	if v.inherited == nil {
		return v.own
	}
	return fmt.Errorf("earlier work on a buffer failed, so its content is lost until Write, Fill or ocl.Out replaces all of it: %w", v.inherited)
}

// ask adds how a command has ended. It is zero for one that the driver refused.
func (v *verdict) ask(ev cl.Event) {
	if ev != 0 && !ev.Complete() {
		v.own = cmp.Or(v.own, ev.Wait())
	}
}

// inherit adds the failures of the bases. It comes after ask, since an operation that fails replaces nothing.
func (v *verdict) inherit(bases []base) {
	for _, b := range bases {
		if !b.replaced || v.own != nil {
			v.inherited = cmp.Or(v.inherited, b.settle().cause())
		}
	}
}

var outcomes sync.Pool

// newOutcome returns an outcome with one holder. Thousands may be queued before
// the first is free again, so they are made many at a time.
func newOutcome() *outcome {
	w, ok := outcomes.Get().(*outcome)
	if !ok {
		batch := make([]outcome, 64)
		for i := range batch {
			batch[i].events, batch[i].bases = batch[i].eventRoom[:0], batch[i].baseRoom[:0]
		}
		for i := 1; i < len(batch); i++ {
			outcomes.Put(&batch[i])
		}
		w = &batch[0]
	}
	w.holders.Store(1)
	return w
}

func (w *outcome) hold() *outcome {
	w.holders.Add(1)
	return w
}

// drop undoes hold. It may be called on nil. The operation's own hold lasts until w is settled.
func (w *outcome) drop() {
	if w == nil || w.holders.Add(-1) > 0 {
		return
	}
	w.events, w.settled, w.verdict = w.events[:0], false, verdict{}
	w.harmless.Store(false)
	outcomes.Put(w)
}

// dropAll drops the bases, and returns their slice emptied.
func dropAll(bases []base) []base {
	for _, b := range bases {
		b.drop()
	}
	clear(bases)
	return bases[:0]
}

// settle returns the verdict. It waits for commands that haven't ended.
func (w *outcome) settle() verdict {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.settled {
		return w.verdict
	}
	for _, ev := range w.events {
		w.ask(ev)
	}
	w.inherit(w.bases)
	w.bases, w.settled = dropAll(w.bases), true
	w.harmless.Store(w.cause() == nil)
	return w.verdict
}

// heard says that the operation's caller has got its error, and so knows what its buffers are
// worth. What they had lost before stays lost. It may be called on nil.
func (w *outcome) heard() {
	if w != nil && w.settle().inherited == nil {
		w.harmless.Store(true)
	}
}

// findBases notes the outcomes that o builds on, with its uses locked.
func (o *Op) findBases() {
	for i := range o.uses {
		switch u := &o.uses[i]; {
		case u.order.outcome == nil:
		case u.order.outcome.harmless.Load():
			u.order.setOutcome(nil)
		default:
			o.bases = append(o.bases, base{u.order.outcome.hold(), u.replaces})
		}
	}
}

// publish makes an outcome of what o has done, and leaves it with the allocations
// that o writes to. The uses are locked. An operation does that once at most.
func (o *Op) publish() {
	if !o.set.asksEvents && len(o.bases) == 0 && o.failure == nil {
		return
	}
	w := newOutcome()
	w.own, w.bases = o.failure, append(w.bases, o.bases...)
	clear(o.bases)
	o.outcome, o.bases = w, o.bases[:0]
	if o.set.asksEvents {
		for _, s := range o.spans[o.asked:] {
			w.events = append(w.events, s.event)
		}
		o.asked = len(o.spans)
	}
	for i := range o.uses {
		if u := &o.uses[i]; u.write {
			u.order.setOutcome(w.hold())
		}
	}
}

// judge returns the failure of o's commands, which have ended, or of the work that they build on.
func (o *Op) judge() error {
	var v verdict
	if o.outcome != nil {
		v = o.outcome.settle()
	}
	for ; o.set.asksEvents && o.asked < len(o.spans); o.asked++ {
		v.ask(o.spans[o.asked].event)
	}
	v.inherit(o.bases)
	return v.err()
}

// Fail says that o won't do all that it was to do. It comes before Unhold and End. The caller of an
// Async operation may not look at err, so the work that builds on o's buffers then fails too.
func (o *Op) Fail(err error) {
	for i := range o.bases {
		o.bases[i].replaced = false
	}
	if o.Async {
		o.failure = cmp.Or(o.failure, err)
	}
}

// endOutcome is the part of End that comes before the events are released.
func (o *Op) endOutcome() {
	w := o.outcome
	o.outcome, o.bases = nil, dropAll(o.bases)
	if w == nil {
		return
	}
	if w.settle().own != nil && o.Async {
		o.unheard = w // with its hold, for good
		return
	}
	w.heard()
	w.drop()
}
