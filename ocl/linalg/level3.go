package linalg

import "gonum.org/v1/gonum/blas"

// The functions here are level 3 BLAS for both types. Each reports whether the device has done the call. It leaves one
// with a wrong argument to gonum, which then panics as it should.

func isTranspose(t blas.Transpose) bool {
	return t == blas.NoTrans || t == blas.Trans || t == blas.ConjTrans
}
func isHalf(u blas.Uplo) bool     { return u == blas.Upper || u == blas.Lower }
func isSide(s blas.Side) bool     { return s == blas.Left || s == blas.Right }
func isDiagonal(d blas.Diag) bool { return d == blas.Unit || d == blas.NonUnit }

// general describes a matrix of rows×cols as BLAS passes one.
func general[T float](rows, cols int, data []T, stride int) hostMatrix[T] {
	return hostMatrix[T]{shape: shape{rows: rows, cols: cols, stride: stride}, data: data}
}

// turned describes an operand of rows×cols, whose transpose is what is stored unless t is blas.NoTrans.
func turned[T float](t blas.Transpose, rows, cols int, data []T, stride int) hostMatrix[T] {
	if t == blas.NoTrans {
		return general(rows, cols, data, stride)
	}
	return hostMatrix[T]{shape: shape{rows: cols, cols: rows, stride: stride, transposed: true}, data: data}
}

func newTask[T float](c cost, matrices ...hostMatrix[T]) task[T] { return task[T]{c, matrices} }

// triangleOf returns the triangle that BLAS's flags make of a square.
func triangleOf[T float](a view[T], half blas.Uplo, t blas.Transpose, d blas.Diag) triangle[T] {
	tri := triangle[T]{view: a, upper: half == blas.Upper}
	if d == blas.Unit {
		tri.unit = 1
	}
	if t != blas.NoTrans {
		return tri.transpose()
	}
	return tri
}

// blendInto delivers a result for all of h, whose old content counts unless beta is 0.
func (j *hostJob[T]) blendInto(h hostMatrix[T], v view[T], beta T) {
	if beta == 0 {
		j.overwrite(h, v)
	} else {
		j.store(h, v)
	}
}

func gemm[T float](on *backend, tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	t := newTask(productCost(m, n, k), turned(tA, m, k, a, lda), turned(tB, k, n, b, ldb), general(m, n, c, ldc))
	return isTranspose(tA) && isTranspose(tB) && alpha != 0 && t.try(on, func(j *hostJob[T]) {
		v := j.uploadUnless(beta == 0, t.matrices...)
		j.addProduct(v[2], alpha, v[0], v[1], beta)
		j.blendInto(t.matrices[2], v[2], beta)
	})
}

// orderOn returns that of the square matrix on one side of an m×n one, and the other dimension.
func orderOn(side blas.Side, m, n int) (order, other int) {
	if side == blas.Left {
		return m, n
	}
	return n, m
}

func symm[T float](on *backend, side blas.Side, half blas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	k, _ := orderOn(side, m, n)
	t := newTask(serialCost(workOf(m, n, k)), general(k, k, a, lda), general(m, n, b, ldb), general(m, n, c, ldc))
	return isSide(side) && isHalf(half) && alpha != 0 && t.try(on, func(j *hostJob[T]) {
		v := j.uploadUnless(beta == 0, t.matrices...)
		j.mirror(v[0], half == blas.Upper)
		if side == blas.Right {
			v[0], v[1] = v[1], v[0]
		}
		j.addProduct(v[2], alpha, v[0], v[1], beta)
		j.blendInto(t.matrices[2], v[2], beta)
	})
}

func syrk[T float](on *backend, half blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	t := newTask(serialCost(workOf(n, n, k)/2), turned(tA, n, k, a, lda), general(n, n, c, ldc))
	return isHalf(half) && isTranspose(tA) && alpha != 0 && t.try(on, func(j *hostJob[T]) {
		v := j.uploadUnless(beta == 0, t.matrices...)
		result := v[1].half(half == blas.Upper)
		j.addProduct(result, alpha, v[0], v[0].transpose(), beta)
		j.store(t.matrices[1], result)
	})
}

func syr2k[T float](on *backend, half blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	t := newTask(serialCost(workOf(n, n, k)), turned(tA, n, k, a, lda), turned(tA, n, k, b, ldb), general(n, n, c, ldc))
	return isHalf(half) && isTranspose(tA) && alpha != 0 && t.try(on, func(j *hostJob[T]) {
		v := j.uploadUnless(beta == 0, t.matrices...)
		result := v[2].half(half == blas.Upper)
		j.addProduct(result, alpha, v[0], v[1].transpose(), beta)
		j.addProduct(result, alpha, v[1], v[0].transpose(), 1)
		j.store(t.matrices[2], result)
	})
}

// trmm is also trsm, if inverse is set.
func trmm[T float](on *backend, inverse bool, side blas.Side, half blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) bool {
	k, other := orderOn(side, m, n)
	t := newTask(solveCost(1, k, other), general(k, k, a, lda), general(m, n, b, ldb))
	return isSide(side) && isHalf(half) && isTranspose(tA) && isDiagonal(d) && alpha != 0 && t.try(on, func(j *hostJob[T]) {
		v := j.upload(t.matrices...)
		tri, x := triangleOf(v[0], half, tA, d), v[1]
		if alpha != 1 {
			j.scale(x, alpha, x)
		}
		if side == blas.Right {
			tri, x = tri.transpose(), x.transpose()
		}
		if inverse {
			j.solve(tri, x)
		} else {
			j.apply(tri, x)
		}
		j.store(t.matrices[1], v[1])
	})
}
