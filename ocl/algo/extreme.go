package algo

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Min returns the least element of x. As with slices.Min, a NaN among them gives NaN, and -0 is less than +0.
// With no elements the error wraps ErrEmpty.
func Min[T Number](x *buffers.Buffer[T]) (T, error) {
	return returning("Min", func(p *T) error { return extreme(at(p), input("x", x), least) })
}

// Max is like Min, for the greatest element.
func Max[T Number](x *buffers.Buffer[T]) (T, error) {
	return returning("Max", func(p *T) error { return extreme(at(p), input("x", x), greatest) })
}

// MinInto is Min with the result left in dst, which has one element. It doesn't wait.
func MinInto[T Number](dst, x *buffers.Buffer[T]) error {
	return blame("MinInto", extreme(into(dst), input("x", x), least))
}

// MaxInto is Max with the result left in dst, which has one element. It doesn't wait.
func MaxInto[T Number](dst, x *buffers.Buffer[T]) error {
	return blame("MaxInto", extreme(into(dst), input("x", x), greatest))
}

// ArgMin returns the index of the first element that equals Min's result, or of the first NaN if there is one.
// With no elements the error wraps ErrEmpty.
func ArgMin[T Number](x *buffers.Buffer[T]) (int, error) {
	return returning("ArgMin", func(p *int) error { return placeOfExtreme(at(p), input("x", x), least) })
}

// ArgMax is like ArgMin, for Max's result.
func ArgMax[T Number](x *buffers.Buffer[T]) (int, error) {
	return returning("ArgMax", func(p *int) error { return placeOfExtreme(at(p), input("x", x), greatest) })
}

// ArgMinInto is ArgMin with the result left in dst, which has one element. It doesn't wait.
func ArgMinInto[T Number](dst *buffers.Buffer[int], x *buffers.Buffer[T]) error {
	return blame("ArgMinInto", placeOfExtreme(into(dst), input("x", x), least))
}

// ArgMaxInto is ArgMax with the result left in dst, which has one element. It doesn't wait.
func ArgMaxInto[T Number](dst *buffers.Buffer[int], x *buffers.Buffer[T]) error {
	return blame("ArgMaxInto", placeOfExtreme(into(dst), input("x", x), greatest))
}

// The values of the kernels' parameter "greatest".
const (
	least    = 0
	greatest = 1
)

// atLeast returns an error unless x has n elements or more.
func atLeast(n int, x *array) error {
	if x.n < n {
		return fmt.Errorf("%w: %s has %d, and needs %d", ErrEmpty, x.name, x.n, n)
	}
	return nil
}

// orderedProgram is program for one that only compares numbers. That goes by their bits, so it needs no double.
func (e *engine) orderedProgram(key programKey, build func(*source) (*program, error)) (*program, error) {
	return e.program(key, func() (*program, error) {
		s := e.newSource()
		s.numbers(key.number)
		s.file("order.cl")
		return build(s)
	})
}

// extremeFold returns the fold of x to its least or greatest element. With locates, its program has
// the kernel that finds that element in the place of the one that folds totals.
func (c *call) extremeFold(x *array, which int, locates bool) (f fold, err error) {
	if err := atLeast(1, x); err != nil {
		return f, err
	}
	size := x.number().Size
	f = fold{n: x.n, inputs: []any{x.arg}, params: []any{which}}
	f.program, err = c.orderedProgram(programKey{name: "extreme", number: x.number(), option: locates}, func(s *source) (*program, error) {
		s.file("extreme.cl")
		if !locates {
			return s.buildFold(size)
		}
		t := s.foldTiling()
		s.tiles(t)
		s.foldInputs()
		s.defineInt("LOCATORS", t.group)
		s.file("locate.cl")
		return s.build(t, size)
	})
	return f, err
}

func extreme(r result, x *array, which int) error {
	return with(r.after(x), func(c *call) error {
		f, err := c.extremeFold(x, which, false)
		if err != nil {
			return err
		}
		return c.fold(f, r)
	})
}

// placeOfExtreme finds each tile's extreme, which is quicker without an index, and then searches one tile.
func placeOfExtreme(r result, x *array, which int) error {
	arrays := r.after(x)
	return with(arrays, func(c *call) error {
		if r.overlaps([]any{x.arg}) {
			return errors.New("dst lies in x; pass another buffer")
		}
		return whileReserved(arrays, func() error {
			f, err := c.extremeFold(x, which, true)
			var totals any = ocl.Null()
			if err == nil && f.n > f.tile {
				totals, err = c.foldTiles(f, "fold_inputs")
			}
			if err != nil {
				return err
			}
			return f.launch("locate", r.onHost, append([]any{x.arg, x.n, totals, r.argument(), which}, f.inGroups(1)...))
		})
	})
}
