package queue

import (
	"fmt"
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
	if o.lane.timed {
		o.addTime(p, "staging", start, time.Since(start))
	}
}

func (o *Op) addTime(p Phase, track string, start time.Time, length time.Duration) {
	o.Times.add(p, length)
	if !trace.On() {
		return
	}
	category, name := "kernel", o.Name
	switch p {
	case Uploading:
		category, name = "transfer", "upload"
	case Downloading:
		category, name = "transfer", "download"
	}
	trace.Span(fmt.Sprintf("%s: %s %d", o.set.dev.Info.Name, track, o.lane.index), category, name, start, length)
}

// readTimes adds up the commands' times. The device has its own clock, so for
// the trace the last command is taken to have ended just now.
func (o *Op) readTimes() {
	now := time.Now()
	var latest uint64
	for i := len(o.spans) - 1; i >= 0; i-- {
		s := o.spans[i]
		if s.event != 0 && !o.busy && o.lane.timed {
			if start, end, err := s.event.Span(); err == nil && end >= start {
				latest = max(latest, end)
				o.addTime(s.phase, "queue", now.Add(-time.Duration(latest-start)), time.Duration(end-start))
			}
		}
		s.event.Release()
	}
	o.spans = o.spans[:0]
}
