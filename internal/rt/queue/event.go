package queue

import (
	"maps"
	"slices"
	"sync"
)

// Event is a launch that its caller doesn't wait for.
type Event struct {
	ended chan struct{}
	// These are set before ended is closed.
	err    error
	times  Times
	failed *outcome
}

// Ended is closed once the event has ended. It is nil for an event that NewEvent didn't make.
func (e *Event) Ended() <-chan struct{} {
	if e == nil {
		return nil
	}
	return e.ended
}

// Result waits for the event to end.
func (e *Event) Result() (Times, error) {
	<-e.ended
	return e.times, e.err
}

// Report is Result for the user. Once they have heard of a launch's failure, its buffers are theirs to use again.
func (e *Event) Report() (Times, error) {
	<-e.ended
	e.failed.heard()
	return e.times, e.err
}

// Note takes what e reports from the launch's operation, which has ended.
func (e *Event) Note(o *Op) { e.times, e.failed, o.unheard = o.Times, o.unheard, nil }

// events are the ones that a device's Finish has to wait for.
type events struct {
	mu      sync.Mutex
	started map[*Event]struct{} // guarded by mu
	lateErr error               // guarded by mu: the first failure of work that nobody waits for
}

// NewEvent returns an event that Finish waits for, until it is passed to EndEvent.
func (s *Set) NewEvent() *Event {
	e := &Event{ended: make(chan struct{})}
	s.events.mu.Lock()
	defer s.events.mu.Unlock()
	if s.events.started == nil {
		s.events.started = map[*Event]struct{}{}
	}
	s.events.started[e] = struct{}{}
	return e
}

// EndEvent ends e. If the user never got e, Finish reports its error.
func (s *Set) EndEvent(e *Event, err error, unseen bool) {
	s.events.mu.Lock()
	defer s.events.mu.Unlock()
	delete(s.events.started, e)
	if unseen && s.events.lateErr == nil {
		s.events.lateErr = err
	}
	e.err = err
	close(e.ended)
}

func (es *events) await() {
	es.mu.Lock()
	started := slices.Collect(maps.Keys(es.started))
	es.mu.Unlock()
	for _, e := range started {
		<-e.ended
	}
}

func (es *events) noteLateError(err error) {
	es.mu.Lock()
	defer es.mu.Unlock()
	if es.lateErr == nil {
		es.lateErr = err
	}
}

func (es *events) takeLateError() error {
	es.mu.Lock()
	defer es.mu.Unlock()
	err := es.lateErr
	es.lateErr = nil
	return err
}
