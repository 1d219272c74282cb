package rt

import (
	"bytes"
	"errors"
	"math/bits"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
)

const (
	// StageFrom is the size from which an array that needs repacking goes through the staging chunks.
	StageFrom = 256 << 10
	// StagePlainFrom is that for any array. Below it, the driver's own copy is as fast.
	StagePlainFrom = 4 << 20
)

// A Move is one array's way between the host and a buffer or an image.
type Move struct {
	Mem    cl.Mem
	Offset int
	Image  *Image
	Host   layout.View
	Codec  *layout.Codec
	// OnlyChanges is for Codec.Unpack.
	OnlyChanges bool
	// Index is the argument's, for errors.
	Index int

	fetched bool
	packed  []byte // downloaded, and yet to be unpacked
}

// Size returns the number of bytes on the device.
func (m *Move) Size() int { return m.Host.Len() * m.Codec.DeviceSize }

// Verbatim reports whether the host has the very bytes that the device needs.
func (m *Move) Verbatim() bool { return m.Codec.Same && m.Host.Contiguous() }

func (m *Move) blame(err error) error {
	if err == nil {
		return nil
	}
	return &ArgFailure{m.Index, err}
}

// transfers is an Op's state for moving data.
type transfers struct {
	scratch     [][]byte
	scratchUsed int
	job         job
}

// Scratch returns host memory that stays untouched until End.
func (o *Op) Scratch(size int) []byte {
	if size >= StageFrom {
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

// Staged reports whether m goes through the staging chunks.
func (d *Device) Staged(m *Move) bool {
	size := m.Size()
	if size < StageFrom || m.Image != nil {
		return false
	}
	return !m.Verbatim() || d.staging.pinned && size >= StagePlainFrom && !d.pinned.holds(m.Host.Ptr, size)
}

// Upload queues the moves to the device.
func (o *Op) Upload(moves []Move) error {
	for i := range moves {
		if o.Dev.Staged(&moves[i]) {
			o.job.moves = append(o.job.moves, &moves[i])
		}
		o.Dev.ToDevice.Add(int64(moves[i].Size()))
	}
	if err := o.stage(uploading); err != nil {
		return err
	}
	for i := range moves {
		m := &moves[i]
		if m.Size() == 0 || o.Dev.Staged(m) {
			continue
		}
		src := m.Host.Ptr
		if !m.Verbatim() {
			packed := o.Scratch(m.Size())
			if err := m.Codec.Pack(packed, &m.Host, 0); err != nil {
				return m.blame(err)
			}
			src = unsafe.Pointer(&packed[0])
		}
		o.Pin(src)
		var err error
		if ev := o.event(uploading, o.held); m.Image != nil {
			err = o.lane.queue.MoveImage(cl.FnEnqueueWriteImage, m.Mem, m.Image.Size, src, ev)
		} else {
			err = o.lane.queue.Write(m.Mem, false, m.Offset, m.Size(), src, ev)
		}
		if err != nil {
			return m.blame(err)
		}
	}
	return nil
}

// Read queues m's copy to the host, or to memory of o's if it needs unpacking.
// last says that Wait comes next.
func (o *Op) Read(m *Move, last bool) (err error) {
	dst := m.Host.Ptr
	if !m.Verbatim() {
		m.packed = o.Scratch(m.Size())
		dst = unsafe.Pointer(&m.packed[0])
	}
	m.fetched = true
	o.Pin(dst)
	block := o.Dev.Traits.BlockingReadIsFaster && !o.Async
	if ev := o.event(downloading, last); m.Image != nil {
		err = o.lane.queue.MoveImage(cl.FnEnqueueReadImage, m.Mem, m.Image.Size, dst, ev)
	} else {
		err = o.lane.queue.Read(m.Mem, block, m.Offset, m.Size(), dst, ev)
	}
	if block && err == nil {
		o.busy, o.waited = false, true
	}
	return m.blame(err)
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

// ReadBack is Download for resident memory. Where it can, it lets other work be
// queued on that memory while it waits.
func (o *Op) ReadBack(m Move) error {
	moves := []Move{m}
	o.Async = o.busy
	if err := o.Prefetch(moves); err != nil {
		return err
	}
	if moves[0].fetched {
		o.Unhold()
	}
	return o.Download(moves)
}

func (o *Op) fetch(moves []Move, images bool) error {
	for i := range moves {
		if m := &moves[i]; !m.fetched && m.Size() > 0 && !o.Dev.Staged(m) && (images || m.Image == nil) {
			if err := o.Read(m, i == len(moves)-1); err != nil {
				return err
			}
		}
	}
	return nil
}

// Download does the moves to the host, and waits for them and for the commands
// before. If a result doesn't fit its Go type, nothing is stored.
func (o *Op) Download(moves []Move) error {
	for i := range moves {
		m := &moves[i]
		o.Dev.FromDevice.Add(int64(m.Size()))
		if m.Codec.Narrows && m.Size() > 0 {
			if err := errors.Join(o.Read(m, true), o.Wait()); err != nil {
				return err
			}
			if err := m.Codec.Check(m.packed, &m.Host, 0, m.OnlyChanges); err != nil {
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
	if err := o.stage(downloading); err != nil {
		return err
	}
	if err := o.Wait(); err != nil {
		return err
	}
	for i := range moves {
		if m := &moves[i]; m.packed != nil {
			if err := m.Codec.Unpack(m.packed, &m.Host, 0, m.OnlyChanges); err != nil {
				return m.blame(err)
			}
		}
	}
	return nil
}

var zeros = make([]byte, 64)

// Zero queues the clearing of a range of a buffer.
func (o *Op) Zero(m cl.Mem, offset, size int) error {
	// The wider the pattern, the faster PoCL fills.
	return o.Fill(m, offset, size, zeros[:1<<bits.TrailingZeros(uint(offset|size|len(zeros)))])
}

// Fill queues the filling of a range of a buffer with copies of pattern.
func (o *Op) Fill(m cl.Mem, offset, size int, pattern []byte) error {
	n := len(pattern)
	if size == 0 {
		return nil
	}
	if o.Dev.Can(cl.FnEnqueueFillBuffer) && n <= 128 && n&(n-1) == 0 && offset%n == 0 {
		return o.lane.queue.Fill(m, pattern, offset, size, o.event(uploading, o.held))
	}
	run := bytes.Repeat(pattern, max(min(size, 1<<20)/n, 1))
	o.Pin(unsafe.Pointer(&run[0]))
	for done := 0; done < size; done += len(run) {
		if err := o.lane.queue.Write(m, false, offset+done, min(len(run), size-done), unsafe.Pointer(&run[0]), o.event(uploading, o.held)); err != nil {
			return err
		}
	}
	return nil
}

// Copy queues a copy between ranges that don't overlap.
func (o *Op) Copy(dst, src cl.Mem, dstOffset, srcOffset, size int) error {
	if size == 0 {
		return nil
	}
	return o.lane.queue.Copy(dst, src, dstOffset, srcOffset, size, o.event(uploading, o.held))
}
