package linalg

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"
)

// Solve sets dst to the x for which a·x = b, or if a has more rows than columns, to the x for which a·x
// is nearest to b. It is LU or QR, Factors.Solve and Factors.Cond. As gonum's does, it returns a
// mat.Condition, wrapped, if a is so near to singular that the x in dst may have no right digit.
func Solve[T float32 | float64](dst, a, b Matrix[T]) error {
	return fail("Solve", solveOnce(dst, a, b))
}

func solveOnce[T float](dst, a, b Matrix[T]) error {
	if _, _, err := checkSystem(dst, a, b); err != nil {
		return err
	}
	how := byQR
	if a.Rows == a.Cols {
		how = byLU
	}
	f, err := factorize(a, how)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.solve(dst, b); err != nil {
		return err
	}
	cond, err := f.cond()
	if err != nil {
		return err
	}
	if math.IsNaN(cond) || cond > 1/epsilon[T]() {
		return mat.Condition(cond)
	}
	return nil
}

// SolveTriangular sets dst to the x for which a·x = b, where only the blas.Upper or the blas.Lower half of the
// square a counts. dst may be b itself. It returns at once, so a zero on the diagonal shows as infinities or NaNs.
func SolveTriangular[T float32 | float64](dst, a Matrix[T], half blas.Uplo, b Matrix[T]) error {
	var err error
	switch {
	case half != blas.Upper && half != blas.Lower:
		err = fmt.Errorf("the half is %q; pass blas.Upper or blas.Lower", rune(half))
	case a.Rows != a.Cols:
		rows, cols := a.Dims()
		err = fmt.Errorf("a is %d×%d; it must be square", rows, cols)
	default:
		err = solveWith(dst, a, b, func(j *job[T], x, a, b view[T]) {
			j.move(x, b)
			j.solve(triangle[T]{view: a, upper: half == blas.Upper}, x)
		})
	}
	return fail("SolveTriangular", err)
}

// Solve sets dst to the x for which a·x = b, where a is the matrix that was factorized; after
// QR, to the x for which a·x is nearest to b. If a is square dst may be b itself; it may not overlap b otherwise.
// After LU and Cholesky it returns at once, as MulBuffers does. After QR it waits.
func (f *Factors[T]) Solve(dst, b Matrix[T]) error { return fail("Factors.Solve", f.solve(dst, b)) }

func (f *Factors[T]) solve(dst, b Matrix[T]) error {
	if f == nil || f.Packed.Data == nil {
		return errNoFactors
	}
	return solveWith(dst, f.Packed, b, func(j *job[T], x, p, b view[T]) {
		if f.tau != nil {
			wide := j.matrix(b.rows, b.cols)
			j.copy(wide, b)
			j.copy(x, j.newQR(p, f.tau, b.cols).leastSquares(wide))
			return
		}
		j.move(x, b)
		if f.pivots != nil {
			lu[T]{j, p, f.pivots}.solveFor(x, false)
		} else {
			j.solveCholesky(p, x)
		}
	})
}

// solveWith checks the operands of a·dst = b, and has a job solve that.
func solveWith[T float](dst, a, b Matrix[T], solve func(j *job[T], x, a, b view[T])) error {
	checked, views, err := checkSystem(dst, a, b)
	if err != nil || checked[0].empty() {
		return err
	}
	return runOn(checked[0].mem.Dev, func(j *job[T]) { solve(j, views[0], views[1], views[2]) })
}

// checkSystem checks the operands of a·dst = b, and returns them in the order dst, a, b.
func checkSystem[T float](dst, a, b Matrix[T]) ([]resident, []view[T], error) {
	operands := []operand[T]{{"dst", dst}, {"a", a}, {"b", b}}
	dst.Stride, b.Stride = cmp.Or(dst.Stride, dst.Cols), cmp.Or(b.Stride, b.Cols)
	if dst == b {
		operands = operands[:2]
	}
	checked, views, err := checkOperands(operands...)
	if err != nil {
		return nil, nil, err
	}
	if dst == b {
		views = append(views, views[0])
	}
	switch x, a, b := views[0], views[1], views[2]; {
	case a.rows != b.rows:
		err = fmt.Errorf("a is %d×%d and b is %d×%d; they need the same number of rows", a.rows, a.cols, b.rows, b.cols)
	case x.rows != a.cols || x.cols != b.cols:
		err = fmt.Errorf("dst is %d×%d, but the solution is %d×%d", x.rows, x.cols, a.cols, b.cols)
	}
	return checked, views, err
}

// move is copy, for a c that may be a itself.
func (j *job[T]) move(c, a view[T]) {
	if c != a {
		j.copy(c, a)
	}
}
