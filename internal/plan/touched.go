package plan

import "github.com/oclrun/oclrun/internal/bounds"

// touched returns the bytes of a that the launch may touch under any of its names, if that is proved.
func (p *Plan) touched(a *Argument) (s bounds.Span, proved bool) {
	if p.checker == nil {
		return s, false
	}
	for i := a.Index; i < len(p.Args); i++ {
		if v := &p.verdicts[i]; i == a.Index || p.Args[i].AliasOf == a {
			if !v.Proved {
				return bounds.Span{}, false
			}
			s = s.Join(bounds.Span{Low: v.Low, High: v.High})
		}
	}
	return s, true
}

// wholeElements widens some bytes of a host array to those of its Go elements.
func (a *Argument) wholeElements(s bounds.Span) bounds.Span {
	size := int64(max(a.Codec.DeviceSize, 1))
	return bounds.Span{Low: s.Low / size * size, High: (s.High + size - 1) / size * size}
}

// Moved returns the bytes of a host array that travel.
func (a *Argument) Moved() bounds.Span {
	return bounds.Span{Low: int64(a.Route.Skip * a.Codec.DeviceSize), High: int64(a.Size - a.Route.Drop*a.Codec.DeviceSize)}
}

// moveOnlyTouched leaves out of a copied array's transfers the ends that the launch doesn't touch, and the upload
// if it overwrites the rest.
func (p *Plan) moveOnlyTouched(a *Argument, d *demand) {
	r := &a.Route
	if r.Replaced && !r.Zero || a.Size == 0 {
		return
	}
	exact, proved := p.touched(a)
	if !proved {
		return
	}
	moved := a.wholeElements(exact)
	overwritten := moved == exact && !d.aliased && p.checker.Overwrites(a.Index) && !hasGaps(a.Param.Type.Elem)
	switch {
	case a.IsOut(): // the rest must become zeros
		r.Zero = !overwritten || moved.Len() < int64(a.Size)
		return
	case overwritten:
		r.Upload, r.Replaced, r.Stored = false, true, nil
	case r.Upload && a.Codec.Converts: // a number that doesn't fit is refused wherever it stands
		return
	}
	r.Skip, r.Drop = int(moved.Low)/a.Codec.DeviceSize, (a.Size-int(moved.High))/a.Codec.DeviceSize
	if moved.Len() == 0 {
		r.Upload, r.Download = false, false
	}
}
