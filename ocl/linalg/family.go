package linalg

import "github.com/oclrun/oclrun/internal/driver"

// A family is a file of kernels, with the sizes that it is built for.
type family struct {
	file string
	// A work-group of group work-items computes a tile of rows×cols results,
	// and takes depth steps along the inner dimension at a time.
	group, rows, cols, depth int
	// Packed operands are cut into panels of this many rows of a, or columns of b.
	panelRows, panelCols int
	// minBusy is the least share of a GPU that its tiles must keep busy.
	minBusy float64
	defines []define
}

type define struct {
	name  string
	value int
}

// cpu reports whether a work-item is a thread, which takes a whole tile.
func (f *family) cpu() bool { return f.file == "cpu.cl" }

// packs reports whether it copies its operands first.
func (f *family) packs() bool { return f.panelRows > 0 }

// tunedFamilies returns the families that suit a device and elements of the
// given size, best first.
func tunedFamilies(info *driver.Info, traits driver.Traits, size int) []*family {
	switch cc := traits.PTX; {
	case info.Type == "cpu":
		return []*family{cpuFamily(info.NativeVectorWidth, size)} // Intel's runtime prefers a width of 1
	case cc > 0 && size == 4:
		return gpuFamilies()
	case cc >= 90:
		return append(mmaFamilies(mma16x8), mmaFamilies(mma8x8)...)
	case cc >= 80:
		return mmaFamilies(mma8x8)
	}
	return nil
}

// suits reports whether f beats the portable kernels at a product of m×k and k×n. A
// GPU's tiles do so only if they are mostly full and occupy the device.
func (f *family) suits(m, n, k, units int) bool {
	if f.cpu() {
		return k > 0
	}
	// Tiles run in waves of two for each compute unit, and the last may be far from full.
	tiles := ceilDiv(m, f.rows) * ceilDiv(n, f.cols)
	busy := float64(tiles) / float64(roundUp(tiles, 2*max(units, 1)))
	return k > 0 && m > f.rows/2 && n > f.cols/2 && busy >= f.minBusy
}

// cpuFamily fills the vector registers: 16 of them, or 32 where they hold 16 floats.
func cpuFamily(floats, size int) *family {
	rows, bytes := 6, 16
	switch {
	case floats >= 16:
		rows, bytes = 12, 64
	case floats >= 8:
		bytes = 32
	}
	width := bytes / size
	return &family{
		file: "cpu.cl", group: 1, rows: 96, cols: 256, depth: 1, panelRows: rows, panelCols: 2 * width,
		defines: []define{
			{"WIDTH", width}, {"PANEL_ROWS", rows},
			{"PACK_PANELS", cpuPackPanels}, {"PACK_DEPTH", cpuPackDepth}, {"THIN_ROWS", cpuThinRows},
		},
	}
}

// gpuFamilies has large tiles, and small ones for products that those would fit badly.
func gpuFamilies() []*family {
	tiles := func(side, itemCols int, minBusy float64) *family {
		return &family{
			file: "gpu.cl", group: side * side / 8 / itemCols, rows: side, cols: side, depth: 8, panelRows: side, panelCols: side, minBusy: minBusy,
			defines: []define{{"ITEM_ROWS", 8}, {"ITEM_COLS", itemCols}, {"PACK_SIDE", packSide}, {"PACK_GROUP", packGroup}},
		}
	}
	return []*family{tiles(128, 16, 0.85), tiles(64, 8, 0.5)}
}

// The shapes of the mma instruction. mmaInC stands in for it on any device, so
// that the rest of the kernel can be tested there.
const (
	mmaInC = iota
	mma8x8
	mma16x8
)

// mmaFamilies is like gpuFamilies. A group is 2×2 warps: two such groups on a
// compute unit are faster than one of twice the size.
func mmaFamilies(instruction int) []*family {
	tiles := func(cols int, minBusy float64) *family {
		return &family{
			file: "mma.cl", group: 128, rows: 64, cols: cols, depth: 8, minBusy: minBusy,
			defines: []define{{"INSTRUCTION", instruction}, {"WARP_ROWS", 32}, {"WARP_COLS", cols / 2}, {"STAGES", 3}},
		}
	}
	return []*family{tiles(128, 0.85), tiles(64, 0.22)}
}

// portableFamily asks for little: at most 64 work-items, and 9 KiB of local memory.
func portableFamily(info *driver.Info) *family {
	side := 8
	for side > 1 && side*side > min(info.MaxWorkGroupSize, info.MaxWorkItemSizes[0]) {
		side /= 2
	}
	return &family{file: "portable.cl", group: side * side, rows: 4 * side, cols: 4 * side, depth: 16}
}
