package array

import (
	"bytes"
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl/tune"
)

// defaultRelative is the tolerance of a float, by its size.
var defaultRelative = map[int]float64{2: 1e-2, 4: 1e-4, 8: 1e-10}

// Agree returns an error unless got has want's numbers. Integers must be equal, or within the absolute tolerance.
// Floats are near as tune.Near has it, by default for the coarser of the two types.
func Agree(got, want Array, tolerance tune.Tolerance) error {
	if got.Len() != want.Len() {
		return fmt.Errorf("it has %d numbers, but the reference has %d", got.Len(), want.Len())
	}
	relative := -1.0
	for _, a := range []Array{got, want} {
		if a.Num.Kind == sig.Float {
			relative = max(relative, defaultRelative[a.Num.Size])
		}
	}
	switch {
	case relative < 0 && tolerance.Absolute < 1:
		return equal(got, want)
	case relative < 0 || tolerance.Relative == 0:
		tolerance.Relative = relative
	}
	return tune.Near(got.floats(), want.floats(), tolerance)
}

// equal compares integers, which a float64 may not hold.
func equal(got, want Array) error {
	same := make([]byte, want.Num.Size)
	for i := range want.Len() {
		if Exactly(same, want.Num, got.At(i), got.Num) != nil || !bytes.Equal(same, want.At(i)) {
			return fmt.Errorf("element %d is %s, not %s", i, Text(got.At(i), got.Num), Text(want.At(i), want.Num))
		}
	}
	return nil
}

func (a Array) floats() []float64 {
	all := make([]float64, a.Len())
	for i := range all {
		all[i] = Float(a.At(i), a.Num)
	}
	return all
}
