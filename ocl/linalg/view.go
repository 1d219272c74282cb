package linalg

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/rt"
)

type float interface{ float32 | float64 }

func sizeOf[T float]() int { return int(unsafe.Sizeof(T(0))) }

// A view is an operand as the kernels see it: element (i, j) is at
// offset + i*rowStep + j*colStep. At least one of the steps is 1.
type view[T float] struct {
	buf                                  rt.Resident
	rows, cols, offset, rowStep, colStep int
}

func viewOf[T float](buf rt.Resident, s shape) view[T] {
	if s.empty() { // its offset and stride are unchecked
		s = s.dense()
	}
	if s.rows == 1 { // likewise
		s.stride = s.cols
	}
	v := view[T]{buf, s.rows, s.cols, s.offset, s.stride, 1}
	if s.transposed {
		return v.transpose()
	}
	return v
}

func (v view[T]) transpose() view[T] {
	v.rows, v.cols, v.rowStep, v.colStep = v.cols, v.rows, v.colStep, v.rowStep
	return v
}

// block returns up to rows×cols elements from (i, j).
func (v view[T]) block(i, j, rows, cols int) view[T] {
	v.offset += i*v.rowStep + j*v.colStep
	v.rows, v.cols = min(rows, v.rows-i), min(cols, v.cols-j)
	return v
}

// args returns the arguments for a kernel's INPUT or OUTPUT.
func (v view[T]) args() []any { return []any{v.buf, v.offset, v.rowStep, v.colStep} }
