// Kmeans finds the centres of clouds of random points by Lloyd's method, and checks that they are the true ones.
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

const k = 4

// A value of this type is the same for all points, and the texts know its fields.
type centres struct{ At [k][2]float32 }

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	n := flag.Int("n", 1<<20, "the number of points")
	flag.Parse()
	dev := must(ocl.Default())
	fmt.Println("device:", dev.Info().Name)
	points, labels := must(buffers.New[[2]float32](dev, *n)), must(buffers.New[uint8](dev, *n))
	sizes, counts := must(buffers.New[uint32](dev, k)), make([]uint32, k)

	truth := centres{[k][2]float32{{0, 0}, {10, 1}, {-2, 12}, {11, 13}}}
	must(0, algo.Map("p = c.at[i % K] + oclrun_normal_float4(seed, 0, i).xy", algo.Vars{"p": points, "c": truth, "seed": 1}, ocl.Define("K", k)))

	found, steps := centres{[k][2]float32{{3, 3}, {4, 3}, {3, 4}, {4, 4}}}, 0
	for last := (centres{}); found != last && steps < 100; steps++ {
		last = found
		must(0, errors.Join(
			algo.Map("label = 0; for (int j = 1; j < K; j++) if (distance(p, c.at[j]) < distance(p, c.at[label])) label = j",
				algo.Vars{"p": points, "label": labels, "c": found}, ocl.Define("K", k)),
			algo.Histogram(sizes, labels),
			sizes.Read(counts)))
		for j, count := range counts {
			sum := must(algo.Reduce("label == j ? p : 0", "a + b", [2]float32{}, algo.Vars{"p": points, "label": labels, "j": j}))
			found.At[j] = [2]float32{sum[0] / float32(count), sum[1] / float32(count)}
		}
	}

	for j, at := range found.At {
		miss := math.Hypot(float64(at[0]-truth.At[j][0]), float64(at[1]-truth.At[j][1]))
		if !(miss < 5/math.Sqrt(float64(*n/k))) {
			log.Fatalf("centre %d is at %v, not %v", j, at, truth.At[j])
		}
	}
	fmt.Printf("ok: the centres %.3f, after %d steps\n", found.At, steps)
}
