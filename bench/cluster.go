package main

import (
	"errors"
	"math"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/cluster"
)

// scrambleSource is bound by computation: it has a few bytes an element, and many steps.
const scrambleSource = `__kernel void scramble(__global const uint *seed, __global uint *out, int steps) {
	size_t i = get_global_id(0);
	uint x = seed[i];
	for (int s = 0; s < steps; s++) x = (x ^ (x >> 13)) * 2654435761u + 1;
	out[i] = x;
}`

func scramble(x uint32, steps int) uint32 {
	for range steps {
		x = (x^x>>13)*2654435761 + 1
	}
	return x
}

func seeds(n int) []uint32 {
	seed := make([]uint32, n)
	for i := range seed {
		seed[i] = uint32(i)
	}
	return seed
}

// checkScrambled checks a sample of the results.
func checkScrambled(seed, out []uint32, steps int) error {
	for i := len(out) - 1; i >= 0; i -= len(out)/200 + 1 {
		if out[i] != scramble(seed[i], steps) {
			return errWrong
		}
	}
	return nil
}

// clusters compares a group with its first device alone, by plain Run.
func (b *bench) clusters() error {
	work, alone, n, steps := "two one-core devices", "one of them", 1<<16, 4000
	var devices []*ocl.Device
	var err error
	if b.onGPU() {
		work, alone, n, steps = "the GPU and the CPU together", "the GPU alone", 1<<24, 200_000
		var cpu *ocl.Device
		cpu, err = ocl.Open("cpu")
		devices = []*ocl.Device{b.dev, cpu}
	} else {
		devices, err = b.dev.Partition(1)
	}
	unavailable := errors.Is(err, ocl.ErrNoDevice) || errors.Is(err, errors.ErrUnsupported)
	if unavailable || err == nil && len(devices) < 2 {
		b.absent(work, alone)
		return nil
	}
	if err != nil {
		return err
	}
	if b.small {
		n, steps = 1<<12, 100
	}
	g, err := cluster.New(devices[:2]...)
	if err != nil {
		return err
	}
	defer g.Close()
	seed, out := seeds(n), make([]uint32, n)
	reset := func() error { clear(out); return nil }
	check := func() error { return checkScrambled(seed, out, steps) }
	t, err := race(b.rounds,
		timed("group", reset, func() error { return g.Run(scrambleSource, cluster.Split(seed), cluster.Split(ocl.Out(out)), steps) }, nothing, check),
		timed(alone, reset, func() error { return ocl.Run(scrambleSource, seed, ocl.Out(out), steps, ocl.On(devices[0])) }, nothing, check))
	if err != nil {
		return err
	}
	b.compare("compute-bound, "+work, t, "group", alone)
	if b.onGPU() {
		return nil
	}
	return b.clusterInPlace(g, devices[0])
}

// rootsSource adds 1 to a square with every step, so a part that is lost or done twice shows in the result.
const rootsSource = `__kernel void roots(__global float *x) {
	size_t i = get_global_id(0);
	float v = x[i];
	for (int s = 0; s < 300; s++) v = sqrt(v * v + 1.0f);
	x[i] = v;
}`

// clusterInPlace compares two one-core devices with one on a shorter call, whose array is both input and result.
func (b *bench) clusterInPlace(g *cluster.Group, first *ocl.Device) error {
	const steps, alone = 300, "one of them"
	n := 512 << 10
	if b.small {
		n = 4 << 10
	}
	x, calls := make([]float32, n), 0
	reset := func() error {
		calls = 0
		for i := range x {
			x[i] = float32(i % 16)
		}
		return nil
	}
	check := func() error {
		for i, got := range x {
			want := math.Sqrt(float64(i%16*(i%16) + steps*calls))
			if !(math.Abs(float64(got)/want-1) < 1e-3) { // a device's sqrt may be off by a few bits; NaN is wrong too
				return errWrong
			}
		}
		return nil
	}
	together := func() error {
		calls++
		return g.Run(rootsSource, cluster.Split(x))
	}
	single := func() error {
		calls++
		return ocl.Run(rootsSource, x, ocl.On(first))
	}
	t, err := race(b.rounds, timed("group", reset, together, nothing, check), timed(alone, reset, single, nothing, check))
	if err == nil {
		b.compare("300 `sqrt` steps in place on "+count(n)+" floats, two one-core devices", t, "group", alone)
	}
	return err
}
