// Package linalg multiplies and factorizes matrices on an OpenCL device, in full
// precision and with kernels that suit the device. Use puts it under gonum, and
// a Matrix stays on the device between calls. docs/linalg.md has the details.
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

// MulBuffers enqueues the product of a and b into dst, and returns at once, as
// Kernel.Enqueue does: later work on the same buffers follows it, and
// Device.Finish waits for it.
//
// All three must be on one device. dst may lie in the same Buffer as a or b,
// but may share no element with them.
func MulBuffers[T float32 | float64](dst, a, b Matrix[T]) error {
	return fail("MulBuffers", mulResident(operand[T]{"dst", dst}, operand[T]{"a", a}, operand[T]{"b", b}, blend[T]{1, 0}))
}

// Gemm is MulBuffers for dst = alpha·a·b + beta·dst. With a beta of 0, what dst
// held doesn't matter, and with an alpha of 0, what a and b hold doesn't.
func Gemm[T float32 | float64](alpha T, a, b Matrix[T], beta T, dst Matrix[T]) error {
	return fail("Gemm", mulResident(operand[T]{"dst", dst}, operand[T]{"a", a}, operand[T]{"b", b}, blend[T]{alpha, beta}))
}

// Gemv is Gemm for vectors: y = alpha·a·x + beta·y.
func Gemv[T float32 | float64](alpha T, a Matrix[T], x *buffers.Buffer[T], beta T, y *buffers.Buffer[T]) error {
	return fail("Gemv", gemv(y, a, x, blend[T]{alpha, beta}))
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
