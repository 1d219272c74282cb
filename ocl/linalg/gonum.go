package linalg

import (
	"errors"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/matrix"
	"github.com/oclrun/oclrun/ocl"
)

func mulDense(dst *mat.Dense, a, b mat.Matrix, opts []ocl.BuildOption) error {
	if dst == nil {
		return blame("dst", errNil)
	}
	x, err := fromMatrix(a)
	if err != nil {
		return blame("a", err)
	}
	y, err := fromMatrix(b)
	if err != nil {
		return blame("b", err)
	}
	if !dst.IsEmpty() {
		return mulHost(fromDense(dst), x, y, opts)
	}
	m, n, err := productDims(x.shape, y.shape)
	if err != nil {
		return err
	}
	if m == 0 || n == 0 {
		return errors.New("the product has no elements, which a mat.Dense can't hold")
	}
	// Sizing clears the memory of a dst that was Reset, so it waits for the result.
	sized := func() ([]float64, error) {
		dst.ReuseAs(m, n)
		return dst.RawMatrix().Data, nil
	}
	return mulHost(hostMatrix[float64]{shape: shape{rows: m, cols: n, stride: n}, produce: sized}, x, y, opts)
}

func fromGeneral(g blas32.General) hostMatrix[float32] {
	return hostMatrix[float32]{shape: shape{rows: g.Rows, cols: g.Cols, stride: g.Stride}, data: g.Data}
}

func fromDense(d *mat.Dense) hostMatrix[float64] {
	g := d.RawMatrix()
	return hostMatrix[float64]{shape: shape{rows: g.Rows, cols: g.Cols, stride: g.Stride}, data: g.Data}
}

func fromMatrix(m mat.Matrix) (h hostMatrix[float64], err error) {
	defer matrix.Recover(&err, "it")
	stored := matrix.Unwrap(m)
	h.transposed = stored.Transposed
	switch stored.Kind {
	case matrix.Nil:
		return h, errNil
	case matrix.Plain:
		h.rows, h.cols, h.stride, h.data = stored.Rows, stored.Cols, stored.Stride, stored.Data
		return h, nil
	}
	rows, cols := stored.Inner.Dims()
	h.rows, h.cols, h.stride = rows, cols, cols
	h.produce = func() (data []float64, err error) {
		defer matrix.Recover(&err, "it")
		data = make([]float64, rows*cols)
		matrix.Gather(data, stored.Inner, cols)
		return data, nil
	}
	return h, h.checkDims()
}
