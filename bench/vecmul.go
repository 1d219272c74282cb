package main

import (
	"errors"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

const mulSource = `__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
	size_t i = get_global_id(0);
	c[i] = a[i] * b[i];
}`

type vectors struct{ a, b, c []float32 }

func filled(a, b, c []float32) vectors {
	for i := range a {
		a[i], b[i] = float32(i%1000+1), float32(i%1001+1)
	}
	return vectors{a, b, c}
}

func newVectors(n int) vectors {
	return filled(make([]float32, n), make([]float32, n), make([]float32, n))
}

func (v vectors) reset() error {
	clear(v.c)
	return nil
}

func (v vectors) check() error {
	for i := range v.c {
		if v.c[i] != v.a[i]*v.b[i] {
			return errWrong
		}
	}
	return nil
}

func (v vectors) run() error { return ocl.Run(mulSource, v.a, v.b, v.c) }

// resident is vectors on the device, with their kernel.
type resident struct {
	vectors
	mul     *ocl.Kernel
	x, y, z *buffers.Buffer[float32]
}

func newResident(dev *ocl.Device, n int) (*resident, error) {
	p, err := ocl.Build(mulSource)
	if err != nil {
		return nil, err
	}
	r := &resident{vectors: newVectors(n)}
	var errs [4]error
	r.mul, errs[0] = p.Kernel("mul")
	r.x, errs[1] = buffers.From(dev, r.a)
	r.y, errs[2] = buffers.From(dev, r.b)
	r.z, errs[3] = buffers.From(dev, r.c)
	return r, errors.Join(errs[:]...)
}

func (r *resident) reset() error { return r.z.Fill(0) }
func (r *resident) check() error { return errors.Join(r.z.Read(r.c), r.vectors.check()) }

func (b *bench) launches() error {
	const n = 1024
	r, err := newResident(b.dev, n)
	if err != nil {
		return err
	}
	python := startPython("pyopencl", pythonSource, b.dev.Info().Name)
	defer python.stop()
	for _, work := range []string{"waited", "queued"} {
		step := func() error { return r.mul.Run(r.x, r.y, r.z) }
		if work == "queued" {
			step = func() error { return r.mul.Enqueue(r.x, r.y, r.z) }
		}
		t, err := race(3*b.rounds, timed("oclrun", r.reset, step, b.dev.Finish, r.check), b.c.entrant("C", work, n), python.entrant("PyOpenCL", work, n))
		if err != nil {
			return err
		}
		b.compare("resident launch, "+work, t, "oclrun", "C", "PyOpenCL")
	}
	return nil
}

func (b *bench) vecmuls() error {
	const fresh, reused, hostPtr = "C, new buffers", "C, reused buffers", "C, USE_HOST_PTR"
	const withOut, largest = 4 << 20, 64 << 20
	for n := 1 << 10; n <= largest && (!b.small || n <= 16<<10); n *= 4 {
		v, work := newVectors(n), "vecmul, "+count(n)
		entrants := []entrant{
			timed("oclrun", v.reset, v.run, nothing, v.check),
			b.c.entrant(fresh, "new", n), b.c.entrant(reused, "reused", n), b.c.entrant(hostPtr, "hostptr", n),
		}
		if n == withOut {
			entrants = append(entrants, timed("Out", v.reset, func() error { return ocl.Run(mulSource, v.a, v.b, ocl.Out(v.c)) }, nothing, v.check))
		}
		t, err := race(b.rounds, entrants...)
		if err != nil {
			return err
		}
		b.compare(work, t, "oclrun", t.fastest(fresh, reused, hostPtr))
		switch n {
		case withOut:
			b.compare(work+", with `Out`", t, "Out", fresh)
		case largest:
			b.compare(work, t, "oclrun", fresh)
		}
		for _, e := range entrants[:4] {
			if t[e.name] != nil {
				b.point(e.name, float64(n), 12e-9*float64(n)/median(t[e.name]))
			}
		}
	}
	if !b.onGPU() {
		return b.vecmulThroughCgo()
	}
	if b.small {
		return nil
	}
	all, err := buffers.Pinned[float32](b.dev, 3*largest)
	if err != nil {
		return err
	}
	v := filled(all[:largest], all[largest:2*largest], all[2*largest:])
	const link = "C, pinned transfers with no kernel"
	t, err := race(b.rounds, timed("oclrun", v.reset, v.run, nothing, v.check), b.c.entrant(link, "link", largest))
	if err == nil {
		b.compare("vecmul, 64 Mi, on `Pinned` slices", t, "oclrun", link)
	}
	return err
}

// vecmulThroughCgo has a peer run both sides, so that they share a process, its threads and the slices.
func (b *bench) vecmulThroughCgo() error {
	const n, work, hostPtr = 256 << 10, "vecmul, 256 Ki, on the same slices", "USE_HOST_PTR through cgo"
	cgo := startCgo(b.temp)
	defer cgo.stop()
	t, err := race(3*b.rounds, cgo.entrant("oclrun", "oclrun", n), cgo.entrant(hostPtr, "hostptr", n))
	switch {
	case err != nil:
		return err
	case t["oclrun"] == nil:
		b.absent(work, hostPtr)
	default:
		b.compare(work, t, "oclrun", hostPtr)
	}
	return nil
}

// prime compares kernel times, by the device's clock.
func (b *bench) prime() error {
	var entrants []entrant
	const prime, power = "prime", "oclrun at 4,194,304"
	for name, n := range map[string]int{prime: 4194301, power: 4194304} {
		r, err := newResident(b.dev, n)
		if err != nil {
			return err
		}
		entrants = append(entrants, entrant{name, func(repeats int) (float64, error) {
			seconds := make([]float64, min(repeats, 100))
			if err := r.reset(); err != nil {
				return 0, err
			}
			for i := range seconds {
				e, err := r.mul.Start(r.x, r.y, r.z)
				if err != nil {
					return 0, err
				}
				times, err := e.Times()
				seconds[i] = times.Kernel.Seconds()
				if err != nil {
					return 0, err
				}
			}
			return median(seconds), r.check()
		}})
	}
	t, err := race(b.rounds, entrants...)
	if err == nil {
		b.compare("kernel time at the prime 4,194,301", t, prime, power)
	}
	return err
}
