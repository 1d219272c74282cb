package algo

import (
	"slices"
	"testing"

	"github.com/x448/float16"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

// sortLengths returns some around a sort's tiles and spans.
func (r rig) sortLengths(size int) []int {
	tile := r.leastSpan
	if !r.serial {
		tile = sortGroup * r.itemsFor(size)
	}
	if r.simulated {
		return []int{0, 1, 33, tile, 2*tile + 1}
	}
	return []int{0, 1, 2, 31, 32, 33, 255, 256, 257, tile - 1, tile, tile + 1, 5*tile + 77, min((r.spans+1)*tile+1, 400_000)}
}

func TestSort(t *testing.T) {
	typedTest{
		checkSort[float32], checkSort[float64], checkSort[float16.Float16], checkSort[int8], checkSort[uint8], checkSort[int16], checkSort[uint16],
		checkSort[int32], checkSort[uint32], checkSort[int64], checkSort[uint64], checkSort[int], checkSort[celsius],
	}.run(t)
}

func checkSort[T Number](t *testing.T, r rig) {
	for _, n := range r.sortLengths(numberFor[T]().Size) {
		x := wild[T](seeded(n), n, true)
		b := inView(t, r, x)
		ot.Check(t, Sort(b))
		slices.SortStableFunc(x, compare) // a stable order is one of those that slices.Sort allows, and shows that no bit changes
		ot.Equal(t, allBits(download(t, b)), allBits(x))
	}
}

func TestSortByKeyIsStable(t *testing.T) {
	type particle struct {
		ID  int16
		Pos [7]int16
	}
	eachRig(t, func(t *testing.T, r rig) {
		checkSortByKey[float32](t, r, func(i int) int32 { return int32(i) })
		if testing.Short() && !r.simulated {
			return
		}
		checkSortByKey[uint8](t, r, func(i int) particle { return particle{int16(i), [7]int16{6: int16(i >> 16)}} })
		if r.name == "usual" || *everything {
			checkSortByKey[int64](t, r, func(i int) [3]uint8 { return [3]uint8{uint8(i), uint8(i >> 8), uint8(i >> 16)} })
			checkSortByKey[float16.Float16](t, r, func(i int) int { return i })
		}
	})
}

func checkSortByKey[K Number, V comparable](t *testing.T, r rig, value func(int) V) {
	for _, n := range r.sortLengths(max(numberFor[K]().Size, numberFor[V]().Size)) {
		keys := wild[K](seeded(n), n, true)
		k, v := inView(t, r, keys), inView(t, r, ot.Make(n, value))
		ot.Check(t, SortByKey(k, v))
		order := ot.Make(n, func(i int) int { return i })
		slices.SortStableFunc(order, func(a, b int) int { return compare(keys[a], keys[b]) })
		ot.Equal(t, allBits(download(t, k)), ot.Make(n, func(i int) uint64 { return bitsOf(keys[order[i]]) }))
		ot.Equal(t, download(t, v), ot.Make(n, func(i int) V { return value(order[i]) }))
	}
}

func TestSortOfOrderedAndEqualKeys(t *testing.T) {
	r, n := usual(t), ot.Scale(t, 3_000_001, 5_001)
	for _, key := range []func(int) float32{
		func(i int) float32 { return float32(i) }, func(i int) float32 { return float32(-i) }, func(int) float32 { return 7 },
	} {
		x := ot.Make(n, key)
		b := upload(t, r, x)
		ot.Check(t, Sort(b))
		slices.Sort(x)
		ot.Equal(t, download(t, b), x)
	}
}
