package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
)

// upperIn returns the view in which a square's half is the upper one.
func upperIn(a view[float64], half blas.Uplo) view[float64] {
	if half == blas.Lower {
		return a.transpose()
	}
	return a
}

func (on *deviceLAPACK) Dpotrf(half blas.Uplo, n int, a []float64, lda int) (ok bool) {
	if !on.mayGain(n, n, n) || !isHalf(half) {
		return on.own.Dpotrf(half, n, a, lda)
	}
	ok = true
	t := newTask(factorCost(workOf(n, n, n)/6, n), general(n, n, a, lda))
	t.either(on.backend, func(j *job64) {
		if !hasPositiveDiagonal(t.matrices[0]) {
			j.err = errLostPivot
		}
		v := j.upload(t.matrices...)[0]
		j.choleskyInStages(upperIn(v, half))
		factor := general(n, n, j.store(t.matrices[0], v.half(half == blas.Upper)), n)
		j.vet = func() error { return checkDefinite(t.matrices[0], factor, half) }
	}, nil, func() { ok = on.own.Dpotrf(half, n, a, lda) })
	return ok
}

func hasPositiveDiagonal(a hostMatrix[float64]) bool {
	for i := range a.rows {
		if !(a.data[i*a.stride+i] > 0) {
			return false
		}
	}
	return true
}

// checkDefinite returns errLostPivot if a is so near to singular that rounding decides whether it has a Cholesky factor.
// Rounding errors can grow to a fair pivot, so a small one is the sign to ask for the condition.
func checkDefinite(a, factor hostMatrix[float64], half blas.Uplo) error {
	least := 1.0
	for i := range a.rows {
		root := factor.data[i*factor.stride+i]
		least = min(least, root*root/a.data[i*a.stride+i])
	}
	switch {
	case least > 1e-6:
		return nil
	case least < float64(a.rows)*epsilon[float64]():
		return errLostPivot
	}
	norm := own{}.Dlansy(lapack.MaxRowSum, half, a.rows, a.data, a.stride, make([]float64, a.rows))
	if r, ok := inverseCondition(norm, true, choleskyFactors(factor, half)...); !ok || r < 8*epsilon[float64]() {
		return errLostPivot
	}
	return nil
}

func (on *deviceLAPACK) Dpotrs(half blas.Uplo, n, nrhs int, a []float64, lda int, b []float64, ldb int) {
	if !on.mayGain(n, n, nrhs) || !isHalf(half) {
		on.own.Dpotrs(half, n, nrhs, a, lda, b, ldb)
		return
	}
	t := newTask(solveCost(2, n, nrhs), general(n, n, a, lda), general(n, nrhs, b, ldb))
	t.either(on.backend, func(j *job64) {
		v := j.upload(t.matrices...)
		j.solveCholesky(upperIn(v[0], half), v[1])
		j.store(t.matrices[1], v[1])
	}, nil, func() { on.own.Dpotrs(half, n, nrhs, a, lda, b, ldb) })
}

func (on *deviceLAPACK) Dpotri(half blas.Uplo, n int, a []float64, lda int) (ok bool) {
	if !on.mayGain(n, n, n) || !isHalf(half) {
		return on.own.Dpotri(half, n, a, lda)
	}
	ok = true
	t := newTask(factorCost(workOf(n, n, n)/3, n), general(n, n, a, lda))
	t.either(on.backend, func(j *job64) {
		v := j.upload(t.matrices...)[0]
		j.invertCholesky(upperIn(v, half))
		j.store(t.matrices[0], v.half(half == blas.Upper))
	}, nil, func() { ok = on.own.Dpotri(half, n, a, lda) })
	return ok
}
