package device

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/oclrun/oclrun/internal/rt/queue"
)

// An Event is a launch that was started. Its host arrays belong to it until it
// is done: nothing else may write to its inputs, or touch its outputs.
type Event queue.Event

// Times is how long a launch's steps took on the device. For data that is
// staged or repacked in chunks, it is the time that the whole copy took.
type Times struct{ Upload, Kernel, Download time.Duration }

var (
	errNoEvent   = errors.New("ocl: the event is nil; pass one from Kernel.Start")
	errNoContext = errors.New("ocl: the context is nil; pass context.Background()")
)

// Done returns a channel that is closed once the results are in place, or the launch has failed.
func (e *Event) Done() <-chan struct{} { return (*queue.Event)(e).Ended() }

// Wait waits until the event is done, and returns the launch's error. If ctx
// ends first it returns ctx's error. A launch can't be cancelled: it then goes
// on, and its arrays stay its own until Done is closed.
func (e *Event) Wait(ctx context.Context) error {
	if e.Done() == nil {
		return errNoEvent
	}
	if ctx == nil {
		return errNoContext
	}
	select {
	case <-e.Done():
	case <-ctx.Done():
		if !e.isDone() {
			return ctx.Err()
		}
	}
	_, err := (*queue.Event)(e).Report()
	return err
}

func (e *Event) isDone() bool {
	select {
	case <-e.Done():
		return true
	default:
		return false
	}
}

// Times waits until the event is done, and returns its times and its error.
func (e *Event) Times() (Times, error) {
	if e.Done() == nil {
		return Times{}, errNoEvent
	}
	times, err := (*queue.Event)(e).Report()
	return Times(times), err
}

// WaitAll waits for every event, failed or not, and joins their errors. If ctx
// ends first, the error wraps ctx's.
func WaitAll(ctx context.Context, events ...*Event) error {
	if ctx == nil {
		return errNoContext
	}
	var errs []error
	for _, e := range events {
		err := e.Wait(ctx)
		errs = append(errs, err)
		if err != nil && err == ctx.Err() {
			break
		}
	}
	return errors.Join(errs...)
}

// WaitAny waits until one of the events is done, and returns its index and its
// error. If ctx ends first it returns -1 and ctx's error.
func WaitAny(ctx context.Context, events ...*Event) (int, error) {
	if ctx == nil {
		return -1, errNoContext
	}
	const most = 65535 // reflect.Select's limit, less ctx
	if len(events) == 0 || len(events) > most {
		return -1, errors.New("ocl: WaitAny takes from 1 to 65535 events")
	}
	cases := []reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ctx.Done())}}
	for i, e := range events {
		if e.Done() == nil || e.isDone() {
			return i, e.Wait(ctx)
		}
		cases = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(e.Done())})
	}
	if i, _, _ := reflect.Select(cases); i > 0 {
		return i - 1, events[i-1].Wait(ctx)
	}
	return -1, ctx.Err()
}
