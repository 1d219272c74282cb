package launch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// run does the whole launch and waits for it.
func (c *call) run() error {
	if err := c.awaitEvents(); err != nil || c.idle() {
		return err
	}
	return c.finish(c.submit())
}

// idle reports whether there is nothing to do: no work-item, and no Out to clear.
func (c *call) idle() bool {
	return c.inspection != nil || len(c.ranges) == 0 && !slices.ContainsFunc(c.args, func(a argument) bool { return a.wrap&out != 0 && a.size() > 0 })
}

func (c *call) awaitEvents() error {
	for _, e := range c.after {
		if _, err := e.Times(); err != nil {
			return c.errorf("not run, since an earlier launch failed: %w", err)
		}
	}
	return nil
}

// submit queues everything up to the kernel. When memory runs out, it frees
// what it can and tries once more.
func (c *call) submit() error {
	return c.op.Dev.Memory.Retry(c.trySubmit, c.undoSubmit)
}

func (c *call) undoSubmit() (again bool) {
	if c.op.Launched {
		return false
	}
	_ = c.op.Wait() // a lasting failure shows again in the next try
	c.unplace()
	return true
}

func (c *call) trySubmit() error {
	o := &c.op
	if c.prepares {
		if c.touchesResident() {
			if err := o.Hold(); err != nil {
				return err
			}
		}
		if err := o.Begin(); err != nil {
			return err
		}
		if err := c.place(); err != nil {
			return err
		}
	}
	c.log()
	return o.Launch(c.kernel, c.values, c.ranges, len(c.down) == 0)
}

// touchesResident reports whether commands other than the kernel use resident memory.
func (c *call) touchesResident() bool {
	for i := range c.args {
		if a := &c.args[i]; a.mem != nil && (a.copied || a.wrap&out != 0 || c.op.Dev.Options.Checked) {
			return true
		}
	}
	return false
}

// finish stores the results unless err is set, waits, and frees what the launch took.
func (c *call) finish(err error) error {
	o := &c.op
	if err == nil && o.Dev.Options.Checked {
		err = c.checkGuards()
	} else {
		o.Unhold()
	}
	if err == nil && len(c.down) > 0 {
		err = o.Download(c.down)
	}
	if failure := o.Wait(); err == nil {
		err = failure
	}
	if c.prepares {
		c.unplace()
	}
	o.End()
	o.Dev.Programs.Settle()
	if err != nil {
		return c.explain(err)
	}
	return nil
}

// explain adds the kernel, and the argument or the sizes, to an error from running.
func (c *call) explain(err error) error {
	failure, blamed := errors.AsType[*queue.ArgFailure](err)
	if cl.OutOfMemory(err) {
		need := 0
		for i := range c.args {
			if a := &c.args[i]; a.codec != nil && a.twin == 0 && !a.shared {
				need += a.size()
			}
		}
		err = c.op.Dev.Memory.Explain(need, err)
		if c.given[localSize].dims > 0 && !blamed {
			err = fmt.Errorf("%w; or the kernel needs too many registers for ocl.LocalSize %v", err, c.given[localSize])
		}
	}
	if blamed {
		return c.wrong(failure.Index, "%w", err)
	}
	return c.errorf("%w", err)
}

// start queues the launch, and finishes it on another goroutine. It takes c
// over, and calls done at the end.
func (c *call) start(unseen bool, done func()) (*queue.Event, error) {
	o, d := &c.op, c.op.Dev
	o.Timed, o.Async = !unseen, true
	e := d.Queues.NewEvent()
	end := func(err error, unseen bool) {
		times := o.Times
		done()
		d.Queues.EndEvent(e, times, err, unseen)
	}
	begin := func() error {
		if err := c.awaitEvents(); err != nil || c.idle() {
			o.End()
			end(err, unseen)
			return nil
		}
		err := c.submit()
		if err == nil && !d.Options.Checked {
			o.Unhold()
			err = o.Prefetch(c.down)
		}
		if err == nil {
			err = o.Flush()
		}
		if err != nil {
			return c.finish(err)
		}
		o.Later(func() { end(c.finish(nil), unseen) })
		return nil
	}
	var err error
	if !c.mustWait() {
		err = begin()
	} else if err = o.Hold(); err != nil { // held, its buffers keep their place in the order
		err = c.explain(err)
	} else {
		go func() {
			if err := begin(); err != nil {
				end(err, unseen)
			}
		}()
	}
	if err != nil {
		end(err, false)
		return nil, err
	}
	return e, nil
}

func (c *call) mustWait() bool {
	for _, e := range c.after {
		select {
		case <-e.Done():
		default:
			return true
		}
	}
	return false
}

func (c *call) log() {
	if len(c.ranges) == 0 || !slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	r, why := c.ranges[0], "chosen from the sizes that suit the device"
	switch {
	case c.given[localSize].dims > 0 || c.sig.WorkGroupSize[0] > 0:
		why = "as asked"
	case len(c.ranges) == 2:
		why += fmt.Sprintf(", with a tail of %d", c.ranges[1].Global[0])
	case r.Local[0] == 0:
		why = "left to the driver"
	}
	attrs := []any{"kernel", c.sig.Name, "global", r.Global[:r.Dims], "local", r.Local[:r.Dims], "why", why}
	for i := range c.args {
		if a := &c.args[i]; a.codec != nil {
			attrs = append(attrs, "arg."+c.sig.Params[i].Name, c.describeRoute(a))
		}
	}
	slog.Debug("ocl: launch", attrs...)
}

func (c *call) describeRoute(a *argument) string {
	path := "copied"
	switch {
	case a.twin > 0:
		return "the same buffer as " + c.sig.Params[a.twin-1].Name
	case a.shared:
		return "used in place: the device shares the host's memory"
	case a.inSlab:
		path = "copied with the other small inputs"
	case c.op.Dev.Transfers.Staged(&transfer.Move{Host: a.host, Codec: a.codec, Image: a.image}):
		path = "staged in chunks"
	}
	switch {
	case a.upload && a.download:
		return path + " both ways"
	case a.upload:
		return path + " to the device only: no result is stored in it"
	case a.download && a.zero:
		return path + " from the device only: it starts as zeros"
	case a.download:
		return path + " from the device only: the kernel overwrites it"
	}
	return "not moved: the kernel never reads it"
}
