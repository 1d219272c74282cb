package rt

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"weak"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Mem is a resident buffer, a view of one, or an image: a part of an allocation,
// with its place in the order of work. It holds its device, and its fields never change.
type Mem struct {
	Dev *Device
	// Handle is what a kernel gets. It is zero for no elements, and for a view that starts where no sub-buffer may.
	Handle cl.Mem
	ID     uint64
	// Offset and Size are its place in the allocation, in bytes.
	Offset, Size int
	Elem         reflect.Type
	Image        *pixels.Image // nil for a buffer
	// ReadOnly says that kernels may not write to it, and WriteOnly that they may
	// not read it. Only an adopted buffer can say either.
	ReadOnly, WriteOnly bool
	// IsView says that it came from View, so closing it may leave its bytes in use.
	IsView bool

	isWhole    bool // it is all of the allocation
	allocation *memory.Allocation
	ref        queue.Ref
	owner      weak.Pointer[MemHandle]
	released   sync.Once
	passOnce   sync.Once
	pass       *MemHandle // see Pass
}

// Store returns the whole allocation, which transfers address with Offset.
func (m *Mem) Store() cl.Mem { return m.allocation.Handle }

// Discard says that the allocation's content doesn't count, and so neither does a failure that has spoiled it.
func (m *Mem) Discard() { m.allocation.Order.Discard() }

// Overlaps reports whether m and n share a byte.
func (m *Mem) Overlaps(n *Mem) bool {
	return m.allocation == n.allocation && max(m.Offset, n.Offset) < min(m.Offset+m.Size, n.Offset+n.Size)
}

// register takes over m.Handle, one count of a, and one of the device.
func (d *Device) register(m *Mem, a *memory.Allocation) *MemHandle {
	h := &MemHandle{mem: m}
	m.Dev, m.ID, m.owner = d, core.NewID(), weak.Make(h)
	m.allocation, m.ref = a, a.Order.Ref()
	h.lease = core.NewLease(h, func() { m.free(true) })
	d.Memory.Watch(m)
	return h
}

// FreeIfUnreachable implements memory.User.
func (m *Mem) FreeIfUnreachable() {
	if m.owner.Value() == nil {
		m.free(false)
	}
}

// free frees m. If an operation holds it, free waits, or leaves it for later.
func (m *Mem) free(wait bool) {
	// A collection often meets m's cleanup at work, and must not go on before the memory is back.
	if m.ref.Close(wait) {
		m.released.Do(m.release)
	}
}

func (m *Mem) release() {
	if m.Handle != m.Store() {
		m.Dev.Memory.ReleasePart(m.allocation, m.Handle)
	}
	m.Dev.Memory.Release(m.allocation)
	m.Dev.Memory.Unwatch(m)
	m.Dev.Release()
}

// A Content is what a new Mem holds: Size bytes of Elem, or of an Image.
type Content struct {
	Size  int
	Elem  reflect.Type
	Image *pixels.Image
}

// NewResident makes a buffer or an image, and gives it its first content
// through fill. The caller holds the device.
func (d *Device) NewResident(c Content, fill func(*MemHandle) error) (h *MemHandle, err error) {
	d.Memory.CollectIfDue()
	err = d.Memory.Retry(func() (err error) {
		h, err = d.newResident(c, fill)
		return err
	}, nil)
	return h, d.Memory.Explain(c.Size, err)
}

func (d *Device) newResident(c Content, fill func(*MemHandle) error) (*MemHandle, error) {
	a, err := d.Memory.Allocate(c.Size, c.Image)
	if err != nil {
		return nil, err
	}
	d.Acquire()
	h := d.register(&Mem{Handle: a.Handle, Size: c.Size, Elem: c.Elem, Image: c.Image, isWhole: true}, a)
	if err := fill(h); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// View returns a handle to size bytes of m from offset.
func (m *Mem) View(offset, size int) (*MemHandle, error) {
	v := &Mem{Offset: m.Offset + offset, Size: size, Elem: m.Elem, ReadOnly: m.ReadOnly, WriteOnly: m.WriteOnly, IsView: true}
	v.isWhole = m.isWhole && size == m.Size
	return m.open(v, m.handleOfPart)
}

// Reopen returns a handle to m's bytes that outlives m, and serves only for transfers.
func (m *Mem) Reopen() (*MemHandle, error) {
	return m.open(&Mem{Offset: m.Offset, Size: m.Size, Elem: m.Elem}, func(*Mem) (cl.Mem, error) { return m.Store(), nil })
}

// open registers v, a part of m, with the handle that it is given.
func (m *Mem) open(v *Mem, handleOf func(*Mem) (cl.Mem, error)) (*MemHandle, error) {
	d := m.Dev
	// Another goroutine may close m at any moment.
	if m.ref.Closed() || !d.Acquire() {
		return nil, queue.ErrClosedBuffer
	}
	if !d.Memory.Acquire(m.allocation) {
		d.Release()
		return nil, queue.ErrClosedBuffer
	}
	var err error
	if v.Handle, err = handleOf(v); err != nil {
		d.Memory.Release(m.allocation)
		d.Release()
		return nil, err
	}
	return d.register(v, m.allocation), nil
}

// handleOfPart returns what a kernel gets for v, a part of m.
func (m *Mem) handleOfPart(v *Mem) (cl.Mem, error) {
	switch {
	case v.Size == 0, v.Offset%m.Dev.Info.BaseAlign != 0:
		return 0, nil
	case v.isWhole, v.Offset == 0 && !m.Dev.Can(cl.FnCreateSubBuffer):
		return m.Store(), nil
	}
	if err := m.Dev.Need(cl.FnCreateSubBuffer, "a view"); err != nil {
		return 0, err
	}
	return m.Dev.Memory.NewPart(m.allocation, v.Offset, v.Size)
}

// AdoptBlock makes a resident buffer of as many elements as a pooled block
// holds. The caller holds the device, and the block until the buffer is closed.
func (d *Device) AdoptBlock(b *memory.Block, elem reflect.Type) (*MemHandle, error) {
	a, err := d.Memory.Adopt(b.Handle)
	if err != nil {
		return nil, err
	}
	d.Acquire()
	return d.register(&Mem{Handle: b.Handle, Elem: elem, Size: b.Size() - b.Size()%int(elem.Size()), isWhole: true}, a), nil
}

// AdoptBuffer wraps a user's buffer. The caller holds the device.
func (d *Device) AdoptBuffer(handle cl.Mem, elem reflect.Type) (*MemHandle, error) {
	var failure error
	number := func(of cl.Mem, p cl.Param) uint64 {
		v, err := of.Number(p)
		failure = cmp.Or(failure, err)
		return v
	}
	if number(handle, cl.MemType) != cl.ObjectBuffer && failure == nil {
		return nil, errors.New("the handle is an image or a pipe; pass one from clCreateBuffer or clCreateSubBuffer")
	}
	m := &Mem{Handle: handle, Elem: elem, Size: int(number(handle, cl.MemSize))}
	context, flags, root := cl.Context(number(handle, cl.MemContext)), number(handle, cl.MemFlags), handle
	if d.Can(cl.FnCreateSubBuffer) {
		if parent := cl.Mem(number(handle, cl.MemParent)); parent != 0 {
			root, m.Offset = parent, int(number(handle, cl.MemOffset))
			flags |= number(parent, cl.MemFlags) // a sub-buffer may do no more than its parent
		}
	}
	m.ReadOnly, m.WriteOnly, m.isWhole = flags&cl.MemReadOnly != 0, flags&cl.MemWriteOnly != 0, root == handle
	switch {
	case failure != nil:
		return nil, failure
	case context != d.Context:
		return nil, errors.New("the buffer belongs to another context; adopt that context with device.Adopt first")
	case m.Size%int(elem.Size()) != 0:
		return nil, fmt.Errorf("the buffer's %d bytes are no whole number of %v", m.Size, elem)
	}
	a, err := d.Memory.Adopt(root)
	if err != nil {
		return nil, err
	}
	if root != handle {
		if err := handle.Retain(); err != nil {
			d.Memory.Release(a)
			return nil, err
		}
	}
	d.Acquire()
	return d.register(m, a), nil
}
