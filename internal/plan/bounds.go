package plan

import (
	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// bindChecker gives the checker the call's arguments.
func (p *Plan) bindChecker() {
	if p.checker == nil {
		return
	}
	for i := range p.Args {
		a := &p.Args[i]
		p.facts[i] = bounds.Arg{Bytes: a.Bytes, Size: int64(a.Size), Null: a.Kind == NullPointer}
		if a.Image != nil {
			p.facts[i].Image = a.Image.Size
		}
	}
	p.checker.Bind(p.facts)
}

// launchOf returns r as package bounds has it.
func launchOf(r *Range) bounds.Launch {
	l := bounds.Launch{Dims: r.Dims, Global: r.Global, Offset: r.Offset}
	if r.Local[0] > 0 && r.Global[0]%r.Local[0] == 0 { // with a tail, the kernel can't tell its groups
		l.Local = r.Local
	}
	return l
}

// wholeLaunch returns the launch as package bounds has it.
func (p *Plan) wholeLaunch() bounds.Launch {
	l := launchOf(&p.Whole)
	if p.IsUneven() {
		l.Local = p.Whole.Local
		for d, n := range l.Local {
			l.Short[d] = (n - l.Global[d]%n) % n
			l.Global[d] += l.Short[d]
		}
	}
	return l
}

// checkBounds refuses a launch that certainly leaves an array, or local memory.
func (p *Plan) checkBounds() error {
	if info := p.Device.Info; !p.Empty() && int64(p.LocalMemory) > info.LocalMemory { // a driver may abort on this
		return p.Errorf("the kernel declares %d bytes of local memory, but %s has %d; make its __local arrays smaller", p.LocalMemory, info.Name, info.LocalMemory)
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.IsMatrix && a.Count == 0 && a.Stores && a.Changes && !p.Empty() {
			return p.Refuse(a, "the matrix is empty; give it its size first, as with mat.NewDense")
		}
	}
	return p.checkAccesses()
}

// checkAccesses is the part of checkBounds that depends on the scalars.
func (p *Plan) checkAccesses() error {
	if p.checker != nil {
		result := p.checker.Check(p.wholeLaunch())
		p.verdicts, p.allProved = result.Args, result.AllProved
		if result.Overrun.Array != nil && !p.IsUnchecked() {
			return p.refuseOverrun(&result.Overrun)
		}
	}
	if p.Empty() || p.IsUnchecked() || p.IsUneven() && p.checker != nil { // a signature takes all groups to be alike
		return nil
	}
	return p.checkUses()
}

// checkUses refuses what the signature alone shows to be wrong. That is all there is for a kernel without a record.
func (p *Plan) checkUses() error {
	end := p.endOfIDs()
	if !p.idsFit() {
		return p.Errorf("the kernel keeps its id in %d bits, too few for %d work-items; use size_t", p.Sig.Usage.IDBits, end)
	}
	for i := range p.Args {
		a := &p.Args[i]
		switch step := a.constantStride(); {
		case p.checker != nil && p.verdicts[i].Proved:
		case a.Kind == NullPointer && a.Param.Use.Always:
			return p.refuseNull(a)
		case !a.IsArray() || a.Image != nil:
		case a.Param.Use.Always && end > a.Count:
			return p.Refuse(a, "it has %d elements, but work-items up to %d index it; pass a longer one, or a smaller ocl.GlobalSize", a.Count, end-1)
		case p.GlobalRule == GlobalByLength && !p.IsPadded() && step > 1 && a.Count <= (end-1)*step:
			return p.Refuse(a, "it has %d elements and is indexed by %d times the id, but the other arrays make that run to %d; pass a longer one, or ocl.GlobalSize(n)",
				a.Count, step, end-1)
		}
	}
	return nil
}

// idsFit reports whether the variable that the kernel keeps its id in holds every one.
func (p *Plan) idsFit() bool {
	bits := p.Sig.Usage.IDBits
	return bits == 0 || bits >= 63 || p.endOfIDs() <= 1<<bits
}

// constantStride returns the constant by which every subscript of an array multiplies the id, or 0.
func (a *Argument) constantStride() int {
	s := &a.Param.Use.Strides[0]
	if !a.IsArray() || s.Param != 0 || s.Global != 0 {
		return 0
	}
	return int(s.Times)
}

// endOfIDs returns one more than the last work-item's get_global_id(0).
func (p *Plan) endOfIDs() int { return p.Whole.Offset[0] + p.Whole.Global[0] }

// Bounds is what is known of a launch's accesses through one pointer or image.
type Bounds struct {
	// Proved says that every access lies in the elements from Low up to High,
	// and those in the array.
	Proved    bool
	Low, High int
}

// Bounds returns the verdict on a. An image's is all its pixels.
func (p *Plan) Bounds(a *Argument) Bounds {
	if p.checker == nil {
		return p.boundsByUse(a)
	}
	v := &p.verdicts[a.Index]
	switch {
	case !v.Proved:
		return Bounds{}
	case a.Image != nil:
		return Bounds{Proved: true, High: a.Image.Bytes() / a.Image.Pixel}
	}
	elem := int64(max(a.Param.Type.Elem.Size, 1))
	return Bounds{Proved: true, Low: int(v.Low / elem), High: int((v.High + elem - 1) / elem)}
}

// boundsByUse is Bounds for a kernel without a record.
func (p *Plan) boundsByUse(a *Argument) Bounds {
	use := &a.Param.Use
	switch {
	case !p.Sig.Usage.Known || p.IsUneven():
		return Bounds{}
	case use.Unused:
		return Bounds{Proved: true}
	case !use.ByID || a.Param.Type.Kind != sig.Pointer:
		return Bounds{}
	case p.Empty():
		return Bounds{Proved: true}
	case holdsArray(a.Param.Type.Elem): // p[id].member[j] is by id, whatever j is
		return Bounds{}
	case p.endOfIDs() > a.Count || !p.idsFit():
		return Bounds{}
	}
	return Bounds{Proved: true, Low: p.Whole.Offset[0], High: p.endOfIDs()}
}

// holdsArray reports whether t is an array, or has one among its members.
func holdsArray(t *sig.Type) bool {
	for _, f := range t.Fields {
		if holdsArray(f.Type) {
			return true
		}
	}
	return t.Kind == sig.Array
}

// overwrites reports whether the launch assigns every byte of a before it reads any.
func (p *Plan) overwrites(a *Argument) bool {
	if !a.Param.Use.Overwritten || p.Empty() || p.IsUneven() || !p.idsFit() {
		return false
	}
	everyElement := p.Whole.Offset[0] == 0 && p.Whole.Global[0] == a.Count
	return everyElement && !hasGaps(a.Param.Type.Elem)
}

// hasGaps reports whether assigning a t may leave some of its bytes as they were.
func hasGaps(t *sig.Type) bool {
	covered := t.Size
	switch t.Kind {
	case sig.Vector, sig.Array:
		if hasGaps(t.Elem) {
			return true
		}
		covered = t.Len * t.Elem.Size
	case sig.Struct:
		covered = 0
		for _, f := range t.Fields {
			if hasGaps(f.Type) {
				return true
			}
			covered += f.Type.Size
		}
	case sig.Union:
		return true
	}
	return covered != t.Size
}
