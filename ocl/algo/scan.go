package algo

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Scan sets dst[i] to the sum of src[0] to src[i], as accurately as Sum would. dst has src's length, and may be src.
func Scan[T Addend](dst, src *buffers.Buffer[T]) error {
	return blame("Scan", scanSums(output("dst", dst), input("src", src), false))
}

// ExclusiveScan is Scan with src[i] itself left out of dst[i], so dst[0] is 0.
func ExclusiveScan[T Addend](dst, src *buffers.Buffer[T]) error {
	return blame("ExclusiveScan", scanSums(output("dst", dst), input("src", src), true))
}

func scanSums(dst, src *array, exclusive bool) error {
	return scanning(dst, src, func(c *call) error {
		return c.scan(c.sumScanner(src.number()), dst.arg, src.arg, src.n, exclusive)
	})
}

// scanning checks a scan's arrays, and calls f with them reserved.
func scanning(dst, src *array, f func(*call) error) error {
	return reserving([]*array{src, dst}, func(c *call) error {
		if err := sameLength(dst, src); err != nil {
			return err
		}
		if dst.mem.Overlaps(src.mem) && dst.mem.Offset != src.mem.Offset {
			return errors.New("dst and src overlap in part; pass the same elements, or separate ones")
		}
		return f(c)
	})
}

// A scanner is a fold whose source also defines store(dst, i, T), and whose one input is the void pointer x.
type scanner struct {
	// program returns the program, in the version for a single pass or in the other.
	program func(singlePass bool) (*program, error)
	size    int // of a T
	params  []any
	// totals scans an array of T. It is nil if this one does.
	totals *scanner
}

func (e *engine) sumScanner(n number) *scanner {
	n = n.unsigned()
	sc := &scanner{size: n.sums().bytes()}
	sc.program = func(singlePass bool) (*program, error) {
		return e.typedProgram(programKey{name: "scan", number: n, option: singlePass}, func(s *source) (*program, error) {
			s.defineBool("DOT", false)
			s.file("sum.cl")
			return s.buildScan(sc.size, singlePass)
		})
	}
	if n.sums() != n {
		sc.totals = e.sumScanner(n.sums())
	}
	return sc
}

// buildScan completes a source that defines a scanner whose T has a size, and builds it.
func (s *source) buildScan(size int, singlePass bool) (*program, error) {
	t := s.tilingFor(size)
	s.tiles(t)
	s.defineBool("SINGLE_PASS", singlePass)
	if singlePass {
		s.file("group/waiting.cl")
		s.file("group/board.cl")
	} else {
		s.foldInputs()
	}
	s.suitedFile("scan.cl")
	return s.build(t, size)
}

// boardLevels is the number of levels of kernels/group/board.cl.
const boardLevels = 8

// fitsBoard reports whether the levels of a board, each with a digit of a tile's number, serve n elements.
func (t tiling) fitsBoard(n int) bool {
	radixBits := bits.Len(uint(t.group/boardLevels)) - 1
	return bits.Len(uint(t.tiles(n))) <= radixBits*boardLevels
}

// scan enqueues the scan of n elements. Each tile needs the total of those before it. In a single pass it learns
// that from the other groups. Otherwise one launch folds the tiles, and their totals are scanned in their turn.
func (c *call) scan(sc *scanner, dst, src any, n int, exclusive bool) error {
	t := c.tilingFor(sc.size)
	singlePass := c.singlePass && n > t.tile && t.fitsBoard(n)
	p, err := sc.program(singlePass)
	if err != nil || n == 0 {
		return err
	}
	var totals any
	switch {
	case n <= p.tile:
		totals = ocl.Null()
	case singlePass:
		totals, err = c.clearBoard(p, p.tiles(n))
	default:
		totals, err = c.scanTotals(sc, fold{program: p, n: n, inputs: []any{src}, params: sc.params})
	}
	if err != nil {
		return err
	}
	return p.enqueue("scan", p.tiles(n), slices.Concat([]any{dst, src, n, totals, boolToInt(exclusive)}, sc.params)...)
}

func (c *call) clearBoard(p *program, tiles int) (scratch, error) {
	words := 1 + 2*tiles*ceilDiv(p.size, 4)
	board, err := c.scratch(8 * words)
	if err != nil {
		return nil, err
	}
	return board, c.enqueueEach(p, "clear_board", words, board, words)
}

func (c *call) scanTotals(sc *scanner, f fold) (scratch, error) {
	totals, err := c.foldTiles(f, "fold_inputs")
	if err != nil {
		return nil, err
	}
	if sc.totals != nil {
		sc = sc.totals
	}
	return totals, c.scan(sc, totals, totals, f.tiles(f.n), true)
}
