package algo

import (
	"errors"

	"github.com/oclrun/oclrun/ocl/buffers"
)

// Sort sorts x in the order of slices.Sort: ascending, with NaNs first. It needs scratch memory of x's size.
func Sort[T Number](x *buffers.Buffer[T]) error {
	keys := output("x", x)
	return blame("Sort", reserving([]*array{keys}, func(c *call) error { return c.sort(keys, nil) }))
}

// SortByKey sorts keys as Sort does, and moves each value with its key. It is stable: keys that cmp.Compare finds
// equal keep their order. It needs scratch memory of the size of both.
func SortByKey[K Number, V any](keys *buffers.Buffer[K], values *buffers.Buffer[V]) error {
	k, v := output("keys", keys), output("values", values)
	return blame("SortByKey", reserving([]*array{k, v}, func(c *call) error {
		if err := sameLength(v, k); err != nil {
			return err
		}
		if k.mem.Overlaps(v.mem) {
			return errors.New("keys and values share memory; use Sort, or copy the keys")
		}
		return c.sort(k, v)
	}))
}

// digits is the number of values of a key's byte.
const digits = 256

// sort is a radix sort, from the lowest byte up. Each pass moves all elements, to the scratch memory or back.
// values may be nil.
func (c *call) sort(keys, values *array) error {
	if keys.n < 2 {
		return nil
	}
	p, err := c.sortProgram(keys, values)
	if err != nil {
		return err
	}
	var from, to []any // the keys, and then the values
	for i, a := range []*array{keys, values} {
		if a == nil {
			continue
		}
		spare, err := c.bulk(i, a.mem.Size)
		if err != nil {
			return err
		}
		from, to = append(from, a.arg), append(to, spare)
	}
	s := sorting{call: c, program: p, n: keys.n, span: c.spanFor(keys.n, p.tile)}
	if err := s.begin(keys.arg); err != nil {
		return err
	}
	for pass := range max(keys.number().Size, 2) { // an even number, to end where it began
		if err := s.pass(8*pass, to, from); err != nil {
			return err
		}
		from, to = to, from
	}
	return nil
}

// A sorting is a sort that is being queued.
type sorting struct {
	call *call
	*program
	n, span int
	// starts says where each group puts its keys of each digit, or is the board on which the groups work that out.
	starts scratch
}

func (s *sorting) begin(keys any) (err error) {
	c, spans := s.call, ceilDiv(s.n, s.span)
	if !c.singlePass {
		s.starts, err = c.scratch(8 * digits * spans)
		return err
	}
	words := 8 + 8*digits + digits*s.tiles(s.n) // as kernels/group/sweep.cl says
	if s.starts, err = c.bulk(2, 8*words); err != nil {
		return err
	}
	if err := c.enqueueEach(s.program, "clear_board", words, s.starts, words); err != nil {
		return err
	}
	return s.enqueue("tally_all", spans, keys, s.n, s.span, s.starts)
}

// pass moves the elements into the order of the keys' byte that starts at a bit.
func (s *sorting) pass(shift int, to, from []any) error {
	c, groups := s.call, s.tiles(s.n)
	if !c.singlePass {
		groups = ceilDiv(s.n, s.span)
		if err := s.enqueue("tally", groups, from[0], s.n, s.span, shift, s.starts); err != nil {
			return err
		}
		taken := c.taken
		if err := c.scan(c.sumScanner(uint64s), s.starts, s.starts, digits*groups, true); err != nil {
			return err
		}
		c.taken = taken // the next pass takes the same scratch memory
	}
	args := []any{to[0], from[0], s.n, s.span, shift, s.starts}
	if len(from) > 1 {
		args = append(args, to[1], from[1])
	}
	return s.enqueue("scatter", groups, args...)
}

func (c *call) sortProgram(keys, values *array) (*program, error) {
	key := programKey{name: "sort", number: keys.number()}
	if values != nil {
		key.cargo = cargoOf(values.mem.Elem)
	}
	return c.orderedProgram(key, func(s *source) (*program, error) {
		s.defineBool("HAS_VALUES", values != nil)
		if values != nil {
			s.cargo(key.cargo)
		}
		t := tiling{1, 1}
		if !c.serial {
			items := c.itemsFor(max(key.number.Size, min(key.cargo.bytes(), 8)))
			if values != nil {
				items -= items / 4 // the values take registers too
			}
			t = tiling{sortGroup, sortGroup * items}
		}
		s.tiles(t)
		s.file("radix.cl")
		s.defineBool("SINGLE_PASS", c.singlePass)
		switch {
		case c.singlePass:
			s.file("group/waiting.cl")
			s.file("group/sweep.cl")
		case !c.serial:
			s.file("group/tally.cl")
		}
		s.suitedFile("sort.cl")
		return s.build(t, 0)
	})
}
