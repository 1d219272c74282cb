package rt

import "testing"

// An operation that held a buffer learns nothing about work that was queued
// behind it on its lane, however late it lets go.
func TestWaitingCoversOnlyEarlierWork(t *testing.T) {
	d := &Device{}
	l, x, y := &d.lanes[0], &Mem{store: &store{}}, &Mem{store: &store{}}
	holder := &Op{Dev: d, Uses: []Use{{y, true}}, lane: l, held: true, busy: true}
	other := &Op{Dev: d, Uses: []Use{{x, true}}, lane: l}
	other.record()
	holder.Unhold()
	holder.busy, holder.waited = false, true
	holder.End()
	if d.pending(&x.store.written) == 0 {
		t.Error("the other operation's work counts as ended")
	}
}
