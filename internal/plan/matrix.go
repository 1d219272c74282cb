package plan

import (
	"reflect"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/matrix"
	"github.com/oclrun/oclrun/internal/pixels"
)

var (
	float64Type    = reflect.TypeFor[float64]()
	complex128Type = reflect.TypeFor[complex128]()
)

// maxMatrix bounds a matrix's elements, so that its bytes can be counted.
const maxMatrix = 1 << 56

// locateMatrix sets a.IsMatrix. For a matrix it locates the rows, and returns the type of their elements.
func (a *Argument) locateMatrix() (elem reflect.Type, err error) {
	defer matrix.Recover(&err, "the matrix")
	switch m := a.value.(type) {
	case mat.Matrix:
		locateStorage(a, m, matrix.Unwrap(m))
		return float64Type, nil
	case mat.CMatrix:
		locateStorage(a, m, matrix.UnwrapComplex(m))
		return complex128Type, nil
	}
	return nil, nil
}

// locateStorage panics on a matrix that makes no sense, as gonum's own methods do.
func locateStorage[T matrix.Number](a *Argument, m matrix.Reader[T], s matrix.Storage[T]) {
	rows, cols := m.Dims()
	a.IsMatrix, a.Rows = true, rows
	if s.Kind == matrix.Plain {
		a.Host = s.View()
		return
	}
	if rows < 0 || cols < 0 || rows > 0 && cols > maxMatrix/rows {
		panic("its shape is impossible")
	}
	a.Host = layout.Flat(nil, rows*cols, int(unsafe.Sizeof(*new(T))))
	a.gather = func(data []byte) { matrix.Gather(unsafe.Slice((*T)(unsafe.Pointer(&data[0])), rows*cols), m, cols) }
}

// IsOpaque reports whether only the methods of a matrix or an image give a host array's elements.
func (a *Argument) IsOpaque() bool { return a.gather != nil }

// Elements returns a host array's elements. That is a.Host, except that an
// opaque one is copied to new memory, aligned as its route needs. It is for
// those who follow the plan: planning itself reads no element.
func (a *Argument) Elements() (view layout.View, err error) {
	if view = a.Host; !a.IsOpaque() || view.Len() == 0 {
		return view, nil
	}
	subject := "the image"
	if !pixels.IsPictures(reflect.TypeOf(a.value)) {
		subject = "the matrix"
	}
	defer matrix.Recover(&err, subject)
	size := view.Len() * view.Size
	view.Ptr = layout.NewAligned(size, max(a.Route.align, 16))
	a.gather(layout.Bytes(view.Ptr, size))
	return view, nil
}
