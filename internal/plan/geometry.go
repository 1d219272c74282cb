package plan

// Geometry is which work-items run, and in which groups.
type Geometry struct {
	// Whole is the launch. Its local size is the body's, or zero if the driver chooses.
	Whole Range
	// Unpadded is the global size before it was rounded up to whole groups, or zeros if it wasn't.
	Unpadded [3]int
	// Tail is the work-items of dimension 0 that fill no whole group, and so run
	// as a second launch after the body. tailGroup is their local size in it.
	Tail      int
	tailGroup int

	// GlobalRule gave the global size, and LocalRule the local size.
	GlobalRule GlobalRule
	LocalRule  LocalRule

	// Ranges is what the driver launches: nothing, the whole, or its body and its tail.
	Ranges []Range
}

// A Range is a block of work-items. An unused dimension has the global size 1.
// It is the twin of cl.Range.
type Range struct {
	Dims                  int
	Offset, Global, Local [3]int
}

// A GlobalRule is a way to the global size. The first that applies decides.
type GlobalRule uint8

// The rules for the global size.
const (
	GlobalGiven    GlobalRule = iota // the call's GlobalSize or Over
	GlobalOnce                       // 1, for a kernel that never asks for its id
	GlobalByLength                   // the common length of the arrays that are indexed by id
	GlobalByGuards                   // the smallest past which no work-item stores anything
	GlobalByShapes                   // the one at which the unguarded stores fill their arrays
	GlobalByStride                   // one that suits the device, for a grid-stride loop
)

// A LocalRule is a way to the local size.
type LocalRule uint8

// The rules for the local size.
const (
	LocalLeftToDriver LocalRule = iota
	LocalGiven                  // the call's LocalSize
	LocalRequired               // the kernel's reqd_work_group_size
	LocalChosen                 // one of the sizes that suit the device
)

// Empty reports whether no work-item runs.
func (g *Geometry) Empty() bool {
	return min(g.Whole.Global[0], g.Whole.Global[1], g.Whole.Global[2]) == 0
}

// IsUneven reports whether the last groups are smaller than the others, as OpenCL C 2.0 allows.
func (g *Geometry) IsUneven() bool {
	if g.LocalRule != LocalGiven && g.LocalRule != LocalRequired {
		return false
	}
	w := &g.Whole
	return w.Global[0]%w.Local[0] != 0 || w.Global[1]%w.Local[1] != 0 || w.Global[2]%w.Local[2] != 0
}

// IsPadded reports whether the global size was rounded up.
func (g *Geometry) IsPadded() bool { return g.Unpadded[0] > 0 }

// UnpaddedSize returns the global size in each of its dimensions, before any rounding up.
func (g *Geometry) UnpaddedSize() []int {
	global := g.Whole.Global
	if g.IsPadded() {
		global = g.Unpadded
	}
	return global[:g.Whole.Dims]
}

// start begins a geometry anew, with one work-item in each dimension.
func (g *Geometry) start(rule GlobalRule, dims int) {
	g.GlobalRule, g.LocalRule, g.Tail = rule, LocalLeftToDriver, 0
	g.Whole, g.Unpadded = Range{}, [3]int{}
	g.Whole.Dims, g.Whole.Global = dims, [3]int{1, 1, 1}
}

func (p *Plan) settleRanges() {
	g := &p.Geometry
	g.Ranges = g.Ranges[:0]
	if g.Empty() {
		return
	}
	g.Ranges = append(g.Ranges, g.Whole)
	if g.Tail == 0 {
		return
	}
	g.Ranges = append(g.Ranges, g.Whole)
	body, tail := &g.Ranges[0], &g.Ranges[1]
	body.Global[0] -= g.Tail
	tail.Global[0], tail.Local[0] = g.Tail, g.tailGroup
	if p.Device.Traits.TakesOffset(tail.Offset[0] + body.Global[0]) {
		tail.Offset[0] += body.Global[0]
	} else { // the tail gets the first ids
		body.Offset[0] += g.Tail
	}
}
