package linalg

import (
	"fmt"
	"unsafe"

	"github.com/oclrun/oclrun/internal/layout"
)

// maxDim leaves the kernels room to round a dimension up in an int.
const maxDim = 1 << 30

// A shape is where an operand's elements lie in an array. rows and cols are
// those of the stored matrix.
type shape struct {
	rows, cols, stride, offset int
	transposed                 bool
}

// dims returns the operand's rows and columns.
func (s shape) dims() (rows, cols int) {
	if s.transposed {
		return s.cols, s.rows
	}
	return s.rows, s.cols
}

func (s shape) empty() bool { return s.rows == 0 || s.cols == 0 }

// dense returns the shape without its gaps.
func (s shape) dense() shape {
	s.stride, s.offset = s.cols, 0
	return s
}

// storedAt returns the stored rows of elements of a size, the first of which lies at p.
func (s shape) storedAt(p unsafe.Pointer, size int) layout.View {
	return layout.Strided(p, s.rows, s.cols, s.stride*size, size, size)
}

// operandAt is storedAt for the operand's rows, which for a transpose are the stored columns.
func (s shape) operandAt(p unsafe.Pointer, size int) layout.View {
	if s.transposed {
		return layout.Strided(p, s.cols, s.rows, size, s.stride*size, size)
	}
	return s.storedAt(p, size)
}

func (s shape) checkDims() error {
	if min(s.rows, s.cols) < 0 || max(s.rows, s.cols) > maxDim {
		return fmt.Errorf("it is %d×%d; rows and columns must number from 0 to %d", s.rows, s.cols, maxDim)
	}
	return nil
}

// check returns an error unless the shape lies within n elements.
func (s shape) check(n int) error {
	if err := s.checkDims(); err != nil {
		return err
	}
	// Dividing, since a wild stride would overflow a product.
	switch spare := n - s.offset - s.cols; {
	case s.offset < 0:
		return fmt.Errorf("its offset %d is negative", s.offset)
	case s.empty():
	case s.stride < s.cols:
		return fmt.Errorf("its stride %d is less than its %d columns", s.stride, s.cols)
	case s.offset > n || spare < 0 || s.rows-1 > spare/s.stride:
		return fmt.Errorf("%d×%d with stride %d from index %d doesn't lie within its %d elements", s.rows, s.cols, s.stride, s.offset, n)
	}
	return nil
}

// overlaps reports whether two checked shapes in one array share an element.
func (s shape) overlaps(t shape) bool {
	if s.empty() || t.empty() {
		return false
	}
	// Walk the rows of both in the order of their addresses.
	for i, j := 0, 0; i < s.rows && j < t.rows; {
		switch x, y := s.offset+i*s.stride, t.offset+j*t.stride; {
		case x+s.cols <= y:
			i++
		case y+t.cols <= x:
			j++
		default:
			return true
		}
	}
	return false
}

// productDims returns the rows and columns of a times b.
func productDims(a, b shape) (m, n int, err error) {
	m, k := a.dims()
	rows, n := b.dims()
	if k != rows {
		return 0, 0, fmt.Errorf("a is %d×%d and b is %d×%d; a needs as many columns as b has rows", m, k, rows, n)
	}
	return m, n, nil
}

func checkProduct(dst, a, b shape) error {
	m, n, err := productDims(a, b)
	if rows, cols := dst.dims(); err == nil && (rows != m || cols != n) {
		return fmt.Errorf("dst is %d×%d, but the product is %d×%d", rows, cols, m, n)
	}
	return err
}

func ceilDiv(n, d int) int    { return (n + d - 1) / d }
func roundUp(n, step int) int { return ceilDiv(n, step) * step }
