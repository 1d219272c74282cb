package plan

import "github.com/oclrun/oclrun/internal/bounds"

// Stored is the bytes of an array that a launch certainly stores to. It may store to others too.
type Stored []bounds.Lattice

// Has reports whether all of size bytes from an offset on are certainly stored to.
func (s *Stored) Has(offset, size int64) bool {
	for i := range *s {
		if (*s)[i].Has(offset, size) {
			return true
		}
	}
	return false
}

// findStored tells a converted array's results from the old numbers that they may happen to equal.
func (p *Plan) findStored(a *Argument) {
	r := &a.Route
	if p.checker == nil || a.Kind != HostArray || !a.Codec.Converts || !r.Download || r.Replaced {
		return
	}
	if p.stored == nil {
		p.stored = make([]Stored, len(p.Args))
	}
	stored := &p.stored[a.Index]
	*stored = p.appendStored((*stored)[:0], p.checker, p.wholeLaunch(), a)
	r.Replaced = stored.Has(0, int64(a.Size))
	if !r.Replaced && len(*stored) > 0 {
		r.Stored = stored
	}
}

// appendStored appends what a launch stores to a, under any of its names.
func (p *Plan) appendStored(to Stored, c *bounds.Checker, l bounds.Launch, a *Argument) Stored {
	for i := a.Index; i < len(p.Args); i++ {
		if i == a.Index || p.Args[i].AliasOf == a {
			to = c.Stored(to, l, i)
		}
	}
	return to
}

// StoredInPart returns what some of a cut's bands store to their own rows of a. It follows ProveCut, and is safe
// for concurrent use.
func (p *Plan) StoredInPart(cut *bounds.Cut, first, bands int, a *Argument) Stored {
	if p.checker == nil {
		return nil
	}
	c := p.bounds.NewChecker()
	launch, _ := p.bindPart(c, cut, part{first, bands})
	return p.appendStored(nil, c, launch, a)
}
