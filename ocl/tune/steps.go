package tune

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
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
// Each call starts from the same data: every array that run was given is put back as run first saw it. So memory
// that Go doesn't manage, such as a mapped file, must last until MeasureFunc returns.
func MeasureFunc(ctx context.Context, opts Options, f func(run RunFunc) error) (_ Result, err error) {
	if ctx == nil {
		return Result{}, errNoContext
	}
	if f == nil {
		return Result{}, errors.New("tune: the function is nil")
	}
	warmUp := &call{}
	if _, err := warmUp.do(f); err != nil { // a driver may compile in the first launch
		return Result{}, err
	}
	defer func() { err = errors.Join(err, warmUp.restoreSteady()) }()
	return measure(ctx, opts, patience, func() (times, error) { return (&call{originals: warmUp.originals}).do(f) })
}

// originals holds the first call's copies. A later call uses them, since new ones would be slow, and empty the caches.
type originals struct {
	// steady holds the arrays that needed no restoring, and changing the bytes that the others got back.
	steady   map[identity]saved
	changing map[identity][]byte
}

func (o *originals) restoreSteady() (err error) {
	for _, s := range o.steady {
		changed, failure := s.restoreIfChanged()
		if changed {
			failure = errors.Join(failure, fmt.Errorf("tune: the function changed %s, but not in its first call after a launch had it; give it the same data each time", s.Param.Name))
		}
		err = errors.Join(err, failure)
	}
	return err
}

// A RunFunc is Kernel.Run, timed.
type RunFunc func(k *ocl.Kernel, args ...any) error

// A call is one call of a measured function.
type call struct {
	times
	launches int
	saving   time.Duration

	saved snapshot
	known map[identity]bool
	views []*rt.MemHandle // through which the saved views are restored
	// originals is empty until the first call has ended.
	originals
}

func (c *call) do(f func(RunFunc) error) (_ times, err error) {
	c.known = map[identity]bool{}
	start := time.Now()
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
	if _, steady := c.steady[identityOf(a)]; steady && !isChangeable(a) {
		return nil
	}
	s, err := c.copyOf(a)
	if err != nil {
		return err
	}
	if isView(a) { // the function may close its own view of a buffer that lives on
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

// copyOf doesn't read an array again that the first call changed.
func (c *call) copyOf(a *plan.Argument) (saved, error) {
	if data, ok := c.changing[identityOf(a)]; ok {
		return saved{a, identityOf(a).resident, data}, nil
	}
	return copyOf(a)
}

// restore goes backwards, so that the oldest copy wins where arrays overlap.
func (c *call) restore() (err error) {
	changed := make([]bool, len(c.saved))
	for i, s := range slices.Backward(c.saved) {
		var failure error
		if _, changing := c.changing[identityOf(s.Argument)]; changing {
			failure = s.restore()
		} else {
			changed[i], failure = s.restoreIfChanged()
		}
		if !errors.Is(failure, core.ErrClosed) {
			err = errors.Join(err, failure)
		}
	}
	if c.steady == nil {
		c.keepOriginals(changed)
	}
	for _, view := range c.views {
		view.Close()
	}
	return err
}

// keepOriginals leaves out the copies that were made after a launch had changed an overlapping array.
func (c *call) keepOriginals(changed []bool) {
	c.originals = originals{map[identity]saved{}, map[identity][]byte{}}
	for i, s := range c.saved {
		switch now, err := s.readAgain(); {
		case err != nil || !bytes.Equal(now.data, s.data):
		case changed[i]:
			c.changing[identityOf(s.Argument)] = s.data
		case !isView(s.Argument):
			c.steady[identityOf(s.Argument)] = s
		}
	}
}

func isView(a *plan.Argument) bool { return a.Kind == plan.ResidentArray && exec.MemOf(a).IsView }

// restoreIfChanged writes nothing to an unchanged array, which may be read-only memory, or to one that has been closed.
func (s *saved) restoreIfChanged() (changed bool, err error) {
	now, err := s.readAgain()
	if errors.Is(err, core.ErrClosed) || err == nil && bytes.Equal(now.data, s.data) {
		return false, nil
	}
	return true, s.restore()
}
