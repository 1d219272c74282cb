package launch

import "github.com/oclrun/oclrun/internal/plan"

// A Plan says how a call would run. String prints it as a table.
type Plan struct {
	// Global is the global size. Local is the work-groups' size, or nil if the driver chooses it.
	Global, Local []int
	// Arrays has one for each pointer or image, in the parameters' order.
	Arrays []ArrayPlan

	summary plan.Summary // for what the fields don't say
}

// An ArrayPlan says what becomes of one pointer or image.
type ArrayPlan struct {
	Param string
	// Proved says that no access of this launch leaves the array. False only means that this isn't known.
	Proved bool
	// If Proved, every access lies in the kernel's elements from Low up to High, High excluded.
	Low, High int
	// Route says how the array travels. It is for people, and its wording may change.
	Route string
}

// Explain checks a call as Run does, gives the same errors, and runs nothing:
// no data is uploaded or changed. Like Run it waits for the events of After, and
// reads the arrays that are to be converted. It can't foresee a driver's
// failure, or a result that won't fit its Go type.
func (k *Kernel) Explain(args ...any) (*Plan, error) {
	made, err := k.handle().Explain(args)
	if err != nil {
		return nil, err
	}
	s := made.Summary()
	p := &Plan{Global: s.Global, Local: s.Local, summary: s}
	for _, a := range s.Arrays {
		p.Arrays = append(p.Arrays, ArrayPlan(a))
	}
	return p, nil
}

// String returns a table of the sizes, with the reason for each, and of the arrays.
func (p Plan) String() string {
	s := p.summary
	s.Global, s.Local, s.Arrays = p.Global, p.Local, nil
	for _, a := range p.Arrays {
		s.Arrays = append(s.Arrays, plan.ArraySummary(a))
	}
	return s.String()
}
