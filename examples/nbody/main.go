// Nbody simulates gravity with its state on the device, and checks that energy is conserved.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

//go:embed nbody.cl
var src string

const softening, dt = 0.1, 0.005

// Body has the kernel's layout, in which a float3 takes 16 bytes.
type Body struct {
	Pos, Vel [4]float32
	Mass     float32
	_        [12]byte
}

func main() {
	n, steps := flag.Uint("n", 512, "bodies"), flag.Uint("steps", 200, "time steps")
	flag.Parse()
	r, bodies := rand.New(rand.NewPCG(1, 2)), make([]Body, *n)
	for i := range bodies {
		bodies[i] = Body{Pos: [4]float32{r.Float32(), r.Float32(), r.Float32()}, Mass: 1 / float32(*n)}
	}
	_, before := energy(bodies)
	if err := simulate(bodies, *steps); err != nil {
		log.Fatal(err)
	}
	kinetic, potential := energy(bodies)
	drift := math.Abs((kinetic+potential)/before - 1)
	if !(drift < 1e-3 && kinetic > 0) {
		log.Fatalf("the energy went from %v to %v + %v", before, kinetic, potential)
	}
	fmt.Printf("ok: the bodies gained %.3f of kinetic energy, and the total drifted by %.1e\n", kinetic, drift)
}

func simulate(bodies []Body, steps uint) error {
	dev, err := ocl.Default()
	if err != nil {
		return err
	}
	fmt.Println("device:", dev.Info().Name)
	prog, err := ocl.Build(src, ocl.Define("SOFTENING", float32(softening)))
	if err != nil {
		return err
	}
	defer prog.Close()
	kick, err1 := prog.Kernel("kick")
	drift, err2 := prog.Kernel("drift")
	state, err3 := buffers.From(dev, bodies)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	defer state.Close()
	for range steps { // leapfrog; nothing here waits for the device
		err := errors.Join(drift.Enqueue(state, dt/2), kick.Enqueue(state, dt, ocl.Over(state)), drift.Enqueue(state, dt/2))
		if err != nil {
			return err
		}
	}
	return state.Read(bodies)
}

func energy(bodies []Body) (kinetic, potential float64) {
	squared := func(a, b [4]float32) (sum float64) {
		for k := range 3 {
			sum += float64((a[k] - b[k]) * (a[k] - b[k]))
		}
		return sum
	}
	for i, a := range bodies {
		kinetic += float64(a.Mass) * squared(a.Vel, [4]float32{}) / 2
		for _, b := range bodies[:i] {
			potential -= float64(a.Mass*b.Mass) / math.Sqrt(squared(a.Pos, b.Pos)+softening*softening)
		}
	}
	return kinetic, potential
}
