package plan

import (
	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A kernel that works on mapped memory needs no transfer, but each of its accesses crosses the link. So that suits
// the arrays whose elements are touched about once, by neighbouring work-items.

// tinyTraffic is the bytes of accesses that take less time than one transfer, whatever their pattern.
const tinyTraffic = 16 << 10

// mapArrays sends the copied arrays that suit it through mapped memory, unless together they are too large.
func (p *Plan) mapArrays() {
	if !p.Device.Traits.MapsHostMemory || p.Device.MemoryCapped || p.Empty() || p.Device.Memory.MappingFailed() {
		return
	}
	if p.caller == Started || p.IsUneven() { // its kernel's time must not hold the transfers
		return
	}
	room := p.Device.Sizes.MapUpTo
	if p.Stream.Chunks > 0 { // several threads copy
		room = p.Device.Sizes.MapStreamedUpTo
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.Route.Way == Copied {
			room -= int64(a.Size)
		}
	}
	if room < 0 {
		return
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.Route.Way == Copied && p.suitsMapping(a) {
			a.Route.Way, a.Route.Staged = Mapped, false
		}
	}
}

func (p *Plan) suitsMapping(a *Argument) bool {
	touched, proved := p.touched(a)
	if !proved || touched.Len() == 0 {
		return false
	}
	var perItem int64
	dense := true
	for i := a.Index; i < len(p.Args); i++ {
		name := &p.Args[i]
		if name != a && name.AliasOf != a {
			continue
		}
		t := p.bounds.Traffic(i)
		if t.Partial || t.Looped || name.Param.Space != sig.Global {
			return false
		}
		perItem += t.PerItem
		dense = dense && (name.Param.Use.ByID || p.checker.SpanOfNeighbours(i).Len() <= 2*bounds.Neighbours*t.PerItem)
	}
	traffic := float64(perItem) * p.workItems()
	return traffic <= tinyTraffic || dense && traffic <= 3*float64(touched.Len())
}

// workItems returns their number, which may not fit an int.
func (p *Plan) workItems() float64 {
	return float64(p.Whole.Global[0]) * float64(p.Whole.Global[1]) * float64(p.Whole.Global[2])
}
