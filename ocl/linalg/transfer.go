package linalg

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// A crossing is host memory, and the buffer that holds it without gaps.
type crossing struct {
	buffer rt.Resident
	host   layout.View
	// codec is nil if both hold the same type.
	codec *layout.Codec
}

// sliceOn returns the crossing of a whole slice.
func sliceOn[E any](buffer rt.Resident, data []E) crossing {
	return crossing{buffer: buffer, host: layout.Flat(unsafe.Pointer(unsafe.SliceData(data)), len(data), int(unsafe.Sizeof(data[0])))}
}

// send uploads, and waits for that.
func send(crossings ...crossing) error { return cross(true, crossings) }

// fetch downloads, after the work on the buffers so far.
func fetch(crossings ...crossing) error { return cross(false, crossings) }

// cross does all crossings in one operation, so that they overlap.
func cross(up bool, crossings []crossing) error {
	moves, uses := make([]transfer.Move, len(crossings)), make([]rt.Use, len(crossings))
	for i, c := range crossings {
		mem, err := rt.HandleOf(c.buffer).Mem()
		if err != nil {
			return err
		}
		if c.codec == nil {
			c.codec = layout.Raw(c.host.Size)
		}
		moves[i], uses[i] = transfer.Move{Mem: mem.Store(), Offset: mem.Offset, Host: c.host, Codec: c.codec}, rt.Use{Mem: mem, Write: up}
	}
	return rt.Do(func(o *rt.Op) error {
		if up {
			return o.Upload(moves)
		}
		return o.Download(moves)
	}, uses...)
}

func (j *job[T]) send(crossings ...crossing) {
	if j.err == nil {
		j.err = send(crossings...)
	}
}

func (j *job[T]) fetch(crossings ...crossing) {
	if j.err == nil {
		j.err = fetch(crossings...)
	}
}
