package exec

import (
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/trace"
)

// Start launches the kernel without waiting for it, and times it.
func (h *Handle) Start(args []any) (*queue.Event, error) {
	l, err := h.enter(args, plan.Started)
	if err != nil {
		return nil, err
	}
	return l.start(true)
}

// Enqueue launches the kernel with no event. A later failure is Device.Finish's to report.
func (h *Handle) Enqueue(args []any) error {
	l, err := h.enter(args, plan.Enqueued)
	if err != nil {
		return err
	}
	switch p := l.plan; {
	case p.MayFind():
		err = l.run()
	case p.Prepares || len(p.After) > 0 || trace.On(): // there is work to do once it has ended
		_, err = l.start(false)
		return err
	case len(l.ranges) > 0:
		l.log()
		err = l.op.Enqueue(l.object, l.passed, l.ranges)
		if err != nil {
			err = l.report(err)
		}
	}
	l.leave()
	return err
}

// A started is a launch that ends on another goroutine.
type started struct {
	*launch
	event *queue.Event
	// watched says that the user gets the event, and so hears of a failure from it.
	watched bool
}

// start queues the launch, and takes l over: it leaves l in the end.
func (l *launch) start(watched bool) (*queue.Event, error) {
	l.op.Timed, l.op.Async = watched, true
	s := started{launch: l, event: l.op.Dev.Queues.NewEvent(), watched: watched}
	var err error
	if eventsAreDone(l.plan) && !l.plan.Stream.Windowed {
		err = s.begin()
	} else {
		err = s.beginLater()
	}
	if err != nil {
		s.watched = true // the caller gets the error
		s.end(err)
		_, err = s.event.Report()
		return nil, err
	}
	return s.event, nil
}

func eventsAreDone(p *plan.Plan) bool {
	for _, e := range p.After {
		select {
		case <-e.Done():
		default:
			return false
		}
	}
	return true
}

// beginLater leaves the wait for the plan's events, and for a windowRoom, to another goroutine.
func (s started) beginLater() error {
	if err := s.op.Hold(); err != nil { // held, its buffers keep their place in the order
		return s.report(err)
	}
	go func() {
		if err := s.begin(); err != nil {
			s.end(err)
		}
	}()
	return nil
}

// begin queues the launch. Unless it returns an error, it sees to the launch's end.
func (s started) begin() error {
	if err := awaitEvents(s.plan); err != nil || s.plan.Idle() {
		if err != nil && s.op.Hold() == nil { // its buffers don't get what later work expects
			s.op.Fail(err)
		}
		s.op.End()
		s.end(err)
		return nil
	}
	err := s.submit()
	if err == nil && !s.plan.MayFind() && s.plan.Stream.Chunks == 0 {
		s.op.Unhold()
		err = s.op.Prefetch(s.downloads)
	}
	if err == nil {
		err = s.op.Flush()
	}
	if err != nil {
		return s.finish(err)
	}
	s.op.Later(func() { s.end(s.finish(nil)) })
	return nil
}

func (s started) end(err error) {
	dev := s.op.Dev
	s.event.Note(&s.op.Op.Op)
	s.leave()
	dev.Queues.EndEvent(s.event, err, !s.watched)
}
