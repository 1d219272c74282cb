// Vecmul multiplies two vectors on the best device.
package main

import (
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl"
)

const src = `__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
	size_t i = get_global_id(0);
	c[i] = a[i] * b[i];
}`

func main() {
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("device:", dev.Info().Name)

	const n = 100_003
	a, b, c := make([]float32, n), make([]float32, n), make([]float32, n)
	for i := range a {
		a[i], b[i] = float32(i), 1/float32(i+1)
	}

	if err := ocl.Run(src, a, b, c); err != nil {
		log.Fatal(err)
	}

	for i := range c {
		if c[i] != a[i]*b[i] {
			log.Fatalf("c[%d] is %v, but Go gets %v", i, c[i], a[i]*b[i])
		}
	}
	fmt.Println("ok:", n, "products equal Go's")
}
