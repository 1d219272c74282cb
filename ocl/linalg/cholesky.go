package linalg

// cholesky turns a's upper triangle into u, where a = uᵀ·u. If a isn't positive definite, u has a NaN or a zero on
// its diagonal. If a is wide, it is the top rows of such a matrix, and becomes those of u.
func (j *job[T]) cholesky(a view[T]) {
	if a.rows <= j.steps.leaf {
		head, beside := a.splitCols(a.rows)
		j.step("cholesky", 1, j.steps.group, head.args(), []any{head.rows})
		j.solve(upperOf(head).transpose(), beside)
		return
	}
	n := halve(a.rows, j.steps.leaf)
	top, _ := a.splitRows(n)
	beside, tail := top.from(0, n), a.from(n, n)
	above, _ := beside.splitCols(tail.rows)
	j.cholesky(top)
	j.addProduct(tail.half(true), -1, above.transpose(), beside, 1)
	j.cholesky(tail)
}

// choleskyInStages is cholesky for a square, and ends the job soon after a pivot that isn't positive. Each stage
// doubles the rows that are done.
func (j *job[T]) choleskyInStages(a view[T]) {
	for done := 0; done < a.rows && j.err == nil; {
		n := max(done, 2*j.steps.reflectors)
		above, rows := a.block(0, done, done, a.cols), a.block(done, done, n, a.cols)
		if done > 0 {
			left, _ := above.splitCols(rows.rows)
			j.addProduct(rows.half(true), -1, left.transpose(), above, 1)
		}
		j.cholesky(rows)
		if done += n; done < a.rows {
			j.demandFinite(rows.diagonals(0, 0))
			j.inspect()
		}
	}
}

// solveCholesky sets b to (uᵀ·u)⁻¹·b.
func (j *job[T]) solveCholesky(u, b view[T]) {
	j.solve(upperOf(u).transpose(), b)
	j.solve(upperOf(u), b)
}

// invertCholesky replaces u by the upper triangle of (uᵀ·u)⁻¹.
func (j *job[T]) invertCholesky(u view[T]) {
	x := j.inverse(upperOf(u))
	j.addProduct(u.half(true), 1, x, x.transpose(), 0)
}
