package algo

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
)

// A tuning says which kernels run on a device, and at what sizes. Tests give a device other ones.
type tuning struct {
	// serial picks the kernels in which a work-item is a thread, and takes a tile of block² elements.
	serial bool
	block  int
	// Otherwise a group of up to group work-items takes a tile, with up to items elements for each.
	group, items int
	// singlePass says that the groups of a scan may wait for each other.
	singlePass bool
	// ptx is driver.Traits.PTX, if kernels may use that. prefetches says that they may ask for a cache line by its address.
	ptx        int
	prefetches bool

	// A sort or a histogram cuts its keys into about this many spans, of at least leastSpan keys.
	spans, leastSpan int
	// localBins is the most bins that a histogram counts in local memory.
	localBins int
	// From spreadFrom elements, each work-item of Map takes several. It is 0 for never.
	spreadFrom int
}

const (
	// sortGroup is the size of a sort's groups, which have a work-item for each digit.
	sortGroup = 256
	// localMemory is what the kernels that work in groups may take. Every OpenCL 1.1 device has it.
	localMemory = 32 << 10
	// maxSpan keeps a span's counts within 32 bits.
	maxSpan = 1 << 30
)

func tuningOf(d *rt.Device) *tuning {
	return core.Slot(&d.Slots, func() *tuning { return usualTuning(d) })
}

func usualTuning(d *rt.Device) *tuning {
	info, checked := &d.Info, d.Options.Check.On
	t := &tuning{localBins: int(info.LocalMemory) / 8}
	hasGroups := min(info.MaxWorkGroupSize, info.MaxWorkItemSizes[0]) >= sortGroup && info.LocalMemory >= localMemory
	if info.Type == "cpu" || !hasGroups {
		t.serial, t.block = true, 128
		t.spans, t.leastSpan, t.localBins = 4*info.ComputeUnits, 32<<10, min(t.localBins, 64<<10)
		t.prefetches = info.Type == "cpu" && info.SharesMemory && !checked
		return t
	}
	t.group, t.items = sortGroup, 16
	t.spans, t.leastSpan = 16*info.ComputeUnits, 1
	t.spreadFrom = 2048 * spreadItems * info.ComputeUnits // with fewer, the device would be short of work-items
	if !checked {                                         // checked mode can't read assembly
		t.singlePass, t.ptx = d.Traits.GroupsMakeProgress, d.Traits.PTX
	}
	return t
}

// A tiling is how one program's kernels cut their elements.
type tiling struct {
	// group is the local size, and tile the number of elements that a group takes.
	group, tile int
}

// tiles returns the number of groups for n elements. No elements need one too, which stores the result.
func (t tiling) tiles(n int) int { return max(ceilDiv(n, t.tile), 1) }

// tilingFor returns the tiling for values of a size in bytes.
func (t *tuning) tilingFor(size int) tiling {
	if t.serial {
		return tiling{1, t.block * t.block}
	}
	group, items := t.group, t.itemsFor(size)
	for group > 1 && (group*items*3/2+group)*size > localMemory-1024 { // a tile with its gaps, and a share for each work-item
		group /= 2
	}
	return tiling{group, group * items}
}

// foldTiling is for a fold whose values commute. It keeps no tile in local memory, so their size doesn't matter.
func (t *tuning) foldTiling() tiling { return t.tilingFor(1) }

// itemsFor returns how many values of a size a work-item keeps: a power of two, of about 64 bytes in all.
func (t *tuning) itemsFor(size int) int {
	return min(1<<(bits.Len(uint(max(64/size, 1)))-1), t.items)
}

// spanFor returns the length of the spans into which n keys are cut, which is a multiple of tile.
func (t *tuning) spanFor(n, tile int) int {
	return ceilDiv(min(max(ceilDiv(n, t.spans), t.leastSpan), maxSpan), tile) * tile
}
