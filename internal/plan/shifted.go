package plan

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A driver can pass a part of a buffer only if that starts at a multiple of its BaseAlign. For any other part without
// gaps, the kernel's Windowed copy gets the whole buffer, and shifts its pointer. Where that can't be, the part is Duplicated.

// shiftParts makes Shifted those Duplicated parts that can be.
func (p *Plan) shiftParts() {
	for i := range p.Args {
		if a := &p.Args[i]; p.mayShift(a) && p.canRunShifted() {
			a.Route.Way, a.Route.Upload, a.Route.Download = Shifted, false, false
			p.Shifts = true
		}
	}
	if !p.Shifts {
		return
	}
	p.MovesResident = false
	for i := range p.Args {
		a := &p.Args[i]
		p.MovesResident = p.MovesResident || a.Kind == ResidentArray && (a.Route.Way == Duplicated || a.Image != nil || a.IsOut())
	}
	p.Prepares = p.HostArrays || p.MovesResident
}

func (p *Plan) mayShift(a *Argument) bool {
	part := a.Part()
	if part == nil || a.Route.Way != Duplicated || a.Size == 0 || !part.Contiguous() {
		return false
	}
	for i := a.Index; i < len(p.Args); i++ {
		name := &p.Args[i]
		if name != a && name.AliasOf != a {
			continue
		}
		if name.Param.Space != sig.Global || name.needsDuplicate() || name.mayReadWriteOnly || a.Start()%p.assumedAlignment(name) != 0 {
			return false
		}
	}
	return true
}

// Start returns the byte of its allocation at which a resident array starts.
func (a *Argument) Start() int { return a.memory.inAllocation().Offset }

// assumedAlignment returns the most that the kernel's accesses may assume of a's address.
func (p *Plan) assumedAlignment(a *Argument) int {
	if p.Record == nil {
		return p.Device.Info.BaseAlign
	}
	widest := int64(max(a.Param.Type.Elem.Align, 1))
	for i, array := range p.Record.Arrays {
		if array.Kind != access.Argument || array.Param != a.Index {
			continue
		}
		if array.Lost || array.Align < 1 {
			return p.Device.Info.BaseAlign
		}
		widest = max(widest, array.Align)
		for _, use := range p.Record.Accesses {
			if int(use.Array) == i && use.Width != int64(a.Param.Type.Elem.Size) {
				widest = max(widest, use.Width) // it may go through a cast
			}
		}
	}
	return 1 << bits.Len64(uint64(min(widest, int64(p.Device.Info.BaseAlign))-1))
}

// canRunShifted reports whether the Windowed copy does what the kernel would.
func (p *Plan) canRunShifted() bool {
	switch {
	case p.Windowed == nil || p.Empty() || p.MayFind() || p.Stream.Chunks > 0:
		return false
	case p.HasVariables || p.Sig.MayEnqueue():
		return false
	case p.Whole.Offset != [3]int{} && (!p.Sig.Usage.Known || p.Sig.Usage.Group): // the copy counts its groups from the offset
		return false
	}
	return p.Windowed.Build(p.HasLargeGroups()) == nil
}
