package algo

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/x448/float16"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestSumAndDot(t *testing.T) {
	typedTest{
		checkSumAndDot[float32], checkSumAndDot[float64], checkSumAndDot[float16.Float16], checkSumAndDot[int8], checkSumAndDot[uint8], checkSumAndDot[int16], checkSumAndDot[uint16],
		checkSumAndDot[int32], checkSumAndDot[uint32], checkSumAndDot[int64], checkSumAndDot[uint64], checkSumAndDot[int], checkSumAndDot[celsius],
	}.run(t)
}

func checkSumAndDot[T Number](t *testing.T, r rig) {
	dst := inView(t, r, make([]T, 1))
	for _, n := range r.lengths(1) {
		random := seeded(n)
		x, y := tame[T](random, n), tame[T](random, n)
		bx, by := inView(t, r, x), upload(t, r, y)
		var sum, dot T
		var exact, exactDot exactSum
		for i := range x {
			sum, dot = sum+x[i], dot+x[i]*y[i]
			exact.add(toFloat(x[i]))
			exactDot.add(toFloat(x[i]) * toFloat(y[i]))
		}
		got := []T{ot.Must(Sum(bx)), ot.Must(Dot(bx, by))}
		if numberFor[T]().isFloat() {
			near(t, "Sum", n, toFloat(got[0]), exact.value(), pairwise[T](&exact, n))
			near(t, "Dot", n, toFloat(got[1]), exactDot.value(), pairwise[T](&exactDot, n))
		} else {
			ot.Equal(t, got, []T{sum, dot})
		}
		ot.Check(t, SumInto(dst, bx))
		ot.Equal(t, download(t, dst), got[:1])
		ot.Check(t, DotInto(dst, bx, by))
		ot.Equal(t, download(t, dst), got[1:])
	}
}

func TestSumsOfInfinitiesAndNaNs(t *testing.T) {
	r, inf := usual(t), math.Inf(1)
	for _, c := range [][3]float64{{inf, 1, inf}, {inf, -inf, math.NaN()}, {1, math.NaN(), math.NaN()}, {3e38, 3e38, inf}} {
		x := make([]float32, 1000)
		x[3], x[900] = float32(c[0]), float32(c[1])
		b := upload(t, r, x)
		near(t, "Sum", len(x), float64(ot.Must(Sum(b))), c[2], 0)
		ot.Check(t, Scan(b, b))
		for i, want := range map[int]float64{2: 0, 899: float64(x[3]), 999: c[2]} {
			near(t, "Scan", i+1, float64(download(t, b)[i]), want, 0)
		}
	}
}

// A running float32 sum of these is off by several percent.
func TestLongSumsStayAccurateAndTheSame(t *testing.T) {
	r, n := usual(t), ot.Scale(t, 20_000_003, 40_003)
	x, dst := upload(t, r, slices.Repeat([]float32{0.1}, n)), upload(t, r, make([]float32, n))
	want := func(count int) float64 { return float64(count) * float64(float32(0.1)) }
	near(t, "Sum", n, float64(ot.Must(Sum(x))), want(n), 0x1p-22*want(n))
	ot.Check(t, Scan(dst, x))
	for i, got := range download(t, dst) {
		if math.Abs(float64(got)-want(i+1)) > 0x1p-21*want(i+1) {
			t.Fatalf("element %d of the scan is %v, want %v", i, got, want(i+1))
		}
	}

	ot.Check(t, x.Write(tame[float32](seeded(1), n)))
	ot.Check(t, Scan(dst, x))
	sum, sums := ot.Must(Sum(x)), download(t, dst)
	for range ot.Scale(t, 5, 1) {
		ot.Check(t, Scan(dst, x))
		ot.Equal(t, download(t, dst), sums)
		ot.Equal(t, []float32{ot.Must(Sum(x))}, []float32{sum})
	}
}

func TestComplexSums(t *testing.T) {
	r, n := usual(t), 20_000
	x := ot.Make(n, func(i int) complex64 { return complex(float32(i%7), -float32(i%3)) })
	b := upload(t, r, x)
	for i := 1; i < n; i++ {
		x[i] += x[i-1]
	}
	ot.Equal(t, []complex64{ot.Must(Sum(b))}, x[n-1:])
	ot.Check(t, Scan(b, b))
	ot.Equal(t, download(t, b), x)
}

func TestNorm(t *testing.T) {
	typedTest{
		checkNorm[float32], checkNorm[float64], checkNorm[float16.Float16], checkNorm[int8], checkNorm[uint8], checkNorm[int16], checkNorm[uint16],
		checkNorm[int32], checkNorm[uint32], checkNorm[int64], checkNorm[uint64], checkNorm[int], checkNorm[celsius],
	}.run(t)
}

func checkNorm[T Number](t *testing.T, r rig) {
	number := numberFor[T]()
	for _, n := range r.lengths(1) {
		if number.isFloat() {
			checkFloatNorm(t, r, tame[T](seeded(n), n))
			continue
		}
		x := wild[T](seeded(n), n, false)
		checkIntegerNorm(t, r, x)
		for i := range x {
			x[i] /= T(min(n+1, 100)) // so that the norm is likelier to fit
		}
		checkIntegerNorm(t, r, x)
	}
	special, _ := extremes[T]()
	for _, a := range special {
		if !number.isFloat() {
			checkIntegerNorm(t, r, []T{a})
			checkIntegerNorm(t, r, []T{a, 3, a})
			continue
		}
		checkFloatNorm(t, r, []T{a, fromFloat[T](1)})
	}
	for exponent := -1000; exponent <= 1000 && number.isFloat(); exponent += max(2, max(exponent, -exponent)/8) {
		if v := fromFloat[T](math.Ldexp(1, exponent)); v != 0 && toFloat(v) >= 0x1p-120 || number.Size == 8 { // a device may flush tinier floats
			checkFloatNorm(t, r, []T{v, fromFloat[T](-3 * toFloat(v)), fromFloat[T](toFloat(v) / 4)})
		}
	}
}

func checkFloatNorm[T Number](t *testing.T, r rig, x []T) {
	t.Helper()
	largest, want := 0.0, 0.0
	for _, v := range x {
		largest = max(largest, math.Abs(toFloat(v)))
	}
	if want = largest; largest > 0 && !math.IsInf(largest, 0) {
		var squares exactSum
		_, exponent := math.Frexp(largest)
		for _, v := range x {
			squares.add(math.Pow(math.Ldexp(toFloat(v), -exponent), 2))
		}
		want = toFloat(fromFloat[T](math.Ldexp(math.Sqrt(squares.value()), exponent)))
	}
	near(t, "Norm", len(x), toFloat(ot.Must(Norm(upload(t, r, x)))), want, 8*epsilon[T]()*want)
}

func checkIntegerNorm[T Number](t *testing.T, r rig, x []T) {
	t.Helper()
	want := new(big.Int)
	for _, v := range x {
		term := new(big.Int).SetUint64(uint64(v))
		if v < 0 {
			term.SetInt64(int64(v))
		}
		want.Add(want, term.Mul(term, term))
	}
	want.Sqrt(want)
	got, err := Norm(upload(t, r, x))
	if fits := want.IsUint64() && T(want.Uint64()) >= 0 && uint64(T(want.Uint64())) == want.Uint64(); !fits {
		ot.Refused(t, err, "algo: Norm", "can't hold")
	} else if err != nil || uint64(got) != want.Uint64() {
		t.Fatalf("Norm of %d elements is %v, %v; want %v", len(x), got, err, want)
	}
}

func TestMeanAndVariance(t *testing.T) {
	typedTest{
		checkMoments[float32], checkMoments[float64], checkMoments[float16.Float16], checkMoments[int8], checkMoments[uint8], checkMoments[int16], checkMoments[uint16],
		checkMoments[int32], checkMoments[uint32], checkMoments[int64], checkMoments[uint64], checkMoments[int], checkMoments[celsius],
	}.run(t)
}

func checkMoments[T Number](t *testing.T, r rig) {
	dst := inView(t, r, make([]float64, 1))
	for _, n := range r.lengths(1) {
		x := tame[T](seeded(n), n)
		if numberFor[T]().isFloat() { // the mean of the squares would lose all digits of the variance
			x = ot.Make(n, func(i int) T { return fromFloat[T](toFloat(x[i]) + 0.01/epsilon[T]()) })
		}
		b := inView(t, r, x)
		var sum, deviations, squares exactSum
		for _, v := range x {
			sum.add(toFloat(v))
		}
		wantMean := sum.value() / float64(n)
		for _, v := range x {
			deviations.add(toFloat(v) - wantMean)
			squares.add((toFloat(v) - wantMean) * (toFloat(v) - wantMean))
		}
		wantVariance := (squares.value() - deviations.value()*deviations.value()/float64(n)) / float64(n-1)

		mean, err := Mean(b)
		if errors.Is(err, ErrEmpty) != (n < 1) {
			t.Fatalf("Mean of %d elements: %v", n, err)
		}
		variance, err := Variance(b)
		if errors.Is(err, ErrEmpty) != (n < 2) {
			t.Fatalf("Variance of %d elements: %v", n, err)
		}
		if n >= 1 {
			near(t, "Mean", n, mean, wantMean, pairwise[float64](&sum, n)/float64(n))
			ot.Check(t, MeanInto(dst, b))
			ot.Equal(t, download(t, dst), []float64{mean})
		}
		if n >= 2 {
			near(t, "Variance", n, variance, wantVariance, 1e-13*wantVariance)
			ot.Check(t, VarianceInto(dst, b))
			ot.Equal(t, download(t, dst), []float64{variance})
		}
	}
}
