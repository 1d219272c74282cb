// Package algo has the parallel building blocks of scientific code, each in one
// line: maps, reductions, scans, filters, sorts, histograms and random numbers.
// docs/algo.md is its manual.
//
//	err := algo.Map("y = a*x + y", algo.Vars{"a": 2.5, "x": x, "y": y})
//	dot, err := algo.Reduce("x*y", "a + b", float32(0), algo.Vars{"x": x, "y": y})
//	err = algo.Sort(buffer)
//
// Map and Reduce write a kernel from OpenCL C text, and take whatever ocl.Run
// does. The other functions work on buffers and their views.
//
// A call on buffers is queued as Kernel.Enqueue queues a launch: later work on
// them follows it, and it waits only if it returns a value. The same call on the
// same device gives the same bits. A refused call changes nothing. Every function
// is safe to call from many goroutines at once.
package algo

import (
	"errors"
	"fmt"

	"github.com/x448/float16"
)

// A Number is any integer or floating-point type. That includes float16.Float16.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// A Float is any floating-point type.
type Float interface {
	float16.Float16 | ~float32 | ~float64
}

// An Addend is a Number or a complex number.
type Addend interface {
	Number | ~complex64 | ~complex128
}

// ErrEmpty is wrapped by the error for an input that has too few elements to have a result.
var ErrEmpty = errors.New("too few elements")

// blame puts the function's name before an error.
func blame(function string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("algo: %s: %w", function, err)
}

// returning is blame for a function that returns a value, which is zero after an error.
func returning[T any](function string, compute func(result *T) error) (T, error) {
	var result, zero T
	if err := compute(&result); err != nil {
		return zero, blame(function, err)
	}
	return result, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
