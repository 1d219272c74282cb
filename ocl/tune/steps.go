package tune

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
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
	views    []*rt.MemHandle // through which the saved buffers are restored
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
	for i := range p.Args {
		if err := c.save(&p.Args[i]); err != nil {
			return err
		}
	}
	c.saving += time.Since(start)
	t, err := timeLaunch(k, args)
	c.upload, c.kernel, c.download = c.upload+t.upload, c.kernel+t.kernel, c.download+t.download
	c.launches++
	return err
}

// An identity is equal only for the same elements of the same memory.
type identity struct {
	host     layout.View
	resident *rt.Mem
	part     layout.Part
}

func identityOf(a *plan.Argument) identity {
	if a.Kind == plan.HostArray {
		return identity{host: a.Host}
	}
	return identity{resident: exec.MemOf(a), part: *cmp.Or(a.Part(), &layout.Part{})}
}

// save copies an array that is new to c, even if the launch only reads it: the function may change it.
func (c *call) save(a *plan.Argument) error {
	if !canSave(a) || c.known[identityOf(a)] {
		return nil
	}
	s, err := copyOf(a)
	if err != nil {
		return err
	}
	if s.mem != nil && s.mem.Image == nil { // the function may close its own view of a buffer that lives on
		view, err := s.mem.Reopen()
		if err != nil {
			return err
		}
		c.views = append(c.views, view)
		s.mem, _ = view.Mem() // it has just been opened
	}
	c.saved, c.known[identityOf(a)] = append(c.saved, s), true
	return nil
}

// restore goes backwards, so that the oldest copy wins where arrays overlap. The function may have closed images of its own.
func (c *call) restore() (err error) {
	for _, s := range slices.Backward(c.saved) {
		// What is unchanged isn't written: it may be read-only memory, or be read by another goroutine.
		now, failure := s.readAgain()
		if failure != nil || !bytes.Equal(now.data, s.data) {
			failure = s.restore()
		}
		if !errors.Is(failure, core.ErrClosed) {
			err = errors.Join(err, failure)
		}
	}
	for _, view := range c.views {
		view.Close()
	}
	return err
}
