package queue

import (
	"fmt"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/trace"
)

// Times is how long a launch's steps took on the device. For data that is
// staged or repacked in chunks, it is the time that the whole copy took.
type Times struct{ Upload, Kernel, Download time.Duration }

// A Phase is one of the steps that Times tells apart.
type Phase int

// The phases.
const (
	Uploading Phase = iota
	Running
	Downloading
)

// Add adds other's times to t's.
func (t *Times) Add(other Times) {
	t.Upload, t.Kernel, t.Download = t.Upload+other.Upload, t.Kernel+other.Kernel, t.Download+other.Download
}

func (t *Times) add(p Phase, length time.Duration) {
	switch p {
	case Uploading:
		t.Upload += length
	case Running:
		t.Kernel += length
	case Downloading:
		t.Download += length
	}
}

// A span is a command with its event.
type span struct {
	phase Phase
	event cl.Event
}

// AddStagingTime counts the time since start, for a copy that went through other queues than o's.
func (o *Op) AddStagingTime(p Phase, start time.Time) {
	if !o.lane.timed {
		return
	}
	length := time.Since(start)
	o.Times.add(p, length)
	if trace.On() {
		o.draw(p, "staging", start, length)
	}
}

// readTimes adds up the commands' times, and releases their events.
func (o *Op) readTimes() {
	for _, s := range slices.Backward(o.spans) { // the latest end ties the clocks best
		if s.event != 0 && !o.busy && o.lane.timed {
			o.addCommandTime(s)
		}
		s.event.Release()
	}
	o.spans = o.spans[:0]
}

func (o *Op) addCommandTime(s span) {
	start, end, err := s.event.Span()
	// With several threads, NVIDIA can mark a command as ended only after the one that follows it.
	if err != nil && s.event.Wait() == nil {
		start, end, err = s.event.Span()
	}
	if err != nil || end < start {
		return
	}
	length := time.Duration(end - start)
	o.Times.add(s.phase, length)
	if trace.On() {
		o.draw(s.phase, "queue", o.set.timeline.hostStart(o.set.dev, start, end), length)
	}
}

// draw puts a slice on one of the tracks of o's lane.
func (o *Op) draw(p Phase, track string, start time.Time, length time.Duration) {
	category, name := "kernel", o.Name
	switch p {
	case Uploading:
		category, name = "transfer", "upload"
	case Downloading:
		category, name = "transfer", "download"
	}
	device := o.set.timeline.deviceName(o.set.dev)
	trace.Span(fmt.Sprintf("%s: %s %d", device, track, o.lane.index), category, name, start, length)
}
