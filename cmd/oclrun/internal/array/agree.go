package array

import (
	"bytes"
	"fmt"
	"math"
	"math/big"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl/tune"
)

// defaultRelative is the tolerance of a float, by its size.
var defaultRelative = map[int]float64{2: 1e-2, 4: 1e-4, 8: 1e-10}

// Parts is a result: one array, or one for each number of a struct with several types.
type Parts []Array

// Len returns how many numbers there are.
func (p Parts) Len() int { return len(p) * p[0].Len() }

// IsAllNaN reports whether p has numbers, and each is a NaN.
func (p Parts) IsAllNaN() bool {
	for _, a := range p {
		for i := range a.Len() {
			if !math.IsNaN(Float(a.At(i), a.Num)) {
				return false
			}
		}
	}
	return p.Len() > 0
}

// split deals the numbers of one array out to n, in turn.
func (p Parts) split(n int) Parts {
	if len(p) > 1 || n == 1 {
		return p
	}
	whole, parts := p[0], make(Parts, n)
	for i := range parts {
		parts[i].Num = whole.Num
		for j := i; j < whole.Len(); j += n {
			parts[i].Data = append(parts[i].Data, whole.At(j)...)
		}
	}
	return parts
}

// Agree returns an error unless got has want's numbers. Its integers must be equal, or within the absolute tolerance.
// Its floats are near as tune.Near has it, by default for the coarser of the two types.
func Agree(got, want Parts, tolerance tune.Tolerance) error {
	if got.Len() != want.Len() {
		return fmt.Errorf("it has %d numbers, but the reference has %d", got.Len(), want.Len())
	}
	n := max(len(got), len(want))
	if got, want = got.split(n), want.split(n); len(got) != len(want) {
		return fmt.Errorf("its elements have %d numbers, but the reference's have %d", len(got), len(want))
	}
	for i := range got {
		if err := agree(got[i], want[i], tolerance); err != nil && n > 1 {
			return fmt.Errorf("in the struct's number %d, %w", i, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func agree(got, want Array, tolerance tune.Tolerance) error {
	switch {
	case got.Num.Kind != sig.Float:
		return within(got, want, tolerance.Absolute)
	case tolerance.Relative == 0 && want.Num.Kind == sig.Float:
		tolerance.Relative = defaultRelative[min(got.Num.Size, want.Num.Size)]
	case tolerance.Relative == 0:
		tolerance.Relative = defaultRelative[got.Num.Size]
	}
	return tune.Near(got.floats(), want.floats(), tolerance)
}

// within compares integers, which a float64 may not hold.
func within(got, want Array, distance float64) error {
	same := make([]byte, got.Num.Size)
	for i := range want.Len() {
		if Exactly(same, got.Num, want.At(i), want.Num) == nil && bytes.Equal(same, got.At(i)) {
			continue
		}
		g, w := got.exact(i), want.exact(i)
		if w == nil || distance <= 0 || g.Abs(g.Sub(g, w)).Cmp(new(big.Rat).SetFloat64(distance)) > 0 {
			return fmt.Errorf("element %d is %s, not %s", i, Text(got.At(i), got.Num), Text(want.At(i), want.Num))
		}
	}
	return nil
}

// exact returns the ith number, or nil unless it is finite.
func (a Array) exact(i int) *big.Rat {
	switch v := Value(a.At(i), a.Num); a.Num.Kind {
	case sig.Int:
		return new(big.Rat).SetInt64(v.Int())
	case sig.Uint:
		return new(big.Rat).SetUint64(v.Uint())
	}
	return new(big.Rat).SetFloat64(Float(a.At(i), a.Num))
}

func (a Array) floats() []float64 {
	all := make([]float64, a.Len())
	for i := range all {
		all[i] = Float(a.At(i), a.Num)
	}
	return all
}
