package oracle

import (
	"fmt"
	"math"

	"github.com/oclrun/oclrun/internal/bounds"
)

// A call is a kernel's arguments.
type call struct {
	sizes   []int64 // of the arrays, in bytes
	null    *array
	scalars []int64
}

func (c *call) String() string {
	text := fmt.Sprintf("bytes %v, scalars %v", c.sizes, c.scalars)
	if c.null != nil {
		text += ", null " + c.null.name
	}
	return text
}

func (c *call) sizeOf(a *array) int64 {
	if a.param < 0 {
		return a.length * a.elemSize()
	}
	return c.sizes[a.param]
}

func (c *call) isOutside(t touch) bool { return t.offset < 0 || t.offset > c.sizeOf(t.array)-t.width }

// overruns reports whether a trace leaves an array, or loses an id.
func (c *call) overruns(t *trace) bool {
	for _, touch := range t.touches {
		if c.isOutside(touch) {
			return true
		}
	}
	return t.lostID
}

// launch returns a geometry of at most a few hundred work-items, with a local size.
func (g *generator) launch() bounds.Launch {
	l := bounds.Launch{Dims: g.dims, Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}}
	for d := range g.dims {
		l.Local[d] = 1 + g.IntN([...]int{1: 8, 2: 4, 3: 2}[g.dims])
		l.Global[d] = l.Local[d] * (1 + g.IntN([...]int{1: 8, 2: 3, 3: 3}[g.dims]))
		switch {
		case g.chance(g.wildness):
			l.Offset[d] = pick(g, 1<<7, 1<<8, 1<<15, 1<<16, 1<<24, 1<<31, 1<<32) - g.IntN(2*l.Global[d])
		case g.chance(10):
			l.Offset[d] = g.IntN(6)
		}
		l.Offset[d] = max(l.Offset[d], 0)
	}
	if g.dims == 1 && g.chance(4) {
		l.Global[0] = l.Local[0] * (40 + g.IntN(40))
	}
	return l
}

// scalar returns a value for the ith, which is often near the launch's size.
func (g *generator) scalar(i int, l bounds.Launch) int64 {
	v := 1 + g.Int64N(12)
	switch {
	case g.chance(g.wildness/2 + 1):
		v = pick[int64](g, math.MaxInt8, math.MaxUint8, math.MaxInt16, math.MaxUint16, 1<<23, math.MaxInt32, math.MaxUint32, math.MaxInt64, 1<<62, 1<<60)
		v = (v + g.Int64N(5) - 2) * pick[int64](g, 1, 1, 1, -1)
	case g.chance(g.wildness/2 + 4):
		v = -g.Int64N(6)
	case i < g.dims && g.chance(75):
		v = int64(l.Global[i] + pick(g, 0, 0, 0, 0, -1, -2, 1))
	case g.chance(3):
		v = 60 + g.Int64N(200)
	}
	return g.scalars[i].t.convert(v)
}

// fit gives the arrays sizes that are just enough for a trace, or else a little off.
func (g *generator) fit(c *call, t *trace) {
	const most = 1 << 36
	clear(c.sizes)
	for _, touch := range t.touches {
		if a := touch.array; a.param >= 0 && a != c.null && touch.offset < most {
			c.sizes[a.param] = max(c.sizes[a.param], (touch.offset+touch.width+a.elemSize()-1)/a.elemSize()*a.elemSize())
		}
	}
	for i, a := range g.arrays {
		switch n := g.IntN(20); {
		case a == c.null:
		case n < 3:
			c.sizes[i] = max(c.sizes[i]-a.elemSize(), 0)
		case n < 4:
			c.sizes[i] = g.Int64N(100) * a.elemSize()
		case n < 8:
			c.sizes[i] += pick[int64](g, 1, 2, 7, 1000) * a.elemSize()
		}
	}
}
