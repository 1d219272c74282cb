package transfer

import (
	"errors"
	"math/bits"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// An Op is a queue.Op with the commands that move data.
type Op struct {
	queue.Op
	engine      *Engine
	scratch     [][]byte
	scratchUsed int
	job         job
}

// On gives o its device's parts.
func (o *Op) On(queues *queue.Set, engine *Engine) {
	o.Op.On(queues)
	o.engine = engine
}

// End ends the operation. Commands that use host or pooled memory must have been waited for.
func (o *Op) End() {
	o.Op.End()
	o.scratchUsed = 0
}

// Scratch returns host memory that stays untouched until End.
func (o *Op) Scratch(size int) []byte {
	if size >= driver.StageFrom {
		return make([]byte, size)
	}
	if o.scratchUsed == len(o.scratch) {
		o.scratch = append(o.scratch, nil)
	}
	b := &o.scratch[o.scratchUsed]
	o.scratchUsed++
	if cap(*b) < size {
		*b = make([]byte, 1<<bits.Len(uint(size|15)))
	}
	return (*b)[:size]
}

// Upload queues the moves to the device.
func (o *Op) Upload(moves []Move) error {
	for i := range moves {
		if o.engine.stages(&moves[i]) {
			o.job.moves = append(o.job.moves, &moves[i])
		}
		o.engine.ToDevice.Add(int64(moves[i].Size()))
	}
	if err := o.stage(queue.Uploading); err != nil {
		return err
	}
	for i := range moves {
		m := &moves[i]
		if m.Size() == 0 || o.engine.stages(m) {
			continue
		}
		src, packed := o.hostSide(m)
		if packed != nil {
			if err := m.Codec.Pack(packed, &m.Host, m.Skip); err != nil {
				return m.blame(err)
			}
		}
		if m.Mem == 0 {
			continue
		}
		o.Pin(src)
		var err error
		ev := o.Event(queue.Uploading, o.Held())
		if m.Image != nil {
			err = o.moveImage(cl.FnEnqueueWriteImage, m, src, ev)
		} else {
			err = o.Queue().Write(m.Mem, false, m.start(), m.Size(), src, ev)
		}
		if err != nil {
			return m.blame(err)
		}
	}
	return nil
}

// hostSide returns the memory that the driver moves: the array's own, or else some in which its elements are packed.
func (o *Op) hostSide(m *Move) (first unsafe.Pointer, packed []byte) {
	switch {
	case m.Via != nil:
		packed = m.Via
	case m.Verbatim():
		return unsafe.Add(m.Host.Ptr, m.Skip*m.Codec.DeviceSize), nil
	default:
		packed = o.Scratch(m.Size())
	}
	return unsafe.Pointer(&packed[0]), packed
}

// Read queues m's copy to the host, or to memory of o's if it needs unpacking.
// last says that Wait comes next.
func (o *Op) Read(m *Move, last bool) (err error) {
	dst, packed := o.hostSide(m)
	m.packed, m.fetched = packed, true
	if m.Mem == 0 {
		return nil
	}
	o.Pin(dst)
	block := o.engine.dev.Traits.BlockingReadIsFaster && !o.Async && m.Via == nil && !o.IsPart
	ev := o.Event(queue.Downloading, last)
	read := func() error { return o.Queue().Read(m.Mem, block, m.start(), m.Size(), dst, ev) }
	switch {
	case m.Image != nil:
		err = o.moveImage(cl.FnEnqueueReadImage, m, dst, ev)
	case block:
		err = o.Block(read)
	default:
		err = read()
	}
	if block && err == nil {
		o.Blocked()
	}
	return m.blame(err)
}

func (o *Op) moveImage(fn cl.Func, m *Move, host unsafe.Pointer, ev *cl.Event) error {
	return o.Block(func() error { return o.Queue().MoveImage(fn, m.Mem, m.Image.Size, host, ev) })
}

// Prefetch queues now what Download would queue, ahead of other work on the lane.
func (o *Op) Prefetch(moves []Move) error {
	for i := range moves {
		if moves[i].Codec.Narrows {
			return nil
		}
	}
	return o.fetch(moves, false)
}

// smallRead is the most bytes that reach the host sooner through pinned memory than by the driver's own copy.
const smallRead = 16 << 10

// ReadBack is Download for resident memory. Where it can, it lets other work be
// queued on that memory while it waits.
func (o *Op) ReadBack(m Move) error {
	if size := m.Size(); size > 0 && size <= smallRead && m.Image == nil && o.engine.dev.Traits.MapsHostMemory {
		if pinned, _ := o.engine.GetMapped(size); pinned != nil { // without one, the usual way will do
			m.Via = pinned.Data[:size]
			defer func() {
				_ = o.Wait() // after an error, which is the one to report
				o.engine.PutMapped(pinned)
			}()
		}
	}
	moves := []Move{m}
	o.Async = o.Busy()
	if err := o.Prefetch(moves); err != nil {
		return err
	}
	if moves[0].fetched {
		o.Unhold()
	}
	return o.Download(moves)
}

// fetch queues the reads that aren't staged. Those of images block, so they may be left out.
func (o *Op) fetch(moves []Move, images bool) error {
	for i := range moves {
		m := &moves[i]
		if m.fetched || m.Size() == 0 || o.engine.stages(m) {
			continue
		}
		if m.Image != nil && !images {
			continue
		}
		if err := o.Read(m, i == len(moves)-1); err != nil {
			return err
		}
	}
	return nil
}

// Download does the moves to the host, and waits for them and for the commands
// before. If a result doesn't fit its Go type, nothing is stored.
func (o *Op) Download(moves []Move) error {
	for i := range moves {
		m := &moves[i]
		o.engine.FromDevice.Add(int64(m.Size()))
		if m.Codec.Narrows && m.Size() > 0 {
			if err := errors.Join(o.Read(m, true), o.Wait()); err != nil {
				return err
			}
			if err := m.check(); err != nil {
				return m.blame(err)
			}
		}
	}
	if err := o.fetch(moves, true); err != nil {
		return err
	}
	for i := range moves {
		if m := &moves[i]; !m.fetched && m.Size() > 0 {
			o.job.moves = append(o.job.moves, m)
		}
	}
	if err := o.stage(queue.Downloading); err != nil {
		return err
	}
	if err := o.Wait(); err != nil {
		return err
	}
	for i := range moves {
		if m := &moves[i]; m.packed != nil {
			if err := m.unpack(m.packed, m.Skip); err != nil {
				return m.blame(err)
			}
		}
	}
	return nil
}
