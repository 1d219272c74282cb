package linalg

import "github.com/oclrun/oclrun/internal/rt"

// An lu is a factorization with partial pivoting, as LAPACK keeps one: u lies in a's upper triangle and l below it,
// and their product is the matrix after row i has changed places with row pivots[i], for each i in turn.
type lu[T float] struct {
	*job[T]
	a      view[T]
	pivots rt.Resident // of int32
}

// factorize does so in place.
func (f lu[T]) factorize() {
	n := min(f.a.rows, f.a.cols)
	f.factorizeCols(0, n, f.panelSpace(f.a.rows))
	f.solve(unitLowerOf(f.a.block(0, 0, n, n)), f.a.from(0, n)) // what a wide matrix has left
}

// factorizeCols factorizes n columns from `first`, which are up to date with those before them.
func (f lu[T]) factorizeCols(first, n int, space view[T]) {
	a := f.a.block(first, first, f.a.rows, n)
	if n <= f.steps.panel {
		f.factorizePanel("lu_panel", a, space, f.pivots, first)
		// Every other column swaps at once, also those whose turn is still to come.
		f.swapRows(f.a, first, n, 1, first, first+n)
		return
	}
	half := halve(n, f.steps.panel)
	left, right := a.splitCols(half)
	head, below := left.splitRows(half)
	beside, tail := right.splitRows(half)
	f.factorizeCols(first, half, space)
	f.solve(unitLowerOf(head), beside)
	f.addProduct(tail, -1, below, beside, 1)
	f.factorizeCols(first+half, n-half, space)
}

// swapRows does the swaps of count rows from `first` in a direction, in all of b's columns but those from skip to resume.
func (f lu[T]) swapRows(b view[T], first, count, direction, skip, resume int) {
	cols := b.cols - (resume - skip)
	f.stepEach("swap_rows", ceilDiv(cols, f.steps.swapCols), b.args(), []any{b.rows, cols, skip, resume - skip, f.pivots, first, count, direction})
}

// swap does all the swaps on b, and unswap undoes them.
func (f lu[T]) swap(b view[T])   { f.swapRows(b, 0, b.rows, 1, 0, 0) }
func (f lu[T]) unswap(b view[T]) { f.swapRows(b, b.rows-1, b.rows, -1, 0, 0) }

// solveFor sets b to m⁻¹·b, where m is the square matrix that was factorized, or its transpose.
func (f lu[T]) solveFor(b view[T], transposed bool) {
	l, u := unitLowerOf(f.a), upperOf(f.a)
	if transposed {
		f.solve(u.transpose(), b)
		f.solve(l.transpose(), b)
		f.unswap(b)
		return
	}
	f.swap(b)
	f.solve(l, b)
	f.solve(u, b)
}

// invert returns the inverse in a new matrix. It solves x·l = u⁻¹, as LAPACK does.
func (f lu[T]) invert() view[T] {
	x := f.inverse(upperOf(f.a))
	f.solve(unitLowerOf(f.a).transpose(), x.transpose())
	f.unswap(x.transpose())
	return x
}

// panelSpace borrows the memory in which a panel lies column by column. Those don't start a power of two apart, since
// they would crowd each other out of a cache.
func (j *job[T]) panelSpace(rows int) view[T] { return j.matrix(j.steps.panel, roundUp(rows, 32)|32) }

// factorizePanel enqueues a kernel of panel.cl, which stores a number for each column in `results` from `first` on.
func (j *job[T]) factorizePanel(kernel string, a, space view[T], results rt.Resident, first int) {
	j.step(kernel, 1, j.steps.panelGroup, a.args(), []any{a.rows, a.cols, space.buf, space.cols, results, first})
}
