// Matmul multiplies gonum matrices of any shape with a tiled kernel, and with linalg.Mul.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/linalg"
)

const tile = 16

const src = `__kernel void matmul(__global const double *a, __global const double *b, __global double *c, int m, int k, int n) {
	__local double ta[TILE][TILE], tb[TILE][TILE];
	int col = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
	double sum = 0;
	for (int t = 0; t < k; t += TILE) {
		ta[y][x] = row < m && t + x < k ? a[row * k + t + x] : 0;
		tb[y][x] = t + y < k && col < n ? b[(t + y) * n + col] : 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int i = 0; i < TILE; i++) sum += ta[y][i] * tb[i][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (row < m && col < n) c[row * n + col] = sum;
}`

func main() {
	m, k, n := flag.Int("m", 500, "rows of a"), flag.Int("k", 301, "columns of a"), flag.Int("n", 703, "columns of b")
	if flag.Parse(); min(*m, *k, *n) < 1 {
		log.Fatal("the sizes must be positive")
	}
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("device:", dev.Info().Name)

	a, b, want := random(*m, *k), random(*k, *n), mat.NewDense(*m, *n, nil)
	want.Mul(a, b)

	check("tiled kernel", want, func(c *mat.Dense) error {
		return ocl.Run(src, a, b, ocl.Out(c), *m, *k, *n, ocl.Define("TILE", tile), ocl.LocalSize(tile, tile))
	})
	check("linalg.Mul", want, func(c *mat.Dense) error { return linalg.Mul(c, a, b) })
}

func random(rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return rand.NormFloat64() }, m)
	return m
}

// check times mul's second call, since the first one builds, and compares its result.
func check(name string, want *mat.Dense, mul func(*mat.Dense) error) {
	got := mat.NewDense(want.RawMatrix().Rows, want.RawMatrix().Cols, nil)
	var start time.Time
	for range 2 {
		start = time.Now()
		if err := mul(got); err != nil {
			log.Fatal(err)
		}
	}
	took := time.Since(start)
	if !mat.EqualApprox(got, want, 1e-10) {
		log.Fatalf("%s differs from gonum", name)
	}
	fmt.Printf("ok: %s equals gonum, in %v\n", name, took.Round(time.Microsecond))
}
