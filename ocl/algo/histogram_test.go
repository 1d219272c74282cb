package algo

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestHistogram(t *testing.T) {
	typedTest{
		checkHistogram[float32], checkHistogram[float64], checkHistogram[float16.Float16], checkHistogram[int8], checkHistogram[uint8], checkHistogram[int16], checkHistogram[uint16],
		checkHistogram[int32], checkHistogram[uint32], checkHistogram[int64], checkHistogram[uint64], checkHistogram[int], checkHistogram[celsius],
	}.run(t)
}

func checkHistogram[K Number](t *testing.T, r rig) {
	for i, n := range r.lengths(4) {
		bins := []int{1, 7, r.localBins, r.localBins + 1}[i%4]
		random, want := seeded(n), make([]uint32, bins)
		keys := ot.Make(n, func(int) K {
			return fromFloat[K](random.Float64() * (float64(min(bins, 1<<(4*numberFor[K]().Size+2))) - 0.5))
		})
		for _, k := range keys {
			want[int(toFloat(k))]++
		}
		counts := inView(t, r, slices.Repeat([]uint32{9}, bins))
		ot.Check(t, Histogram(counts, inView(t, r, keys)))
		ot.Equal(t, download(t, counts), want)
	}

	special, _ := extremes[K]()
	for _, stray := range append(special, fromFloat[K](5)) {
		if f := toFloat(stray); math.Abs(f) < 1e-30 || f > 0 && f < 5 { // a device may flush a tiny one to zero
			continue
		}
		keys := make([]K, 300)
		keys[123], keys[250] = stray, stray
		counts := upload(t, r, []uint32{1, 2, 3, 4, 5})
		ot.Refused(t, Histogram(counts, upload(t, r, keys)), fmt.Sprintf("algo: Histogram: keys[123] is %v, outside the 5 counts", stray))
		ot.Equal(t, download(t, counts), []uint32{1, 2, 3, 4, 5})
	}
}

func TestHistogramWithoutBins(t *testing.T) {
	r := usual(t)
	none := upload(t, r, []uint32{})
	ot.Check(t, Histogram(none, upload(t, r, []float32{})))
	ot.Refused(t, Histogram(none, upload(t, r, []float32{0})), "keys[0] is 0, outside the 0 counts")
}
