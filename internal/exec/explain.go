package exec

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
)

// Plan returns the plan that Run would follow. It reads no array.
func (h *Handle) Plan(args []any) (*plan.Plan, error) {
	return h.newPlan(func(p *plan.Plan) error { return p.Make(args, plan.BuiltKernel) })
}

// Needs works out the lengths of the arguments for which open is set.
func (h *Handle) Needs(args []any, open []bool) (needs plan.Needs, err error) {
	_, err = h.newPlan(func(p *plan.Plan) (err error) {
		needs, err = p.FindNeeds(args, open)
		return err
	})
	return needs, err
}

// BindWhole binds the arguments of a launch that is to be split over several devices.
func (h *Handle) BindWhole(args []any) (*plan.Plan, error) {
	return h.newPlan(func(p *plan.Plan) error { return p.Bind(args, plan.Cluster) })
}

// Explain is Plan, and also returns the errors that Run would meet before it
// launches, other than the driver's. For those it waits for the plan's events,
// and reads the host arrays.
func (h *Handle) Explain(args []any) (*plan.Plan, error) {
	return h.newPlan(func(p *plan.Plan) error {
		if err := p.Make(args, plan.BuiltKernel); err != nil {
			return err
		}
		if err := awaitEvents(p); err != nil || p.Idle() {
			return err
		}
		return h.kernel.rehearse(p)
	})
}

// newPlan has fill make a plan that the caller may keep, with the program held.
func (h *Handle) newPlan(fill func(*plan.Plan) error) (*plan.Plan, error) {
	if err := h.hold(); err != nil {
		return nil, err
	}
	defer h.kernel.Program().Leave()
	p := h.kernel.planner.NewPlan()
	if err := fill(p); err != nil {
		return nil, err
	}
	return p, nil
}

// rehearse finds what launch.place would refuse, in the same order, and places nothing.
func (k *Kernel) rehearse(p *plan.Plan) error {
	elements := make([]layout.View, len(p.Args))
	var uploads []*plan.Argument
	for i := range p.Args {
		a := &p.Args[i]
		if a.Kind != plan.HostArray {
			continue
		}
		var err error
		elements[i], err = a.Elements()
		if err != nil {
			return p.Refuse(a, "%w", err)
		}
		if a.Route.Upload {
			uploads = append(uploads, a)
		}
	}
	if i := slices.IndexFunc(p.Args, func(a plan.Argument) bool { return a.Route.Way == plan.Guarded }); i >= 0 {
		if err := canGuard(k.Program().Dev); err != nil {
			return p.Refuse(&p.Args[i], "%w", err)
		}
	}
	slices.SortStableFunc(uploads, func(a, b *plan.Argument) int { return cmp.Compare(uploadTurn(a), uploadTurn(b)) })
	for _, a := range uploads {
		if err := a.Codec.CheckPack(&elements[a.Index]); err != nil {
			return p.Refuse(a, "%w", err)
		}
	}
	return nil
}

// uploadTurn orders arrays as a launch converts them.
func uploadTurn(a *plan.Argument) int {
	switch {
	case a.Route.Way == plan.Packed:
		return 0
	case a.Route.Staged:
		return 1
	}
	return 2
}
