package plan

import (
	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/access"
)

// pad rounds the global size up to whole groups of local, or says why that might change the result. It leaves a
// launch that it can't judge to checkLocalDivides.
func (p *Plan) pad(local [3]int) error {
	if p.checker == nil || p.caller == Cluster || p.Empty() {
		return nil
	}
	padded, noticed := p.Whole, false
	padded.Local = local
	for d, n := range p.Whole.Global {
		rest := n % local[d]
		if rest == 0 {
			continue
		}
		if d >= p.Whole.Dims {
			return nil
		}
		padded.Global[d] += local[d] - rest
		noticed = noticed || p.Sig.Usage.Extent[d]
	}
	switch {
	case padded.Global == p.Whole.Global || !padded.countable(p.Device.Info.AddressBits):
		return nil
	case noticed:
		return p.cannotPad(&padded, "the kernel asks for it")
	}
	switch p.checker.CanPad(launchOf(&padded), p.Whole.Global) {
	case bounds.MayMissBarrier:
		return p.cannotPad(&padded, "the added work-items might miss a barrier")
	case bounds.MayDoHarm:
		return p.harmfulPadding(&padded)
	}
	p.Unpadded, p.Whole = p.Whole.Global, padded
	return nil
}

func (p *Plan) harmfulPadding(padded *Range) error {
	// An array of the group's own that is too small is the real fault, whatever the global size.
	o := &p.checker.Check(launchOf(padded)).Overrun
	if o.Array != nil && o.Array.Kind != access.IDType && !o.Array.Global && !p.IsUnchecked() {
		return p.refuseOverrun(o)
	}
	return p.cannotPad(padded, "the added work-items might store something or leave an array")
}

func (p *Plan) cannotPad(padded *Range, why string) error {
	dims := padded.Dims
	return p.Errorf("the local size %v doesn't divide the global size %v, which isn't rounded up to %s, since %s; pass an ocl.LocalSize that does, or that ocl.GlobalSize if the kernel is written for it",
		firstOf(padded.Local, dims), firstOf(p.Whole.Global, dims), p.formatID(padded.Global), why)
}
