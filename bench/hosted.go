package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/ocl"
)

const stencilSource = `__kernel void stencil(__global const float *a, __global float *c, int n) {
	int x = get_global_id(0), y = get_global_id(1);
	c[y * n + x] = a[max(y - 1, 0) * n + x] + a[min(y + 1, n - 1) * n + x]
		+ a[y * n + max(x - 1, 0)] + a[y * n + min(x + 1, n - 1)] - 4 * a[y * n + x];
}`

func (b *bench) stencil() error {
	const fresh, reused, hostPtr = "C, new buffers", "C, reused buffers", "C, USE_HOST_PTR"
	n := 4096
	if b.small {
		n = 128
	}
	v := newVectors(n * n)
	check := func() error {
		for i, got := range v.c {
			x, y := i%n, i/n
			if got != v.a[max(y-1, 0)*n+x]+v.a[min(y+1, n-1)*n+x]+v.a[y*n+max(x-1, 0)]+v.a[y*n+min(x+1, n-1)]-4*v.a[i] {
				return errWrong
			}
		}
		return nil
	}
	t, err := race(b.rounds, timed("oclrun", v.reset, func() error { return ocl.Run(stencilSource, v.a, v.c, n, ocl.GlobalSize(n, n)) }, nothing, check),
		b.c.entrant(fresh, "stencil-new", n), b.c.entrant(reused, "stencil-reused", n), b.c.entrant(hostPtr, "stencil-hostptr", n))
	if err == nil {
		b.compare(fmt.Sprintf("stencil, %d by %d", n, n), t, "oclrun", t.fastest(fresh, reused, hostPtr))
	}
	return err
}

// heavy times a kernel that takes as long as its transfers, against Start, which doesn't stream.
func (b *bench) heavy() error {
	const whole = "the same call unstreamed"
	n, steps := 32<<20, 100
	if !b.onGPU() || b.small { // there it has no transfers to hide
		n = 1 << 16
	}
	program, err := ocl.Build(scrambleSource)
	if err != nil {
		return err
	}
	defer program.Close()
	kernel, err := program.Kernel("scramble")
	if err != nil {
		return err
	}
	seed, out := seeds(n), make([]uint32, n)
	var last *ocl.Event
	start := func() (err error) {
		if last, err = kernel.Start(seed, out, steps); err != nil {
			return err
		}
		return last.Wait(context.Background())
	}
	for round := 0; b.onGPU() && round < 6; round++ {
		if err := start(); err != nil {
			return err
		}
		times, _ := last.Times() // Wait has given its error
		steps = min(max(int(float64(steps)*float64(times.Upload+times.Download)/float64(times.Kernel)), 1), 100_000)
	}
	reset := func() error { clear(out); return nil }
	check := func() error { return checkScrambled(seed, out, steps) }
	t, err := race(b.rounds, timed("oclrun", reset, func() error { return kernel.Run(seed, out, steps) }, nothing, check), timed(whole, reset, start, nothing, check))
	if err == nil {
		b.compare(fmt.Sprintf("%d steps on each of %s", steps, count(n)), t, "oclrun", whole)
	}
	return err
}

// scalar times a launch on buffers, and the read of one number of its result.
func (b *bench) scalar() error {
	const n = 1024
	r, err := newResident(b.dev, n)
	if err != nil {
		return err
	}
	step := func() error { return errors.Join(r.mul.Enqueue(r.x, r.y, r.z), r.z.ReadAt(r.c[:1], 0)) }
	t, err := race(3*b.rounds, timed("oclrun", r.reset, step, nothing, r.check), b.c.entrant("C", "scalar", n))
	if err == nil {
		b.compare("resident launch, and one result", t, "oclrun", "C")
	}
	return err
}
