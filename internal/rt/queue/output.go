package queue

import (
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
)

// output counts a device's launches that may call printf. A driver hands their text to C's stdout by the time
// that they end, and there it stays until it is flushed.
type output struct {
	queued  atomic.Uint64
	flushed atomic.Uint64 // the first so many had ended before a flush
}

// notePrinting says that the work of a number may print.
func (l *lane) notePrinting(number uint64) {
	raise(&l.lastPrinting, number)
	l.set.output.queued.Add(1)
}

// FlushOutput writes out what the launches that have ended have printed. It calls no foreign code unless a launch
// may have printed since the last flush.
func (s *Set) FlushOutput() {
	queued := s.output.queued.Load()
	if queued == s.output.flushed.Load() {
		return
	}
	complete := s.printingHasEnded()
	cl.FlushStdout()
	if complete {
		raise(&s.output.flushed, queued)
	}
}

func (s *Set) printingHasEnded() bool {
	for i := range s.lanes {
		if l := &s.lanes[i]; !l.ended(l.lastPrinting.Load()) {
			return false
		}
	}
	return true
}
