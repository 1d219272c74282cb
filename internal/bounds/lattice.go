package bounds

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// A Lattice is a set of bytes of an array: runs of one width, at a start plus any sum of multiples of its steps.
type Lattice struct {
	array        int32
	imageAxis    uint8
	start, width int64
	axes         [6]axis // by rising step; the rest are zero
	count        int
}

type axis struct {
	step  int64
	count int64 // 0 if it is still to be found
	slot  int   // then the id that counts it,
	first int64 // and that id's least value
}

// lattice returns the bytes that an access touches, if it certainly touches them all: every point of the slots'
// ranges gets to it, and its offset is linear in them.
func (s *solver) lattice(a *access.Access) (l Lattice, ok bool) {
	offset := s.exact(a.Offset)
	if s.inexact || int(offset.count) > len(l.axes) {
		return l, false
	}
	l = Lattice{array: a.Array, imageAxis: a.Axis, start: offset.constant, width: a.Width}
	for _, t := range s.termsOf(offset.form) {
		slot, r := slices.Index(s.slots[:counterSlots+s.loops], t.v), s.vars[t.v].interval
		next := axis{step: t.coef, count: r.hi - r.lo + 1}
		switch {
		case slot < 0 || r.hi >= infinite && slot >= localSlots:
			return l, false
		case r.hi >= infinite:
			next = axis{t.coef, 0, slot, r.lo}
		}
		l.start = clamp(l.start + product(t.coef, r.lo))
		if !isExact(l.start) {
			return l, false
		}
		if next.count != 1 {
			l.axes[l.count] = next
			l.count++
		}
	}
	return l, true
}

// order makes the steps of known axes positive, and sorts all by their steps. Of two equal ones, the unknown
// or the earlier comes first.
func (l *Lattice) order() {
	for i := range l.count {
		if a := &l.axes[i]; a.step < 0 && a.count > 0 {
			l.start, a.step = clamp(l.start+product(a.step, a.count-1)), -a.step
		}
	}
	slices.SortStableFunc(l.axes[:l.count], func(a, b axis) int { return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.count, b.count)) })
}

// join makes one run of those that touch each other. The axes must be ordered, and known.
func (l *Lattice) join() {
	for l.count > 0 && l.axes[0].step <= l.width {
		l.width = clamp(l.width + product(l.axes[0].step, l.axes[0].count-1))
		l.count = copy(l.axes[:], l.axes[1:l.count])
	}
}

// Has reports whether the bytes from an offset on certainly lie in the lattice.
func (l *Lattice) Has(offset, size int64) bool {
	offset -= l.start
	for i := l.count - 1; i >= 0 && offset >= 0; i-- {
		a := &l.axes[i]
		offset -= min(offset/a.step, a.count-1) * a.step
	}
	return offset >= 0 && offset+size <= l.width
}

// Stored appends the bytes of an argument that a launch with the bound arguments certainly stores to. It may
// store to others too.
func (c *Checker) Stored(to []Lattice, l Launch, param int) []Lattice {
	if min(l.Global[0], l.Global[1], l.Global[2]) == 0 || l.Short != [3]int{} {
		return to
	}
	if c.Strided && l.Offset == [3]int{} { // any size stores the same, and this one keeps the loops' bounds plain
		l.Global, l.Local = [3]int{1, 1, 1}, [3]int{1, 1, 1}
	}
	c.ask(l, false)
	c.walk(0, stores, func(_ int, a *access.Access) {
		if a.Array != c.arrayOf[param] || a.Partial || c.Arrays[a.Array].Kind != access.Argument {
			return
		}
		if stored, ok := c.lattice(a); ok {
			stored.order()
			stored.join()
			to = append(to, stored)
		}
	})
	return to
}
