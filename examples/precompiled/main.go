// Precompiled ships a library without its source, links a generated kernel to
// it, and ships that program in turn.
package main

import (
	"bytes"
	"fmt"
	"log"
	"math"

	"github.com/oclrun/oclrun/ocl"
)

const library = `
typedef struct { float mean, deviation; } normal;

float density(normal n, float x) {
	float z = (x - n.mean) / n.deviation;
	return exp(-z * z / 2) / (n.deviation * sqrt(2 * M_PI_F));
}`

type normal struct{ Mean, Deviation float32 }

func main() {
	dev, err := ocl.Default()
	check(err)
	fmt.Println("device:", dev.Info().Name)

	// The vendor compiles once. The bundle could be a file, or go:embed.
	var bundle bytes.Buffer
	lib, err := ocl.Compile(library)
	check(err)
	check(lib.Export(&bundle))
	fmt.Println("the library's bundle has", bundle.Len(), "bytes")

	// The user links a kernel that is made at run time. The library brings its own declarations.
	lib, err = ocl.LoadLibrary(&bundle)
	check(err)
	const formula = "3 * density(n, x[i])"
	prog, err := ocl.Build("__kernel void eval(__global float *x, normal n) { size_t i = get_global_id(0); x[i] = "+formula+"; }", ocl.Link(lib))
	check(err)

	// A program travels the same way, and its arguments are still checked.
	check(prog.Export(&bundle))
	prog, err = ocl.Load(&bundle)
	check(err)
	x := []float32{1, 3}
	fmt.Println("a wrong call:", prog.Run("eval", []int32{1}, normal{}))
	check(prog.Run("eval", x, normal{Mean: 1, Deviation: 2}))

	for i, z := range []float64{0, 1} {
		if want := 3 * math.Exp(-z*z/2) / (2 * math.Sqrt(2*math.Pi)); !(math.Abs(float64(x[i])-want) < 1e-5) {
			log.Fatalf("x[%d] is %v, but Go gets %v", i, x[i], want)
		}
	}
	fmt.Println("ok:", x, "equals Go's result")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
