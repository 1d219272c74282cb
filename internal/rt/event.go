package rt

import "time"

// Times is how long a launch's steps took on the device. For data that is
// staged or repacked in chunks, it is the time that the whole copy took.
type Times struct{ Upload, Kernel, Download time.Duration }

// Event is a launch that its caller doesn't wait for.
type Event struct {
	ended chan struct{}
	err   error
	times Times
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

// NewEvent returns an event that Finish waits for, until it is passed to EndEvent.
func (d *Device) NewEvent() *Event {
	e := &Event{ended: make(chan struct{})}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.started[e] = struct{}{}
	return e
}

// EndEvent ends e. If the user never got e, Finish reports its error.
func (d *Device) EndEvent(e *Event, times Times, err error, unseen bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.started, e)
	if unseen && d.lateErr == nil {
		d.lateErr = err
	}
	e.times, e.err = times, err
	close(e.ended)
}
