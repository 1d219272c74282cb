package algo

import (
	"encoding/binary"
	"fmt"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Filter copies the elements of src for which keep holds to the start of dst, in their order, and returns their
// number. keep is an expression in OpenCL C, in which x is the element and i its index, such as "x > 0".
//
// The rest of dst stays as it was. dst may be src, or overlap it in any way. If it is too short for what is kept,
// that is an error, and it stays as it was.
func Filter[T any](dst, src *buffers.Buffer[T], keep string) (int, error) {
	return returning("Filter", func(count *int) error { return filter(count, output("dst", dst), input("src", src), keep, nil, nil) })
}

// FilterWith is Filter with constants for keep, as Map takes them. A new value then needs no new build.
//
//	algo.FilterWith(dst, src, "x > limit", algo.Vars{"limit": limit})
func FilterWith[T any](dst, src *buffers.Buffer[T], keep string, constants Vars, opts ...ocl.BuildOption) (int, error) {
	return returning("FilterWith", func(count *int) error {
		return filter(count, output("dst", dst), input("src", src), keep, constants, opts)
	})
}

func filter(count *int, dst, src *array, keep string, constants Vars, opts []ocl.BuildOption) error {
	vars, err := variablesOf(constants)
	if err != nil {
		return err
	}
	for _, v := range vars {
		if v.role != byValue || v.name == "x" {
			return fmt.Errorf("variable %q: the only array here is src, whose element is x; pass a number or a struct, under another name", v.name)
		}
	}
	arrays := []*array{src, dst}
	return with(arrays, func(c *call) error {
		u := c.newUserCode(append(vars, variable{name: "x", role: perElement, typ: src.mem.Elem, mem: src.mem}), nil, opts, text{"keep", keep})
		p, err := u.program("filter", false, func(s *source) (*program, error) { return u.buildFilter(s, cargoOf(src.mem.Elem)) })
		if err != nil || src.n == 0 {
			return err
		}
		var ends scratch
		err = whileReserved(arrays, func() (err error) {
			ends, err = c.filter(p, dst, src, u.args(false))
			return explainLaunch(err)
		})
		if err != nil {
			return err
		}
		var last [8]byte
		if err := ends.ReadAt(last[:], 8*(p.tiles(src.n)-1)); err != nil {
			return err
		}
		if *count = int(binary.NativeEndian.Uint64(last[:])); *count > dst.n {
			return fmt.Errorf("%d elements are kept, but dst has room for %d; pass a longer one", *count, dst.n)
		}
		return nil
	})
}

func (u *userCode) buildFilter(s *source, elements cargo) (*program, error) {
	u.elementFunction(s, "bool", u.texts[0])
	if err := u.endOfUsersCode(s); err != nil {
		return nil, err
	}
	u.defineInputs(s)
	s.define("CONSTANTS", u.kernelParams(false, "", ""))
	t := s.tilingFor(4)
	s.tiles(t)
	s.cargo(elements)
	s.suitedFile("mark.cl")
	s.suitedFile("compact.cl")
	s.file("copy.cl")
	return s.build(t, 0)
}

// filter enqueues the kernels, and returns the scan of the tiles' counts. The condition is evaluated once for each
// element: a compiler might round it differently in a second kernel.
func (c *call) filter(p *program, dst, src *array, constants []any) (ends scratch, err error) {
	tiles := p.tiles(src.n)
	perTile := 2 * p.group // a ushort for each work-item
	if c.serial {
		perTile = ceilDiv(p.tile, 8)
	}
	marks, err := c.bulk(0, tiles*perTile)
	if err != nil {
		return nil, err
	}
	if ends, err = c.scratch(8 * tiles); err != nil {
		return nil, err
	}
	if err := p.enqueue("mark", tiles, append([]any{src.arg, src.n, marks, ends}, constants...)...); err != nil {
		return nil, err
	}
	if tiles > 1 {
		if err := c.scan(c.sumScanner(uint64s), ends, ends, tiles, false); err != nil {
			return nil, err
		}
	}
	room := min(dst.n, src.n)
	if !dst.mem.Overlaps(src.mem) {
		return ends, p.enqueue("compact", tiles, dst.arg, room, src.arg, src.n, marks, ends)
	}
	aside, err := c.bulk(1, room*int(src.mem.Elem.Size()))
	if err != nil {
		return nil, err
	}
	if err := p.enqueue("compact", tiles, aside, room, src.arg, src.n, marks, ends); err != nil {
		return nil, err
	}
	return ends, c.enqueueEach(p, "copy", room, dst.arg, room, aside, ends, tiles-1)
}
