// Package linalg multiplies matrices on an OpenCL device, in full precision and
// with kernels that suit the device. docs/linalg.md says which runs where.
//
// Every function is safe to call from many goroutines at once, and a refused
// call leaves its destination untouched.
package linalg

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Mul sets dst to the product of a and b, as mat.Dense.Mul does, and waits for
// it. An empty dst is sized to fit. dst may share memory with a and b in any
// way, and what lies outside a view is never written.
//
// ocl.On picks the device; other options have no effect. On a device without
// double precision the error wraps errors.ErrUnsupported.
func Mul(dst *mat.Dense, a, b mat.Matrix, opts ...ocl.BuildOption) error {
	return fail("Mul", mulDense(dst, a, b, opts))
}

// Mul32 is Mul for float32. dst must have the product's shape.
func Mul32(dst, a, b blas32.General, opts ...ocl.BuildOption) error {
	return fail("Mul32", mulHost(fromGeneral(dst), fromGeneral(a), fromGeneral(b), opts))
}

// A Matrix is a matrix that is stored row by row in a device's memory. Element
// (i, j) of the stored matrix is element Offset + i*Stride + j of Data.
type Matrix[T float32 | float64] struct {
	Data *buffers.Buffer[T]
	// Rows and Cols are the stored matrix's. A Stride of 0 means Cols.
	Rows, Cols, Stride int
	Offset             int
	// Transposed makes the operand the transpose of the stored matrix.
	Transposed bool
}

// MulBuffers enqueues the product of a and b into dst, and returns at once, as
// Kernel.Enqueue does: later work on the same buffers follows it, and
// Device.Finish waits for it.
//
// All three must be on one device. dst may lie in the same Buffer as a or b,
// but may share no element with them.
func MulBuffers[T float32 | float64](dst, a, b Matrix[T]) error {
	return fail("MulBuffers", mulResident(dst, a, b))
}

func fail(function string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("linalg: %s: %w", function, err)
}

// blame names the parameter that an error is about.
func blame(param string, err error) error { return fmt.Errorf("%s: %w", param, err) }

var (
	params = [3]string{"dst", "a", "b"}
	errNil = errors.New("it is nil")
)
