package linalg

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

// level3 is one implementation's routines for one type.
type level3[T float] struct {
	gemm       func(tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	symm       func(s blas.Side, ul blas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	syrk       func(ul blas.Uplo, t blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int)
	syr2k      func(ul blas.Uplo, t blas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	trmm, trsm func(s blas.Side, ul blas.Uplo, t blas.Transpose, d blas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int)
}

func doubles(b blas.Float64) level3[float64] {
	return level3[float64]{b.Dgemm, b.Dsymm, b.Dsyrk, b.Dsyr2k, b.Dtrmm, b.Dtrsm}
}

func singles(b blas.Float32) level3[float32] {
	return level3[float32]{b.Sgemm, b.Ssymm, b.Ssyrk, b.Ssyr2k, b.Strmm, b.Strsm}
}

func TestLevel3AgainstGonum(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		checkLevel3(t, r, doubles(r.blas), doubles(gonum.Implementation{}))
		if !testing.Short() && r.most > 100 { // the kernels of a second type take long to build
			checkLevel3(t, r, singles(r.blas), singles(gonum.Implementation{}))
		}
	})
}

// checkLevel3 puts NaNs wherever a routine must not look: between rows, in the other half, and under a beta of 0.
func checkLevel3[T float](t *testing.T, r rig, ours, theirs level3[T]) {
	random := seeded(30)
	for round := range ot.Scale(t, 24, 6) {
		m, n, k := r.size(random, round), r.size(random, round), r.size(random, round)
		alpha, beta := pick[T](random, 1, -0.5, 3), pick[T](random, 0, 1, -2)
		tA, tB := pick(random, blas.NoTrans, blas.NoTrans, blas.Trans, blas.ConjTrans), pick(random, blas.NoTrans, blas.Trans)
		side, half, d := pick(random, blas.Left, blas.Right), pick(random, blas.Upper, blas.Lower), pick(random, blas.Unit, blas.NonUnit)
		order, _ := orderOn(side, m, n)
		operand := func(t blas.Transpose, rows, cols int) sample[T] {
			if t != blas.NoTrans {
				rows, cols = cols, rows
			}
			return strided[T](random, rows, cols)
		}
		compare := func(name string, c sample[T], isRead bool, call func(level3[T], sample[T])) {
			got := c.clone()
			if !isRead {
				got.each(func(_, _ int, v *T) { *v *= T(math.NaN()) })
			}
			r.byDevice(t, func() { call(ours, got) })
			call(theirs, c)
			agree(t, fmt.Sprintf("%s of %T, %d %d %d, %c%c%c%c%c, %v %v", name, alpha, m, n, k, side, half, tA, tB, d, alpha, beta), got.data, c.data, 200*epsilon[T]())
		}

		a, b := operand(tA, m, k), operand(tB, k, n)
		compare("gemm", strided[T](random, m, n), beta != 0, func(l level3[T], c sample[T]) {
			l.gemm(tA, tB, m, n, k, alpha, a.data, a.stride, b.data, b.stride, beta, c.data, c.stride)
		})
		compare("syrk", strided[T](random, m, m).spoilt(half == blas.Upper, false), beta != 0, func(l level3[T], c sample[T]) {
			l.syrk(half, tA, m, k, alpha, a.data, a.stride, beta, c.data, c.stride)
		})
		b = operand(tA, m, k)
		compare("syr2k", strided[T](random, m, m), true, func(l level3[T], c sample[T]) {
			l.syr2k(half, tA, m, k, alpha, a.data, a.stride, b.data, b.stride, beta, c.data, c.stride)
		})
		a, b = strided[T](random, order, order).spoilt(half == blas.Upper, false), strided[T](random, m, n)
		compare("symm", strided[T](random, m, n), beta != 0, func(l level3[T], c sample[T]) {
			l.symm(side, half, m, n, alpha, a.data, a.stride, b.data, b.stride, beta, c.data, c.stride)
		})
		a = dominant[T](random, order).spoilt(half == blas.Upper, d == blas.Unit)
		compare("trmm", strided[T](random, m, n), true, func(l level3[T], c sample[T]) {
			l.trmm(side, half, tA, d, m, n, alpha, a.data, a.stride, c.data, c.stride)
		})
		compare("trsm", strided[T](random, m, n), true, func(l level3[T], c sample[T]) {
			l.trsm(side, half, tA, d, m, n, alpha, a.data, a.stride, c.data, c.stride)
		})
	}
}
