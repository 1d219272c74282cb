package bounds

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// This file tells where in their arrays a launch's work-items work, which decides what must be moved, and when.
// Its answers are about the latest Check, and count only for the arguments that are Proved there.

// A Span is the bytes of an array from Low up to High. It is empty if both are 0.
type Span struct{ Low, High int64 }

// Len returns the number of bytes.
func (s Span) Len() int64 { return s.High - s.Low }

// Join returns the least span that holds both.
func (s Span) Join(t Span) Span {
	if s.Len() == 0 || t.Len() == 0 {
		return Span{s.Low + t.Low, s.High + t.High}
	}
	return Span{min(s.Low, t.Low), max(s.High, t.High)}
}

// Traffic is what holds of the accesses through one parameter in any launch.
type Traffic struct {
	Reads bool
	// Partial says that some write may leave bytes as they are, as an atomic one may.
	Partial bool
	// Looped says that a work-item may repeat an access. PerItem adds up the widths of all of them.
	Looped  bool
	PerItem int64
}

// Traffic returns that of a parameter.
func (k *Kernel) Traffic(param int) Traffic { return k.traffic[param] }

func (r *record) findTraffic() {
	r.traffic = make([]Traffic, len(r.arrayOf))
	looped := make([]bool, len(r.Scopes))
	for i, s := range r.Scopes[1:] {
		looped[i+1] = s.Loop || looped[s.Parent]
	}
	for _, a := range r.Accesses {
		if array := &r.Arrays[a.Array]; array.Kind == access.Argument {
			t := &r.traffic[array.Param]
			t.Reads, t.Partial = t.Reads || !a.Write || a.Partial, t.Partial || a.Partial
			t.Looped, t.PerItem = t.Looped || looped[a.Scope], t.PerItem+a.Width
		}
	}
}

// Sight is what a kernel could tell of being launched in chunks along one dimension, each at its own offset.
type Sight struct {
	// Grid says that it asks for the size or the offset, and Groups for its group's id.
	Grid, Groups bool
	// Effects says that it changes something besides its arguments, as printf does.
	Effects bool
}

// Sight returns that along a dimension.
func (k *Kernel) Sight(dim int) Sight {
	deps := k.uses | k.Observed
	asksOffset := k.sig.Usage.Grid && k.Observed&access.GeometryDep != 0 ||
		slices.ContainsFunc(k.Nodes, func(n access.Node) bool { return n.Op == access.GlobalOffset })
	effects := slices.ContainsFunc(k.Accesses, func(a access.Access) bool {
		array := &k.Arrays[a.Array]
		return a.Write && (array.Kind == access.Anywhere || array.Kind == access.Declared && array.Global)
	})
	return Sight{Grid: asksOffset || k.sig.Usage.Extent[dim] || deps&(access.GridDep<<dim) != 0, Groups: deps&(access.GroupIDDep<<dim) != 0, Effects: effects}
}

// footprints is an entry's answers to the questions of this file.
type footprints struct {
	covered    []truth // by parameter
	neighbours []Span  // by parameter
	chunks     map[[2]int][]Span
}

func (f *footprints) forget() {
	f.covered, f.neighbours = f.covered[:0], f.neighbours[:0]
	clear(f.chunks)
}

// Overwrites reports whether the launch certainly stores to every byte in a parameter's verdict, and reads none.
func (c *Checker) Overwrites(param int) bool {
	e := c.entry
	f, v := &e.footprints, &e.result.Args[param]
	if c.traffic[param].Reads || !v.Proved || v.High == 0 {
		return false
	}
	for len(f.covered) < len(c.arrayOf) {
		f.covered = append(f.covered, maybe)
	}
	if f.covered[param] == maybe {
		c.lattices = c.Stored(c.lattices[:0], e.launch, param)
		f.covered[param] = no
		if covers(c.lattices, Span{v.Low, v.High}) {
			f.covered[param] = yes
		}
	}
	return f.covered[param] == yes
}

// covers reports whether some lattices together hold a span. It joins those that interleave, and changes them.
func covers(lattices []Lattice, s Span) bool {
	slices.SortFunc(lattices, func(a, b Lattice) int { return cmp.Compare(a.start, b.start) })
	end := s.Low
	for i := range lattices {
		l := &lattices[i]
		for j := i + 1; j < len(lattices) && l.count > 0; j++ {
			if m := &lattices[j]; slices.Equal(m.axes[:m.count], l.axes[:l.count]) && m.start <= l.start+l.width {
				l.width = max(l.width, m.start+m.width-l.start)
				l.join()
			}
		}
		if l.count == 0 && l.start <= end {
			end = max(end, l.start+l.width)
		}
	}
	return end >= s.High
}

// Neighbours is how many work-items SpanOfNeighbours is about: as many as a GPU runs in step.
const Neighbours = 32

// SpanOfNeighbours returns the span of a parameter that some neighbours in the middle of the launch keep to.
func (c *Checker) SpanOfNeighbours(param int) Span {
	f, l := &c.entry.footprints, &c.entry.launch
	if len(f.neighbours) == 0 {
		first := [3]int{l.Global[0] / 2 / Neighbours * Neighbours, l.Global[1] / 2, l.Global[2] / 2}
		f.neighbours = c.appendSpans(f.neighbours, first, [3]int{first[0] + Neighbours, first[1] + 1, first[2] + 1})
	}
	return f.neighbours[param]
}

// Chunks cuts the launch into chunks of step work-items along a dimension. It returns, for one chunk after the
// other, a span for each parameter that holds all the chunk's accesses. The result is read-only.
func (c *Checker) Chunks(dim, step int) []Span {
	const mostKept = 16
	f, l, key := &c.entry.footprints, &c.entry.launch, [2]int{dim, step}
	if spans, ok := f.chunks[key]; ok {
		return spans
	}
	var spans []Span
	for at := 0; at < l.Global[dim]; at += step {
		first, end := [3]int{}, l.Global
		first[dim], end[dim] = at, at+step
		spans = c.appendSpans(spans, first, end)
	}
	if f.chunks == nil || len(f.chunks) == mostKept {
		f.chunks = map[[2]int][]Span{}
	}
	f.chunks[key] = spans
	return spans
}

// appendSpans appends a span for each parameter, for the work-items from first up to end, without the launch's offset.
func (c *Checker) appendSpans(to []Span, first, end [3]int) []Span {
	l, verdicts := c.entry.launch, c.entry.result.Args
	to = append(to, make([]Span, len(verdicts))...)
	spans := to[len(to)-len(verdicts):]
	c.ask(l, false)
	for d := range l.Dims {
		low, high := int64(l.Offset[d]+first[d]), int64(l.Offset[d]+end[d]-1)
		if !c.from(firstID{d, low}) || !c.atMost(c.globalID(d, 0).form, high) {
			return to
		}
	}
	c.walk(0, anyAccess, func(_ int, a *access.Access) {
		array := &c.Arrays[a.Array]
		if array.Kind != access.Argument {
			return
		}
		v, span := &verdicts[array.Param], &spans[array.Param]
		offsets := c.rangeWithin(c.exact(a.Offset), interval{span.Low, span.High - a.Width})
		if offsets = offsets.meet(interval{v.Low, v.High - a.Width}); !offsets.empty() {
			*span = span.Join(Span{offsets.lo, offsets.hi + a.Width})
		}
	})
	return to
}
