package linalg

import "log/slog"

// thinCols is the most columns, or rows, of a product that is computed vector by vector.
const thinCols = 3

// product enqueues the blending of a·b into c, with the kernels that suit the device and the shape.
func (e *engine[T]) product(c, a, b view[T], how blend[T]) error {
	if c.empty() {
		return nil
	}
	// The tiled kernels store along rows, and the thin ones want few columns.
	thin := min(c.rows, c.cols) <= thinCols
	transpose := c.colStep != 1
	if thin {
		transpose = c.cols > c.rows
	}
	if transpose {
		c, a, b = c.transpose(), b.transpose(), a.transpose()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	f := e.tuned(c.rows, c.cols, a.cols)
	switch {
	case f == nil:
	case f.cpu() && thin:
		return e.thinOnCPU(f, c, a, b, how)
	case !f.packs():
		return e.unpacked(f, c, a, b, how)
	default:
		// The portable kernels need no memory of their own.
		if size, ok := f.blockSize(c.rows, c.cols, a.cols, e.maxScratch()); ok && e.reserve(size.elements()) == nil {
			return e.packed(f, size, c, a, b, how)
		}
	}
	return e.direct(thin, c, a, b, how)
}

// unpacked enqueues a product with a tuned family that reads the operands where they lie.
func (e *engine[T]) unpacked(f *family, c, a, b view[T], how blend[T]) error {
	tiles := ceilDiv(c.rows, f.rows) * ceilDiv(c.cols, f.cols)
	return e.launch(f, "multiply", tiles, f.group, c.args(), a.args(), b.args(), []any{c.rows, c.cols, a.cols}, how.into(c))
}

// tuned returns the best family that builds, or nil if the portable one has to
// or had better compute a product of m×k and k×n.
func (e *engine[T]) tuned(m, n, k int) *family {
	for _, f := range e.families {
		if e.broken[f] || !f.suits(m, n, k, e.info.ComputeUnits) {
			continue
		}
		_, err := e.program(f)
		if err == nil {
			return f
		}
		slog.Debug("linalg: passing over kernels that don't build", "file", f.file, "device", e.info.Name, "error", err)
		e.broken[f] = true
	}
	return nil
}
