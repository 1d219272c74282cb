package queue

import (
	"fmt"
	"slices"
)

// An unreviewed is the outcome of a launch that nobody waits for. It owns the events.
type unreviewed struct {
	*outcome
	number uint64
}

// leaveOutcome passes the outcome of o, which nobody will wait for, to its lane.
func (o *Op) leaveOutcome() {
	u, l := unreviewed{o.outcome, o.lane.queued.Load()}, o.lane
	o.outcome = nil
	if !o.set.asksEvents { // there is no event to wait for
		l.set.review(u)
		return
	}
	o.spans = o.spans[:0]
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unreviewed = append(l.unreviewed, u)
}

// review settles the launches up to a number, which have ended, and keeps a failure for Finish.
func (l *lane) review(upTo uint64) {
	l.reviewMu.Lock()
	defer l.reviewMu.Unlock()
	l.mu.Lock()
	l.unreviewed = slices.DeleteFunc(l.unreviewed, func(u unreviewed) bool {
		if u.number <= upTo {
			l.reviewing = append(l.reviewing, u)
		}
		return u.number <= upTo
	})
	l.mu.Unlock()
	for _, u := range l.reviewing {
		l.set.review(u)
	}
	clear(l.reviewing)
	l.reviewing = l.reviewing[:0]
}

func (s *Set) review(u unreviewed) {
	if err := u.settle().err(); err != nil {
		s.events.noteLateError(fmt.Errorf("an earlier launch failed: %w", err))
	}
	for _, ev := range u.events {
		ev.Release()
	}
	u.drop()
}
