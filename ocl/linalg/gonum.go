package linalg

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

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

// fromMatrix looks only into gonum's own types: one that embeds them may override At.
func fromMatrix(m mat.Matrix) (h hostMatrix[float64], err error) {
	defer recoverMatrix(&err)
	switch m := m.(type) {
	case nil:
		return h, errNil
	case *mat.Dense:
		if m == nil {
			return h, errNil
		}
		return fromDense(m), nil
	case *mat.VecDense:
		if m == nil {
			return h, errNil
		}
		h.data, h.stride = m.RawVector().Data, m.RawVector().Inc
		h.rows, h.cols = m.Dims()
		return h, nil
	case mat.Transpose:
		return transposeOf(m.Matrix)
	case mat.TransposeVec:
		return transposeOf(m.Vector)
	}
	rows, cols := m.Dims()
	h.shape = shape{rows: rows, cols: cols, stride: cols}
	h.produce = func() (data []float64, err error) {
		defer recoverMatrix(&err)
		data = make([]float64, 0, rows*cols)
		for i := range rows {
			for j := range cols {
				data = append(data, m.At(i, j))
			}
		}
		return data, nil
	}
	return h, h.checkDims()
}

func transposeOf(m mat.Matrix) (hostMatrix[float64], error) {
	h, err := fromMatrix(m)
	h.transposed = !h.transposed
	return h, err
}

// recoverMatrix reports a panic in a matrix's methods, as on a nil pointer.
func recoverMatrix(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("it can't be read: %v", r)
	}
}
