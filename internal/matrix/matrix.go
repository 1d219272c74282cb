// Package matrix looks into gonum's matrices, so that their elements can be
// moved without a call for each.
package matrix

import (
	"fmt"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/layout"
)

// Number is the type of a matrix's elements.
type Number interface{ float64 | complex128 }

// A Reader is what mat.Matrix and mat.CMatrix have in common.
type Reader[T Number] interface {
	Dims() (rows, cols int)
	At(i, j int) T
}

// A Kind says how much is known of a matrix's storage.
type Kind uint8

// The kinds. Only gonum's own types are Plain: one that embeds them may override At.
const (
	Plain  Kind = iota // rows in a slice
	Opaque             // only its methods give its elements
	Nil
)

// Storage is what lies under a matrix's transposes.
type Storage[T Number] struct {
	Kind Kind
	// Transposed says that the matrix is the transpose of what is stored.
	Transposed bool
	// Data, Rows, Cols and Stride are for Plain. They are as the user left them, unchecked.
	Data               []T
	Rows, Cols, Stride int
	// Inner is for Opaque.
	Inner Reader[T]
}

func (s Storage[T]) transpose() Storage[T] {
	s.Transposed = !s.Transposed
	return s
}

// Unwrap returns m's storage. It calls no method of a type that isn't gonum's.
func Unwrap(m mat.Matrix) Storage[float64] {
	switch m := m.(type) {
	case nil:
	case *mat.Dense:
		if m != nil {
			raw := m.RawMatrix()
			return Storage[float64]{Data: raw.Data, Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride}
		}
	case *mat.VecDense:
		if m != nil {
			return unwrapVector(m)
		}
	case mat.Transpose:
		return Unwrap(m.Matrix).transpose()
	case mat.TransposeVec:
		return Unwrap(m.Vector).transpose()
	default:
		return Storage[float64]{Kind: Opaque, Inner: m}
	}
	return Storage[float64]{Kind: Nil}
}

func unwrapVector(v *mat.VecDense) Storage[float64] {
	raw := v.RawVector()
	s := Storage[float64]{Data: raw.Data, Rows: raw.N, Cols: 1, Stride: raw.Inc}
	if raw.N == 0 {
		s.Rows, s.Cols = v.Dims() // one that was never sized has no column either
	}
	return s
}

// UnwrapComplex is Unwrap for complex matrices. A conjugate is Opaque, since its numbers aren't those stored.
func UnwrapComplex(m mat.CMatrix) Storage[complex128] {
	switch m := m.(type) {
	case nil:
	case *mat.CDense:
		if m != nil {
			raw := m.RawCMatrix()
			return Storage[complex128]{Data: raw.Data, Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride}
		}
	case mat.CTranspose:
		return UnwrapComplex(m.CMatrix).transpose()
	default:
		return Storage[complex128]{Kind: Opaque, Inner: m}
	}
	return Storage[complex128]{Kind: Nil}
}

// View returns a Plain matrix's elements row by row, transposed if it is. It
// panics if the data doesn't fill the shape, as gonum's At would.
func (s Storage[T]) View() layout.View {
	size := int(unsafe.Sizeof(s.Data[0]))
	if s.Rows == 0 || s.Cols == 0 {
		return layout.Flat(nil, 0, size)
	}
	rowsOverlap := s.Rows > 1 && s.Stride < s.Cols
	if s.Rows < 0 || s.Cols < 0 || rowsOverlap || len(s.Data) < (s.Rows-1)*s.Stride+s.Cols {
		panic("its data doesn't fill its shape")
	}
	first := unsafe.Pointer(&s.Data[0])
	if s.Transposed {
		return layout.Strided(first, s.Cols, s.Rows, size, s.Stride*size, size)
	}
	return layout.Strided(first, s.Rows, s.Cols, s.Stride*size, size, size)
}

// Gather fills dst with m's elements, in rows of cols. It panics if m's At does.
func Gather[T Number](dst []T, m Reader[T], cols int) {
	for i := range dst {
		dst[i] = m.At(i/cols, i%cols)
	}
}

// Recover, when deferred, turns a panic in a matrix's methods into an error
// that starts with subject.
func Recover(err *error, subject string) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%s can't be read: %v", subject, r)
	}
}
