// Cluster spreads one launch over several devices, and checks it against Go.
package main

import (
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/cluster"
)

const src = `__kernel void collatz(__global uint *steps, ulong start) {
	size_t i = get_global_id(0);
	uint count = 0;
	for (ulong x = start + i + 1; x != 1; count++) x = x % 2 ? 3 * x + 1 : x / 2;
	steps[i] = count;
}`

func main() {
	selector, n := flag.String("devices", "", "a selector; all devices if empty"), flag.Uint("n", 2_000_000, "numbers to try")
	flag.Parse()
	g, err := cluster.Open(*selector)
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()

	steps := make([]uint32, *n)
	var start time.Time
	for range 2 { // the first call builds
		start = time.Now()
		if err := g.Run(src, cluster.Split(ocl.Out(steps)), cluster.Start()); err != nil {
			log.Fatal(err)
		}
	}
	took := time.Since(start)

	for i, info := range g.Devices() {
		fmt.Printf("device: %s did %d\n", info.Name, g.Shares()[i])
	}
	for i, got := range steps {
		if want := collatz(uint64(i + 1)); got != want {
			log.Fatalf("%d takes %d steps, but Go gets %d", i+1, got, want)
		}
	}
	fmt.Println("ok:", *n, "results equal Go's, in", took.Round(time.Millisecond))
}

func collatz(x uint64) (steps uint32) {
	for ; x != 1; steps++ {
		if x%2 == 1 {
			x = 3*x + 1
		} else {
			x /= 2
		}
	}
	return steps
}
