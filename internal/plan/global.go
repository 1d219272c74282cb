package plan

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
)

// settleGlobal sets the global size and offset.
func (p *Plan) settleGlobal() error {
	if p.given[GlobalSize].given {
		return p.takeGlobal()
	}
	if p.checker != nil && !p.given[GlobalOffset].given && p.Sig.Usage.Dims != [3]bool{} {
		return p.inferFromRecord()
	}
	if err := p.inferGlobal(); err != nil {
		return err
	}
	return p.checkLengths()
}

// takeGlobal takes the size and offset that the call gives.
func (p *Plan) takeGlobal() (err error) {
	global, offset, info := p.given[GlobalSize], &p.given[GlobalOffset], p.Device.Info
	if global.over {
		if global, err = p.fitOver(global); err != nil {
			return err
		}
	}
	p.start(GlobalGiven, global.dims)
	p.Whole.Offset = offset.n
	copy(p.Whole.Global[:], global.n[:global.dims])
	switch {
	case offset.given && offset.dims != global.dims:
		return p.Errorf("ocl.GlobalOffset %v and ocl.GlobalSize %v differ in their dimensions", *offset, global)
	case offset.n != [3]int{} && info.OpenCL < 110:
		return p.Errorf("ocl.GlobalOffset needs OpenCL 1.1, which %s lacks: %w", info.Name, errors.ErrUnsupported)
	case !p.Device.Traits.TakesOffset(max(offset.n[0], offset.n[1], offset.n[2])):
		return p.Errorf("%s keeps only %d bits of ocl.GlobalOffset %v; pass the offset as an argument", info.Name, p.Device.Traits.OffsetBits, *offset)
	case !p.Whole.countable(info.AddressBits):
		return p.Errorf("ocl.GlobalSize %v, with its offset, is more than %s can count", global, info.Name)
	}
	return nil
}

// countable reports whether r's ids, and the number of its work-items, fit both size_t and Go's int.
func (r *Range) countable(addressBits int) bool {
	limit := uint64(1)<<min(addressBits, 62) - 1
	total := uint64(1)
	for d, n := range r.Global {
		overflow, product := bits.Mul64(total, uint64(n))
		if overflow != 0 || product > limit || uint64(n)+uint64(r.Offset[d]) > limit {
			return false
		}
		total = product
	}
	return true
}

// inferGlobal tries the rules that need no record of the kernel's accesses.
func (p *Plan) inferGlobal() error {
	usage := &p.Sig.Usage
	switch {
	case p.given[GlobalOffset].given:
		return p.cannotInfer("the launch has an offset", "n")
	case !usage.Known:
		return p.cannotInfer("the kernel can't be analysed ("+usage.Why+")", "n")
	case usage.Dims[2]:
		return p.cannotInfer("the kernel uses dimension 2", "width, height, depth")
	case usage.Dims[1]:
		return p.cannotInfer("the kernel uses dimension 1", "width, height")
	case !usage.Dims[0]:
		p.start(GlobalOnce, 1)
		return nil
	}
	for i := len(p.Args) - 1; i >= 0; i-- {
		if a := &p.Args[i]; p.givesSize(a) {
			p.start(GlobalByLength, 1)
			p.Whole.Global[0] = a.Count
			return nil
		}
	}
	return p.cannotInfer("no array is indexed by get_global_id(0) alone, and there is no record of the kernel's other accesses"+p.listArrays(), "n")
}

// givesSize reports whether a has one element for each work-item.
func (p *Plan) givesSize(a *Argument) bool {
	if p.caller == Cluster && (!a.IsSplit() || a.Halo != 0) {
		return false
	}
	return a.IsArray() && a.Param.Use.ByID
}

// checkLengths refuses a size that one array gave, and that doesn't suit another.
func (p *Plan) checkLengths() error {
	var first *Argument
	for i := range p.Args {
		a := &p.Args[i]
		switch {
		case !p.givesSize(a):
		case first == nil:
			first = a
		case a.Count != first.Count:
			return p.refuseLength(a, first)
		}
	}
	return nil
}

func (p *Plan) refuseLength(a, first *Argument) error {
	return p.Refuse(a, "it has %d elements, but %s has %d, and both are indexed by id; make them equal, or pass ocl.GlobalSize(n)",
		a.Count, first.Param.Name, first.Count)
}

func (p *Plan) cannotInfer(why, example string) error {
	return p.Errorf("cannot infer the global size: %s; pass ocl.GlobalSize(%s)", why, example)
}

func (p *Plan) listArrays() string {
	var list strings.Builder
	for i := range p.Args {
		if a := &p.Args[i]; a.IsArray() {
			fmt.Fprintf(&list, "; %s is %v, got %s", a.Param.Name, *a.Param, a.describe())
		}
	}
	return list.String()
}
