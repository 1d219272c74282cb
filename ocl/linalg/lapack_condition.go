package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
)

// gonum's factorizations end with an estimate of the condition. The three below stay on the host, but are faster there.

// canEstimate reports whether an estimate is worth replacing, and its arguments are such as gonum accepts.
func (on *deviceLAPACK) canEstimate(a hostMatrix[float64], work []float64, vectors int, iwork []int) bool {
	n := a.rows
	return on.mayGain(n, n, n) && a.check() == nil && n > 0 && len(work) >= vectors*n && len(iwork) >= n
}

func isSumNorm(norm lapack.MatrixNorm) bool {
	return norm == lapack.MaxRowSum || norm == lapack.MaxColumnSum
}

func (on *deviceLAPACK) Dgecon(norm lapack.MatrixNorm, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	if h := general(n, n, a, lda); on.canEstimate(h, work, 4, iwork) && isSumNorm(norm) {
		if r, ok := inverseCondition(anorm, norm == lapack.MaxRowSum, hostTriangle{h, false, true}, hostTriangle{h, true, false}); ok {
			return r
		}
	}
	return on.own.Dgecon(norm, n, a, lda, anorm, work, iwork)
}

// choleskyFactors returns the two triangles whose product is a matrix, one of which lies in a half of h.
func choleskyFactors(h hostMatrix[float64], half blas.Uplo) []hostTriangle {
	upper := half == blas.Upper
	left, right := hostTriangle{h, upper, false}, hostTriangle{h, upper, false}
	left.transposed, right.transposed = upper, !upper
	return []hostTriangle{left, right}
}

func (on *deviceLAPACK) Dpocon(half blas.Uplo, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	if h := general(n, n, a, lda); on.canEstimate(h, work, 3, iwork) && isHalf(half) {
		if r, ok := inverseCondition(anorm, true, choleskyFactors(h, half)...); ok {
			return r
		}
	}
	return on.own.Dpocon(half, n, a, lda, anorm, work, iwork)
}

func (on *deviceLAPACK) Dtrcon(norm lapack.MatrixNorm, half blas.Uplo, d blas.Diag, n int, a []float64, lda int, work []float64, iwork []int) float64 {
	if h := general(n, n, a, lda); on.canEstimate(h, work, 3, iwork) && isSumNorm(norm) && isHalf(half) && isDiagonal(d) {
		anorm := on.Dlantr(norm, half, d, n, n, a, lda, work)
		if r, ok := inverseCondition(anorm, norm == lapack.MaxRowSum, hostTriangle{h, half == blas.Upper, d == blas.Unit}); ok {
			return r
		}
	}
	return on.own.Dtrcon(norm, half, d, n, a, lda, work, iwork)
}
