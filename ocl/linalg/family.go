package linalg

import "github.com/oclrun/oclrun/ocl"

// A family is a file of kernels, with the sizes that it is built for.
type family struct {
	file string
	// A work-group of group work-items computes a tile of rows×cols results,
	// and takes depth steps along the inner dimension at a time.
	group, rows, cols, depth int
	// Packed operands are cut into panels of this many rows of a, or columns of b.
	panelRows, panelCols int
	defines              []define
}

type define struct {
	name  string
	value int
}

// cpu reports whether a work-item is a thread, which takes a whole tile.
func (f *family) cpu() bool { return f.file == "cpu.cl" }

// tunedFamilies returns the families that suit a device and elements of the
// given size, best first.
func tunedFamilies(info *ocl.DeviceInfo, size int) []*family {
	switch cc := info.ComputeCapability; {
	case info.Type == "cpu":
		return []*family{cpuFamily(info.VectorWidth, size)}
	case cc > 0 && size == 4:
		return []*family{gpuFamily()}
	case cc >= 90:
		return []*family{mmaFamily(mma16x8), mmaFamily(mma8x8)}
	case cc >= 80:
		return []*family{mmaFamily(mma8x8)}
	}
	return nil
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
		defines: []define{{"WIDTH", width}, {"PANEL_ROWS", rows}, {"BLOCK_DEPTH", 256}, {"THIN_ROWS", cpuThinRows}},
	}
}

func gpuFamily() *family {
	return &family{
		file: "gpu.cl", group: 256, rows: 128, cols: 128, depth: 16, panelRows: 128, panelCols: 128,
		defines: []define{{"ITEM_ROWS", 8}, {"ITEM_COLS", 8}},
	}
}

// The shapes of the mma instruction. mmaInC stands in for it on any device, so
// that the rest of the kernel can be tested there.
const (
	mmaInC = iota
	mma8x8
	mma16x8
)

func mmaFamily(instruction int) *family {
	return &family{
		file: "mma.cl", group: 256, rows: 128, cols: 128, depth: 16, panelRows: 128, panelCols: 128,
		defines: []define{{"INSTRUCTION", instruction}, {"WARP_ROWS", 64}, {"WARP_COLS", 32}, {"STAGES", 2}},
	}
}

// portableFamily asks for little: at most 64 work-items, and 9 KiB of local memory.
func portableFamily(info *ocl.DeviceInfo) *family {
	side := 8
	for side > 1 && side*side > min(info.MaxWorkGroupSize, info.MaxWorkItemSizes[0]) {
		side /= 2
	}
	return &family{file: "portable.cl", group: side * side, rows: 4 * side, cols: 4 * side, depth: 16}
}
