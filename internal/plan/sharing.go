package plan

import "github.com/oclrun/oclrun/internal/layout"

// checkSharing finds arguments that share memory. The same array in the same
// form becomes one buffer, as it would be in C; any other sharing with an
// argument that receives results is an error.
func (p *Plan) checkSharing() error {
	for i := 1; i < len(p.Args); i++ {
		a := &p.Args[i]
		if !a.IsArray() {
			continue
		}
		for j := range i {
			if earlier := &p.Args[j]; a.overlaps(earlier) {
				if err := p.share(a, earlier); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// overlaps reports whether the array a has a byte in common with b.
func (a *Argument) overlaps(b *Argument) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind == ResidentArray:
		return a.memory.overlaps(&b.memory)
	case a.IsOpaque() || b.IsOpaque(): // each is copied before anything is stored
		return false
	}
	return a.Host.Overlaps(&b.Host)
}

func (d *Description) overlaps(e *Description) bool {
	if d.Allocation != e.Allocation {
		return false
	}
	p, q := d.inAllocation(), e.inAllocation()
	return p.Overlaps(&q)
}

// inAllocation returns the bytes that the kernel sees, as a part of the whole allocation.
func (d *Description) inAllocation() layout.Part {
	if d.Part == nil {
		return layout.Part{Offset: d.Offset, View: layout.Flat(nil, d.Size, 1)}
	}
	return layout.Part{Offset: d.Offset + d.Part.Offset, View: d.Part.View}
}

// sameForm reports whether one buffer can serve for two arrays that overlap.
func (a *Argument) sameForm(b *Argument) bool {
	switch {
	case a.wrap != b.wrap, a.Halo != b.Halo:
		return false
	case a.Image != nil, b.Image != nil:
		return false
	case a.Kind == ResidentArray:
		return a.memory.inAllocation() == b.memory.inAllocation()
	}
	return a.Host.Equal(b.Host) && a.Codec.Equal(b.Codec)
}

// share settles what becomes of two arrays that overlap.
func (p *Plan) share(a, earlier *Argument) error {
	same := a.sameForm(earlier)
	restrict := a.Param.Restrict || earlier.Param.Restrict
	switch {
	case same && !restrict:
		if a.AliasOf == nil {
			a.AliasOf = earlier
		}
		return nil
	case !a.getsResults() && !earlier.getsResults():
		a.overlapsInput, earlier.overlapsInput = true, true
		return nil
	case same:
		return p.Refuse(a, "it is the same array as argument %d (%s), which restrict forbids; pass a copy, or drop restrict",
			earlier.Index+1, earlier.Param.Name)
	}
	return p.Refuse(a, "it overlaps argument %d (%s), a %s, and one of them receives results; pass a copy, or the very same array in the same form",
		earlier.Index+1, earlier.Param.Name, earlier.describe())
}
