package linalg

import "github.com/oclrun/oclrun/internal/rt"

// A qr is a Householder factorization, as LAPACK keeps one: r lies in a's upper triangle, and q is the product of the
// reflectors 1 - tau[i]·v·vᵀ, where v is 1 in row i and then column i of a.
type qr[T float] struct {
	*job[T]
	a   view[T]
	tau rt.Resident
	// v, s and w are room for reflect.
	v, s, w view[T]
}

// newQR makes room to apply a's reflectors to matrices of up to cols columns.
func (j *job[T]) newQR(a view[T], tau rt.Resident, cols int) qr[T] {
	n := min(j.steps.reflectors, a.rows, a.cols)
	return qr[T]{j, a, tau, j.matrix(a.rows, n), j.matrix(n, n), j.matrix(n, cols)}
}

// count returns the number of reflectors.
func (f qr[T]) count() int { return min(f.a.rows, f.a.cols) }

// factorize does so in place.
func (f qr[T]) factorize() {
	space := f.panelSpace(f.a.rows)
	for first := 0; first < f.count(); first += f.steps.reflectors {
		n := min(f.steps.reflectors, f.count()-first)
		f.factorizeCols(first, n, space)
		f.reflect(first, n, f.a.from(first, first+n), true)
	}
}

// factorizeCols factorizes n columns from `first`, which are up to date with those before them.
func (f qr[T]) factorizeCols(first, n int, space view[T]) {
	a := f.a.block(first, first, f.a.rows, n)
	if n <= f.steps.panel {
		f.factorizePanel("qr_panel", a, space, f.tau, first)
		return
	}
	half := halve(n, f.steps.panel)
	f.factorizeCols(first, half, space)
	f.reflect(first, half, a.from(0, half), true)
	f.factorizeCols(first+half, n-half, space)
}

// reflect multiplies c, which begins at row `first`, by the product of n reflectors from `first` or by its transpose.
// That product is 1 - v·s⁻¹·vᵀ, where s is the upper triangle of vᵀ·v with the taus' inverses on its diagonal.
func (f qr[T]) reflect(first, n int, c view[T], transposed bool) {
	if c.empty() {
		return
	}
	v, s, w := f.v.block(0, 0, c.rows, n), upperOf(f.s.block(0, 0, n, n)), f.w.block(0, 0, n, c.cols)
	f.visit("unpack_reflectors", v, append(f.a.from(first, first).args(), f.tau, first)...)
	f.addProduct(s.stored(), 1, v.transpose(), v, 0)
	f.visit("invert_taus", s.diagonals(0, 0), f.tau, first)
	if transposed {
		s = s.transpose()
	}
	f.addProduct(w, 1, v.transpose(), c, 0)
	f.solve(s, w)
	f.addProduct(c, -1, v, w, 1)
}

// eachBlock calls do for the reflectors that are applied at once, from the first or from the last.
func (f qr[T]) eachBlock(forward bool, do func(first, n int)) {
	blocks := ceilDiv(f.count(), f.steps.reflectors)
	for i := range blocks {
		if !forward {
			i = blocks - 1 - i
		}
		first := i * f.steps.reflectors
		do(first, min(f.steps.reflectors, f.count()-first))
	}
}

// multiplyByQ sets c to q·c, or to qᵀ·c.
func (f qr[T]) multiplyByQ(c view[T], transposed bool) {
	f.eachBlock(transposed, func(first, n int) { f.reflect(first, n, c.from(first, 0), transposed) })
}

// formQ returns q's first columns in a new matrix.
func (f qr[T]) formQ(cols int) view[T] {
	q := f.identity(f.a.rows, cols)
	f.eachBlock(false, func(first, n int) { f.reflect(first, n, q.from(first, first), false) })
	return q
}

// r returns the triangle of a matrix that isn't wide.
func (f qr[T]) r() triangle[T] { return upperOf(f.a.block(0, 0, f.a.cols, f.a.cols)) }

// leastSquares returns the x for which m·x is nearest to b, where m is the matrix that was factorized. It lies in b's
// top rows, and the others hold the residual, turned by qᵀ.
func (f qr[T]) leastSquares(b view[T]) view[T] {
	f.multiplyByQ(b, true)
	x, _ := b.splitRows(f.a.cols)
	f.solve(f.r(), x)
	return x
}

// leastNorm sets b to the shortest x for which mᵀ·x equals b's top rows.
func (f qr[T]) leastNorm(b view[T]) {
	top, bottom := b.splitRows(f.a.cols)
	f.solve(f.r().transpose(), top)
	f.fill(bottom, 0)
	f.multiplyByQ(b, false)
}
