package algo

import (
	"math"
	"testing"

	"github.com/x448/float16"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestScan(t *testing.T) {
	typedTest{
		checkScan[float32], checkScan[float64], checkScan[float16.Float16], checkScan[int8], checkScan[uint8], checkScan[int16], checkScan[uint16],
		checkScan[int32], checkScan[uint32], checkScan[int64], checkScan[uint64], checkScan[int], checkScan[celsius],
	}.run(t)
}

func checkScan[T Number](t *testing.T, r rig) {
	for _, n := range r.lengths(numberFor[T]().sums().Size) {
		x := tame[T](seeded(n), n)
		src, dst := upload(t, r, x), inView(t, r, make([]T, n))
		ot.Check(t, Scan(dst, src))
		ot.Check(t, ExclusiveScan(src, src))
		inclusive, exclusive := download(t, dst), download(t, src)

		var sum T
		var exact exactSum
		check := func(what string, i int, got T) {
			if !numberFor[T]().isFloat() {
				if got != sum {
					t.Fatalf("element %d of %s of %d is %v, want %v", i, what, n, got, sum)
				}
			} else if want, bound := exact.value(), pairwise[T](&exact, i); !(math.Abs(toFloat(got)-want) <= bound) {
				t.Fatalf("element %d of %s of %d is %v, want %v within %g", i, what, n, got, want, bound)
			}
		}
		for i, v := range x {
			check("ExclusiveScan", i, exclusive[i])
			sum += v
			exact.add(toFloat(v))
			check("Scan", i, inclusive[i])
		}
	}
}

// An affine map is x -> Scale*x + Shift. Applying one after another is associative, and doesn't commute.
type affine struct{ Scale, Shift uint32 }

const thenApply = "(affine){a.scale * b.scale, a.shift * b.scale + b.shift}"

func (a affine) then(b affine) affine { return affine{a.Scale * b.Scale, a.Shift*b.Scale + b.Shift} }

func affines(n int) []affine {
	random := seeded(n)
	return ot.Make(n, func(int) affine { return affine{random.Uint32() | 1, random.Uint32()} })
}

func checkScanWith(t *testing.T, r rig) {
	for _, n := range r.lengths(8) {
		x := affines(n)
		src, dst := upload(t, r, x), inView(t, r, make([]affine, n))
		ot.Check(t, ScanWith(dst, src, thenApply, affine{1, 0}))
		ot.Check(t, ExclusiveScanWith(src, src, thenApply, affine{1, 0}))
		want := []affine{{1, 0}}
		for i := range x {
			want = append(want, want[i].then(x[i]))
		}
		ot.Equal(t, download(t, dst), want[1:])
		ot.Equal(t, download(t, src), want[:n])
	}
}

func TestScanWithKeepsTheOrder(t *testing.T) { eachRig(t, checkScanWith) }

func TestScanAndSortInSinglePasses(t *testing.T) {
	if ot.Traits(t).CompilesPerShape {
		ot.NotInShort(t, "builds")
	}
	ot.WithoutChecks(t)
	r := tuned(t, "single pass", smallSinglePass)
	checkScanWith(t, r)
	checkScan[float32](t, r)

	checkSort[int8](t, r)
	checkSortByKey[float32](t, r, func(i int) int32 { return int32(i) })

	// Each scan of several tiles is two launches, whatever its length.
	x := upload(t, r, make([]float32, 5000))
	before := r.Stats().Launches
	ot.Check(t, Scan(x, x))
	ot.Equal(t, []int64{r.Stats().Launches - before}, []int64{2})
}

func TestOnlyATraitAllowsTheSinglePass(t *testing.T) {
	ot.WithoutChecks(t)
	for _, promised := range []bool{false, true} {
		d := deviceLike(t, "gpu")
		d.Traits.GroupsMakeProgress = promised
		if got := usualTuning(d); got.serial || got.singlePass != promised {
			t.Errorf("with the trait %v: %+v", promised, got)
		}
	}
	narrow := deviceLike(t, "gpu")
	narrow.Info.MaxWorkGroupSize = 128
	if !usualTuning(narrow).serial || !usualTuning(deviceLike(t, "cpu")).serial {
		t.Error("a CPU, or a GPU with small groups, gets the kernels for groups")
	}
}
