package linalg

// A triangle is the upper or the lower half of a square view. Nothing reads the other half.
type triangle[T float] struct {
	view[T]
	upper bool
	// unit is 1 if the diagonal counts as ones, and isn't read.
	unit int
}

func upperOf[T float](v view[T]) triangle[T]     { return triangle[T]{view: v, upper: true} }
func unitLowerOf[T float](v view[T]) triangle[T] { return triangle[T]{view: v, unit: 1} }

func (t triangle[T]) transpose() triangle[T] {
	return triangle[T]{t.view.transpose(), !t.upper, t.unit}
}

// stored returns the view with just the triangle's own elements to fill.
func (t triangle[T]) stored() view[T] {
	if t.upper {
		return t.diagonals(-t.unit, allDiagonals)
	}
	return t.diagonals(allDiagonals, -t.unit)
}

// A split is a triangle t and a matrix b, cut into two sets of rows. In t·b, the rows `first` depend only on
// themselves, and the rows `second` on the first too, through `between`.
type split[T float] struct {
	tFirst, tSecond        triangle[T]
	between, first, second view[T]
}

func (t triangle[T]) split(b view[T], unit int) split[T] {
	n := halve(t.rows, unit)
	head, tail := t, t
	head.view, tail.view = t.block(0, 0, n, n), t.from(n, n)
	top, bottom := b.splitRows(n)
	if t.upper {
		return split[T]{tail, head, t.block(0, n, n, t.cols), bottom, top}
	}
	return split[T]{head, tail, t.block(n, 0, t.rows, n), top, bottom}
}

// solve sets b to t⁻¹·b. Nearly all of its work is in products.
func (j *job[T]) solve(t triangle[T], b view[T]) {
	if b.empty() {
		return
	}
	if t.rows <= j.steps.leaf {
		j.applyLeaf(t, b, 1)
		return
	}
	s := t.split(b, j.steps.leaf)
	j.solve(s.tFirst, s.first)
	j.addProduct(s.second, -1, s.between, s.first, 1)
	j.solve(s.tSecond, s.second)
}

// apply sets b to t·b.
func (j *job[T]) apply(t triangle[T], b view[T]) {
	if t.rows <= j.steps.leaf {
		j.applyLeaf(t, b, 0)
		return
	}
	s := t.split(b, j.steps.leaf)
	j.apply(s.tSecond, s.second)
	j.addProduct(s.second, 1, s.between, s.first, 1)
	j.apply(s.tFirst, s.first)
}

func (j *job[T]) applyLeaf(t triangle[T], b view[T], inverse int) {
	lower := t.view
	if t.upper { // with its rows and columns in reverse order, it is a lower one
		lower, b = lower.upsideDown().transpose().upsideDown().transpose(), b.upsideDown()
	}
	j.stepEach("apply_triangle", ceilDiv(b.cols, j.steps.leafCols), b.args(), []any{b.rows, b.cols}, lower.args(), []any{t.unit, inverse})
}

// inverse returns t⁻¹ in a new matrix, with zeros in its other half. It solves x·t = 1, as LAPACK does.
func (j *job[T]) inverse(t triangle[T]) view[T] {
	x := j.identity(t.rows, t.rows)
	j.solveForTriangle(t.transpose(), x.transpose())
	return x
}

// solveForTriangle is solve for a b with zeros where t has none of its elements, which it leaves out.
func (j *job[T]) solveForTriangle(t triangle[T], b view[T]) {
	if t.rows <= j.steps.reflectors {
		j.solve(t, b)
		return
	}
	n := halve(t.rows, j.steps.leaf)
	s := t.split(b, j.steps.leaf)
	first, _ := s.first.splitCols(n)
	filled, second := s.second.splitCols(n)
	if t.upper {
		_, first = s.first.splitCols(n)
		second, filled = filled, second
	}
	j.solveForTriangle(s.tFirst, first)
	j.addProduct(filled, -1, s.between, first, 1)
	j.solve(s.tSecond, filled)
	j.solveForTriangle(s.tSecond, second)
}
