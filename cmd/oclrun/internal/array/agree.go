package array

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl/tune"
)

// defaultRelative is the tolerance of a float, by its size.
var defaultRelative = map[int]float64{2: 1e-2, 4: 1e-4, 8: 1e-10}

// Agree returns an error unless got begins with want's numbers. Integers must be equal unless a tolerance is given,
// and floats are near as tune.Near has it, by default for the coarser of the two types.
func Agree(got, want Array, tolerance tune.Tolerance) error {
	if got.Len() < want.Len() {
		return fmt.Errorf("there are %d numbers, not %d", got.Len(), want.Len())
	}
	got.Data = got.Data[:want.Len()*got.Num.Size]
	relative := -1.0
	for _, a := range []Array{got, want} {
		if a.Num.Kind == sig.Float {
			relative = max(relative, defaultRelative[a.Num.Size])
		}
	}
	if relative < 0 && tolerance == (tune.Tolerance{}) {
		return equal(got, want)
	}
	tolerance.Relative = cmp.Or(tolerance.Relative, relative)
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
