package linalg

import (
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// A loan is a block of the device's pool that serves as a buffer, with any
// content. A new buffer would cost an allocation and a fill on every call.
type loan[T float] struct {
	buf   *buffers.Buffer[T]
	mem   *rt.Mem
	block *memory.Block
}

// borrow returns a loan of at least n elements.
func borrow[T float](dev *ocl.Device, n int) (l *loan[T], err error) {
	d, size := (*rt.Handle)(dev).Device(), max(n, 1)*sizeOf[T]()
	l = new(loan[T])
	err = d.Memory.Retry(func() (err error) {
		l.block, err = d.Memory.Get(size)
		return err
	}, nil)
	if err != nil {
		return nil, d.Memory.Explain(size, err)
	}
	if l.buf, err = buffers.Adopt[T](dev, uintptr(l.block.Handle)); err != nil {
		d.Memory.Put(l.block)
		return nil, err
	}
	l.mem, _ = rt.HandleOf(l.buf).Mem() // it has just been opened
	return l, nil
}

func (l *loan[T]) write() rt.Use { return rt.Use{Mem: l.mem, Write: true} }

// giveBack waits until no queued work uses the block, as the pool requires, and
// returns it. It may be called on nil.
func (l *loan[T]) giveBack() {
	if l == nil {
		return
	}
	_ = rt.Do(func(*rt.Op) error { return nil }, l.write()) // failed work has ended too
	l.mem.Dev.Memory.Put(l.block)
	l.buf.Close() // last, since it may be the device's only holder
}
