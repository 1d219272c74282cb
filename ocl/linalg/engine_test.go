package linalg

import (
	"errors"
	"fmt"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestChoiceOfKernels(t *testing.T) {
	gpu := func(cc int) driver.Info {
		return driver.Info{Type: "gpu", ComputeCapability: cc, ComputeUnits: 132}
	}
	for _, c := range []struct {
		info          driver.Info
		size, m, k, n int
		want          string
	}{
		{driver.Info{Type: "cpu", NativeVectorWidth: 8}, 8, 5, 5, 5, "cpu.cl 256"},
		{gpu(0), 4, 4096, 4096, 4096, "portable"},
		{gpu(75), 4, 4096, 4096, 4096, "gpu.cl 128"},
		{gpu(75), 8, 4096, 4096, 4096, "portable"},
		{gpu(80), 8, 4096, 4096, 4096, "mma.cl 128"},
		{gpu(90), 8, 1024, 1024, 1024, "mma.cl 64"},
		{gpu(90), 4, 1024, 1024, 1024, "gpu.cl 64"},
		{gpu(90), 4, 3072, 3072, 3072, "gpu.cl 64"},
		{gpu(90), 4, 100, 1 << 20, 100, "portable"},
		{gpu(90), 4, 1 << 20, 100, 8, "portable"},
		{gpu(90), 4, 4096, 0, 4096, "portable"},
	} {
		got := "portable"
		for _, f := range tunedFamilies(&c.info, driver.TraitsOf(&c.info), c.size) {
			if f.suits(c.m, c.n, c.k, c.info.ComputeUnits) {
				got = fmt.Sprint(f.file, " ", f.cols)
				break
			}
		}
		if got != c.want {
			t.Errorf("%d×%d×%d of %d bytes on a %s of capability %d: got %s, want %s",
				c.m, c.k, c.n, c.size, c.info.Type, c.info.ComputeCapability, got, c.want)
		}
	}
}

func TestKernelsThatDontBuildArePassedOver(t *testing.T) {
	ot.NotInShort(t, "its kernels are slow to compile")
	dev, broken := ot.Device(t), cpuFamily(8, 4)
	broken.defines = nil
	e := privateEngine[float32](t, dev, broken)
	ot.Check(t, tryProduct(seeded(5), dev, 9, 10, 11, onViews(inPieces(seeded(5), e.product))))
	if !e.broken[broken] {
		t.Error("the kernels were not tried, or built")
	}
}

func TestNoDoublePrecision(t *testing.T) {
	found := ot.Must(rt.Describe(cl.Device(ot.Device(t).Handles().Device)))
	found.Double = false
	// Options of its own keep the device from being shared.
	dev := (*ocl.Device)(rt.NewHandle(ot.Must(rt.Process.Open(found, rt.Options{PoolLimit: 1}))))
	defer dev.Close()
	x := filled[float64](seeded(6), shape{rows: 2, cols: 2, stride: 2}).gonum()
	for _, err := range []error{Mul(x, x, x, ocl.On(dev)), tryProduct(seeded(6), dev, 2, 2, 2, MulBuffers[float64])} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v, want ErrUnsupported", err)
		}
	}
}

func TestProductWithoutRoomForScratch(t *testing.T) {
	ot.NotInShort(t, "its kernels are slow to compile")
	const limit, n = 1 << 20, 20
	dev := ot.Device(t, device.MemoryLimit(limit))
	ballast := ot.Must(buffers.New[byte](dev, limit-3*4*(n*(n+8)+9)))
	defer ballast.Close()
	ot.Check(t, tryProduct(seeded(7), dev, n, n, n, MulBuffers[float32]))
}

func TestNothingOutlivesItsDevice(t *testing.T) {
	dev := ot.Must(ocl.Open("", device.PoolLimit(12345)))
	d := (*rt.Handle)(dev).Device()
	for _, n := range []int{8, 40} { // the scratch memory grows
		ot.Check(t, tryProduct(seeded(8), dev, n, n, n, MulBuffers[float32]))
	}
	ot.Check(t, dev.Close())
	ot.Eventually(t, "the device to be freed", func() bool {
		alive := d.Acquire()
		if alive {
			d.Release()
		}
		return !alive && d.Stats().BytesHeld == 0
	})
}
