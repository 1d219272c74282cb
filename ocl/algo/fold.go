package algo

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// A fold combines n values into one, in a balanced tree. Its source defines these macros:
//
//	T                       the type of a value
//	INPUTS, value(i)        the kernel's first parameters, and how they give value i
//	combine(a, b), IDENTITY an associative operator, and its identity
//	COMMUTES                whether the values may be combined in any order
//	PARAMS, ARGS            further parameters that all of that needs, and their names, each after a comma
//	RESULT, finish(p, T)    the type of the result, and how a total is stored at p as one
//
// One kernel folds each tile of the values. Another folds the tiles' totals, again and again until one is left.
type fold struct {
	*program
	n              int
	inputs, params []any
	// onHost says that some input is a host array.
	onHost bool
}

// foldInputs appends the kernel that folds tiles of the values.
func (s *source) foldInputs() { s.foldKernel("fold_inputs", "INPUTS", "value(i)") }

// foldTotals appends the kernel that folds tiles of totals.
func (s *source) foldTotals() {
	s.foldKernel("fold_totals", "__global const void *below", "(((__global const T *)below)[i])")
}

func (s *source) foldKernel(name, params, fetch string) {
	s.define("FOLD", name)
	s.define("SOURCE", params)
	s.define("fetch(i)", fetch)
	s.suitedFile("fold.cl")
}

// buildFold completes a source that defines a fold whose T has a size, and builds it.
func (s *source) buildFold(size int) (*program, error) { return s.buildFoldIn(s.foldTiling(), size) }

// buildFoldIn is buildFold with another tiling.
func (s *source) buildFoldIn(t tiling, size int) (*program, error) {
	s.tiles(t)
	s.foldInputs()
	s.foldTotals()
	return s.build(t, size)
}

// A result is where a fold's result goes.
type result struct {
	buffer *array // the user's, or else nil
	arg    any    // without one
	onHost bool
}

// at is the result that the call waits for, and stores at p.
func at[T any](p *T) result { return result{arg: p, onHost: true} }

// into is the result that stays in a buffer.
func into(dst rt.Resident) result {
	a := output("dst", dst)
	if a.err == nil && a.n != 1 {
		a.err = fmt.Errorf("it has %d elements; pass a buffer or a view of one", a.n)
	}
	return result{buffer: a}
}

// argument returns what the kernel gets.
func (r result) argument() any {
	if r.buffer != nil {
		return r.buffer.arg
	}
	return r.arg
}

// after returns the inputs, and the result's buffer if it has one.
func (r result) after(inputs ...*array) []*array {
	if r.buffer == nil {
		return inputs
	}
	return append(inputs, r.buffer)
}

// overlaps reports whether the result's buffer shares memory with one of a kernel's arguments.
func (r result) overlaps(args []any) bool {
	return r.buffer != nil && slices.ContainsFunc(args, func(arg any) bool {
		if wrapped, ok := arg.(ocl.Arg); ok {
			arg, _ = plan.Arg(wrapped).Unwrap()
		}
		if m, _ := rt.MatrixOf(arg); m != nil {
			arg = m.Owner
		}
		buffer, ok := arg.(rt.Resident)
		if !ok {
			return false
		}
		mem, err := rt.HandleOf(buffer).Mem()
		return err == nil && mem.Overlaps(r.buffer.mem)
	})
}

// fold runs f.
func (c *call) fold(f fold, r result) error {
	kernel := "fold_inputs"
	for f.n > f.tile || r.overlaps(f.inputs) { // a kernel may not store in what it reads
		totals, err := c.foldTiles(f, kernel)
		if err != nil {
			return err
		}
		kernel, f.inputs, f.n, f.onHost = "fold_totals", []any{totals}, f.tiles(f.n), false
	}
	return f.launchFold(kernel, ocl.Null(), r, true)
}

// foldTiles returns the total of each tile.
func (c *call) foldTiles(f fold, kernel string) (scratch, error) {
	totals, err := c.scratch(f.tiles(f.n) * f.size)
	if err != nil {
		return nil, err
	}
	return totals, f.launchFold(kernel, totals, result{arg: ocl.Null()}, false)
}

func (f fold) launchFold(kernel string, totals any, r result, isLast bool) error {
	args := slices.Concat(f.inputs, []any{f.n, boolToInt(isLast), totals, r.argument()}, f.params, f.inGroups(f.tiles(f.n)))
	return f.launch(kernel, f.onHost || r.onHost, args)
}
