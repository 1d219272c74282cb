package algo

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

var everything = flag.Bool("everything", false, "try every type with every kind of kernel, which takes many builds")

func TestMain(m *testing.M) { ot.Main(m) }

// A rig is a device with one kind of kernel.
type rig struct {
	*ocl.Device
	*tuning
	name      string
	simulated bool
}

// usual is the device as users get it.
func usual(t testing.TB) rig {
	t.Setenv("OCL_CACHE", "off") // for a binary, PoCL compiles each kernel once more
	dev := ot.Device(t)
	d := (*rt.Handle)(dev).Device()
	return rig{dev, tuningOf(d), "usual", d.Traits.Simulator}
}

// tuned opens the device anew, with a changed tuning.
func tuned(t testing.TB, name string, change func(*tuning)) rig {
	t.Setenv("OCL_CACHE", "off")
	dev := ot.Forced(t, func(*driver.Traits) {})
	d := (*rt.Handle)(dev).Device()
	changed := usualTuning(d)
	change(changed)
	return rig{dev, core.Slot(&d.Slots, func() *tuning { return changed }), name, d.Traits.Simulator}
}

// The small tunings reach every level of a tree with few elements, and bring each kind of kernel to every device.

func smallThreads(t *tuning) {
	*t = tuning{serial: true, block: 8, spans: 5, leastSpan: 100, localBins: 64, prefetches: t.prefetches}
}

// smallGroups is also what a GPU of an unknown vendor runs.
func smallGroups(t *tuning) {
	*t = tuning{group: 16, items: 4, spans: 2, leastSpan: 1, localBins: 64, spreadFrom: 1}
}

// smallSinglePass is safe on the simulator and on Intel's runtime too, where a group that has begun has a thread to itself.
func smallSinglePass(t *tuning) {
	*t = tuning{group: 32, items: 2, singlePass: true, ptx: t.ptx, spans: 2, leastSpan: 1, localBins: 64}
}

// eachRig runs f as a subtest with the usual kernels, and with small ones of the other kind. The simulator,
// for which usual tiles are too large and builds are quick, gets small ones of both kinds.
func eachRig(t *testing.T, f func(*testing.T, rig)) {
	r := usual(t)
	if !r.simulated {
		t.Run("usual", func(t *testing.T) { f(t, r) })
	}
	if r.simulated || *everything {
		t.Run("threads", func(t *testing.T) { f(t, tuned(t, "threads", smallThreads)) })
	}
	if r.simulated || !testing.Short() {
		t.Run("groups", func(t *testing.T) { f(t, tuned(t, "groups", smallGroups)) })
	}
}

// lengths returns some around each of a tiling's sizes, up to two levels of tiles if that is quick.
func (r rig) lengths(size int) []int {
	t := r.tilingFor(size)
	edges := []int{2, 16, max(t.group, r.block), t.tile, 3 * t.tile}
	if t.tile*t.tile <= 1<<14 {
		edges = append(edges, t.tile*t.tile)
	}
	lengths := []int{0}
	for _, edge := range edges {
		lengths = append(lengths, edge-1, edge, edge+1)
	}
	if r.simulated {
		lengths = slices.DeleteFunc(lengths, func(n int) bool { return n == t.tile*t.tile || n == t.tile*t.tile-1 })
	} else if !testing.Short() {
		lengths = append(lengths, 300_007)
	}
	slices.Sort(lengths)
	return slices.Compact(lengths)
}

// celsius is a named type.
type celsius float32

// A typedTest is one generic test, for each type.
type typedTest struct {
	float32, float64, half, int8, uint8, int16, uint16, int32, uint32, int64, uint64, int, named func(*testing.T, rig)
}

// run runs the test for every type with the usual kernels, where builds are quick. Since each type takes builds of
// its own, other runs get the first few, which have each size and kind among them.
func (tt typedTest) run(t *testing.T) {
	slowBuilds := ot.Traits(t).CompilesPerShape
	isRerun := os.Getenv("OCLTEST_STRICT") != "" || os.Getenv("OCL_CHECK") != ""
	eachRig(t, func(t *testing.T, r rig) {
		tests := []func(*testing.T, rig){
			tt.float32, tt.int64, tt.half, tt.int8, tt.float64, tt.uint16, tt.named, tt.int, tt.uint8, tt.int16, tt.int32, tt.uint32, tt.uint64,
		}
		names := strings.Fields("float32 int64 half int8 float64 uint16 named int uint8 int16 int32 uint32 uint64")
		switch isUsual := r.name == "usual"; {
		case *everything:
		case isRerun, slowBuilds && (testing.Short() || !isUsual):
			tests = tests[:1]
		case slowBuilds:
			tests = tests[:5]
		case !isUsual:
			tests = tests[:4]
		}
		for i, test := range tests {
			t.Run(names[i], func(t *testing.T) { test(t, r) })
		}
		checkNoWarnings(t, r)
	})
}

// checkNoWarnings looks at the programs that are in use. Some drivers write of a warning to standard error.
func checkNoWarnings(t *testing.T, r rig) {
	ot.Check(t, on((*rt.Handle)(r.Device).Device(), func(c *call) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		for key, p := range c.programs {
			if key.text == "" && p.Log() != "" {
				t.Errorf("%+v has warnings:\n%s", key, p.Log())
			}
		}
		return nil
	}))
}

func numberFor[T any]() number { return numberOf(reflect.TypeFor[T]()) }

// toFloat and fromFloat convert as Go does, except that they know halves.
func toFloat[T Number](v T) float64 {
	if h, ok := any(v).(float16.Float16); ok {
		return float64(h.Float32())
	}
	return float64(v)
}

func fromFloat[T Number](f float64) T {
	switch n := numberFor[T](); {
	case n.isHalf():
		return T(float16.Fromfloat32(float32(f)))
	case n.isFloat():
		return T(f)
	}
	return T(int64(f))
}

func compare[T Number](a, b T) int {
	if _, ok := any(a).(float16.Float16); ok {
		return cmp.Compare(toFloat(a), toFloat(b))
	}
	return cmp.Compare(a, b)
}

func fromBits[T Number](bits uint64) T { return *(*T)(unsafe.Pointer(&bits)) }

func bitsOf[T Number](v T) (bits uint64) {
	*(*T)(unsafe.Pointer(&bits)) = v
	return bits
}

func allBits[T Number](s []T) []uint64 {
	return ot.Make(len(s), func(i int) uint64 { return bitsOf(s[i]) })
}

// extremes returns T's values at the ends of its range and around zero. NaNs come last.
func extremes[T Number]() (values []T, nans int) {
	n := numberFor[T]()
	sign := uint64(1) << (8*n.Size - 1)
	patterns := []uint64{0, 1, sign, sign + 1, sign - 1, math.MaxUint64}
	if n.isFloat() {
		inf := bitsOf(fromFloat[T](math.Inf(1)))
		patterns, nans = []uint64{0, 1, sign, sign + 1, inf - 1, sign + inf - 1, inf, sign + inf, inf + 1, sign - 1, math.MaxUint64}, 3
	}
	return ot.Make(len(patterns), func(i int) T { return fromBits[T](patterns[i]) }), nans
}

// wild returns numbers of any bits, among which the extreme ones are frequent.
func wild[T Number](random *rand.Rand, n int, withNaNs bool) []T {
	special, nans := extremes[T]()
	if !withNaNs {
		special = special[:len(special)-nans]
	}
	return ot.Make(n, func(int) T {
		v := fromBits[T](random.Uint64())
		if random.IntN(8) == 0 || math.IsNaN(toFloat(v)) {
			return special[random.IntN(len(special))]
		}
		return v
	})
}

// tame returns floats of moderate size, or integers of any.
func tame[T Number](random *rand.Rand, n int) []T {
	if !numberFor[T]().isFloat() {
		return wild[T](random, n, false)
	}
	return ot.Make(n, func(int) T { return fromFloat[T](random.NormFloat64()/4 + 0.05) })
}

// epsilon returns the distance from 1 to the next T.
func epsilon[T Number]() float64 {
	if n := numberFor[T](); n.Kind == sig.Float {
		return map[int]float64{2: 0x1p-10, 4: 0x1p-23, 8: 0x1p-52}[n.Size]
	}
	return 0
}

func seeded(n int) *rand.Rand { return rand.New(rand.NewPCG(16, uint64(n))) }

// upload returns a buffer that is closed when the test ends.
func upload[T any](t testing.TB, r rig, data []T) *buffers.Buffer[T] {
	b := ot.Must(buffers.From(r.Device, data))
	t.Cleanup(func() { b.Close() })
	return b
}

func download[T any](t testing.TB, b *buffers.Buffer[T]) []T {
	t.Helper()
	data := make([]T, b.Len())
	ot.Check(t, b.Read(data))
	return data
}

// inView returns data as a view in the middle of a buffer. When the test ends, what lies around it must be unchanged.
func inView[T any](t testing.TB, r rig, data []T) *buffers.Buffer[T] {
	margin := r.Info().BaseAlign
	all := make([]T, margin+len(data)+margin)
	bytes := func(s []T) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
	}
	for i := range bytes(all) {
		bytes(all)[i] = 1
	}
	around := slices.Clone(bytes(all[:margin]))
	copy(all[margin:], data)
	whole := upload(t, r, all)
	view := ot.Must(whole.View(margin, margin+len(data)))
	t.Cleanup(func() {
		view.Close()
		all := download(t, whole)
		if !slices.Equal(bytes(all[:margin]), around) || !slices.Equal(bytes(all[margin+len(data):]), around) {
			t.Errorf("memory around a view of %d elements has changed", len(data))
		}
	})
	return view
}

// near checks a float. It passes if both are NaN, or the same infinity.
func near(t testing.TB, what string, n int, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.IsNaN(got) && math.IsNaN(want)) && !(math.Abs(got-want) <= tolerance && !math.IsInf(want, 0)) {
		t.Fatalf("%s of %d elements is %v, want %v within %.3g", what, n, got, want, tolerance)
	}
}

// An exactSum adds with twice the precision of float64, and keeps the sum of the terms' sizes.
type exactSum struct{ sum, lost, sizes float64 }

func (s *exactSum) add(x float64) {
	next := s.sum + x
	part := next - s.sum
	s.lost += (s.sum - (next - part)) + (x - part)
	s.sum, s.sizes = next, s.sizes+math.Abs(x)
}

func (s *exactSum) value() float64 { return s.sum + s.lost }

// pairwise returns the bound on the error of a pairwise sum of n terms, which is added in at least float32 and rounded to T.
func pairwise[T Number](s *exactSum, n int) float64 {
	bound := min(epsilon[T](), 0x1p-23) / 2 * (math.Log2(float64(n+1)) + 2) * s.sizes
	if numberFor[T]().isHalf() {
		bound += epsilon[T]()*math.Abs(s.value()) + 0x1p-24
	}
	return bound
}

// deviceLike describes a device of a type, which can run nothing.
func deviceLike(t testing.TB, kind string) *rt.Device {
	t.Helper()
	d := new(rt.Device)
	d.Info = driver.Info{Type: kind, ComputeUnits: 8, LocalMemory: 32 << 10, MaxWorkGroupSize: 256, MaxWorkItemSizes: [3]int{256, 256, 256}}
	return d
}
