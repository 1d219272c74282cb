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
	*stored = (*stored)[:0]
	for i := a.Index; i < len(p.Args); i++ {
		if i == a.Index || p.Args[i].AliasOf == a {
			*stored = p.checker.Stored(*stored, launchOf(&p.Whole), i)
		}
	}
	r.Replaced = stored.Has(0, int64(a.Size))
	if !r.Replaced && len(*stored) > 0 {
		r.Stored = stored
	}
}
