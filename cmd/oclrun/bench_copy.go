package main

import (
	"errors"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

// copyRate returns the GB/s, read and written, of a kernel that copies a buffer too large for the caches.
func copyRate(dev *device.Device) (float64, error) {
	size := int64(256 << 20)
	if (*rt.Handle)(dev).Device().Traits.Simulator {
		size = 1 << 10
	} else if dev.Info().Type == "cpu" {
		size = 64 << 20
	}
	n := int(min(size, dev.Info().MaxBuffer/4, dev.Info().GlobalMemory/8) / 16)
	p, err := ocl.Build("__kernel void copy(__global const int4 *a, __global int4 *b) { b[get_global_id(0)] = a[get_global_id(0)]; }", ocl.On(dev))
	if err != nil {
		return 0, err
	}
	k, noKernel := p.Kernel("copy")
	from, noSource := buffers.New[[4]int32](dev, n)
	to, noTarget := buffers.New[[4]int32](dev, n)
	if err := errors.Join(noKernel, noSource, noTarget); err != nil {
		return 0, err
	}
	var times []time.Duration
	for range 9 {
		event, err := k.Start(from, to)
		if err != nil {
			return 0, err
		}
		t, err := event.Times()
		if err != nil {
			return 0, err
		}
		times = append(times, max(t.Kernel, 1))
	}
	slices.Sort(times)
	return float64(2*16*n) / float64(times[len(times)/2]), nil
}
