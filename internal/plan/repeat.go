package plan

// A simulation launches a kernel on the same buffers again and again. So the
// plan of a call with only buffers and values can be kept, and the next call, if
// it has the same buffers and options, only puts its values in. That is sound
// because no later stage of planning depends on a value.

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

// Repeat reports whether args make the call that p kept. If so, p is their
// plan, and only the content of each Argument.Bytes has changed.
func (p *Plan) Repeat(args []any) bool {
	if p.state != kept {
		return false
	}
	var given givenSizes
	n := 0
	for _, v := range args {
		if o := p.Face.asOption(v); o != nil {
			if o.kind == after || !o.given || given[o.kind].given {
				return false
			}
			given[o.kind] = o.sizes
			continue
		}
		if n == len(p.Args) || !p.repeatArgument(&p.Args[n], v) {
			return false
		}
		n++
	}
	return n == len(p.Args) && given == p.given
}

func (p *Plan) repeatArgument(a *Argument, v any) bool {
	if a.Kind == LocalMemory {
		again := p.Face.asArg(v)
		return again != nil && again.wrap == localMem && again.local == a.local
	}
	if a.wrap != 0 {
		return false
	}
	a.value = v
	switch a.Kind {
	case ResidentArray:
		r, _ := p.Device.Memory.Resident(v) // with an error it is nil, and Make reports that
		return r == a.Resident
	case ByValue:
		_, isPlaceholder := v.(Placeholder)
		return v != nil && !isPlaceholder && p.bindValue(a) == nil
	}
	return false
}
