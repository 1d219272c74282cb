package algo

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/x448/float16"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// philox is Philox4x32-10 in Go.
func philox(c [4]uint32, key [2]uint32) [4]uint32 {
	for range 10 {
		high0, low0 := bits.Mul32(0xD2511F53, c[0])
		high1, low1 := bits.Mul32(0xCD9E8D57, c[2])
		c = [4]uint32{high1 ^ c[1] ^ key[0], low1, high0 ^ c[3] ^ key[1], low0}
		key = [2]uint32{key[0] + 0x9E3779B9, key[1] + 0xBB67AE85}
	}
	return c
}

// The answers are those that Philox's authors publish with Random123, in tests/kat_vectors.
func TestPhiloxGivesTheKnownAnswers(t *testing.T) {
	const ones = math.MaxUint32
	counters := [][4]uint32{{}, {ones, ones, ones, ones}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}
	keys := [][2]uint32{{}, {ones, ones}, {0xa4093822, 0x299f31d0}}
	want := [][4]uint32{
		{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
		{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
		{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
	}
	ot.Equal(t, ot.Make(3, func(i int) [4]uint32 { return philox(counters[i], keys[i]) }), want)

	direct, byStream := make([][4]uint32, 3), make([][4]uint32, 3)
	ot.Check(t, Map(`direct = oclrun_philox(c, k);
		byStream = oclrun_random_bits(upsample(k.y, k.x), upsample(c.w, c.z), upsample(c.y, c.x))`,
		Vars{"direct": direct, "byStream": byStream, "c": counters, "k": keys}, ocl.On(usual(t).Device)))
	ot.Equal(t, direct, want)
	ot.Equal(t, byStream, want)
}

// word returns the bits of element i of a size in bytes, at the top of the result.
func word(seed uint64, i, size int) uint64 {
	block := func(index int) [4]uint32 {
		return philox([4]uint32{uint32(index), uint32(index >> 32)}, [2]uint32{uint32(seed), uint32(seed >> 32)})
	}
	if size == 8 {
		b := block(i / 2)
		return uint64(b[i%2*2+1])<<32 | uint64(b[i%2*2])
	}
	return uint64(block(i / 4)[i%4]) << 32
}

// uniformAt returns what Uniform puts at index i.
func uniformAt[T Number](seed uint64, i int) T {
	n := numberFor[T]()
	w := word(seed, i, n.Size)
	if !n.isFloat() {
		return fromBits[T](w >> (64 - 8*n.Size))
	}
	step := epsilon[T]() / 2
	return fromFloat[T](float64(w>>(64+math.Ilogb(step))) * step)
}

func TestUniformIsTheSameEverywhere(t *testing.T) {
	typedTest{
		checkUniform[float32], checkUniform[float64], checkUniform[float16.Float16], checkUniform[int8], checkUniform[uint8], checkUniform[int16], checkUniform[uint16],
		checkUniform[int32], checkUniform[uint32], checkUniform[int64], checkUniform[uint64], checkUniform[int], checkUniform[celsius],
	}.run(t)
}

func checkUniform[T Number](t *testing.T, r rig) {
	for _, n := range []int{0, 1, 2, 3, 4, 5, 511, 512, 1023, 1024, 1026} {
		seed := seeded(n).Uint64()
		b := inView(t, r, make([]T, n))
		ot.Check(t, Uniform(b, seed))
		ot.Equal(t, download(t, b), ot.Make(n, func(i int) T { return uniformAt[T](seed, i) }))
	}
}

func TestRandomNumbersHaveTheirDistributions(t *testing.T) {
	r, n := usual(t), ot.Scale(t, 1_000_003, 10_003)
	checkDistributions[float32](t, r, n)
	checkDistributions[float64](t, r, n)
	ot.NotInShort(t, "builds")
	checkDistributions[float16.Float16](t, r, 10_003) // with more, the test would see that halves are few
}

func checkDistributions[T interface {
	Float
	Number
}](t *testing.T, r rig, n int) {
	b := inView(t, r, make([]T, n))
	draw := func(err error) []float64 {
		ot.Check(t, err)
		x := download(t, b)
		return ot.Make(n, func(i int) float64 { return toFloat(x[i]) })
	}
	checkSample(t, draw(Uniform(b, 1)), draw(Uniform(b, 2)), distuv.UnitUniform)
	checkSample(t, draw(Normal(b, 1)), draw(Normal(b, 2)), distuv.UnitNormal)
}

type distribution interface {
	CDF(float64) float64
	Mean() float64
	StdDev() float64
	ExKurtosis() float64
}

// checkSample checks x by its moments and by Kolmogorov and Smirnov's test, and that it is independent of its own
// neighbours and of a sample from the next seed. A right generator fails each check for about one seed in 10,000.
func checkSample(t *testing.T, x, next []float64, d distribution) {
	t.Helper()
	n := len(x)
	sigmas := 4 / math.Sqrt(float64(n))
	mean, deviation := stat.MeanStdDev(x, nil)
	near(t, "the mean", n, mean, d.Mean(), sigmas*d.StdDev())
	near(t, "the deviation", n, deviation, d.StdDev(), sigmas*d.StdDev()*math.Sqrt(0.5))
	near(t, "the skewness", n, stat.Skew(x, nil), 0, sigmas*math.Sqrt(6))
	near(t, "the kurtosis", n, stat.ExKurtosis(x, nil), d.ExKurtosis(), sigmas*math.Sqrt(24))
	near(t, "the correlation with the next seed", n, stat.Correlation(x, next, nil), 0, sigmas)
	for lag := 1; lag <= 4; lag++ {
		near(t, "the correlation with neighbours", n, stat.Correlation(x[lag:], x[:n-lag], nil), 0, sigmas)
	}
	distance := 0.0
	for i, v := range slices.Sorted(slices.Values(x)) {
		distance = max(distance, d.CDF(v)-float64(i)/float64(n), float64(i+1)/float64(n)-d.CDF(v))
	}
	near(t, "Kolmogorov and Smirnov's distance", n, distance, 0, 2.23/math.Sqrt(float64(n)))
}

func TestNormalIsBoxAndMullersMethod(t *testing.T) {
	r, n := usual(t), ot.Scale(t, 100_001, 1_001)
	b := upload(t, r, make([]float32, n))
	ot.Check(t, Normal(b, 5))
	for i, got := range download(t, b) {
		forRadius, forAngle := uint32(word(5, i&^1, 4)>>32), int32(word(5, i|1, 4)>>32)
		radius := math.Sqrt(-2 * math.Log(float64((float32(forRadius)+0.5)*0x1p-32)))
		sin, cos := math.Sincos(math.Pi * float64(forAngle) * 0x1p-31)
		near(t, "Normal", i, float64(got), radius*[]float64{cos, sin}[i%2], 1e-6*radius)
	}
}
