package plan

import "github.com/oclrun/oclrun/internal/clc/sig"

// checkBounds refuses a launch that certainly leaves an array, or local memory.
func (p *Plan) checkBounds() error {
	if p.Empty() {
		return nil
	}
	if info := p.Device.Info; int64(p.LocalMemory) > info.LocalMemory { // a driver may abort on this
		return p.Errorf("the kernel declares %d bytes of local memory, but %s has %d; make its __local arrays smaller", p.LocalMemory, info.Name, info.LocalMemory)
	}
	end := p.endOfIDs()
	if bits := p.Sig.Usage.IDBits; bits > 0 && bits < 63 && end > 1<<bits {
		return p.Errorf("the kernel keeps its id in %d bits, too few for %d work-items; use size_t", bits, end)
	}
	for i := range p.Args {
		a := &p.Args[i]
		switch {
		case !a.IsArray() || a.Image != nil:
		case a.Param.Use.Always && end > a.Count:
			return p.Refuse(a, "it has %d elements, but work-items up to %d index it; pass a longer one, or a smaller ocl.GlobalSize", a.Count, end-1)
		case a.IsMatrix && a.Count == 0 && a.Stores && a.Changes:
			return p.Refuse(a, "the matrix is empty; give it its size first, as with mat.NewDense")
		}
	}
	return nil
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

// Bounds returns the verdict on a. The ids fit their variable, or checkBounds would have refused them.
func (p *Plan) Bounds(a *Argument) Bounds {
	use := &a.Param.Use
	switch {
	case !p.Sig.Usage.Known:
		return Bounds{}
	case use.Unused:
		return Bounds{Proved: true}
	case !use.ByID || a.Param.Type.Kind != sig.Pointer:
		return Bounds{}
	case p.Empty():
		return Bounds{Proved: true}
	case holdsArray(a.Param.Type.Elem): // p[id].member[j] is by id, whatever j is
		return Bounds{}
	case p.endOfIDs() > a.Count:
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
	if !a.Param.Use.Overwritten || p.Empty() {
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
