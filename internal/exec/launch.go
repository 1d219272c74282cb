package exec

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/internal/twin"
)

// A launch is a plan with the live objects that carry it out. Launches are
// reused with all their slices, so that a call allocates nothing.
type launch struct {
	kernel *Kernel
	plan   *plan.Plan
	op     rt.Op

	values []queue.Arg // what the kernel gets, per parameter
	ranges []cl.Range  // the plan's
	// object is the kernel, or its copy if the plan Shifts. passed is values, with what such a copy takes after them.
	object *queue.Kernel
	passed []queue.Arg

	places             []place       // per parameter
	pack               *memory.Block // holds the Packed arrays
	uploads, downloads []transfer.Move
	checks             checks
	stream             stream
}

func (k *Kernel) newLaunch() *launch {
	if l, ok := k.launches.Get().(*launch); ok {
		return l
	}
	n := len(k.planner.Sig.Params)
	l := &launch{kernel: k, plan: k.planner.NewPlan(), values: make([]queue.Arg, n, 2*n), places: make([]place, n)}
	l.op.Dev, l.op.Name = k.Program().Dev, k.planner.Sig.Name
	l.op.Variables, l.op.Prints = k.Program().Variables, k.Program().Prints
	return l
}

// prepare plans a call. It takes over the caller's hold on the program, which
// ends with an error or with the launch's leave.
func (k *Kernel) prepare(args []any, caller plan.Caller) (*launch, error) {
	l := k.newLaunch()
	switch l.plan.Repeat(args) {
	case plan.OtherValues:
		return l, nil // l.values point to the plan's bytes, so they are new too
	case plan.OtherBuffers:
		l.loadResidents()
		return l, nil
	}
	err := l.plan.Make(args, caller)
	if err == nil {
		err = l.load()
	}
	if err != nil {
		l.plan.Reset()
		l.leave()
		return nil, err
	}
	return l, nil
}

// load takes from a new plan all that needs no memory from the device.
func (l *launch) load() error {
	l.ranges = twin.As[[]cl.Range](l.plan.Ranges)
	for i := range l.plan.Args {
		a := &l.plan.Args[i]
		l.values[i] = queue.Arg{}
		switch a.Kind {
		case plan.ByValue:
			l.values[i].Bytes = a.Bytes
		case plan.LocalMemory:
			l.values[i].Local = a.Size
		case plan.SamplerValue:
			if err := l.loadSampler(a); err != nil {
				return l.plan.Refuse(a, "%w", err)
			}
		}
	}
	l.loadResidents()
	l.warnOfGuardZones()
	return l.loadKernel()
}

func (l *launch) forgetUses() {
	clear(l.op.Uses)
	l.op.Uses = l.op.Uses[:0]
}

// leave keeps l for another call, and ends its hold on the program.
func (l *launch) leave() {
	if !l.plan.Keep() {
		l.forgetUses()
	}
	l.op.Timed, l.op.Async, l.op.Launched = false, false, false
	l.op.Times = queue.Times{}
	k := l.kernel
	k.launches.Put(l)
	k.Program().Leave()
}
