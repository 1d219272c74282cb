// Tune searches for a fast matrix product, and plots the search.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/tune"
)

//go:embed matmul.cl
var src string

func main() {
	size, out := flag.Int("n", 0, "the matrices' size, a multiple of 256 (default: 2048 on a GPU, else 512)"), flag.String("plot", "tune.png", "the plot's file")
	budget, fresh := flag.Duration("budget", 0, "a limit on the search's time"), flag.Bool("fresh", false, "ignore stored results")
	flag.Parse()
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("device:", dev.Info().Name)
	n := *size
	if n == 0 {
		n = 512
		if dev.Info().Type == "gpu" {
			n = 2048
		}
	}
	if n < 0 || n%256 != 0 {
		log.Fatal("n must be a positive multiple of 256")
	}
	a, b, c, want := random(n), random(n), random(n), random(n)
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, a, b, 0, want)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	outcome, err := tune.Search(ctx, tune.Space{
		Name: fmt.Sprint("matmul ", n),
		Variants: []tune.Variant{
			{Name: "untiled", Source: src, Kernel: "untiled"},
			{Name: "tiled", Source: src, Kernel: "tiled"},
			{Name: "wrong", Source: "#define SKIP 2\n" + src, Kernel: "tiled"},
		},
		Defines:    map[string][]int{"ROWS": {1, 4, 8}, "WIDTH": {4, 8, 16}},
		LocalSizes: [][]int{{16, 16}, {16, 4}},
		Allow: func(c tune.Candidate) bool { // only the tiled kernel is tried with every tile
			return c.Variant == "tiled" || c.Defines["WIDTH"] == 4 && (c.Defines["ROWS"] == 1) == (c.Variant == "untiled")
		},
		Args: func(tune.Candidate) []any {
			return []any{a.Data, b.Data, ocl.Out(c.Data), n}
		},
		Check:    func() error { return tune.Near(c.Data, want.Data, tune.Tolerance{}) },
		Measure:  tune.Options{Flops: 2 * float64(n*n*n), Time: 200 * time.Millisecond},
		Budget:   *budget,
		Progress: os.Stderr,
		Fresh:    *fresh,
	})
	if err != nil {
		log.Fatal(err)
	}

	var untiled []float64
	for _, t := range outcome.Trials {
		if t.Failed != "" {
			fmt.Printf("rejected: %v failed its %s: %s\n", t.Candidate, t.Failed, t.Error)
		} else if t.Candidate.Variant == "untiled" {
			untiled = append(untiled, t.Result.GFlopsPerSecond)
		}
	}
	best := outcome.Best
	fmt.Printf("best: %v: %v\n", best.Candidate, best.Result)
	if untiled != nil {
		fmt.Printf("ok: %.1f times as fast as the untiled kernel at its best\n", best.Result.GFlopsPerSecond/slices.Max(untiled))
	}
	if err := draw(outcome.Trials, dev.Info().Name, *out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("plot:", *out)
}

func random(n int) blas32.General {
	m := blas32.General{Rows: n, Cols: n, Stride: n, Data: make([]float32, n*n)}
	for i := range m.Data {
		m.Data[i] = rand.Float32()
	}
	return m
}
