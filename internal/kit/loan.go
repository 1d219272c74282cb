package kit

import (
	"reflect"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// A Loan is a block of the device's pool that serves as a buffer of T, with any
// content. A new buffer would cost an allocation and a fill on every call. It
// stands among a launch's arguments as a buffer does.
type Loan[T any] struct {
	rt.Embedded
	Mem   *rt.Mem
	block *memory.Block
}

// Borrow returns a loan of at least n elements. The caller holds d.
func Borrow[T any](d *rt.Device, n int) (*Loan[T], error) {
	elem := reflect.TypeFor[T]()
	size := max(n, 1) * int(elem.Size())
	var block *memory.Block
	err := d.Memory.Retry(func() (err error) {
		if block, err = d.Memory.Get(size); err != nil {
			return err
		}
		if err = d.Memory.Commit(block); err != nil {
			d.Memory.Put(block)
		}
		return err
	}, nil)
	if err != nil {
		return nil, d.Memory.Explain(size, err)
	}
	h, err := d.AdoptBlock(block, elem)
	if err != nil {
		d.Memory.Put(block)
		return nil, err
	}
	mem, _ := h.Mem() // it has just been opened
	return &Loan[T]{rt.Embed(h), mem, block}, nil
}

// Len returns the number of elements.
func (l *Loan[T]) Len() int { return l.Mem.Size / int(l.Mem.Elem.Size()) }

// ReadAt waits for the work on l, and fills dst with the bytes from an offset.
func (l *Loan[T]) ReadAt(dst []byte, offset int) error {
	move := transfer.Move{Mem: l.Mem.Store(), Offset: offset, Host: layout.FlatBytes(dst), Codec: layout.Raw(1)}
	return rt.Do(func(o *rt.Op) error { return o.ReadBack(move) }, rt.Use{Mem: l.Mem})
}

// GiveBack waits until no queued work uses the block, as the pool requires, and
// returns it. It may be called on nil.
func (l *Loan[T]) GiveBack() {
	if l == nil {
		return
	}
	_ = rt.Do(func(*rt.Op) error { return nil }, rt.Use{Mem: l.Mem, Write: true}) // failed work has ended too
	l.Mem.Discard()                                                               // the block's next borrower may join its order before l is closed
	l.Mem.Dev.Memory.Put(l.block)
	rt.HandleOf(l).Close() // last, since it may be the device's only holder
}

// Scratch is a State's memory for kernels to work in. Work on a buffer keeps its
// order, so calls can share it if each queues its work under the State's lock.
// The zero value is empty.
type Scratch[T any] struct{ loan *Loan[T] }

// Reserve makes s at least n elements long. If it grows, its content is lost.
// It begins a use of s, which a failure of an earlier one doesn't spoil.
func (s *Scratch[T]) Reserve(d *rt.Device, n int) (err error) {
	if s.loan != nil {
		if s.loan.Len() >= n {
			s.loan.Mem.Discard()
			return nil
		}
		go s.loan.GiveBack() // it waits for the work so far, which the caller must not
	}
	s.loan, err = Borrow[T](d, n)
	return err
}

// Buffer returns the memory, after a Reserve that has succeeded.
func (s *Scratch[T]) Buffer() *Loan[T] { return s.loan }

// Close waits for the work on s, and gives its memory back.
func (s *Scratch[T]) Close() {
	s.loan.GiveBack()
	s.loan = nil
}

// ScratchLimit returns the most bytes of scratch memory that a State should take on d.
func ScratchLimit(d *rt.Device) int {
	limit := int64(512 << 20)
	if d.Info.SharesMemory { // working in smaller parts costs a CPU next to nothing
		limit = 64 << 20
	}
	return int(min(limit, d.Info.GlobalMemory/8, d.Info.MaxBuffer))
}
