package plan

import (
	"errors"
	"fmt"
)

// A Checking is how checked mode sees a launch's accesses.
type Checking uint8

// The ways of checking.
const (
	NotChecked   Checking = iota
	ByProof               // every access is proved, so the kernel runs as it is
	ByInstrument          // the kernel's CheckedCopy runs
	ByGuardZones          // every array is Guarded
)

// A CheckedCopy is the instrumented copy of a kernel. Its methods remember their answers.
type CheckedCopy interface {
	// Describe returns an error if the kernel can't be instrumented.
	Describe() (CopyFacts, error)
	// Build returns the copy's own Kernel.MaxGroup and Kernel.LocalMemory. Its argument is Plan.HasLargeGroups.
	Build(large bool) (maxGroup, localMemory int, err error)
}

// CopyFacts describe a CheckedCopy.
type CopyFacts struct {
	// Unprovable says that it checks more than a proof covers.
	Unprovable bool
	// PrivateBytes is what its checks add to a work-item's private memory.
	PrivateBytes int
}

// MayFind reports whether checked mode may fail the launch after the kernel has run. No result is then stored.
func (p *Plan) MayFind() bool { return p.Checking >= ByInstrument }

// HasLargeGroups reports whether the work-groups are larger than the driver reports for the kernel.
func (p *Plan) HasLargeGroups() bool { return p.groupItems() > p.MaxGroup }

func (p *Plan) groupItems() int { return p.Whole.Local[0] * p.Whole.Local[1] * p.Whole.Local[2] }

// settleChecking chooses the cheapest way that sees every access, or else guard zones.
func (p *Plan) settleChecking() error {
	if !p.Device.Check.On {
		return nil
	}
	if p.Empty() {
		p.Checking, p.allProved = ByProof, true
		return nil
	}
	facts, err := p.Copy.Describe()
	if err != nil {
		p.Checking, p.WhyGuarded = ByGuardZones, err
		return nil
	}
	if p.checker != nil && p.allProved && !facts.Unprovable && !p.HasVariables && !p.Device.Check.All {
		p.Checking = ByProof
		return nil
	}
	switch err := p.checkCopyFits(facts); {
	case err == nil:
		p.Checking = ByInstrument
	case p.HasVariables: // the copy holds them, so the kernel itself must never run
		return p.Errorf("checked mode can't run this launch: %w; pass a smaller ocl.LocalSize or less local memory, or turn checked mode off", err)
	default:
		p.Checking, p.WhyGuarded = ByGuardZones, err
	}
	return nil
}

// checkCopyFits returns an error if the copy needs more for a work-group than the device has.
func (p *Plan) checkCopyFits(facts CopyFacts) error {
	maxGroup, localMemory, err := p.Copy.Build(p.HasLargeGroups())
	items, traits := p.groupItems(), p.Device.Traits
	switch {
	case err != nil:
		return err
	case items > maxGroup && !traits.UnderstatesGroupLimit:
		return fmt.Errorf("with its checks it takes at most %d work-items a group", maxGroup)
	case localMemory > p.LocalMemory && int64(localMemory+p.givenLocalMemory()) > p.Device.Info.LocalMemory:
		return errors.New("it leaves no local memory for its checks")
	case traits.GroupOnThreadStack && !p.fitsStack(facts.PrivateBytes):
		return errors.New("with its checks, a group's private variables may not fit a thread's stack")
	}
	return nil
}

func (p *Plan) givenLocalMemory() (bytes int) {
	for i := range p.Args {
		if a := &p.Args[i]; a.Kind == LocalMemory {
			bytes += a.Size
		}
	}
	return bytes
}
