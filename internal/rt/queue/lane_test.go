package queue

import "testing"

// An operation that held a buffer learns nothing about work that was queued
// behind it on its lane, however late it lets go.
func TestWaitingCoversOnlyEarlierWork(t *testing.T) {
	s := &Set{}
	l, x, y := &s.lanes[0], NewOrder().Ref(), NewOrder().Ref()
	holder := &Op{set: s, lane: l, held: true, busy: true}
	holder.Use(&y, true)
	other := &Op{set: s, lane: l}
	other.Use(&x, true)
	other.uses.note(l, other.number())
	holder.Unhold()
	holder.busy, holder.waited = false, true
	holder.End()
	if x.order.written.pending(s) == 0 {
		t.Error("the other operation's work counts as ended")
	}
}
