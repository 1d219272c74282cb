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
