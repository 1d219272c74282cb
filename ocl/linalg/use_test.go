package linalg

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

// plainPrograms are uses of gonum that know of no device. Each returns all the numbers that it gets.
var plainPrograms = map[string]func(a *mat.Dense) []float64{
	"Mul":     func(a *mat.Dense) []float64 { return into(func(c *mat.Dense) error { c.Mul(a, a.T()); return nil }) },
	"Solve":   func(a *mat.Dense) []float64 { return into(func(c *mat.Dense) error { return c.Solve(a, a.T()) }) },
	"Inverse": func(a *mat.Dense) []float64 { return into(func(c *mat.Dense) error { return c.Inverse(a) }) },
	"LogDet": func(a *mat.Dense) []float64 {
		det, sign := mat.LogDet(a)
		return []float64{det, sign}
	},
	"Cholesky": func(a *mat.Dense) []float64 {
		var chol mat.Cholesky
		if !chol.Factorize(symmetric(a)) {
			return []float64{-1}
		}
		return into(func(c *mat.Dense) error { return chol.SolveTo(c, a) })
	},
	"QR": func(a *mat.Dense) []float64 {
		n, _ := a.Dims()
		return into(func(c *mat.Dense) error { return c.Solve(a.Slice(0, n, 0, n-1), a.T()) })
	},
	"covariance": func(a *mat.Dense) []float64 {
		var c mat.SymDense
		stat.CovarianceMatrix(&c, a, nil)
		return c.RawSymmetric().Data
	},
}

// into returns a result's elements, and then 1 if there was an error.
func into(f func(*mat.Dense) error) []float64 {
	var c mat.Dense
	if f(&c) != nil {
		return append(c.RawMatrix().Data, 1)
	}
	return append(c.RawMatrix().Data, 0)
}

func resultsOf(a *mat.Dense) map[string][]float64 {
	results := map[string][]float64{}
	for _, name := range slices.Sorted(maps.Keys(plainPrograms)) {
		results[name] = plainPrograms[name](a)
	}
	return results
}

func TestUseTakesLargeCallsOnly(t *testing.T) {
	ot.NotInShort(t, "its matrices are large")
	ot.NotOnOclgrind(t, "too slow")
	dev, log := ot.Device(t), captureLog(t)
	for _, n := range []int{2, 24, 900} {
		a := dominant[float64](seeded(40), n).gonum()
		want, restore := resultsOf(a), Use(dev)
		for name, program := range plainPrograms {
			launches := dev.Stats().Launches
			agree(t, name, program(a), want[name], 1e-12)
			if launches = dev.Stats().Launches - launches; (launches > 0) != (n > 100) {
				t.Errorf("%s at %d took %d launches", name, n, launches)
			}
		}
		restore()
	}
	if log.Len() > 0 {
		t.Errorf("it logged: %s", log)
	}
}

func TestRestore(t *testing.T) {
	type usersOwn struct{ gonum.Implementation }
	blas64.Use(usersOwn{})
	defer blas64.Use(gonum.Implementation{})
	dev := ot.Must(ocl.Open("", device.PoolLimit(54321)))
	d := (*rt.Handle)(dev).Device()
	outer := Use(dev)
	first := blas64.Implementation().(*deviceBLAS)
	Use(dev)()
	ot.Equal(t, []*backend{blas64.Implementation().(*deviceBLAS).backend}, []*backend{first.backend})

	inner := Use(dev)
	outer() // out of turn, and twice
	outer()
	if b, ok := blas32.Implementation().(*deviceBLAS); !ok || b.backend == first.backend {
		t.Error("the later Use doesn't count")
	}
	inner()
	if blas64.Implementation() != (usersOwn{}) || blas32.Implementation() != (gonum.Implementation{}) {
		t.Errorf("gonum is left with %T and %T", blas64.Implementation(), blas32.Implementation())
	}

	ot.Check(t, dev.Close())
	first.speeds = speeds{hostPerWork: 1, hostThreads: 1}
	c := []float64{0}
	first.Dgemm(blas.NoTrans, blas.NoTrans, 1, 1, 1, 1, []float64{2}, 1, []float64{3}, 1, 0, c, 1)
	ot.Equal(t, c, []float64{6})
	ot.Eventually(t, "the device to be freed", func() bool {
		alive := d.Acquire()
		if alive {
			d.Release()
		}
		return !alive
	})

	for text, bad := range map[string]*ocl.Device{"is nil": nil, "after Close": dev} {
		log := captureLog(t)
		restore := Use(bad)
		if blas64.Implementation() != (usersOwn{}) || !strings.Contains(log.String(), text) {
			t.Errorf("gonum has %T, and the log %q", blas64.Implementation(), log)
		}
		restore()
	}
}

// What isn't finite, singular or indefinite ends exactly as it does without a device.
func TestGonumDecidesTheHardCases(t *testing.T) {
	r := usualRig(t)
	if ot.Traits(t).Simulator {
		r = smallRig(t)
	}
	n := min(r.most, 150)
	factorizations := []string{"Solve", "Inverse", "LogDet", "Cholesky"}
	for name, c := range map[string]struct {
		spoil    func(a *mat.Dense)
		programs []string
	}{
		"NaN":      {func(a *mat.Dense) { a.Set(3, n-2, math.NaN()); a.Set(4, n-2, 0) }, append(factorizations, "Mul", "covariance")},
		"infinity": {func(a *mat.Dense) { a.Set(2, 5, math.Inf(1)); a.Set(4, 5, 0) }, []string{"Mul", "Cholesky", "covariance"}},
		"zeros":    {func(a *mat.Dense) { a.SetCol(n-3, make([]float64, n)) }, factorizations},
		"twins": {func(a *mat.Dense) {
			a.Copy(symmetric(a))
			a.SetRow(n-2, a.RawRowView(1))
			a.SetCol(n-2, mat.Col(nil, 1, a))
		}, factorizations},
		"indefinite": {func(a *mat.Dense) { a.Set(n-1, n-1, -2) }, []string{"Cholesky"}},
	} {
		a := dominant[float64](seeded(41), n).gonum()
		c.spoil(a)
		for _, program := range c.programs {
			want, restore := plainPrograms[program](a), r.install(t)
			got := plainPrograms[program](a)
			restore()
			ot.Equal(t, []int{len(got)}, []int{len(want)})
			share := 0.0
			if name == "twins" && program != "LogDet" { // if gonum finds a pivot, the device goes on with it
				share = 1e-6
			}
			if name == "twins" && program == "Cholesky" && len(want) >= n*n { // the system settles only the sum of the twins' rows
				got, want = joinRows(got, n, 1, n-2), joinRows(want, n, 1, n-2)
			}
			agree(t, name+" in "+program, got, want, share)
		}
	}
}

// joinRows adds one row of a square to another, and leaves zeros in its place.
func joinRows(square []float64, n, to, from int) []float64 {
	for j := range n {
		square[to*n+j], square[from*n+j] = square[to*n+j]+square[from*n+j], 0
	}
	return square
}

// The last pivot of such a matrix is a rounding error, though one that has grown large.
func TestASingularCovarianceIsGonumsToJudge(t *testing.T) {
	ot.NotInShort(t, "its matrices are large")
	ot.NotOnOclgrind(t, "too slow")
	r := usualRig(t)
	for seed := range uint64(40) {
		var a mat.SymDense
		var chol mat.Cholesky
		stat.CovarianceMatrix(&a, normal(seeded(seed), 100, 100), nil)
		want, restore := chol.Factorize(&a), r.install(t)
		ot.Equal(t, []bool{chol.Factorize(&a)}, []bool{want})
		restore()
	}
	ot.Equal(t, []int64{r.done.Load()}, []int64{0})
}

func TestAnIndefiniteMatrixEndsEarly(t *testing.T) {
	ot.NotInShort(t, "its matrices are large")
	ot.NotOnOclgrind(t, "too slow")
	r, n := usualRig(t), 1100
	launches := func(beside float64) int64 {
		a, before := dominant[float64](seeded(1), n), r.dev.Device().Stats().Launches
		a.data[1] = beside
		ot.Equal(t, []bool{r.lapack.Dpotrf(blas.Upper, n, a.data, a.stride)}, []bool{beside == 0})
		return r.dev.Device().Stats().Launches - before
	}
	if whole, early := launches(0), launches(5); early > whole/3 {
		t.Errorf("%d launches of %d", early, whole)
	}
}

func panicOf(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

// Calls whose arguments are each right or a little wrong, at random, panic as gonum's do.
func TestPanicsAreGonums(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	r, panics := usualRig(t), 0
	for round := range ot.Scale(t, 600, 150) {
		outcomes := func(b blas.Float64, l lapack.Float64) (texts []string) {
			random := seeded(uint64(round))
			wrong := func() bool { return random.IntN(12) == 0 }
			number := func(right int) int {
				if wrong() {
					return pick(random, -1, 0, right-1, right+1)
				}
				return right
			}
			floats := func(n int) []float64 {
				return dominant[float64](seeded(1), 8).gonum().RawMatrix().Data[:max(number(n), 0)]
			}
			flag := func(choices string) byte {
				if wrong() {
					return '?'
				}
				return pick(random, []byte(choices)...)
			}
			m, n, k, lda, ldb, ldc, lwork := number(3), number(3), number(3), number(3), number(3), number(3), pick(random, 6, 6, 6, -1, 2)
			side, half, tA, tB, d := blas.Side(flag("LR")), blas.Uplo(flag("UL")), blas.Transpose(flag("NTC")), blas.Transpose(flag("NT")), blas.Diag(flag("NU"))
			norm, ipiv := lapack.MatrixNorm(flag("OI")), []int{0, number(2), 2, 3}[:max(number(3), 0)]
			var a, x, c, tau, work []float64
			for _, call := range []func(){
				func() { b.Dgemm(tA, tB, m, n, k, 1, a, lda, x, ldb, 1, c, ldc) },
				func() { b.Dsymm(side, half, m, n, 1, a, lda, x, ldb, 1, c, ldc) },
				func() { b.Dsyrk(half, tA, n, k, 1, a, lda, 1, c, ldc) },
				func() { b.Dsyr2k(half, tA, n, k, 1, a, lda, x, ldb, 1, c, ldc) },
				func() { b.Dtrmm(side, half, tA, d, m, n, 1, a, lda, x, ldb) },
				func() { b.Dtrsm(side, half, tA, d, m, n, 1, a, lda, x, ldb) },
				func() { l.Dgetrf(m, n, a, lda, make([]int, len(ipiv))) },
				func() { l.Dgetrs(tA, n, k, a, lda, ipiv, x, ldb) },
				func() { l.Dgetri(n, a, lda, ipiv, work, lwork) },
				func() { l.Dpotrf(half, n, a, lda) },
				func() { l.Dpotrs(half, n, k, a, lda, x, ldb) },
				func() { l.Dpotri(half, n, a, lda) },
				func() { l.Dtrtri(half, d, n, a, lda) },
				func() { l.Dgeqrf(m, n, a, lda, tau, work, lwork) },
				func() { l.Dorgqr(m, n, k, a, lda, tau, work, lwork) },
				func() { l.Dormqr(side, tA, m, n, k, a, lda, tau, c, ldc, work, lwork) },
				func() { l.Dgels(tA, m, n, k, a, lda, x, ldb, work, lwork) },
				func() { l.Dgecon(norm, n, a, lda, float64(k), floats(12), ipiv) },
				func() { l.Dpocon(half, n, a, lda, float64(k), floats(9), ipiv) },
				func() { l.Dtrcon(norm, half, d, n, a, lda, floats(9), ipiv) },
			} {
				a, x, c, tau, work = floats(9), floats(9), floats(9), floats(3), floats(6)
				text := panicOf(call)
				if lwork == -1 {
					text += fmt.Sprint(work)
				}
				texts = append(texts, text)
			}
			return texts
		}
		want := outcomes(gonum.Implementation{}, own{})
		ot.Equal(t, outcomes(r.blas, r.lapack), want)
		panics += strings.Count(fmt.Sprint(want), "blas:") + strings.Count(fmt.Sprint(want), "lapack:")
	}
	if panics < 500 || r.done.Load() < 500 {
		t.Errorf("%d calls panicked, and the device did %d", panics, r.done.Load())
	}
}

func TestUseFromManyGoroutines(t *testing.T) {
	ot.NotInShort(t, "its kernels are slow to compile")
	ot.NotOnOclgrind(t, "too slow")
	r := usualRig(t)
	var matrices []*mat.Dense
	var want, got [6]map[string][]float64
	for i := range want {
		matrices = append(matrices, dominant[float64](seeded(uint64(i)), 40+i).gonum())
		if i%3 == 0 { // some go back to gonum
			matrices[i].SetCol(7, make([]float64, 40+i))
		}
		want[i] = resultsOf(matrices[i])
	}
	r.install(t)
	var group sync.WaitGroup
	for i, a := range matrices {
		group.Go(func() { got[i] = resultsOf(a) })
	}
	group.Wait()
	for i := range want {
		for name := range plainPrograms {
			agree(t, name, got[i][name], want[i][name], 1e-12)
		}
	}
	if r.done.Load() < 40 {
		t.Errorf("the device did %d calls", r.done.Load())
	}
}
