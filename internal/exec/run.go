package exec

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Run launches the kernel and waits for its results.
func (h *Handle) Run(args []any) error {
	if err := h.hold(); err != nil {
		return err
	}
	return h.kernel.RunHeld(args, plan.BuiltKernel)
}

// RunHeld is Run for a caller that holds the program. It ends that hold.
func (k *Kernel) RunHeld(args []any, caller plan.Caller) error {
	l, err := k.prepare(args, caller)
	if err != nil {
		return err
	}
	err = l.run()
	l.leave()
	return err
}

// run does the whole launch and waits for it.
func (l *launch) run() error {
	if err := awaitEvents(l.plan); err != nil {
		return err
	}
	if l.plan.Idle() {
		return nil
	}
	return l.finish(l.submit())
}

func awaitEvents(p *plan.Plan) error {
	for _, e := range p.After {
		if err := e.Wait(); err != nil {
			return p.Errorf("not run, since an earlier launch failed: %w", err)
		}
	}
	return nil
}

// submit queues everything up to the kernel. When memory runs out, it frees
// what it can and tries once more.
func (l *launch) submit() error { return l.op.Dev.Memory.Retry(l.trySubmit, l.undoSubmit) }

func (l *launch) undoSubmit() (again bool) {
	if l.op.Launched {
		return false
	}
	_ = l.op.Wait() // a lasting failure shows again in the next try
	l.unplace()
	return true
}

func (l *launch) trySubmit() error {
	if l.plan.MovesResident {
		if err := l.op.Hold(); err != nil {
			return err
		}
	}
	if l.plan.Prepares {
		l.enterRoom()
		if err := l.op.Begin(); err != nil {
			return err
		}
		if err := l.place(); err != nil {
			return err
		}
	}
	l.log()
	if l.plan.Checking == plan.ByInstrument {
		return l.launchCopy()
	}
	if l.plan.Stream.Chunks > 0 {
		return nil // finish runs the chunks
	}
	err := l.op.Launch(l.object, l.passed, l.ranges, len(l.downloads) == 0)
	if err == nil && l.plan.MovesResident {
		err = l.returnDuplicates()
	}
	return err
}

func (l *launch) log() {
	if len(l.ranges) > 0 && slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		slog.Debug("ocl: launch", l.plan.LogAttrs()...)
	}
}

// finish stores the results unless err is set, waits, and frees what the launch took.
func (l *launch) finish(err error) error {
	o := &l.op
	switch {
	case err != nil:
	case l.plan.Checking == plan.ByInstrument:
		err = l.finishCopy()
	case l.plan.Checking == plan.ByGuardZones:
		err = l.finishGuarded()
	case l.plan.Stream.Chunks > 0:
		if err = l.runStream(); err == nil {
			err = l.returnDuplicates()
		}
	}
	if err != nil {
		o.Fail(err)
	}
	o.Unhold()
	if err == nil && len(l.downloads) > 0 {
		err = o.Download(l.downloads)
	}
	if failure := o.Wait(); err == nil {
		err = failure
	}
	if l.plan.Prepares {
		l.unplace()
		l.stream.leaveRoom()
	}
	o.End()
	o.Dev.Programs.Settle()
	if l.plan.Stream.Chunks > 0 {
		err = l.stream.halfway(err)
	}
	if err == nil {
		return nil
	}
	err = l.report(err)
	if errors.Is(err, cl.AllocationFailure) { // the caller's next try must not get the same blocks
		o.Dev.Memory.Reclaim()
	}
	return err
}

// blame marks err as being about a, for report.
func blame(a *plan.Argument, err error) error { return &queue.ArgFailure{Index: a.Index, Err: err} }

// report adds the kernel, and the argument or the sizes, to an error from running.
func (l *launch) report(err error) error {
	p := l.plan
	if found, ok := errors.AsType[finding](err); ok {
		return p.Found(found.Finding)
	}
	failure, blamed := errors.AsType[*queue.ArgFailure](err)
	blamed = blamed && failure.Index < len(p.Args) // checked mode has further ones
	if cl.OutOfMemory(err) {
		err = l.op.Dev.Memory.Explain(copiedBytes(p), err)
		if p.WhyWhole != nil {
			err = fmt.Errorf("%w; it can't run in chunks: %w", err, p.WhyWhole)
		}
		if p.LocalRule == plan.LocalGiven && !blamed {
			err = fmt.Errorf("%w; or the kernel needs too many registers for ocl.LocalSize %v", err, p.Given(plan.LocalSize))
		}
	}
	if blamed {
		return p.Refuse(&p.Args[failure.Index], "%w", err)
	}
	return p.Errorf("%w", err)
}

// copiedBytes returns the device memory that p's host arrays take.
func copiedBytes(p *plan.Plan) (total int) {
	for i := range p.Args {
		a := &p.Args[i]
		if a.Kind == plan.HostArray && a.Route.Way != plan.Aliased && a.Route.Way != plan.InPlace {
			total += a.Size
		}
	}
	return total
}
