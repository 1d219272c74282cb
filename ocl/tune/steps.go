package tune

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/ocl"
)

// MeasureFunc is Measure for work of several launches. It calls f again and again, and f makes them with run, which
// stands for Kernel.Run and is for one goroutine. The device's times are their sums, and Total is all of f's.
//
// Each call starts from the same data: every array that run was given is put back as run first saw it.
func MeasureFunc(ctx context.Context, opts Options, f func(run RunFunc) error) (Result, error) {
	if ctx == nil {
		return Result{}, errNoContext
	}
	if f == nil {
		return Result{}, errors.New("tune: the function is nil")
	}
	if _, err := callOnce(f); err != nil { // a driver may compile in the first launch
		return Result{}, err
	}
	return measure(ctx, opts, patience, func() (times, error) { return callOnce(f) })
}

// A RunFunc is Kernel.Run, timed.
type RunFunc func(k *ocl.Kernel, args ...any) error

// A call is one call of a measured function.
type call struct {
	times
	launches int
	saved    snapshot
	known    map[identity]bool
	saving   time.Duration
}

func callOnce(f func(RunFunc) error) (_ times, err error) {
	c, start := &call{known: map[identity]bool{}}, time.Now()
	defer func() { err = errors.Join(err, c.restore()) }()
	if err := f(c.run); err != nil {
		return times{}, err
	}
	if c.launches == 0 {
		return times{}, errors.New("tune: the function launched nothing; call the run that it is given")
	}
	c.total = time.Since(start) - c.saving
	return c.times, nil
}

func (c *call) run(k *ocl.Kernel, args ...any) error {
	start := time.Now()
	p, err := planOf(k, args)
	if err != nil {
		return err
	}
	saved, err := takeSnapshot(p, c.known)
	if err != nil {
		return err
	}
	c.saved, c.saving = append(c.saved, saved...), c.saving+time.Since(start)
	t, err := timeLaunch(k, args)
	c.upload, c.kernel, c.download = c.upload+t.upload, c.kernel+t.kernel, c.download+t.download
	c.launches++
	return err
}

// restore goes backwards, so that the oldest copy wins where arrays overlap. The function may have closed buffers of its own.
func (c *call) restore() (err error) {
	for _, s := range slices.Backward(c.saved) {
		if failure := s.restore(); !errors.Is(failure, core.ErrClosed) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
