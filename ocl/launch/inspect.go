package launch

import (
	"github.com/oclrun/oclrun/internal/binding"
)

// unwrap takes v's wrappers off, in whatever order they stand.
func (a *argument) unwrap(v any) {
	for a.given = v; ; {
		switch w := v.(type) {
		case Arg:
			v, a.wrap, a.local = w.value, a.wrap|w.wrap, w.local
		case binding.Split:
			v, a.wrap, a.halo = w.Value, a.wrap|split, a.halo+w.Halo
			a.vouched = a.vouched || w.Vouched
		case binding.Placeholder:
			a.value, a.wrap = 0, a.wrap|placeholder
			return
		default:
			a.value = v
			return
		}
	}
}

// inspect describes the bound arguments to c.inspection, and leaves nothing to run.
func (c *call) inspect() error {
	to := c.inspection
	for i := range c.args {
		a := &c.args[i]
		if a.fill != nil {
			if err := a.fill(); err != nil {
				return c.wrong(i, "%w", err)
			}
		}
		b := binding.Bound{
			Value: a.given, Mem: a.mem, Array: binding.Array{Host: a.host, Codec: a.codec, Count: a.count}, Rows: a.count,
			Twin: a.twin, Stores: a.stores, Out: a.wrap&out != 0, Split: a.wrap&split != 0, Halo: a.halo, Vouched: a.vouched, Changes: a.changes,
		}
		if m, ok := a.value.(interface{ Dims() (r, c int) }); ok && isMatrix(a.value) {
			b.Rows, _ = m.Dims()
			b.Matrix = true
		}
		if err := c.checkSplit(i, &b); to.Splits && err != nil {
			return err
		}
		to.Args = append(to.Args, b)
	}
	list := func(s sizes) []int {
		if !s.given {
			return nil
		}
		return append([]int{}, s.n[:s.dims]...)
	}
	to.Global, to.Local, to.Offset = list(c.given[globalSize]), list(c.given[localSize]), c.given[globalOffset].given
	return nil
}

// checkSplit refuses an argument that a launch over several devices can't take.
func (c *call) checkSplit(i int, b *binding.Bound) error {
	switch {
	case c.args[i].image != nil:
		return c.wrong(i, "a launch over several devices takes no images; pass a slice or a matrix")
	case b.Split && b.Codec == nil:
		return c.wrong(i, "only a slice or a matrix can be split")
	case b.Stores && !b.Split:
		return c.wrong(i, "every device would write its own copy, and those can't be merged; wrap it in cluster.Split, or in ocl.In if the kernel only reads it")
	case b.Stores && b.Halo != 0:
		return c.wrong(i, "neighbouring parts would both write the halo; only read-only inputs can have one")
	case b.Halo < 0 || b.Halo > b.Rows/2:
		return c.wrong(i, "it has %d rows, so it can't have a halo of %d at each end", b.Rows, b.Halo)
	case !b.Split && b.Codec != nil && !c.sig.Params[i].Use.ReadOnly && !c.sig.Params[i].Const:
		return c.wrong(i, "the kernel may write to it, and every device would have its own copy; wrap it in cluster.Split, or declare it const")
	case b.Matrix && b.Rows > 0 && b.Count%b.Rows != 0:
		return c.wrong(i, "a row is no whole number of the kernel's elements")
	}
	return nil
}
