package linalg

// cholesky turns a's upper triangle into u, where a = uᵀ·u. If a isn't positive definite, u has a NaN or a zero on
// its diagonal.
func (j *job[T]) cholesky(a view[T]) {
	if a.rows <= j.steps.leaf {
		j.step("cholesky", 1, j.steps.group, a.args(), []any{a.rows})
		return
	}
	n := halve(a.rows, j.steps.leaf)
	head, beside, tail := a.block(0, 0, n, n), a.block(0, n, n, a.cols), a.from(n, n)
	j.cholesky(head)
	j.solve(upperOf(head).transpose(), beside)
	j.addProduct(tail.half(true), -1, beside.transpose(), beside, 1)
	j.cholesky(tail)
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
