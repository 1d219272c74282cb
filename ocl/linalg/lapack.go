package linalg

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"
)

// deviceLAPACK is gonum's LAPACK, with LU, Cholesky and QR on a device where that gains. Each method first hands gonum
// the calls that are small, are workspace queries, or have an argument at which it panics. gonum also decides whether a
// matrix is singular or indefinite, since the device turns those down.
type deviceLAPACK struct {
	own
	*backend
}

type (
	own   = gonum.Implementation
	job64 = hostJob[float64]
)

// hasRoom reports whether work is a workspace of at least n elements, and not a query.
func hasRoom(work []float64, lwork, n int) bool { return lwork >= max(n, 1) && len(work) >= lwork }

// uploadPivots returns the swaps of an LU factorization of a, which arePivots has accepted.
func uploadPivots(j *job64, a view[float64], ipiv []int) lu[float64] {
	return lu[float64]{j.job, a, borrowWith(j.job, convert(make([]int32, len(ipiv)), ipiv))}
}

func arePivots(ipiv []int, n int) bool {
	return len(ipiv) == n && !slices.ContainsFunc(ipiv, func(row int) bool { return row < 0 || row >= n })
}

func (on *deviceLAPACK) Dgetrf(m, n int, a []float64, lda int, ipiv []int) (ok bool) {
	k := min(m, n)
	if !on.mayGain(m, n, k) || len(ipiv) != k {
		return on.own.Dgetrf(m, n, a, lda, ipiv)
	}
	ok = true
	t := newTask(factorCost(workOf(m, n, k)/2-workOf(k, k, k)/6, k).withPanels(m, n, 0.5), general(m, n, a, lda))
	t.either(on.backend, func(j *job64) {
		f := lu[float64]{j.job, j.upload(t.matrices...)[0], borrow[int32](j.job, k)}
		f.factorize()
		// Where gonum's order of operations leaves a zero, as of two equal rows, another's leaves rounding errors, which grow.
		j.demandPivots(unitLowerOf(f.a), f.a, 64*float64(k)*epsilon[float64]())
		j.store(t.matrices[0], f.a)
		storeAs[int32](j, ipiv, f.pivots)
	}, nil, func() { ok = on.own.Dgetrf(m, n, a, lda, ipiv) })
	return ok
}

func (on *deviceLAPACK) Dgetrs(trans blas.Transpose, n, nrhs int, a []float64, lda int, ipiv []int, b []float64, ldb int) {
	if !on.mayGain(n, n, nrhs) || !isTranspose(trans) || !arePivots(ipiv, n) {
		on.own.Dgetrs(trans, n, nrhs, a, lda, ipiv, b, ldb)
		return
	}
	t := newTask(solveCost(2, n, nrhs), general(n, n, a, lda), general(n, nrhs, b, ldb))
	t.either(on.backend, func(j *job64) {
		v := j.upload(t.matrices...)
		uploadPivots(j, v[0], ipiv).solveFor(v[1], trans != blas.NoTrans)
		j.store(t.matrices[1], v[1])
	}, nil, func() { on.own.Dgetrs(trans, n, nrhs, a, lda, ipiv, b, ldb) })
}

func (on *deviceLAPACK) Dgetri(n int, a []float64, lda int, ipiv []int, work []float64, lwork int) (ok bool) {
	if !on.mayGain(n, n, n) || !hasRoom(work, lwork, n) || !arePivots(ipiv, n) {
		return on.own.Dgetri(n, a, lda, ipiv, work, lwork)
	}
	ok = on.own.Dgetri(n, a, lda, ipiv, work, -1) // every call leaves the best length in work[0]
	t := newTask(factorCost(workOf(n, n, n)*2/3, n), general(n, n, a, lda))
	t.either(on.backend, func(j *job64) {
		j.store(t.matrices[0], uploadPivots(j, j.upload(t.matrices...)[0], ipiv).invert())
	}, work, func() { ok = on.own.Dgetri(n, a, lda, ipiv, work, lwork) })
	return ok
}

func (on *deviceLAPACK) Dtrtri(half blas.Uplo, d blas.Diag, n int, a []float64, lda int) (ok bool) {
	if !on.mayGain(n, n, n) || !isHalf(half) || !isDiagonal(d) {
		return on.own.Dtrtri(half, d, n, a, lda)
	}
	ok = true
	t := newTask(factorCost(workOf(n, n, n)/6, n), general(n, n, a, lda))
	t.either(on.backend, func(j *job64) {
		tri := triangleOf(j.upload(t.matrices...)[0], half, blas.NoTrans, d)
		tri.view = j.inverse(tri)
		j.store(t.matrices[0], tri.stored())
	}, nil, func() { ok = on.own.Dtrtri(half, d, n, a, lda) })
	return ok
}
