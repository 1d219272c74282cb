package linalg

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Factors are a resident matrix's factorization, in memory of their own.
type Factors[T float32 | float64] struct {
	// Packed holds them as LAPACK does. Its upper triangle is U, or R. Below that lie the L
	// of LU, without its diagonal of ones; zeros for Cholesky; and QR's reflectors.
	Packed Matrix[T]

	pivots *buffers.Buffer[int32] // of LU
	tau    *buffers.Buffer[T]     // of QR
}

// LU factorizes a square matrix with partial pivoting, and waits for that. If a
// pivot is 0, or only a rounding error, the error wraps mat.ErrSingular.
func LU[T float32 | float64](a Matrix[T]) (*Factors[T], error) {
	f, err := factorize(a, byLU)
	return f, fail("LU", err)
}

// Cholesky factorizes a symmetric matrix, of which it reads the upper triangle, and
// waits for that. If it isn't positive definite, the error wraps mat.ErrNotPSD.
func Cholesky[T float32 | float64](a Matrix[T]) (*Factors[T], error) {
	f, err := factorize(a, byCholesky)
	return f, fail("Cholesky", err)
}

// QR factorizes a matrix with at least as many rows as columns, and waits for that. If a
// column depends on those before it, to within a rounding error, the error wraps mat.ErrSingular.
func QR[T float32 | float64](a Matrix[T]) (*Factors[T], error) {
	f, err := factorize(a, byQR)
	return f, fail("QR", err)
}

type method int

const (
	byLU method = iota
	byCholesky
	byQR
)

// epsilon returns the largest relative error of rounding to T.
func epsilon[T float]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-24
	}
	return 0x1p-53
}

func factorize[T float](a Matrix[T], how method) (*Factors[T], error) {
	r, err := a.check()
	if err != nil {
		return nil, blame("a", err)
	}
	switch rows, cols := r.dims(); {
	case r.empty():
		return nil, fmt.Errorf("a is %d×%d, so there is nothing to factorize", rows, cols)
	case rows < cols:
		return nil, fmt.Errorf("a is %d×%d; it needs at least as many rows as columns", rows, cols)
	case rows > cols && how != byQR:
		return nil, fmt.Errorf("a is %d×%d; it must be square, except for QR", rows, cols)
	}
	f := new(Factors[T])
	err = runOn(r.mem.Dev, func(j *job[T]) {
		if j.err = f.allocate((*ocl.Device)(j.dev), a, how); j.err == nil {
			f.compute(j, viewOf[T](a.Data, r.shape), how)
		}
	})
	if err != nil {
		f.Close()
		return nil, explain(err, how)
	}
	return f, nil
}

func (f *Factors[T]) allocate(dev *ocl.Device, a Matrix[T], how method) (err error) {
	rows, cols := a.Dims()
	if f.Packed, err = newMatrix[T](dev, rows, cols); err != nil {
		return err
	}
	switch how {
	case byLU:
		f.pivots, err = buffers.New[int32](dev, cols)
	case byQR:
		f.tau, err = buffers.New[T](dev, cols)
	}
	return err
}

func (f *Factors[T]) compute(j *job[T], a view[T], how method) {
	p := viewOf[T](f.Packed.Data, shape{rows: a.rows, cols: a.cols, stride: a.cols})
	// Rounding errors grow with the rows, but float32 has too few digits to allow for all that they may.
	noise := min(float64(max(a.rows, 16))*epsilon[T](), math.Sqrt(epsilon[T]())/64)
	switch how {
	case byLU:
		j.copy(p, a)
		lu[T]{j, p, f.pivots}.factorize()
		j.demandPivots(unitLowerOf(p), p, noise)
	case byCholesky:
		j.copy(p.half(true), a)
		j.cholesky(p)
		j.demandPivots(upperOf(p).transpose(), p, noise)
	case byQR:
		j.copy(p, a)
		j.newQR(p, f.tau, p.cols).factorize()
		j.demandPivots(upperOf(p).transpose(), p, noise*noise) // r is the Cholesky factor of aᵀ·a
	}
	j.demandFinite(p)
	j.inspect()
}

// explain says what a job's finding means for the user's matrix.
func explain(err error, how method) error {
	switch notFinite, lost := errors.Is(err, errNotFinite), errors.Is(err, errLostPivot); {
	case how == byCholesky && (notFinite || lost):
		return fmt.Errorf("a isn't positive definite in this precision, or holds a NaN or an infinity: %w", mat.ErrNotPSD)
	case notFinite:
		return errors.New("a holds a NaN or an infinity, or its factors overflow")
	case lost:
		return fmt.Errorf("a's columns aren't independent in this precision: %w", mat.ErrSingular)
	}
	return err
}

// Close frees the factors' memory, once the work on it has ended.
func (f *Factors[T]) Close() error {
	if f == nil || f.Packed.Data == nil {
		return nil
	}
	err := f.Packed.Data.Close()
	if f.pivots != nil {
		err = errors.Join(err, f.pivots.Close())
	}
	if f.tau != nil {
		err = errors.Join(err, f.tau.Close())
	}
	return err
}

var errNoFactors = errors.New("the Factors are nil or empty; get them from LU, Cholesky or QR")

// Cond estimates the condition number in the norm that gonum uses: that of the matrix, or
// after QR that of R. A solution may lose as many digits as it has. It waits.
func (f *Factors[T]) Cond() (float64, error) {
	cond, err := f.cond()
	return cond, fail("Factors.Cond", err)
}

func (f *Factors[T]) cond() (cond float64, err error) {
	if f == nil || f.Packed.Data == nil {
		return 0, errNoFactors
	}
	checked, views, err := checkOperands(operand[T]{"Packed", f.Packed})
	if err != nil {
		return 0, err
	}
	u := upperOf(views[0].block(0, 0, views[0].cols, views[0].cols))
	factors := []triangle[T]{u.transpose(), u}
	if f.pivots != nil {
		factors[0] = unitLowerOf(u.view)
	} else if f.tau != nil {
		factors = factors[1:]
	}
	err = runOn(checked[0].mem.Dev, func(j *job[T]) { cond = j.condition(factors) })
	return cond, err
}
