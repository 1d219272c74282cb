package linalg

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/rt"
)

type float interface{ float32 | float64 }

func sizeOf[T float]() int { return int(unsafe.Sizeof(T(0))) }

// A view is an operand as the kernels see it: element (i, j) is at
// offset + i*rowStep + j*colStep. For a product, at least one of the steps is 1.
type view[T float] struct {
	buf                                  rt.Resident
	rows, cols, offset, rowStep, colStep int
	// A kernel that fills the view writes only this many diagonals below the main one, and above it.
	below, above int
}

// allDiagonals is enough for any block of any matrix.
const allDiagonals = 4 * maxDim

func viewOf[T float](buf rt.Resident, s shape) view[T] {
	if s.empty() { // its offset and stride are unchecked
		s = s.dense()
	}
	if s.rows == 1 { // likewise
		s.stride = s.cols
	}
	v := view[T]{buf, s.rows, s.cols, s.offset, s.stride, 1, allDiagonals, allDiagonals}
	if s.transposed {
		return v.transpose()
	}
	return v
}

func (v view[T]) transpose() view[T] {
	v.rows, v.cols, v.rowStep, v.colStep = v.cols, v.rows, v.colStep, v.rowStep
	v.below, v.above = v.above, v.below
	return v
}

// block returns up to rows×cols elements from (i, j).
func (v view[T]) block(i, j, rows, cols int) view[T] {
	v.offset += i*v.rowStep + j*v.colStep
	v.rows, v.cols = min(rows, v.rows-i), min(cols, v.cols-j)
	v.below, v.above = v.below-i+j, v.above+i-j
	return v
}

// from returns all elements from (i, j).
func (v view[T]) from(i, j int) view[T] { return v.block(i, j, v.rows, v.cols) }

// splitRows returns the first n rows, and the others.
func (v view[T]) splitRows(n int) (top, bottom view[T]) {
	return v.block(0, 0, n, v.cols), v.from(n, 0)
}

// splitCols returns the first n columns, and the others.
func (v view[T]) splitCols(n int) (left, right view[T]) {
	return v.block(0, 0, v.rows, n), v.from(0, n)
}

// upsideDown returns the view with its rows in reverse order.
func (v view[T]) upsideDown() view[T] {
	v.offset, v.rowStep = v.offset+(v.rows-1)*v.rowStep, -v.rowStep
	return v
}

// diagonals returns the view with another part to fill.
func (v view[T]) diagonals(below, above int) view[T] {
	v.below, v.above = below, above
	return v
}

// half returns the view with only its upper or its lower triangle to fill.
func (v view[T]) half(upper bool) view[T] {
	if upper {
		return v.diagonals(0, allDiagonals)
	}
	return v.diagonals(allDiagonals, 0)
}

func (v view[T]) empty() bool { return v.rows == 0 || v.cols == 0 }

// part returns the arguments for a kernel's PART. They are no larger than they must be, so that its sums fit an int.
func (v view[T]) part() []any {
	return []any{max(min(v.below, v.rows-1), -v.cols), max(min(v.above, v.cols-1), -v.rows)}
}

// A blend says that a product p is stored as alpha*p + beta*old. With a beta of 0, old isn't read.
type blend[T float] struct{ alpha, beta T }

// into returns the arguments for a kernel's BLEND.
func (b blend[T]) into(c view[T]) []any { return append([]any{b.alpha, b.beta}, c.part()...) }

// args returns the arguments for a kernel's INPUT or OUTPUT.
func (v view[T]) args() []any { return []any{v.buf, v.offset, v.rowStep, v.colStep} }
