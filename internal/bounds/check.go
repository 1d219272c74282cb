package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// A Verdict is what a launch does with one argument.
type Verdict struct {
	// Proved says that every access lies inside it. For an array they then lie in the bytes from Low up to
	// High, which are both 0 if there is none.
	Proved    bool
	Low, High int64
	// Touched and Written say that there may be any access, and any write.
	Touched, Written bool
}

// An Overrun is an access that a work-item certainly makes, outside its array.
type Overrun struct {
	Array *access.Array
	File  string
	Line  int
	Write bool
	// Index and Len count the array's elements, or an image's pixels along Axis.
	Index, Len int64
	Axis       int
	WorkItem   [3]int
	// Overflow says that the arithmetic of the index leaves its type. Index is then the wrapped one, which may
	// lie inside the array.
	Overflow bool
}

// A Result holds the verdicts of a launch.
type Result struct {
	// Args has one for each parameter.
	Args []Verdict
	// AllProved says that no access leaves an array, be it an argument or one that the source declares.
	AllProved bool
	// Overrun is one that was found, unless its Array is nil.
	Overrun Overrun
}

// A suspect is an access whose range of offsets doesn't fit its array.
type suspect struct {
	access  *access.Access
	offsets interval
}

// Check returns the verdicts of a launch with the bound arguments. They hold until the checker's next use.
func (c *Checker) Check(l Launch) *Result {
	e := c.entry
	if !e.checked || e.launch != l {
		c.check(l, &e.result)
		e.checked, e.launch = true, l
		e.footprints.forget()
	}
	return &e.result
}

// sizeOf returns the bytes of an access's array, or the pixels along its axis.
func (c *Checker) sizeOf(a *access.Access) int64 {
	switch array := &c.Arrays[a.Array]; array.Kind {
	case access.Argument:
		return c.args.list[array.Param].Size
	case access.Image:
		return int64(c.args.list[array.Param].Image[a.Axis])
	default:
		return array.Size
	}
}

func (c *Checker) check(l Launch, r *Result) {
	r.Overrun.Array, r.AllProved = nil, true
	if r.Args == nil {
		r.Args = make([]Verdict, len(c.arrayOf))
	}
	empty := min(l.Global[0], l.Global[1], l.Global[2]) == 0
	for param, array := range c.arrayOf {
		lost := c.Arrays[array].Lost && !empty
		r.Args[param] = Verdict{Proved: array != 0 && !lost, Touched: lost, Written: lost}
	}
	if empty {
		return
	}
	for i := range c.Arrays {
		r.AllProved = r.AllProved && !c.Arrays[i].Lost
	}
	c.ask(l, false)
	c.suspects = c.suspects[:0]
	c.walk(0, anyAccess, func(_ int, a *access.Access) { c.checkAccess(a, r) })

	c.search.within, c.search.budget = nil, boxesForLaunch
	for _, s := range c.suspects {
		found := undecided
		if r.Overrun.Array == nil {
			found = c.search.run(s.access, c.sizeOf(s.access), s.offsets)
		}
		if found == witnessed {
			r.Overrun = c.search.overrun
		}
		if v := c.verdictFor(s.access, r); found != ruledOut {
			v.Proved, r.AllProved = false, false
		}
	}
	doubtful := c.mistakesLocalSizes(l)
	r.AllProved = r.AllProved && !doubtful
	for i := range r.Args {
		if v := &r.Args[i]; !v.Proved || doubtful && c.arrayOf[i] != 0 {
			v.Proved, v.Low, v.High = false, 0, 0
		}
	}
}

// mistakesLocalSizes reports whether a proof may be wrong because a short group has two local sizes, its own and the
// enqueued one, for which a record has one node.
func (c *Checker) mistakesLocalSizes(l Launch) bool {
	return l.Short != [3]int{} && slices.ContainsFunc(c.Nodes, func(n access.Node) bool { return n.Op == access.LocalSize && l.Short[n.N] > 0 })
}

// verdictFor returns that of an access's argument, or one that nobody reads.
func (c *Checker) verdictFor(a *access.Access, r *Result) *Verdict {
	if array := &c.Arrays[a.Array]; array.Kind == access.Argument || array.Kind == access.Image {
		return &r.Args[array.Param]
	}
	return &c.unread
}

func (c *Checker) checkAccess(a *access.Access, r *Result) {
	array := &c.Arrays[a.Array]
	if array.Kind == access.Anywhere {
		return
	}
	v, inside := c.verdictFor(a, r), interval{0, c.sizeOf(a) - a.Width}
	enough := inside
	if array.Kind == access.Argument { // a tight range is worth its cost if it could widen the verdict's
		enough = interval{v.Low, v.High - a.Width}
	}
	offset := c.exact(a.Offset)
	offsets := c.rangeWithin(offset, enough)
	if offsets.empty() {
		return
	}
	v.Touched, v.Written = true, v.Written || a.Write
	switch {
	case offsets.within(inside):
	case c.doubtful && !c.thorough || c.depsOf(offset.form)&access.OpaqueDep != 0: // no work-item could be shown to overrun
		v.Proved, r.AllProved = false, false
	default:
		c.suspects = append(c.suspects, suspect{a, offsets})
	}
	if offsets = offsets.meet(inside); offsets.empty() || array.Kind != access.Argument {
		return
	}
	if v.High == 0 {
		v.Low = offsets.lo
	}
	v.Low, v.High = min(v.Low, offsets.lo), max(v.High, offsets.hi+a.Width)
}

// A firstID leaves out the work-items whose global id in one dimension is less.
type firstID struct {
	dim int
	id  int64
}

// from narrows the solver to the work-items from an id on, and reports false if there are none.
func (s *solver) from(first firstID) bool {
	return s.atMost(s.negated(s.globalID(first.dim, 0).form), -first.id)
}
