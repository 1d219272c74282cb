package algo

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/ocl/buffers"
)

// Histogram sets counts[k] to the number of keys that are k. A float counts as the integer below it.
//
// A key outside counts, NaN included, is an error that gives the first one, and so is a count that overflows.
// counts then stays as it was. To find that out, Histogram waits.
func Histogram[K Number](counts *buffers.Buffer[uint32], keys *buffers.Buffer[K]) error {
	dst, src := output("counts", counts), input("keys", keys)
	err := with([]*array{src, dst}, func(c *call) error {
		table, err := c.histogram(dst, src)
		if err != nil {
			return err
		}
		var faults [4]byte
		if err := table.ReadAt(faults[:], 0); err != nil {
			return err
		}
		switch binary.NativeEndian.Uint32(faults[:]) {
		case 0:
			return nil
		case overflowed:
			return errors.New("a count doesn't fit in uint32; count a part of the keys at a time")
		}
		return strayKey(keys, dst.n)
	})
	return blame("Histogram", err)
}

// overflowed is kernels/histogram.cl's OVERFLOWED.
const overflowed = 2

// histogram enqueues the kernels, and returns their table.
func (c *call) histogram(counts, keys *array) (scratch, error) {
	p, err := c.typedProgram(programKey{name: "histogram", number: keys.number()}, func(s *source) (*program, error) {
		group := max(c.group, 1)
		s.defineInt("GROUP", group)
		s.defineInt("LOCAL_BINS", c.localBins)
		s.file("histogram.cl")
		return s.build(tiling{group, 4 * group}, 0)
	})
	if err != nil {
		return nil, err
	}
	bins := counts.n
	table, err := c.bulk(0, 4*(1+bins))
	if err != nil {
		return nil, err
	}
	if err := c.enqueueEach(p, "clear", 1+bins, table, bins); err != nil {
		return nil, err
	}
	// A span is worth adding its tallies to the table.
	span := max(c.spanFor(keys.n, p.tile), 4*min(bins, c.localBins))
	if err := p.enqueue("tally", ceilDiv(keys.n, span), keys.arg, keys.n, span, table, bins); err != nil {
		return nil, err
	}
	return table, c.enqueueEach(p, "commit", bins, counts.arg, table, bins)
}

// strayKey returns the error for the first key that has no bin.
func strayKey[K Number](keys *buffers.Buffer[K], bins int) error {
	const isInside = "key >= 0 && key < 0x1p62f && (long)key < bins"
	first, err := Reduce(isInside+" ? LONG_MAX : i", "min(a, b)", int64(1<<63-1), Vars{"key": keys, "bins": int64(bins)})
	key := make([]K, 1)
	if err == nil {
		err = keys.ReadAt(key, int(first))
	}
	if err != nil {
		return fmt.Errorf("a key lies outside the %d counts, and looking for it failed: %w", bins, err)
	}
	return fmt.Errorf("keys[%d] is %v, outside the %d counts; pass more counts, or filter the keys", first, key[0], bins)
}
