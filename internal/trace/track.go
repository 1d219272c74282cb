package trace

import (
	"slices"
	"time"
)

// remembered bounds the slices that a track keeps in memory.
const remembered = 4096

// An interval is the time that a slice takes, counted from the epoch.
type interval struct{ start, end time.Duration }

// A track is one line of the trace. The format forbids its slices to overlap.
// They arrive in any order, since each is recorded when its call ends.
type track struct {
	id    int
	taken []interval // in order; the first may stand for many old ones, and the gaps between them
}

// claim takes an interval, unless a part of it is taken.
func (t *track) claim(v interval) bool {
	i, _ := slices.BinarySearchFunc(t.taken, v.start, func(taken interval, start time.Duration) int {
		if taken.end <= start {
			return -1
		}
		return 1
	})
	if i < len(t.taken) && t.taken[i].start < v.end {
		return false
	}
	t.taken = slices.Insert(t.taken, i, v)
	if len(t.taken) > remembered {
		const half = remembered / 2
		t.taken[0].end = t.taken[half-1].end
		t.taken = slices.Delete(t.taken, 1, half)
	}
	return true
}
