package plan

import "github.com/oclrun/oclrun/internal/bounds"

// A simulation launches a kernel on the same buffers again and again, perhaps
// swapping them. So the plan of a call with only buffers and values can be kept,
// and the next call, if it has like buffers and the same options, only puts
// those and its values in. That is sound because no stage after binding depends
// on which buffer it is, unless two share memory, and because the two that depend
// on values, the global size and the bounds, are asked again.

// state is how far a Plan has come.
type state uint8

const (
	empty state = iota
	begun
	made
	kept
)

// Keep ends a plan's use. If the next call may repeat it, Keep forgets only the
// caller's objects, which may become garbage; otherwise it resets the plan.
func (p *Plan) Keep() (repeatable bool) {
	if p.state < made || p.Prepares || len(p.After) > 0 {
		p.Reset()
		return false
	}
	for i := range p.Args {
		p.Args[i].value, p.Args[i].Given = nil, nil
	}
	p.state = kept
	return true
}

// A Likeness says how a call compares with the one whose plan was kept.
type Likeness uint8

// The likenesses. Unless the call is Different, the plan is now its own.
const (
	Different    Likeness = iota // it needs Make
	OtherValues                  // at most the content of each Argument.Bytes has changed
	OtherBuffers                 // so has some Argument.Resident
)

// Repeat makes the kept plan that of args, if they are like those that it was made for.
func (p *Plan) Repeat(args []any) Likeness {
	if p.state != kept {
		return Different
	}
	var given givenSizes
	likeness, n := OtherValues, 0
	for _, v := range args {
		if o := p.Face.asOption(v); o != nil {
			if o.kind == after || !o.given || given[o.kind].given {
				return Different
			}
			given[o.kind] = o.sizes
			continue
		}
		if n == len(p.Args) {
			return Different
		}
		this := p.repeatArgument(&p.Args[n], v)
		if this == Different {
			return Different
		}
		likeness = max(likeness, this)
		n++
	}
	if n < len(p.Args) || given != p.given {
		return Different
	}
	if likeness == OtherBuffers && (p.Shifts || p.hasSharing()) || !p.holdsForNewValues() {
		return Different
	}
	return likeness
}

// holdsForNewValues reports whether the geometry stands, and stays in bounds, now that the scalars may have changed.
func (p *Plan) holdsForNewValues() bool {
	switch {
	case p.checker == nil || p.checker.BindValues():
		return true
	case p.GlobalRule >= GlobalByLength && p.checker.Size(p.sizeRequest()) != p.inferred:
		return false
	case p.IsUneven(): // with other values it may be padded
		return false
	case p.IsPadded() && p.checker.CanPad(launchOf(&p.Whole), p.Unpadded) != bounds.Harmless:
		return false
	}
	return p.checkAccesses() == nil && (p.Checking == NotChecked || p.allProved)
}

func (p *Plan) repeatArgument(a *Argument, v any) Likeness {
	same := false
	switch {
	case a.Kind == LocalMemory:
		again := p.Face.asArg(v)
		same = again != nil && again.wrap == localMem && again.local == a.local
	case a.Kind == NullPointer:
		again := p.Face.asArg(v)
		same = again != nil && again.wrap == null
	case a.wrap != 0:
	case a.Kind == ResidentArray:
		a.value = v
		return p.repeatResident(a)
	case a.Kind == ByValue:
		a.value = v
		_, isPlaceholder := v.(Placeholder)
		same = v != nil && !isPlaceholder && p.bindValue(a) == nil
	}
	if same {
		return OtherValues
	}
	return Different
}

func (p *Plan) repeatResident(a *Argument) Likeness {
	r, _ := p.Device.Memory.Resident(a.value) // with an error it is nil, and Make reports that
	if r == a.Resident {
		return OtherValues
	}
	if r == nil || a.Image != nil || a.Part() != nil {
		return Different
	}
	m := &a.memory
	elem, readOnly, writeOnly := m.Elem, m.ReadOnly, m.WriteOnly
	r.Describe(m)
	if m.Device != p.Device.Info || m.Size != a.Size || m.Part != nil || m.Elem != elem || m.ReadOnly != readOnly || m.WriteOnly != writeOnly {
		return Different
	}
	a.Resident = r
	return OtherBuffers
}

// hasSharing reports whether two arrays shared memory when the plan was made, or do now.
func (p *Plan) hasSharing() bool {
	for i := range p.Args {
		a := &p.Args[i]
		if a.AliasOf != nil || a.overlapsInput {
			return true
		}
		for j := range i {
			if a.IsArray() && a.overlaps(&p.Args[j]) {
				return true
			}
		}
	}
	return false
}
