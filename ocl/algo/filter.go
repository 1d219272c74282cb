package algo

import (
	"encoding/binary"
	"fmt"

	"github.com/oclrun/oclrun/ocl/buffers"
)

// Filter copies the elements of src for which keep holds to the start of dst, in their order, and returns their
// number. keep is an expression in OpenCL C, in which x is the element and i its index, such as "x > 0".
//
// The rest of dst stays as it was. dst may be src, or overlap it in any way. If it is too short for what is kept,
// that is an error, and it stays as it was.
func Filter[T any](dst, src *buffers.Buffer[T], keep string) (int, error) {
	return returning("Filter", func(count *int) error {
		to, from := output("dst", dst), input("src", src)
		arrays := []*array{from, to}
		return with(arrays, func(c *call) error {
			x := variable{name: "x", role: perElement, typ: from.mem.Elem, mem: from.mem}
			u := c.newUserCode([]variable{x}, nil, nil, text{"keep", keep})
			p, err := u.program("filter", false, func(s *source) (*program, error) { return u.buildFilter(s, cargoOf(from.mem.Elem)) })
			if err != nil || from.n == 0 {
				return err
			}
			var ends scratch
			err = whileReserved(arrays, func() (err error) {
				ends, err = c.filter(p, to, from)
				return err
			})
			if err != nil {
				return err
			}
			var last [8]byte
			if err := ends.ReadAt(last[:], 8*(p.tiles(from.n)-1)); err != nil {
				return err
			}
			if *count = int(binary.NativeEndian.Uint64(last[:])); *count > to.n {
				return fmt.Errorf("%d elements are kept, but dst has room for %d; pass a longer one", *count, to.n)
			}
			return nil
		})
	})
}

func (u *userCode) buildFilter(s *source, elements cargo) (*program, error) {
	u.elementFunction(s, "bool", u.texts[0])
	u.endOfUsersCode(s)
	u.defineInputs(s)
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
func (c *call) filter(p *program, dst, src *array) (ends scratch, err error) {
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
	if err := p.enqueue("mark", tiles, src.arg, src.n, marks, ends); err != nil {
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
