package linalg

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

// sameAsGonum has both implementations work on copies of some matrices, and compares those and what the calls print.
// It leaves gonum's results in the matrices.
func (r rig) sameAsGonum(t *testing.T, what string, share float64, call func(lapack.Float64, ...sample[float64]) any, matrices ...sample[float64]) {
	t.Helper()
	copies := make([]sample[float64], len(matrices))
	for i, m := range matrices {
		copies[i] = m.clone()
	}
	got, want := fmt.Sprint(call(r.lapack, copies...)), fmt.Sprint(call(own{}, matrices...))
	if got != want {
		t.Fatalf("%s: got %s, want %s", what, got, want)
	}
	for i, m := range matrices {
		agree(t, fmt.Sprintf("%s, matrix %d of %+v", what, i, m.shape), copies[i].data, m.data, share)
	}
}

type samples = sample[float64]

func workspace() ([]float64, int) { return make([]float64, 1<<15), 1 << 15 }

func TestLAPACKAgainstGonum(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		random := seeded(31)
		work, lwork := workspace()
		for round := range ot.Scale(t, 10, 3) {
			m, n, cols := r.size(random, round), r.size(random, round), r.size(random, round+1)
			trans, side := pick(random, blas.NoTrans, blas.Trans), pick(random, blas.Left, blas.Right)
			half, d := []blas.Uplo{blas.Upper, blas.Lower}[round%2], pick(random, blas.Unit, blas.NonUnit)
			check := func(what string, call func(lapack.Float64, ...samples) any, matrices ...samples) {
				t.Helper()
				r.byDevice(t, func() {
					r.sameAsGonum(t, fmt.Sprintf("%s %c%c%c%c", what, side, half, trans, d), 1e-10, call, matrices...)
				})
			}

			var pivots []int
			getrf := func(l lapack.Float64, x ...samples) any {
				pivots = make([]int, min(x[0].rows, x[0].cols))
				return []any{l.Dgetrf(x[0].rows, x[0].cols, x[0].data, x[0].stride, pivots), pivots}
			}
			check("Dgetrf", getrf, strided[float64](random, m, n))
			a := strided[float64](random, n, n)
			check("Dgetrf", getrf, a)
			check("Dgetrs", func(l lapack.Float64, x ...samples) any {
				l.Dgetrs(trans, n, cols, x[0].data, x[0].stride, pivots, x[1].data, x[1].stride)
				return nil
			}, a, strided[float64](random, n, cols))
			check("Dgetri", func(l lapack.Float64, x ...samples) any {
				return l.Dgetri(n, x[0].data, x[0].stride, pivots, work, lwork)
			}, a)

			a = dominant[float64](random, n).spoilt(half == blas.Upper, false)
			check("Dpotrf", func(l lapack.Float64, x ...samples) any { return l.Dpotrf(half, n, x[0].data, x[0].stride) }, a)
			check("Dpotrs", func(l lapack.Float64, x ...samples) any {
				l.Dpotrs(half, n, cols, x[0].data, x[0].stride, x[1].data, x[1].stride)
				return nil
			}, a, strided[float64](random, n, cols))
			check("Dpotri", func(l lapack.Float64, x ...samples) any { return l.Dpotri(half, n, x[0].data, x[0].stride) }, a)
			check("Dtrtri", func(l lapack.Float64, x ...samples) any { return l.Dtrtri(half, d, n, x[0].data, x[0].stride) },
				dominant[float64](random, n).spoilt(half == blas.Upper, d == blas.Unit))

			// A column of zeros has no reflector, and columns this large or small have no square.
			k := min(m, n)
			a, tau := strided[float64](random, m, n), strided[float64](random, 1, k)
			zeros, scale := random.IntN(2*n), pick(random, 1, 1e-200, 1e200)
			a.each(func(_, j int, v *float64) {
				if *v *= scale; j == zeros {
					*v = 0
				}
			})
			check("Dgeqrf", func(l lapack.Float64, x ...samples) any {
				l.Dgeqrf(m, n, x[0].data, x[0].stride, x[1].data[:k], work, lwork)
				return nil
			}, a, tau)
			rows, others := orderOn(side, m, cols)
			check("Dormqr", func(l lapack.Float64, x ...samples) any {
				l.Dormqr(side, trans, rows, others, k, x[0].data, x[0].stride, tau.data[:k], x[1].data, x[1].stride, work, lwork)
				return nil
			}, a, strided[float64](random, rows, others))
			some := 1 + random.IntN(k)
			check("Dorgqr", func(l lapack.Float64, x ...samples) any {
				l.Dorgqr(m, k, some, x[0].data, x[0].stride, tau.data[:some], work, lwork)
				return nil
			}, a)
			check("Dgels", func(l lapack.Float64, x ...samples) any {
				return l.Dgels(trans, m, k, cols, x[0].data, x[0].stride, x[1].data, x[1].stride, work, lwork)
			}, strided[float64](random, m, k), strided[float64](random, m, cols))
		}
	})
}

func TestEstimatesAreGonums(t *testing.T) {
	r, random := usualRig(t), seeded(32)
	work, _ := workspace()
	for round := range 200 {
		n := 1 + random.IntN(40)
		a, iwork := strided[float64](random, n, n), make([]int, n)
		scale := pick(random, 1, 1, 1, 1e-300, 1e300, 0, math.NaN())
		a.each(func(i, j int, v *float64) {
			if i == n/2 && j >= i {
				*v *= scale
			}
		})
		norm, half, d := pick(random, lapack.MaxRowSum, lapack.MaxColumnSum), pick(random, blas.Upper, blas.Lower), pick(random, blas.Unit, blas.NonUnit)
		estimates := func(l lapack.Float64) []float64 {
			return []float64{l.Dgecon(norm, n, a.data, a.stride, 3, work, iwork), l.Dpocon(half, n, a.data, a.stride, 3, work, iwork),
				l.Dtrcon(norm, half, d, n, a.data, a.stride, work, iwork)}
		}
		got := estimates(r.lapack)
		for i, want := range estimates(own{}) {
			agree(t, fmt.Sprint("estimate ", i, " in round ", round), got[i:i+1], []float64{want}, 1e-9)
		}
	}
}

// residuals returns the backward errors of what package mat gives for a square, a positive definite and a tall matrix.
func residuals(t *testing.T, square, definite, tall *mat.Dense) map[string]float64 {
	// Sums of products in plain Go keep the device out of the check.
	distance := func(a, b, c mat.Matrix) (sum float64) {
		rows, cols := c.Dims()
		_, inner := a.Dims()
		for e := range rows * cols {
			rest := c.At(e/cols, e%cols)
			for k := range inner {
				rest = math.FMA(-a.At(e/cols, k), b.At(k, e%cols), rest)
			}
			sum += rest * rest
		}
		return math.Sqrt(sum) / mat.Norm(a, 2) / mat.Norm(b, 2)
	}
	n, _ := square.Dims()
	m, _ := tall.Dims()
	ones := func(n int) mat.Matrix { return mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)) }
	var x, y, inverse, q, upper mat.Dense
	var chol mat.Cholesky
	var u mat.TriDense
	var symInverse mat.SymDense
	var qr mat.QR
	b, sym := square.Slice(0, n, 0, 9), symmetric(definite)
	if !chol.Factorize(sym) {
		t.Fatal("it isn't positive definite")
	}
	chol.UTo(&u)
	qr.Factorize(tall)
	qr.QTo(&q)
	qr.RTo(&upper)
	for _, err := range []error{x.Solve(square, b), inverse.Inverse(square), chol.SolveTo(&y, b), chol.InverseTo(&symInverse)} {
		ot.Check(t, err)
	}
	return map[string]float64{
		"Solve": distance(square, &x, b), "Inverse": distance(&inverse, square, ones(n)),
		"Cholesky": distance(u.T(), &u, sym), "Cholesky's solve": distance(sym, &y, b), "Cholesky's inverse": distance(&symInverse, sym, ones(n)),
		"QR": distance(&q, &upper, tall), "Q": distance(q.T(), &q, ones(m)),
	}
}

func TestResidualsOfIllConditionedMatrices(t *testing.T) {
	ot.NotInShort(t, "its matrices are large")
	ot.NotOnOclgrind(t, "too slow")
	r, random, n := usualRig(t), seeded(33), 150
	for _, cond := range []float64{1e4, 1e8, 1e11} {
		square, definite, tall := conditioned(random, n, n, cond, false), conditioned(random, n, n, cond, true), conditioned(random, n+30, n, cond*1e4, false)
		theirs := residuals(t, square, definite, tall)
		restore := r.install(t)
		r.byDevice(t, func() {
			for name, ours := range residuals(t, square, definite, tall) {
				if t.Logf("%s at %g: %.2f of gonum's", name, cond, ours/theirs[name]); !(ours < 4*theirs[name]) {
					t.Errorf("%s at a condition of %g: the residual is %g, and gonum's %g", name, cond, ours, theirs[name])
				}
			}
		})
		restore()
	}
}
