package linalg

import "math"

// The families of cpu.cl and gpu.cl first pack both inputs: they copy them in the order in
// which their inner loop reads, padded with zeros. That loop then knows nothing
// of transposes, strides, alignment or edges, so every shape runs alike.

// A blockSize is the largest part of a product that is packed at once, padding included.
type blockSize struct{ rows, cols, depth int }

// elements returns the room for both packed inputs.
func (s blockSize) elements() int { return s.startOfB() + s.cols*s.depth }

// startOfB is aligned for the widest vector.
func (s blockSize) startOfB() int { return roundUp(s.rows*s.depth, alignment) }

const (
	alignment = 32
	// A GPU's work-group packs a square of this side.
	packSide, packGroup = 32, 256
	// A CPU's work-item packs this many panels to this depth.
	cpuPackPanels, cpuPackDepth = 16, 128
)

// blockSize cuts a product of m×k and k×n into like blocks that fit in limit
// elements. It fails if not even one tile does.
func (f *family) blockSize(m, n, k, limit int) (s blockSize, ok bool) {
	each := (limit - alignment) / 2
	side := int(math.Sqrt(float64(max(each, 0))))
	if side < max(f.panelRows, f.panelCols, f.depth) {
		return s, false
	}
	even := func(n, most, step int) int { return roundUp(ceilDiv(n, ceilDiv(n, most/step*step)), step) }
	s.depth = even(k, side, f.depth)
	s.rows, s.cols = even(m, each/s.depth, f.panelRows), even(n, each/s.depth, f.panelCols)
	return s, true
}

// packed enqueues a product block by block. The scratch memory must hold one.
func (e *engine[T]) packed(f *family, size blockSize, c, a, b view[T], how blend[T]) error {
	for p := 0; p < a.cols; p += size.depth {
		depth := roundUp(min(size.depth, a.cols-p), f.depth)
		for j := 0; j < c.cols; j += size.cols {
			if err := e.pack(f, b.block(p, j, depth, size.cols).transpose(), f.panelCols, depth, size.startOfB()); err != nil {
				return err
			}
			for i := 0; i < c.rows; i += size.rows {
				if j == 0 || c.rows > size.rows { // otherwise it is still there
					if err := e.pack(f, a.block(i, p, size.rows, depth), f.panelRows, depth, 0); err != nil {
						return err
					}
				}
				part := c.block(i, j, size.rows, size.cols)
				tiles := ceilDiv(part.rows, f.rows) * ceilDiv(part.cols, f.cols)
				err := e.launch(f, "multiply", tiles, f.group, part.args(), []any{e.scratch.Buffer(), size.startOfB(), part.rows, part.cols, depth}, how.into(part))
				if err != nil {
					return err
				}
			}
		}
		how.beta = 1
	}
	return nil
}

// pack enqueues the copying of v's rows to panels in the scratch memory, from index start.
func (e *engine[T]) pack(f *family, v view[T], panel, depth, start int) error {
	groups, size := roundUp(v.rows, panel)/packSide*ceilDiv(depth, packSide), packGroup
	if f.cpu() {
		groups, size = ceilDiv(v.rows, cpuPackPanels*panel)*ceilDiv(depth, cpuPackDepth), 1
	}
	return e.launch(f, "pack", groups, size, v.args(), []any{v.rows, v.cols, e.scratch.Buffer(), start, panel, depth})
}
