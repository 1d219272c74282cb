package linalg

import (
	"fmt"
	"math/rand/v2"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// near returns a size up to most: often a tiny one, or one beside a multiple of step.
func near(r *rand.Rand, step, most int) int {
	switch r.IntN(4) {
	case 0:
		return 1 + r.IntN(5)
	case 1:
		return min(max(step*(1+r.IntN(ceilDiv(most, step)))+r.IntN(3)-1, 1), most)
	}
	return 1 + r.IntN(most)
}

func TestPortableKernels(t *testing.T) {
	t.Run("float32", testPortable[float32])
	t.Run("float64", testPortable[float64])
}

func testPortable[T float](t *testing.T) {
	dev, r := ot.Device(t), seeded(1)
	mul := onViews(privateEngine[T](t, dev).multiply)
	most := ot.Scale(t, 150, 40)
	for range ot.Scale(t, 200, 8) {
		ot.Check(t, tryProduct(r, dev, near(r, 32, most), near(r, 16, most), near(r, 32, most), mul))
	}
	// Few results and many terms, which are cut into slices.
	for range ot.Scale(t, 6, 1) {
		for _, s := range [][3]int{{1, 9001, 1}, {5, 130, 7}, {33, 261, 4}, {2, 8200, 3}, {70, 300, 1}, {1, 300, 9}, {4, 0, 5}, {1, 0, 5}} {
			ot.Check(t, tryProduct(r, dev, s[0], s[1], s[2], mul))
		}
	}
}

func TestPortableKernelsInSmallGroups(t *testing.T) {
	dev, r := ot.Device(t), seeded(2)
	for _, most := range []int{1, 32} {
		e := privateEngine[float32](t, dev)
		e.portable = portableFamily(&ocl.DeviceInfo{MaxWorkGroupSize: most, MaxWorkItemSizes: [3]int{most, 1, 1}})
		if e.portable.group > most {
			t.Fatalf("a group of %d, with a limit of %d", e.portable.group, most)
		}
		for range ot.Scale(t, 30, 3) {
			ot.Check(t, tryProduct(r, dev, near(r, 4, 40), near(r, 16, 40), near(r, 4, 40), onViews(e.multiply)))
		}
	}
}

func TestCPUKernels(t *testing.T) {
	for _, floats := range []int{4, 8, 16} {
		t.Run(fmt.Sprint("float32x", floats), func(t *testing.T) { testCPU[float32](t, floats) })
		t.Run(fmt.Sprint("float64x", floats/2), func(t *testing.T) { testCPU[float64](t, floats) })
	}
}

func testCPU[T float](t *testing.T, floats int) {
	dev, r, f := ot.Device(t), seeded(3), cpuFamily(floats, sizeOf[T]())
	if dev.Info().Type != "cpu" {
		t.Skip("these kernels are for CPUs")
	}
	testPacked[T](t, f, ot.Scale(t, 40, 4), ot.Scale(t, 300, 40))
	e := privateEngine[T](t, dev, f)
	for range ot.Scale(t, 60, 6) {
		m, k, n := near(r, cpuThinRows, ot.Scale(t, 1100, 60)), near(r, 16, 70), 1+r.IntN(thinCols)
		if r.IntN(2) == 0 {
			m, n = n, m
		}
		ot.Check(t, tryProduct(r, dev, m, k, n, onViews(e.multiply)))
	}
}

func TestGPUKernels(t *testing.T) {
	cc, rounds, most := ot.Device(t).Info().ComputeCapability, ot.Scale(t, 20, 1), ot.Scale(t, 300, 20)
	t.Run("float32", func(t *testing.T) { testPacked[float32](t, gpuFamily(), rounds, most) })
	for _, c := range []struct {
		name               string
		instruction, since int
	}{{"mma in C", mmaInC, 0}, {"mma 8x8", mma8x8, 80}, {"mma 16x8", mma16x8, 90}} {
		t.Run(c.name, func(t *testing.T) {
			if cc < c.since {
				t.Skip("the device lacks the instruction")
			}
			testPacked[float64](t, mmaFamily(c.instruction), rounds, most)
		})
	}
}

// testPacked runs f whatever the shape, every other time in the smallest blocks.
func testPacked[T float](t *testing.T, f *family, rounds, most int) {
	dev, r := ot.Device(t), seeded(4)
	e := privateEngine[T](t, dev)
	side := max(f.panelRows, f.panelCols)
	for round := range rounds {
		limit := [2]int{e.maxScratch(), 2*side*side + alignment}[round%2]
		mul := func(c, a, b view[T]) error {
			if c.colStep != 1 {
				c, a, b = c.transpose(), b.transpose(), a.transpose()
			}
			size, ok := f.blockSize(c.rows, c.cols, a.cols, limit)
			if !ok || size.elements() > limit {
				return fmt.Errorf("blocks of %+v for a limit of %d", size, limit)
			}
			ot.Check(t, e.reserve(size.elements()))
			return e.packed(f, size, c, a, b)
		}
		most := min(most, [2]int{most, 3 * side}[round%2])
		ot.Check(t, tryProduct(r, dev, near(r, f.panelRows, most), near(r, 16, most), near(r, f.panelCols, most), onViews(mul)))
	}
}
