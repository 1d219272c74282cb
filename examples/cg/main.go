// Cg solves a sparse Poisson problem by conjugate gradients, and checks the solution.
// The scalars stay on the device, so it waits only to see how far it has come.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/algo"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// The matrix is in compressed rows.
const src = `
__kernel void multiply(__global const int *starts, __global const int *columns, __global const double *values,
                       __global const double *x, __global double *y) {
	size_t row = get_global_id(0);
	double sum = 0;
	for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
	y[row] = sum;
}`

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	side := flag.Int("n", 128, "points along a side")
	if flag.Parse(); *side < 1 || *side > 10_000 {
		log.Fatal("a side needs from 1 to 10,000 points")
	}
	dev, n := must(ocl.Default()), *side**side
	fmt.Println("device:", dev.Info().Name)

	// The five-point Laplacian, and the right-hand side of a solution that is known.
	starts, columns, values := []int32{0}, []int32{}, []float64{}
	exact, b := func(i int) float64 { return math.Sin(float64(i + 1)) }, make([]float64, n)
	for i := range n {
		for k, j := range []int{i, i - *side, i + *side, i - 1, i + 1} {
			if value := []float64{4, -1, -1, -1, -1}[k]; j >= 0 && j < n && (k < 3 || j / *side == i / *side) {
				columns, values, b[i] = append(columns, int32(j)), append(values, value), b[i]+value*exact(j)
			}
		}
		starts = append(starts, int32(len(columns)))
	}

	multiply := must(must(ocl.Build(src)).Kernel("multiply"))
	aStarts, aColumns, aValues := must(buffers.From(dev, starts)), must(buffers.From(dev, columns)), must(buffers.From(dev, values))
	zeros := func(n int) *buffers.Buffer[float64] { return must(buffers.New[float64](dev, n)) }
	x, r, p, q := zeros(n), must(buffers.From(dev, b)), must(buffers.From(dev, b)), zeros(n)
	rr, next, pq := must(buffers.From(dev, []float64{must(algo.Dot(r, r))})), zeros(1), zeros(1)

	steps := 0
	for ; must(algo.Norm(r)) > 1e-10 && steps < 20*(*side+1); steps += 20 {
		for range 20 {
			must(0, errors.Join(
				multiply.Enqueue(aStarts, aColumns, aValues, p, q, ocl.Over(q)),
				algo.DotInto(pq, p, q),
				algo.Map("if (pq > 0) { x += rr/pq * p; r -= rr/pq * q; }",
					algo.Vars{"x": x, "r": r, "p": p, "q": q, "rr": algo.Scalar(rr), "pq": algo.Scalar(pq)}),
				algo.DotInto(next, r, r),
				algo.Map("if (rr > 0) p = r + next/rr * p", algo.Vars{"p": p, "r": r, "next": algo.Scalar(next), "rr": algo.Scalar(rr)})))
			rr, next = next, rr
		}
	}

	solution := make([]float64, n)
	must(0, x.Read(solution))
	for i, v := range solution {
		if !(math.Abs(v-exact(i)) < 1e-6) {
			log.Fatalf("point %d is %v, not %v", i, v, exact(i))
		}
	}
	fmt.Println("ok: the exact solution of", n, "unknowns, after", steps, "steps")
}
