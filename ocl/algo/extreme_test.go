package algo

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestExtremesAndTheirPlaces(t *testing.T) {
	typedTest{
		checkExtremes[float32], checkExtremes[float64], checkExtremes[float16.Float16], checkExtremes[int8], checkExtremes[uint8], checkExtremes[int16], checkExtremes[uint16],
		checkExtremes[int32], checkExtremes[uint32], checkExtremes[int64], checkExtremes[uint64], checkExtremes[int], checkExtremes[celsius],
	}.run(t)
}

func checkExtremes[T Number](t *testing.T, r rig) {
	for _, n := range r.lengths(1) {
		random := seeded(n)
		checkExtremesOf(t, r, wild[T](random, n, false))
		x := tame[T](random, n)
		if special, _ := extremes[T](); n > 0 { // one that stands alone, at the very end or anywhere
			x[max(random.IntN(n), (n-1)*(n%2))] = special[random.IntN(len(special))]
		}
		checkExtremesOf(t, r, x)
	}
	special, _ := extremes[T]()
	for i, a := range special {
		for _, b := range special[max(i-3, 0):min(i+4, len(special))] {
			checkExtremesOf(t, r, []T{a, b})
		}
	}
}

func checkExtremesOf[T Number](t *testing.T, r rig, x []T) {
	t.Helper()
	b := inView(t, r, x)
	least, err1 := Min(b)
	greatest, err2 := Max(b)
	first, err3 := ArgMin(b)
	last, err4 := ArgMax(b)
	for _, err := range []error{err1, err2, err3, err4} {
		if len(x) == 0 && !errors.Is(err, ErrEmpty) || len(x) > 0 && err != nil {
			t.Fatalf("with %d elements: %v", len(x), err)
		}
	}
	if len(x) == 0 {
		return
	}

	wantLeast, wantGreatest := slices.Min(x), slices.Max(x)
	if numberFor[T]().isHalf() {
		floats := ot.Make(len(x), func(i int) float64 { return toFloat(x[i]) })
		wantLeast, wantGreatest = fromFloat[T](slices.Min(floats)), fromFloat[T](slices.Max(floats))
	}
	for _, pair := range [][2]T{{least, wantLeast}, {greatest, wantGreatest}} {
		if bitsOf(pair[0]) != bitsOf(pair[1]) && !(math.IsNaN(toFloat(pair[0])) && math.IsNaN(toFloat(pair[1]))) {
			t.Fatalf("an extreme of %d elements is %v, want %v", len(x), pair[0], pair[1])
		}
	}
	placeOf := func(want T) int { return slices.IndexFunc(x, func(v T) bool { return compare(v, want) == 0 }) }
	ot.Equal(t, []int{first, last}, []int{placeOf(wantLeast), placeOf(wantGreatest)})
}

func TestResultsStayInBuffers(t *testing.T) {
	r := usual(t)
	x, value, place := upload(t, r, []float32{3, -4, 12, -4}), upload(t, r, []float32{0}), upload(t, r, []int{0})
	for want, leave := range map[float32]func() error{
		-4: func() error { return MinInto(value, x) }, 12: func() error { return MaxInto(value, x) },
		13: func() error { return NormInto(value, ot.Must(x.View(0, 3))) },
	} {
		ot.Check(t, leave())
		ot.Equal(t, download(t, value), []float32{want})
	}
	ot.Check(t, ArgMinInto(place, x))
	ot.Equal(t, download(t, place), []int{1})
	ot.Check(t, ArgMaxInto(place, x))
	ot.Equal(t, download(t, place), []int{2})

	// The result may replace one of the elements.
	ot.Check(t, SumInto(ot.Must(x.View(0, 1)), x))
	ot.Equal(t, download(t, x), []float32{7, -4, 12, -4})
}
