package driver

// StageFrom is the size from which an array that needs repacking is staged: moved in chunks, by several threads.
const StageFrom = 256 << 10

// Sizes say where the way of a call's host arrays changes.
type Sizes struct {
	// Staging is the bytes of staging memory that one thread has.
	Staging int
	// StagePlainFrom is StageFrom for an array that needs no repacking. Below it, the driver's own copy is as fast.
	StagePlainFrom int
	// MapUpTo is the most that goes through mapped memory, and MapStreamedUpTo that for a call in chunks.
	// These and the chunks' sizes count the bytes of a call's host arrays together.
	MapUpTo, MapStreamedUpTo int64
	// A streamed call has a chunk for each of Workers threads, unless those would be smaller than LeastChunk.
	// A larger call has chunks of UsualChunk, but no more than MostChunks unless they must be smaller to be staged.
	Workers, MostChunks, LeastChunk, UsualChunk int64
	// LeastItems is the work-items that a chunk needs, so that several fill a GPU.
	LeastItems int64
}

// UsualSizes suit a GPU on a PCIe link, whose driver takes about 100 µs for a chunk's commands. Tests use others.
var UsualSizes = Sizes{
	Staging: 8 << 20, StagePlainFrom: 4 << 20,
	MapUpTo: 4 << 20, MapStreamedUpTo: 16 << 20,
	Workers: 8, MostChunks: 48, LeastChunk: 768 << 10, UsualChunk: 6 << 20, LeastItems: 16 << 10,
}

// StagesPlain reports whether an array that needs no repacking, and isn't pinned, gains from staging.
func (s *Sizes) StagesPlain(t *Traits, size int) bool {
	return t.PinnedIsFaster && size >= s.StagePlainFrom
}

// StagedChunk returns the most bytes that a staged transfer moves at once. Short transfers move half of that.
func (s *Sizes) StagedChunk() int { return s.Staging / 4 }
