package launch

import (
	"fmt"
	"reflect"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/layout"
)

var (
	float64Type    = reflect.TypeFor[float64]()
	complex128Type = reflect.TypeFor[complex128]()
)

// locateMatrix finds a gonum matrix's rows. It returns no type for anything else.
func (a *argument) locateMatrix() (elem reflect.Type, err error) {
	defer recoverMatrix(&err)
	switch m := a.value.(type) {
	case mat.Matrix:
		if !realView(&a.host, m, false) {
			copyLater(a, m.Dims, m.At)
		}
		return float64Type, nil
	case mat.CMatrix:
		if !complexView(&a.host, m, false) {
			copyLater(a, m.Dims, m.At)
		}
		return complex128Type, nil
	}
	return nil, nil
}

// recoverMatrix reports a panic in a matrix's methods, as on a transpose of nil.
func recoverMatrix(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the matrix can't be read: %v", r)
	}
}

// Only gonum's own types are looked into: one that embeds them may override At.
func realView(v *layout.View, m mat.Matrix, transposed bool) bool {
	switch m := m.(type) {
	case *mat.Dense:
		raw := m.RawMatrix()
		*v = rows(raw.Data, raw.Rows, raw.Cols, raw.Stride, transposed)
	case *mat.VecDense:
		raw := m.RawVector()
		*v = rows(raw.Data, raw.N, 1, raw.Inc, transposed)
	case mat.Transpose:
		return realView(v, m.Matrix, !transposed)
	case mat.TransposeVec:
		return realView(v, m.Vector, !transposed)
	default:
		return false
	}
	return true
}

func complexView(v *layout.View, m mat.CMatrix, transposed bool) bool {
	switch m := m.(type) {
	case *mat.CDense:
		raw := m.RawCMatrix()
		*v = rows(raw.Data, raw.Rows, raw.Cols, raw.Stride, transposed)
		return true
	case mat.CTranspose:
		return complexView(v, m.CMatrix, !transposed)
	}
	return false
}

func rows[T float64 | complex128](data []T, r, c, stride int, transposed bool) layout.View {
	size := int(unsafe.Sizeof(data[0]))
	if r == 0 || c == 0 {
		return layout.Flat(nil, 0, size)
	}
	if r < 0 || c < 0 || r > 1 && stride < c || len(data) < (r-1)*stride+c {
		panic("its data doesn't fill its shape")
	}
	if transposed {
		return layout.Strided(unsafe.Pointer(&data[0]), c, r, size, stride*size, size)
	}
	return layout.Strided(unsafe.Pointer(&data[0]), r, c, stride*size, size, size)
}

// copyLater arranges for a matrix to be read element by element, once its size
// has been checked and the launch's turn has come.
func copyLater[T float64 | complex128](a *argument, dims func() (int, int), at func(int, int) T) {
	r, c := dims()
	if r < 0 || c < 0 || r > 0 && c > 1<<56/r {
		panic("its shape is impossible")
	}
	a.host = layout.Flat(nil, r*c, int(unsafe.Sizeof(*new(T))))
	a.fill = func() (err error) {
		defer recoverMatrix(&err)
		data := make([]T, r*c)
		for i := range data {
			data[i] = at(i/c, i%c)
		}
		a.host.Ptr = unsafe.Pointer(unsafe.SliceData(data))
		return nil
	}
}

func isMatrix(v any) bool {
	switch v.(type) {
	case mat.Matrix, mat.CMatrix:
		return true
	}
	return false
}
