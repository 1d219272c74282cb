package linalg

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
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

// inPieces computes a product in one go, or else in steps that each blend into the elements on one side of a diagonal.
func inPieces[T float](r *rand.Rand, product func(c, a, b view[T], how blend[T]) error) func(c, a, b view[T]) error {
	return func(c, a, b view[T]) error {
		if r.IntN(2) == 0 {
			return product(c, a, b, blend[T]{1, 0})
		}
		diagonal := r.IntN(2) * (r.IntN(c.cols) - r.IntN(c.rows))
		upper, lower := c.diagonals(-diagonal, allDiagonals), c.diagonals(allDiagonals, diagonal-1)
		return errors.Join(
			product(upper, a, b, blend[T]{2, 0}), product(lower, a, b, blend[T]{-1, 0}),
			product(upper, a, b, blend[T]{-5, 3}), product(lower, a, b, blend[T]{2, 1}))
	}
}

func TestPortableKernels(t *testing.T) {
	ot.NotInShort(t, "its kernels are slow to compile")
	t.Run("float32", testPortable[float32])
	t.Run("float64", testPortable[float64])
}

func testPortable[T float](t *testing.T) {
	dev, r := ot.Device(t), seeded(1)
	mul := onViews(inPieces(r, privateEngine[T](t, dev).product))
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
	ot.NotInShort(t, "its kernels are slow to compile")
	dev, r := ot.Device(t), seeded(2)
	e := privateEngine[float32](t, dev)
	e.portable = portableFamily(&driver.Info{MaxWorkGroupSize: 32, MaxWorkItemSizes: [3]int{32, 1, 1}})
	if e.portable.group > 32 {
		t.Fatalf("a group of %d, with a limit of 32", e.portable.group)
	}
	for range ot.Scale(t, 30, 3) {
		ot.Check(t, tryProduct(r, dev, near(r, 16, 40), near(r, 16, 40), near(r, 16, 40), onViews(inPieces(r, e.product))))
	}
}

func TestCPUKernels(t *testing.T) {
	ot.NotInShort(t, "its kernels are slow to compile")
	native := ot.Device(t).Info().NativeVectorWidth
	t.Run("float32", func(t *testing.T) { testCPU[float32](t, native) })
	t.Run("float64", func(t *testing.T) { testCPU[float64](t, native) })
	t.Run("widest", func(t *testing.T) { testCPU[float32](t, 16) })
	t.Run("narrowest", func(t *testing.T) { testCPU[float64](t, 4) })
}

func testCPU[T float](t *testing.T, floats int) {
	dev, r, f := ot.Device(t), seeded(3), cpuFamily(floats, sizeOf[T]())
	if dev.Info().Type != "cpu" {
		t.Skip("these kernels are for CPUs")
	}
	testTuned[T](t, f, ot.Scale(t, 40, 4), ot.Scale(t, 300, 40))
	e := privateEngine[T](t, dev, f)
	for range ot.Scale(t, 60, 6) {
		m, k, n := near(r, cpuThinRows, ot.Scale(t, 1100, 60)), near(r, 16, 70), 1+r.IntN(thinCols)
		if r.IntN(2) == 0 {
			m, n = n, m
		}
		ot.Check(t, tryProduct(r, dev, m, k, n, onViews(inPieces(r, e.product))))
	}
	for range ot.Scale(t, 8, 1) {
		ot.Check(t, tryProduct(r, dev, 3, 4200, 2, onViews(inPieces(r, e.product))))
	}
}

func TestGPUKernels(t *testing.T) {
	ot.NotInShort(t, "its kernels are slow to compile")
	cc, rounds, most := ot.Device(t).Info().ComputeCapability, ot.Scale(t, 16, 2), ot.Scale(t, 300, 140)
	for _, f := range gpuFamilies() {
		t.Run(fmt.Sprint("float32 ", f.rows), func(t *testing.T) { testTuned[float32](t, f, rounds, most) })
	}
	for _, c := range []struct {
		name               string
		instruction, since int
	}{{"mma in C", mmaInC, 0}, {"mma 8x8", mma8x8, 80}, {"mma 16x8", mma16x8, 90}} {
		for _, f := range mmaFamilies(c.instruction) {
			t.Run(fmt.Sprint(c.name, " ", f.cols), func(t *testing.T) {
				if cc < c.since {
					t.Skip("the device lacks the instruction")
				}
				if ot.Device(t).Info().LocalMemory < 48<<10 {
					f.defines[slices.Index(f.defines, define{"STAGES", 3})].value = 2
				}
				testTuned[float64](t, f, rounds, most)
			})
		}
	}
}

// testTuned runs f whatever the shape, and if it packs, every other time in the smallest blocks.
func testTuned[T float](t *testing.T, f *family, rounds, most int) {
	dev, r := ot.Device(t), seeded(4)
	e := privateEngine[T](t, dev)
	side := max(f.panelRows, f.panelCols)
	if !f.packs() {
		side = f.cols
	}
	for round := range rounds {
		limit := [2]int{e.maxScratch(), 2*side*side + alignment}[round%2]
		product := func(c, a, b view[T], how blend[T]) error {
			if c.colStep != 1 {
				c, a, b = c.transpose(), b.transpose(), a.transpose()
			}
			if !f.packs() {
				return e.unpacked(f, c, a, b, how)
			}
			size, ok := f.blockSize(c.rows, c.cols, a.cols, limit)
			if !ok || size.elements() > limit {
				return fmt.Errorf("blocks of %+v for a limit of %d", size, limit)
			}
			ot.Check(t, e.reserve(size.elements()))
			return e.packed(f, size, c, a, b, how)
		}
		most := min(most, [2]int{most, 3 * side}[round%2])
		ot.Check(t, tryProduct(r, dev, near(r, side, most), near(r, 16, most), near(r, side/2, most), onViews(inPieces(r, product))))
	}
}
