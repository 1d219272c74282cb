package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// deviceBLAS is gonum's BLAS, with level 3 on a device where that gains.
type deviceBLAS struct {
	gonum.Implementation
	*backend
}

func (on *deviceBLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if !on.mayGain(m, n, k) || !gemm(on.backend, tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		on.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func (on *deviceBLAS) Dsymm(side blas.Side, half blas.Uplo, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if !on.mayGain(m, n, max(m, n)) || !symm(on.backend, side, half, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		on.Implementation.Dsymm(side, half, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func (on *deviceBLAS) Dsyrk(half blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if !on.mayGain(n, n, k) || !syrk(on.backend, half, tA, n, k, alpha, a, lda, beta, c, ldc) {
		on.Implementation.Dsyrk(half, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

func (on *deviceBLAS) Dsyr2k(half blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if !on.mayGain(n, n, k) || !syr2k(on.backend, half, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		on.Implementation.Dsyr2k(half, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func (on *deviceBLAS) Dtrmm(side blas.Side, half blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if !on.mayGain(m, n, max(m, n)) || !trmm(on.backend, false, side, half, tA, d, m, n, alpha, a, lda, b, ldb) {
		on.Implementation.Dtrmm(side, half, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

func (on *deviceBLAS) Dtrsm(side blas.Side, half blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if !on.mayGain(m, n, max(m, n)) || !trmm(on.backend, true, side, half, tA, d, m, n, alpha, a, lda, b, ldb) {
		on.Implementation.Dtrsm(side, half, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

func (on *deviceBLAS) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if !on.mayGain(m, n, k) || !gemm(on.backend, tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		on.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func (on *deviceBLAS) Ssymm(side blas.Side, half blas.Uplo, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if !on.mayGain(m, n, max(m, n)) || !symm(on.backend, side, half, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		on.Implementation.Ssymm(side, half, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func (on *deviceBLAS) Ssyrk(half blas.Uplo, tA blas.Transpose, n, k int, alpha float32, a []float32, lda int, beta float32, c []float32, ldc int) {
	if !on.mayGain(n, n, k) || !syrk(on.backend, half, tA, n, k, alpha, a, lda, beta, c, ldc) {
		on.Implementation.Ssyrk(half, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

func (on *deviceBLAS) Ssyr2k(half blas.Uplo, tA blas.Transpose, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if !on.mayGain(n, n, k) || !syr2k(on.backend, half, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		on.Implementation.Ssyr2k(half, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

func (on *deviceBLAS) Strmm(side blas.Side, half blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if !on.mayGain(m, n, max(m, n)) || !trmm(on.backend, false, side, half, tA, d, m, n, alpha, a, lda, b, ldb) {
		on.Implementation.Strmm(side, half, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

func (on *deviceBLAS) Strsm(side blas.Side, half blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if !on.mayGain(m, n, max(m, n)) || !trmm(on.backend, true, side, half, tA, d, m, n, alpha, a, lda, b, ldb) {
		on.Implementation.Strsm(side, half, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}
