package rt

import (
	"errors"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// relayChunk bounds the host memory of a copy between devices.
const relayChunk = 16 << 20

// Copy copies between buffers of one size that don't overlap, on any devices.
func Copy(dst, src *Mem) error {
	target, source := Use{Mem: dst, Write: true, Replaces: true}, Use{Mem: src}
	if dst.Dev == src.Dev {
		return Do(func(o *Op) error {
			return o.Copy(dst.Store(), src.Store(), dst.Offset, src.Offset, dst.Size)
		}, target, source)
	}
	// Devices are held in one order, so that opposite copies can't deadlock.
	if uintptr(unsafe.Pointer(dst.Dev)) < uintptr(unsafe.Pointer(src.Dev)) {
		return Do(func(to *Op) error {
			return Do(func(from *Op) error { return relay(to, from) }, source)
		}, target)
	}
	return Do(func(from *Op) error {
		return Do(func(to *Op) error { return relay(to, from) }, target)
	}, source)
}

func relay(to, from *Op) error {
	dst, src := to.Uses[0].Mem, from.Uses[0].Mem
	if err := from.Wait(); err != nil || dst.Size == 0 {
		return err
	}
	move := func(m *Mem, host unsafe.Pointer, offset, size int) []transfer.Move {
		return []transfer.Move{{Mem: m.Store(), Offset: m.Offset + offset, Host: layout.Flat(host, size, 1), Codec: layout.Raw(1)}}
	}
	if to.Dev.Context == from.Dev.Context {
		return errors.Join(to.Copy(dst.Store(), src.Store(), dst.Offset, src.Offset, dst.Size), to.Wait())
	}
	if from.Dev.Info.SharesMemory { // mapping is free there, so one copy does it
		q := from.Queue()
		var p unsafe.Pointer
		err := from.Block(func() (err error) {
			p, err = q.Map(src.Store(), cl.MapRead, src.Offset, src.Size, from.Event(queue.Downloading, false))
			return err
		})
		if err != nil {
			return err
		}
		from.Blocked()
		if err = from.Wait(); err == nil {
			err = errors.Join(to.Upload(move(dst, p, 0, dst.Size)), to.Wait())
		}
		return errors.Join(err, q.Unmap(src.Store(), p, from.Event(queue.Downloading, true)))
	}
	chunk := unsafe.Pointer(&make([]byte, min(dst.Size, relayChunk))[0])
	for done := 0; done < dst.Size; done += relayChunk {
		size := min(relayChunk, dst.Size-done)
		if err := from.Download(move(src, chunk, done, size)); err != nil {
			return err
		}
		if err := errors.Join(to.Upload(move(dst, chunk, done, size)), to.Wait()); err != nil {
			return err
		}
	}
	return nil
}
