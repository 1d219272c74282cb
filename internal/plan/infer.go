package plan

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/bounds"
)

// inferredRules gives the plan's name for each rule of package bounds.
var inferredRules = [...]GlobalRule{
	bounds.ByLength: GlobalByLength, bounds.ByGuards: GlobalByGuards, bounds.ByShapes: GlobalByShapes, bounds.ByStride: GlobalByStride,
}

// The most work-items that a grid-stride loop gets.
const (
	// itemsForComputeUnit fills a GPU's compute unit. More would only wait.
	itemsForComputeUnit = 2048
	// itemsForCPU gives each round a work-item, since a stride would waste a CPU's caches.
	itemsForCPU = 1 << 30
)

// inferFromRecord infers the global size of a kernel that asks for an id, and has a record of its accesses.
func (p *Plan) inferFromRecord() error {
	p.inferred = p.checker.Size(p.sizeRequest())
	size := &p.inferred
	switch {
	case size.Rule == bounds.NoRule:
		return p.noRuleApplies()
	case size.Unserved >= 0:
		return p.refuseSizeZero(&p.Args[size.Unserved])
	}
	p.start(inferredRules[size.Rule], size.Dims)
	p.Whole.Global = size.Global
	if info := p.Device.Info; !p.Whole.countable(info.AddressBits) {
		return p.cannotInfer("the kernel would store in more work-items than "+info.Name+" can count", sizeNames[size.Dims])
	}
	return nil
}

// sizeNames names the numbers of a global size, by its dimensions.
var sizeNames = [...]string{1: "n", 2: "width, height", 3: "width, height, depth"}

func (p *Plan) sizeRequest() bounds.SizeRequest {
	info := p.Device.Info
	r := bounds.SizeRequest{Spread: itemsForCPU}
	if info.Type != "cpu" {
		r.Spread = max(info.ComputeUnits, 1) * itemsForComputeUnit
	}
	// A local size that can't be is refused later, whatever is inferred.
	local, _ := p.askedLocal()
	if min(local[0], local[1], local[2]) > 0 && max(local[0], local[1], local[2]) <= info.MaxWorkGroupSize {
		r.Local = local
	}
	return r
}

func (p *Plan) noRuleApplies() error {
	size := &p.inferred
	if size.Other >= 0 {
		return p.refuseLength(&p.Args[size.Other], &p.Args[size.First])
	}
	if local, rule := p.askedLocal(); rule == LocalLeftToDriver && !p.anyLocalWillDo() {
		return p.localNeeded()
	} else if rule == LocalGiven {
		p.start(GlobalGiven, p.given[LocalSize].dims)
		if err := p.checkLocalFits(local); err != nil {
			return err
		}
	}
	why := "no guard ends the kernel's stores, and no one size makes them fill its arrays"
	if size.Dims > 1 {
		why = fmt.Sprintf("the kernel uses dimension %d, no guard ends its stores, and no one size makes them fill its arrays", size.Dims-1)
	}
	return p.cannotInfer(why+p.listArrays(), sizeNames[size.Dims])
}

// refuseSizeZero blames the empty array that leaves another's elements without a work-item.
func (p *Plan) refuseSizeZero(unserved *Argument) error {
	const remedy = "give it its length first, as with make, or pass ocl.GlobalSize(0) to run nothing"
	for i := range p.Args {
		if a := &p.Args[i]; a.IsArray() && a.Size == 0 && !a.Param.Use.Unused {
			return p.Refuse(a, "it is empty, so no work-item would run, but %s has %d elements; %s", unserved.Param.Name, unserved.Count, remedy)
		}
	}
	return p.cannotInfer("the arrays are too short for one work-item's stores"+p.listArrays(), sizeNames[p.inferred.Dims])
}

// inferredWhy says which rule gave the global size.
func (p *Plan) inferredWhy() string {
	switch p.GlobalRule {
	case GlobalOnce:
		return "the kernel never asks for its id, so it runs once"
	case GlobalByGuards:
		return "from the kernel's guards: no work-item past it stores anything"
	case GlobalByShapes:
		return "from the shapes: at this size the kernel's stores fill their arrays"
	case GlobalByStride:
		return "one that suits the device, since the kernel is a grid-stride loop"
	}
	length := p.Whole.Global[0]
	if p.IsPadded() {
		length = p.Unpadded[0]
	}
	var names []string
	for i := range p.Args {
		if a := &p.Args[i]; p.givesSize(a) && a.Count == length {
			names = append(names, a.Param.Name)
		}
	}
	return "the length of the arrays that are indexed by id: " + strings.Join(names, ", ")
}
