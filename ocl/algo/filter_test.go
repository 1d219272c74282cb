package algo

import (
	"slices"
	"testing"

	"github.com/x448/float16"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestFilter(t *testing.T) {
	typedTest{
		checkFilter[float32], checkFilter[float64], checkFilter[float16.Float16], checkFilter[int8], checkFilter[uint8], checkFilter[int16], checkFilter[uint16],
		checkFilter[int32], checkFilter[uint32], checkFilter[int64], checkFilter[uint64], checkFilter[int], checkFilter[celsius],
	}.run(t)
}

func checkFilter[T Number](t *testing.T, r rig) {
	for _, n := range r.lengths(4) {
		x := wild[T](seeded(n), n, true)
		if n%3 == 1 { // long runs of which all or none are kept
			slices.SortFunc(x, compare)
		}
		want := slices.DeleteFunc(slices.Clone(x), func(v T) bool { return !(toFloat(v) > 100) })
		src, dst := inView(t, r, x), inView(t, r, make([]T, len(want)+n%2))
		ot.Equal(t, []int{ot.Must(Filter(dst, src, "x > 100")), ot.Must(Filter(src, src, "x > 100"))}, []int{len(want), len(want)})
		ot.Equal(t, allBits(download(t, dst)), allBits(append(slices.Clone(want), make([]T, n%2)...)))
		ot.Equal(t, allBits(download(t, src)), allBits(append(want, x[len(want):]...)))
	}
}

func TestFilterOfStructs(t *testing.T) {
	type body struct {
		Pos  [3]float32
		Mass float32
		Live bool
	}
	eachRig(t, func(t *testing.T, r rig) {
		const keep = "x.live && x.pos[2] < x.mass || i == 5"
		random := seeded(0)
		x := ot.Make(2*r.tilingFor(4).tile+3, func(int) body {
			return body{[3]float32{1, 2, random.Float32()}, random.Float32(), random.IntN(4) > 0}
		})
		var want []body
		for i, b := range x {
			if b.Live && b.Pos[2] < b.Mass || i == 5 {
				want = append(want, b)
			}
		}
		src, short := upload(t, r, x), inView(t, r, make([]body, len(want)-1))
		_, err := Filter(short, src, keep)
		ot.Refused(t, err, "algo: Filter", "dst has room for")
		ot.Equal(t, download(t, short), make([]body, len(want)-1))
		_, err = Filter(ot.Must(src.View(0, 3)), src, keep)
		ot.Refused(t, err, "dst has room for 3")
		ot.Equal(t, download(t, src), x)

		count := ot.Must(Filter(src, src, keep))
		ot.Equal(t, download(t, src)[:count], want)
	})
}

func TestFilterWithConstants(t *testing.T) {
	r := usual(t)
	src, dst := upload(t, r, []float32{3, 1, 4, 1, 5}), upload(t, r, make([]float32, 5))
	ot.Equal(t, []int{ot.Must(FilterWith(dst, src, "x > limit", Vars{"limit": 0.5}))}, []int{5})
	compiles := r.Stats().Compiles
	ot.Equal(t, []int{ot.Must(FilterWith(dst, src, "x > limit", Vars{"limit": 3.5}))}, []int{2})
	ot.Equal(t, download(t, dst), []float32{4, 5, 4, 1, 5})
	ot.Equal(t, []int64{r.Stats().Compiles}, []int64{compiles})
	_, err := FilterWith(dst, src, "x > y", Vars{"y": dst})
	ot.Refused(t, err, `algo: FilterWith: variable "y": the only array here is src`)
}
