package linalg

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestResidentSolves(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		checkSolves[float64](t, r)
		if !testing.Short() && r.most > 100 { // the kernels of a second type take long to build
			checkSolves[float32](t, r)
		}
	})
}

func checkSolves[T float](t *testing.T, r rig) {
	dev, random := (*ocl.Device)(r.dev), seeded(60)
	anywhere := func(m mat.Matrix) sample[T] {
		rows, cols := m.Dims()
		x := blank[T](anyShape(random, rows, cols))
		x.each(func(i, j int, v *T) { *v = T(m.At(i, j)) })
		return x
	}
	for round := range ot.Scale(t, 6, 2) {
		n, cols, extra := r.size(random, round), r.size(random, round+1), 1+random.IntN(20)
		// check compares what solve leaves in dst's buffer with gonum's solution for a.
		check := func(what string, a mat.Matrix, solve func(dst, b Matrix[T]) error) {
			t.Helper()
			rows, _ := a.Dims()
			b, want := anywhere(normal(random, rows, cols)), blank[T](anyShape(random, n, cols))
			from, dst := b.upload(dev), want.upload(dev)
			if rows == n && random.IntN(2) == 0 {
				dst, want = from, b.clone()
			}
			var x mat.Dense
			ot.Check(t, errors.Join(solve(dst, from), x.Solve(a, b.gonum())))
			want.each(func(i, j int, v *T) { *v = T(x.At(i, j)) })
			agree(t, what, want.download(t, dst).data, want.data, 1000*epsilon[T]())
		}
		checkFactors := func(what string, a mat.Matrix, given sample[T], factorize func(Matrix[T]) (*Factors[T], error)) {
			t.Helper()
			f := ot.Must(factorize(given.upload(dev)))
			check(what, a, f.Solve)
			if got, want := ot.Must(f.Cond()), mat.Cond(a, math.Inf(1)); !(got > want/3 && got < want*1.5) {
				t.Errorf("the condition after %s is %g, want about %g", what, got, want)
			}
			ot.Check(t, f.Close())
		}

		square, tall := dominant[T](random, n).gonum(), dominant[T](random, n+extra).gonum().Slice(0, n+extra, 0, n)
		definite := symmetric(square)
		checkFactors("Cholesky", definite, anywhere(square).spoilt(true, false), Cholesky[T])
		for half, triangle := range map[blas.Uplo]mat.TriKind{blas.Upper: mat.Upper, blas.Lower: mat.Lower} {
			given := anywhere(square).spoilt(half == blas.Upper, false).upload(dev)
			check("SolveTriangular", mat.DenseCopyOf(mat.NewTriDense(n, triangle, square.RawMatrix().Data)),
				func(dst, b Matrix[T]) error { return SolveTriangular(dst, given, half, b) })
		}
		square.PermuteRows(random.Perm(n), false)
		checkFactors("LU", square, anywhere(square), LU[T])
		checkFactors("QR", tall, anywhere(tall), QR[T])
		for _, a := range []mat.Matrix{square, tall} {
			check("Solve", a, func(dst, b Matrix[T]) error { return Solve(dst, anywhere(a).upload(dev), b) })
		}
	}
}

func TestRefusedSolves(t *testing.T) {
	dev := ot.Device(t)
	if ot.Traits(t).Simulator {
		dev = (*ocl.Device)(smallRig(t).dev)
	}
	matrix := func(rows, cols int, data ...float64) Matrix[float64] {
		return ot.Must(Upload[float64](dev, mat.NewDense(rows, cols, data)))
	}
	refusal := func(_ *Factors[float64], err error) error { return err }
	singular, good := matrix(3, 3, 1, 2, 3, 4, 5, 6, 7, 8, 9), matrix(2, 2, 2, 1, 1, 2)
	dst := matrix(3, 1, 7, 7, 7)
	for i, c := range []struct{ got, want error }{
		{refusal(LU(singular)), mat.ErrSingular}, {refusal(LU(matrix(2, 2))), mat.ErrSingular},
		{refusal(QR(matrix(3, 2, 1, 2, 2, 4, 3, 6))), mat.ErrSingular}, {refusal(QR(matrix(2, 1))), mat.ErrSingular},
		{Solve(dst, singular, matrix(3, 1)), mat.ErrSingular},
		{refusal(Cholesky(matrix(2, 2, 1, 2, 2, 1))), mat.ErrNotPSD}, {refusal(Cholesky(matrix(2, 2, 1, 1, 1, 1))), mat.ErrNotPSD},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
	if !ot.Traits(t).Simulator { // a regression on a constant, and on two columns that add up to it
		r, design := seeded(61), mat.NewDense(100000, 3, nil)
		for i := range 100000 {
			z := float64(r.IntN(2))
			design.SetRow(i, []float64{1, z, 1 - z})
		}
		if err := refusal(QR(ot.Must(Upload[float64](dev, design)))); !errors.Is(err, mat.ErrSingular) {
			t.Errorf("dependent columns give %v", err)
		}
	}
	sameMatrix(t, ot.Must(dst.Dense()), mat.NewDense(3, 1, []float64{7, 7, 7}))
	if _, ok := errors.AsType[mat.Condition](Solve(matrix(2, 1), matrix(2, 2, 1, 0, 0, 1e-20), matrix(2, 1))); !ok {
		t.Error("a condition of 1e20 isn't reported")
	}

	ot.Refused(t, refusal(LU(matrix(1, 1, math.NaN()))), "linalg: LU: a holds a NaN")
	ot.Refused(t, refusal(LU(dst)), "a is 3×1; it must be square")
	ot.Refused(t, refusal(QR(dst.T())), "a is 1×3; it needs at least as many rows")
	ot.Refused(t, refusal(Cholesky(Matrix[float64]{Data: dst.Data})), "nothing to factorize")
	ot.Refused(t, refusal(LU(Matrix[float64]{})), "a: its Data is nil")
	ot.Refused(t, Solve(dst, good, dst), "a is 2×2 and b is 3×1")
	ot.Refused(t, Solve(dst, good, matrix(2, 1)), "dst is 3×1, but the solution is 2×1")
	ot.Refused(t, Solve(good, good, matrix(2, 2)), "a: it overlaps dst")
	ot.Refused(t, Solve(good.T(), matrix(2, 2), good), "b: it overlaps dst")
	ot.Refused(t, SolveTriangular(dst, singular, blas.All, dst), "pass blas.Upper or blas.Lower")
	ot.Refused(t, SolveTriangular(good, dst, blas.Upper, good), "a is 3×1; it must be square")
	ot.Refused(t, (*Factors[float64])(nil).Solve(dst, dst), "get them from LU")
	f := ot.Must(LU(good))
	ot.Check(t, f.Close())
	ot.Refused(t, f.Solve(matrix(2, 1), matrix(2, 1)), "use after Close")
}

func TestStepsBuildWithoutWarnings(t *testing.T) {
	dev := ot.Device(t)
	e := privateEngine[float64](t, dev)
	if log := ot.Must(e.program(e.steps.family)).Log(); log != "" {
		t.Error(log)
	}
}
