package driver

const (
	// StageFrom is the size from which an array that needs repacking is staged:
	// moved in chunks, by several threads.
	StageFrom = 256 << 10
	// StagePlainFrom is that for any array. Below it, the driver's own copy is as fast.
	StagePlainFrom = 4 << 20
)

// StagesPlain reports whether an array that needs no repacking, and isn't pinned, gains from staging.
func (t *Traits) StagesPlain(size int) bool { return t.PinnedIsFaster && size >= StagePlainFrom }

// StagingSize is the bytes of staging memory that one thread has.
const StagingSize = 8 << 20

// Sizes say where the way of a call's host arrays changes. They count the bytes of those arrays together.
type Sizes struct {
	// MapUpTo is the most that goes through mapped memory, and MapStreamedUpTo that for a call in chunks.
	MapUpTo, MapStreamedUpTo int64
	// A streamed call has a chunk for each of Workers threads, unless those would be smaller than LeastChunk.
	// A larger call has chunks of UsualChunk, but no more than MostChunks unless they must be smaller to be staged.
	Workers, MostChunks, LeastChunk, UsualChunk int64
	// LeastItems is the work-items that a chunk needs, so that several fill a GPU.
	LeastItems int64
}

// UsualSizes suit a GPU on a PCIe link, whose driver takes about 100 µs for a chunk's commands. Tests use others.
var UsualSizes = Sizes{
	MapUpTo: 4 << 20, MapStreamedUpTo: 16 << 20,
	Workers: 8, MostChunks: 48, LeastChunk: 768 << 10, UsualChunk: 6 << 20, LeastItems: 16 << 10,
}
