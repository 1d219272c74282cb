package linalg

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

// estimateNorm estimates the largest sum of a row's sizes in an n×n matrix, from a few products of it or its transpose
// with a vector.
func estimateNorm(n int, times func(x []float64, transposed bool)) (norm float64) {
	v, x, signs := make([]float64, n), make([]float64, n), make([]int, n)
	var state [3]int
	for next := 0; ; {
		if norm, next = (gonum.Implementation{}).Dlacn2(n, v, x, signs, norm, next, &state); next == 0 {
			return norm
		}
		times(x, next == 1) // it estimates by columns, so it gets the transpose
	}
}

// inTurn calls f for each factor, in the order in which a vector meets them on its way through their product, or if
// backward through its inverse or its transpose.
func inTurn[F any](factors []F, backward bool, f func(F)) {
	order := slices.Backward(factors)
	if backward {
		order = slices.All(factors)
	}
	for _, factor := range order {
		f(factor)
	}
}

// condition estimates the condition number of a product of triangles.
func (j *job[T]) condition(factors []triangle[T]) float64 {
	n := factors[0].rows
	column, rounded := j.matrix(n, 1), make([]T, n)
	norm := func(inverse bool, apply func(triangle[T], view[T])) float64 {
		return estimateNorm(n, func(x []float64, transposed bool) {
			for i, v := range x {
				rounded[i] = T(v)
			}
			j.send(sliceOn(column.buf, rounded))
			inTurn(factors, inverse != transposed, func(t triangle[T]) {
				if transposed {
					t = t.transpose()
				}
				apply(t, column)
			})
			j.fetch(sliceOn(column.buf, rounded))
			for i, v := range rounded {
				x[i] = float64(v)
			}
		})
	}
	return norm(false, j.apply) * norm(true, j.solve)
}

// A hostTriangle is one half of a square host matrix, or the transpose of that.
type hostTriangle struct {
	hostMatrix[float64]
	upper, unit bool
}

// solve sets x to t⁻¹·x, or to t⁻ᵀ·x. Either way it reads t row by row.
func (t hostTriangle) solve(x []float64, transposed bool) {
	transposed = transposed != t.transposed
	for turn := range x {
		i := turn
		if t.upper != transposed {
			i = len(x) - 1 - turn
		}
		row := t.data[i*t.stride:][:len(x)]
		diagonal, beside, others := row[i], row[:i], x[:i]
		if t.upper {
			beside, others = row[i+1:], x[i+1:]
		}
		if t.unit {
			diagonal = 1
		}
		if transposed {
			x[i] /= diagonal
			floats.AddScaled(others, -x[i], beside)
		} else {
			x[i] = (x[i] - floats.Dot(beside, others)) / diagonal
		}
	}
}

// inverseCondition estimates 1 over the condition number of a product of triangles, whose own norm is known. That is
// taken by rows, or else by columns. It isn't ok if the numbers come near to overflowing, which LAPACK's own
// estimates guard against in each step. That makes them go down the columns, which takes longer than a device does to factorize.
func inverseCondition(norm float64, byRows bool, factors ...hostTriangle) (_ float64, ok bool) {
	const large = 1e140
	ok = norm > 1/large && norm < large
	inverse := estimateNorm(factors[0].rows, func(x []float64, transposed bool) {
		transposed = transposed == byRows
		inTurn(factors, !transposed, func(t hostTriangle) {
			if ok {
				t.solve(x, transposed)
				size := floats.Norm(x, 1)
				ok = size > 1/large && size < large
			}
		})
	})
	return 1 / inverse / norm, ok
}
