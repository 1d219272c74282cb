package bounds

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// fillShapes finds, for each dimension that the lattices of the unguarded stores run along, the number of ids
// or groups with which they fill their arrays exactly. It is -1 for any other dimension.
func (c *Checker) fillShapes() (counts [3]int64, ok bool) {
	counts = [3]int64{-1, -1, -1}
	all := c.sizing.lattices
	slices.SortStableFunc(all, func(a, b Lattice) int {
		return cmp.Or(cmp.Compare(a.array, b.array), cmp.Compare(a.imageAxis, b.imageAxis))
	})
	for len(all) > 0 {
		n := 1
		for n < len(all) && all[n].array == all[0].array && all[n].imageAxis == all[0].imageAxis {
			n++
		}
		if !c.fillArray(all[:n], &counts) {
			return counts, false
		}
		all = all[n:]
	}
	return counts, true
}

// A piece is the bytes from start up to end.
type piece struct{ start, end int64 }

// fillArray is fillShapes for the lattices of one array. Those that have the first one's axes must fill it.
func (c *Checker) fillArray(lattices []Lattice, counts *[3]int64) bool {
	size := c.sizeOf(&access.Access{Array: lattices[0].array, Axis: lattices[0].imageAxis})
	pieces := c.sizing.pieces[:0]
	for i := range lattices {
		l := &lattices[i]
		if slices.ContainsFunc(l.axes[:l.count], func(a axis) bool { return a.count == 0 && a.step < 0 }) {
			l.mirror(size)
		}
		l.order()
		if l.axes == lattices[0].axes {
			pieces = append(pieces, piece{l.start, l.start + l.width})
		}
	}
	c.sizing.pieces = pieces
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
	axes := lattices[0].axes[:lattices[0].count]
	for i, a := range axes {
		pieces = merged(pieces)
		if a.count == 0 {
			// It runs until it meets the next step, the next piece or the array's end.
			room := size - pieces[0].start
			if i+1 < len(axes) {
				room = min(room, axes[i+1].step)
			}
			if len(pieces) > 1 {
				room = min(room, pieces[1].start-pieces[0].start)
			}
			if !a.fill(room-(pieces[0].end-pieces[0].start), size == 0, counts) {
				return false
			}
		}
		for j := range pieces {
			if size > 0 && pieces[j].end-pieces[j].start < a.step {
				return false
			}
			pieces[j].end = clamp(pieces[j].end + product(a.step, a.count-1))
		}
	}
	pieces = merged(pieces)
	return size == 0 || len(pieces) == 1 && pieces[0] == piece{0, size}
}

// fill sets the count of an unknown axis, whose steps after the first must add up to a distance.
func (a *axis) fill(distance int64, emptyArray bool, counts *[3]int64) bool {
	total := int64(0)
	if !emptyArray {
		if a.step <= 0 || distance < 0 || distance%a.step != 0 {
			return false
		}
		a.count = distance/a.step + 1
		total = a.first + a.count
	}
	if counts[a.slot] >= 0 && counts[a.slot] != total {
		return false
	}
	counts[a.slot] = total
	return true
}

// mirror turns a lattice around, as if its array began at the other end.
func (l *Lattice) mirror(size int64) {
	l.start = size - l.start - l.width
	for i := range l.count {
		l.axes[i].step = -l.axes[i].step
	}
}

// merged joins the sorted pieces that touch.
func merged(pieces []piece) []piece {
	joined := pieces[:1]
	for _, p := range pieces[1:] {
		if last := &joined[len(joined)-1]; p.start <= last.end {
			last.end = max(last.end, p.end)
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}
