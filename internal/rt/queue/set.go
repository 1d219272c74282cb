package queue

import (
	"errors"
	"math"
	"math/bits"
	"runtime"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt/core"
)

// A Set is one device's queues. It has no lock of its own.
type Set struct {
	dev     *core.Device
	gates   *Gates
	adopted bool // all work goes to one queue that the user made
	polls   bool
	// asksEvents says that each command gets an event, which is asked how it has ended.
	asksEvents       bool
	needsCheckpoints bool

	lanes   [numLanes]lane
	turn    atomic.Uint32 // spreads work when no lane is idle
	polling atomic.Bool   // some goroutine polls now
	events  events
	output  output

	timeline timeline
}

// An Adopted is a queue that the user made. The zero value is none.
type Adopted struct {
	Queue cl.Queue
	Timed bool // it has CL_QUEUE_PROFILING_ENABLE
}

// NewSet returns the queues of dev, and takes the adopted one over. All the
// devices of a process must have the same gates.
func NewSet(dev *core.Device, gates *Gates, adopted Adopted) (*Set, error) {
	s := &Set{dev: dev, gates: gates, adopted: adopted.Queue != 0, polls: dev.Traits.WakesSlowly && runtime.NumCPU() > 1}
	s.asksEvents = !dev.Traits.HidesNoFailure
	s.needsCheckpoints = s.asksEvents || !dev.Traits.BoundsItsQueue
	for i := range s.lanes {
		l := &s.lanes[i]
		l.set, l.index, l.timed = s, i, i >= lanesPerKind
	}
	first := &s.lanes[0]
	first.handle.Store(uintptr(adopted.Queue))
	first.timed = adopted.Timed
	if err := first.start(); err != nil {
		return nil, err
	}
	return s, nil
}

// First returns the queue that users may put their own work on.
func (s *Set) First() cl.Queue { return s.lanes[0].queue() }

// Launches counts the operations that queued a kernel.
func (s *Set) Launches() (n int64) {
	for i := range s.lanes {
		n += s.lanes[i].launches.Load()
	}
	return n
}

// Finish waits for all the work that was asked for before it.
func (s *Set) Finish() error {
	s.events.await()
	var errs []error
	for i := range s.lanes {
		errs = append(errs, s.lanes[i].drain())
	}
	return errors.Join(append(errs, s.events.takeLateError())...)
}

// Free waits for the queues and releases them. Nothing may use s any more.
func (s *Set) Free() {
	for i := range s.lanes {
		if queue := s.lanes[i].queue(); queue != 0 {
			_ = queue.Finish() // nobody is left to hear of a failure
		}
	}
	s.gates.forget(s)
	for i := range s.lanes {
		s.lanes[i].review(math.MaxUint64)
	}
	for i := range s.lanes {
		cl.Event(s.lanes[i].checkpoint.Load()).Release()
		s.lanes[i].queue().Release()
	}
}

// A laneMask has a bit for each lane.
type laneMask uint16

func (m laneMask) without(l *lane) laneMask { return m &^ (1 << l.index) }
func (m laneMask) lowest() int              { return bits.TrailingZeros16(uint16(m)) }

// kind returns the lanes that keep times, or those that don't.
func (s *Set) kind(timed bool) []lane {
	if timed {
		return s.lanes[lanesPerKind:]
	}
	return s.lanes[:lanesPerKind]
}

// natural returns the lane that work belongs on, or nil if any will do. That is
// one of those that it must wait for anyway, where waiting costs nothing.
func (s *Set) natural(awaited laneMask, timed bool) *lane {
	if s.adopted {
		return &s.lanes[0]
	}
	if timed {
		awaited >>= lanesPerKind
	}
	if i := awaited.lowest(); i < lanesPerKind {
		return &s.kind(timed)[i]
	}
	return nil
}

// claimIdle returns an idle lane, or else the least busy, with one more operation counted on it.
func (s *Set) claimIdle(timed bool) *lane {
	lanes := s.kind(timed)
	for i := range lanes {
		if l := &lanes[i]; l.ended(l.queued.Load()) && l.ops.CompareAndSwap(0, 1) {
			return l
		}
	}
	l := s.leastBusy(lanes)
	l.ops.Add(1)
	return l
}

func (s *Set) leastBusy(lanes []lane) *lane {
	best := &lanes[s.turn.Add(1)%lanesPerKind]
	for i := range lanes {
		if lanes[i].ops.Load() < best.ops.Load() {
			best = &lanes[i]
		}
	}
	return best
}
