package rt_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
)

// These tests hold a real driver to the trait HostMemoryIsCoherent.

func coherentDevice(t *testing.T) *ocl.Device {
	ot.WithoutChecks(t)
	if traits := ot.Traits(t); !traits.HostMemoryIsCoherent || !traits.UsesHostMemory {
		t.Skip("the device's buffers aren't the host's memory")
	}
	return ot.Device(t)
}

func TestTheKernelGetsTheHostsPointer(t *testing.T) {
	const source = `__kernel void where(__global uchar *p, __global ulong *address) {
		size_t i = get_global_id(0);
		p[i] += 1;
		if (i == 0) address[i] = (ulong)p;
	}`
	k, page := sample.Kernel(t, source, "where", ocl.On(coherentDevice(t))), make([]uint8, 1<<16)
	for _, n := range []int{1, 3, 64, 4099} {
		p, address := page[:n], make([]uint64, 1)
		ot.Check(t, k.Run(p, address, ocl.GlobalSize(1)))
		if want := uintptr(unsafe.Pointer(&p[0])); uintptr(address[0]) != want {
			t.Errorf("the kernel found %d bytes at %#x, not at %#x", n, address[0], want)
		}
	}
}

// A compiler that took a buffer for aligned would crash here, and a driver that copied would lose the results.
func checkEveryOffset[T uint8 | int16 | float32 | int64](t *testing.T, dev *ocl.Device, name string) {
	const source = `__kernel void sum(__global const T *a, __global const T *b, __global T *c) {
		size_t i = get_global_id(0);
		c[i] += a[i] + b[i];
	}`
	k := sample.Kernel(t, source, "sum", ocl.On(dev), ocl.Define("T", name))
	for _, n := range []int{1, 3, 67, 4099, 70001} {
		for _, offset := range []int{0, 1, 2, 3, 5, 8, 16, 33, 64, 127} {
			in := ot.Make(offset+2*n+1, func(i int) T { return T(i % 50) })
			out := sample.Constant(offset+n+64, T(7))
			a, b, want := in[offset:][:n], in[offset+n+1:][:n], slices.Clone(out)
			for i := range n {
				want[offset+i] += a[i] + b[i]
			}
			before := dev.Stats().BytesShared
			ot.Check(t, k.Run(a, b, out[offset:][:n]))
			ot.Equal(t, out, want)
			if shared, size := dev.Stats().BytesShared-before, int64(n)*int64(unsafe.Sizeof(a[0])); shared != 3*size {
				t.Fatalf("%d of %s at %d: %d bytes were used in place, want %d", n, name, offset, shared, 3*size)
			}
		}
	}
}

func TestArraysAreUsedInPlaceAtEveryOffsetAndSize(t *testing.T) {
	dev := coherentDevice(t)
	checkEveryOffset[uint8](t, dev, "uchar")
	checkEveryOffset[float32](t, dev, "float")
	if !testing.Short() {
		checkEveryOffset[int16](t, dev, "short")
		checkEveryOffset[int64](t, dev, "long")
	}
}

func TestInputsMayOverlap(t *testing.T) {
	k := sample.Kernel(t, sample.MulSource, "mul", ocl.On(coherentDevice(t)))
	for _, n := range []int{2, 67, 70001} {
		in, c := sample.Ramp(n+1), make([]float32, n)
		ot.Check(t, k.Run(in[:n], in[1:], c))
		ot.Equal(t, c, ot.Make(n, func(i int) float32 { return in[i] * in[i+1] }))
	}
}

func TestAKernelThatCastsGetsAlignedMemory(t *testing.T) {
	const source = `__kernel void twice(__global float *x) { ((__global float16 *)x)[get_global_id(0)] *= 2; }`
	k := sample.Kernel(t, source, "twice", ocl.On(coherentDevice(t)))
	for offset := range 33 {
		x := sample.Constant(offset+1024, float32(1))[offset:]
		ot.Check(t, k.Run(x, ocl.GlobalSize(64)))
		ot.Equal(t, x, sample.Constant(1024, float32(2)))
	}
}

func TestReadOnlyPagesAreUsedInPlace(t *testing.T) {
	const n = 4096
	dev, c := coherentDevice(t), make([]int32, n)
	before := dev.Stats().BytesShared
	ot.Check(t, ocl.Run(sample.AddSource, ot.ReadOnlyPages(t, sample.Constant(n, int32(1))), c, 1, ocl.On(dev)))
	ot.Equal(t, c, sample.Constant(n, int32(2)))
	if shared := dev.Stats().BytesShared - before; shared != 8*n {
		t.Errorf("%d bytes were used in place", shared)
	}
}

func TestGoroutinesShareInputsAndCacheLinesInPlace(t *testing.T) {
	const goroutines, n, rounds = 16, 67, 100
	k := sample.Kernel(t, sample.AddSource, "add", ocl.On(coherentDevice(t)))
	a, c := sample.Constant(n+goroutines, int32(1)), make([]int32, goroutines*n)
	var wg sync.WaitGroup
	for g := range goroutines {
		wg.Go(func() {
			own := c[g*n:][:n]
			for round := range rounds {
				err := k.Run(a[g:][:n], own, g)
				if want := sample.Constant(n, int32((round+1)*(g+1))); err == nil && !slices.Equal(own, want) {
					err = fmt.Errorf("got %v, want %v", own, want)
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestACallInPlaceQueuesOneCommand(t *testing.T) {
	k := sample.Kernel(t, sample.MulSource, "mul", ocl.On(coherentDevice(t)))
	run := func() { sample.CheckMul(t, 1024, k.Run) }
	run()
	counts := cltest.Count(run)
	for _, fn := range []cl.Func{cl.FnCreateBuffer, cl.FnSetKernelArg, cl.FnReleaseMemObject, cl.FnGetEventInfo, cl.FnWaitForEvents, cl.FnReleaseEvent} {
		delete(counts, fn)
	}
	if len(counts) != 1 || counts[cl.FnEnqueueNDRangeKernel] != 1 {
		t.Errorf("it also called %v", counts)
	}
}
