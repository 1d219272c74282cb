package linalg

import "github.com/oclrun/oclrun/internal/driver"

// stepSizes are those of kernels/steps.cl, and of the recursions that end in its kernels. Tests give a device other ones.
type stepSizes struct {
	*family
	// leaf is the largest triangle that one kernel takes, and panel the most columns that one factorizes.
	leaf, panel int
	// reflectors is how many of a QR factorization's are applied at once.
	reflectors int
	// panelGroup is the size of the group that factorizes a panel, which is a power of two.
	panelGroup int
	// A work-item takes leafCols columns beside a triangle, lanes at a time, and swapCols of rows that change places.
	leafCols, lanes, swapCols int
}

func stepSizesOf(info *driver.Info) *stepSizes {
	s := stepSizes{leaf: 32, panel: 16, reflectors: 128}
	if info.Type == "cpu" {
		s.panelGroup, s.leafCols, s.lanes, s.swapCols = 1, 128, 16, 512
		return s.inBlocks(1, 64, 512)
	}
	s.panelGroup, s.leafCols, s.lanes, s.swapCols = 256, 1, 1, 1
	if info.ComputeCapability > 0 {
		s.panelGroup = 1024
	}
	for s.panelGroup > max(min(info.MaxWorkGroupSize, info.MaxWorkItemSizes[0]), 1) {
		s.panelGroup /= 2
	}
	return s.inBlocks(min(s.panelGroup, 64), 16, 32)
}

// inBlocks completes s for groups that take blocks of rows×cols elements.
func (s stepSizes) inBlocks(group, rows, cols int) *stepSizes {
	s.family = &family{file: "steps.cl", group: group, rows: rows, cols: cols, defines: []define{
		{"LEAF", s.leaf}, {"PANEL", s.panel}, {"PANEL_GROUP", s.panelGroup}, {"LEAF_COLS", s.leafCols}, {"LANES", s.lanes}, {"SWAP_COLS", s.swapCols},
	}}
	return &s
}

// step enqueues groups of one of the kernels of steps.cl.
func (j *job[T]) step(name string, groups, size int, args ...[]any) {
	if j.err != nil || groups == 0 {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.err = j.launch(j.steps.family, name, groups, size, args...)
}

// stepEach enqueues at least n work-items.
func (j *job[T]) stepEach(name string, n int, args ...[]any) {
	j.step(name, ceilDiv(n, j.steps.group), j.steps.group, args...)
}

// visit enqueues a kernel that visits the elements in v's part.
func (j *job[T]) visit(name string, v view[T], more ...any) {
	blocks := ceilDiv(v.rows, j.steps.rows) * ceilDiv(v.cols, j.steps.cols)
	j.step(name, blocks, j.steps.group, v.args(), []any{v.rows, v.cols}, v.part(), more)
}

func (j *job[T]) fill(c view[T], value T) { j.visit("fill", c, value) }

// scale sets c to factor times a, which is c itself or shares no element with it.
func (j *job[T]) scale(c view[T], factor T, a view[T]) {
	j.visit("copy", c, append(a.args(), factor)...)
}

func (j *job[T]) copy(c, a view[T]) { j.scale(c, 1, a) }

// identity returns a new matrix with ones on its diagonal.
func (j *job[T]) identity(rows, cols int) view[T] {
	v := j.matrix(rows, cols)
	j.fill(v, 0)
	j.fill(v.diagonals(0, 0), 1)
	return v
}

// mirror completes a symmetric matrix of which one triangle is there.
func (j *job[T]) mirror(a view[T], upper bool) {
	if !upper {
		a = a.transpose()
	}
	j.copy(a.diagonals(allDiagonals, -1), a.transpose())
}

// addProduct sets c to alpha·a·b + beta·c.
func (j *job[T]) addProduct(c view[T], alpha T, a, b view[T], beta T) {
	if j.err == nil {
		j.err = j.product(c, a, b, blend[T]{alpha, beta})
	}
}

// halve returns where a recursion cuts n, which is more than unit. Large parts are whole tiles of a product.
func halve(n, unit int) int {
	for 4*unit <= n && unit < 128 {
		unit *= 2
	}
	return roundUp(n/2, unit)
}
