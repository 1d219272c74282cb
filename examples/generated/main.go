// Generated calls kernels through the typed functions that oclrun gen writes, so a wrong call doesn't compile.
package main

//go:generate go run github.com/oclrun/oclrun/cmd/oclrun gen -bare motion.cl

import (
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Every value is a small multiple of dt, so the device and Go must agree exactly.
const (
	n, group = 1024, 32
	steps    = 8
	dt       = 0.25
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dev, err := ocl.Default()
	if err != nil {
		return err
	}
	fmt.Println("device:", dev.Info().Name)
	prog, err := BuildMotion(ocl.On(dev))
	if err != nil {
		return err
	}
	defer prog.Close()

	particles := make([]Particle, n)
	for i := range particles {
		particles[i] = Particle{Velocity: [4]float32{float32(i), 1, -2}, Mass: float32(i % 7)}
	}
	// One function takes a slice, which goes to the device and back,
	if err := Drift(prog, particles, dt); err != nil {
		return err
	}
	// or a buffer, which stays there.
	resident, err := buffers.From(dev, particles)
	if err != nil {
		return err
	}
	defer resident.Close()
	for range steps - 1 {
		if err := Drift(prog, resident, dt); err != nil {
			return err
		}
	}
	totals := make([]float32, n/group)
	if err := Weigh(prog, resident, MotionOut(totals), group, ocl.LocalSize(group)); err != nil {
		return err
	}
	if err := resident.Read(particles); err != nil {
		return err
	}
	return verify(particles, totals)
}

func verify(particles []Particle, totals []float32) error {
	want := make([]float32, len(totals))
	for i, p := range particles {
		want[i/group] += float32(i % 7)
		if at := [3]float32{float32(i) * steps * dt, steps * dt, -2 * steps * dt}; [3]float32(p.Position[:3]) != at {
			return fmt.Errorf("particle %d is at %v, but Go gets %v", i, p.Position[:3], at)
		}
	}
	for i := range totals {
		if totals[i] != want[i] {
			return fmt.Errorf("group %d weighs %v, but Go gets %v", i, totals[i], want[i])
		}
	}
	fmt.Println("ok:", len(particles), "positions and", len(totals), "sums equal Go's")
	return nil
}
