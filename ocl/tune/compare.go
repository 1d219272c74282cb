package tune

import (
	"cmp"
	"fmt"
	"math"
	"unsafe"
)

// A Tolerance is how far a result may lie from its reference: Absolute, plus Relative times the reference's size.
// A field that is 0 gets its default, and a negative one allows nothing.
type Tolerance struct {
	// Relative is 1e-4 for float32 and 1e-10 for float64 by default.
	Relative float64
	// Absolute is by default Relative times the reference's own scale: the median size of those of its numbers that
	// are finite and not zero, rounded down to a power of two. That allows for sums that cancel, at any scale.
	Absolute float64
}

// Near returns an error unless got is want, within a tolerance. An infinity agrees only with itself, and a NaN with a NaN.
func Near[T ~float32 | ~float64](got, want []T, tolerance Tolerance) error {
	if len(got) != len(want) {
		return fmt.Errorf("there are %d elements, not %d", len(got), len(want))
	}
	relative := 1e-10
	if unsafe.Sizeof(T(0)) == 4 {
		relative = 1e-4
	}
	relative = max(cmp.Or(tolerance.Relative, relative), 0)
	absolute := max(tolerance.Absolute, 0)
	if tolerance.Absolute == 0 {
		absolute = relative * scaleOf(want)
	}
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		near := isFinite(g) && isFinite(w) && math.Abs(g-w) <= absolute+relative*math.Abs(w)
		if !near && cmp.Compare(g, w) != 0 {
			return fmt.Errorf("element %d is %v, not %v (the tolerance is %.2g relative, %.2g absolute)", i, got[i], want[i], relative, absolute)
		}
	}
	return nil
}

func isFinite(x float64) bool { return x-x == 0 }

// scaleOf returns the scale that Tolerance describes, or 0 if there is none. A mean would let one huge number, such
// as a marker for "unreached", excuse errors in all others.
func scaleOf[T ~float32 | ~float64](numbers []T) float64 {
	const lowest, highest = -1074, 1023 // a float64's exponents
	var counts [highest - lowest + 1]int
	n := 0
	for _, x := range numbers {
		if x != 0 && isFinite(float64(x)) {
			counts[math.Ilogb(float64(x))-lowest]++
			n++
		}
	}
	below := 0
	for i, count := range counts {
		if below += count; n > 0 && 2*below >= n {
			return math.Ldexp(1, lowest+i)
		}
	}
	return 0
}

// Agree returns an error unless got is want, within a tolerance that is
// relative for numbers above 1 and absolute below. A NaN agrees only with a NaN.
// Results that are all far below 1 agree with zeros, so prefer [Near].
func Agree[T ~float32 | ~float64](got, want []T, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("there are %d elements, not %d", len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		finite := w-w == 0
		near := finite && max(g-w, w-g) <= T(tolerance)*max(1, w, -w)
		if !near && cmp.Compare(g, w) != 0 {
			return fmt.Errorf("element %d is %v, not %v", i, g, w)
		}
	}
	return nil
}
