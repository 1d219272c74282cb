// Space times all 2,048 candidates of a matrix product, and prints the table on which the learning strategy is tested.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/tune"
)

//go:embed matmul.cl
var source string

var (
	size   = flag.Int("n", 1024, "the matrices' size, a multiple of 32; tiles that don't divide it are left out")
	only   = flag.String("only", "", "try only the candidates whose text contains this; several such runs fill the disk cache in parallel")
	budget = flag.Duration("budget", 0, "a limit on the search's time")
)

func main() {
	flag.Parse()
	n, dev := *size, must(ocl.Default())
	if n <= 0 || n%32 != 0 {
		log.Fatal("n must be a positive multiple of 32")
	}
	a, b, want := random(n), random(n), random(n)
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, a, b, 0, want)
	left, right, got := must(buffers.From(dev, a.Data)), must(buffers.From(dev, b.Data)), make([]float32, n*n)
	outcome := must(tune.Search(context.Background(), tune.Space{
		Name:     fmt.Sprint("matmul ", n, *only),
		Variants: []tune.Variant{{Name: "matmul", Source: source}},
		Defines: map[string][]int{
			"GX": {4, 8, 16, 32}, "GY": {4, 8, 16, 32}, "ROWS": {1, 2, 4, 8}, "COLS": {1, 2, 4, 8}, "DEPTH": {4, 8, 16, 32}, "PAD": {0, 1},
		},
		Allow: func(c tune.Candidate) bool {
			d := c.Defines
			return n%(d["GX"]*d["COLS"]) == 0 && n%(d["GY"]*d["ROWS"]) == 0 && strings.Contains(c.String(), *only)
		},
		Args: func(c tune.Candidate) []any {
			return []any{left, right, ocl.Out(got), n, ocl.GlobalSize(n/c.Defines["COLS"], n/c.Defines["ROWS"])}
		},
		Check:   func() error { return tune.Near(got, want.Data, tune.Tolerance{}) },
		Build:   []ocl.BuildOption{ocl.On(dev)},
		Measure: tune.Options{Time: 10 * time.Millisecond},
		Budget:  *budget,
	}))

	var lines []string
	for _, t := range outcome.Trials {
		d, result := t.Candidate.Defines, string(t.Failed)
		if result == "" {
			result = fmt.Sprint(t.Result.Kernel.Median.Nanoseconds())
		}
		lines = append(lines, fmt.Sprintln(d["GX"], d["GY"], d["ROWS"], d["COLS"], d["DEPTH"], d["PAD"], result))
	}
	slices.Sort(lines)
	fmt.Printf("# %s, driver %s, n = %d: GX, GY, ROWS, COLS, DEPTH, PAD, and the kernel's nanoseconds or the stage that failed\n", dev.Info().Name, dev.Info().Driver, n)
	fmt.Print(strings.Join(lines, ""))
}

func random(n int) blas32.General {
	m := blas32.General{Rows: n, Cols: n, Stride: n, Data: make([]float32, n*n)}
	for i := range m.Data {
		m.Data[i] = rand.Float32()
	}
	return m
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
