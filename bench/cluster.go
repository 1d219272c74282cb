package main

import (
	"errors"
	"fmt"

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
		fmt.Fprintf(b.w, "| %s | absent | %s | | |\n", work, alone)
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
	seed, out := make([]uint32, n), make([]uint32, n)
	for i := range seed {
		seed[i] = uint32(i)
	}
	reset := func() error { clear(out); return nil }
	check := func() error {
		for i := n - 1; i >= 0; i -= n/200 + 1 {
			if out[i] != scramble(seed[i], steps) {
				return errWrong
			}
		}
		return nil
	}
	t, err := race(b.rounds,
		timed("group", reset, func() error { return g.Run(scrambleSource, cluster.Split(seed), cluster.Split(ocl.Out(out)), steps) }, nothing, check),
		timed(alone, reset, func() error { return ocl.Run(scrambleSource, seed, ocl.Out(out), steps, ocl.On(devices[0])) }, nothing, check))
	if err == nil {
		b.compare("compute-bound, "+work, t, "group", alone)
	}
	return err
}
