package rt

import (
	"errors"
	"fmt"
	"reflect"
	"weak"

	"github.com/oclrun/oclrun/internal/cl"
)

// store is one allocation that outlives calls, shared by a buffer and its views.
type store struct {
	handle  cl.Mem
	size    int  // accounted for; 0 if it was adopted
	users   int  // guarded by memory.mu
	held    bool // this and the histories are guarded by the device's lock
	used    history
	written history
}

// Mem is a resident buffer, a view of one, or an image. It holds its device.
type Mem struct {
	Dev *Device
	// Handle is what a kernel gets. It is zero for no elements.
	Handle cl.Mem
	ID     uint64
	// Offset and Size are its place in the store, in bytes.
	Offset, Size int
	Elem         reflect.Type
	Image        *Image // nil for a buffer
	// ReadOnly says that kernels may not write to it, which only an adopted buffer can say.
	ReadOnly bool

	store *store
	freed bool // guarded by the device's lock
}

// Store returns the whole allocation, which transfers address with Offset.
func (m *Mem) Store() cl.Mem { return m.store.handle }

// Overlaps reports whether m and n share a byte.
func (m *Mem) Overlaps(n *Mem) bool {
	return m.store == n.store && max(m.Offset, n.Offset) < min(m.Offset+m.Size, n.Offset+n.Size)
}

// MemHandle is the user's access to a Mem.
type MemHandle struct {
	mem   *Mem
	lease *Lease
}

// Resident is implemented by the public buffer and image types.
type Resident interface{ resident() *MemHandle }

// Embedded makes the struct that embeds it a Resident.
type Embedded struct{ h *MemHandle }

func (e Embedded) resident() *MemHandle { return e.h }

// Embed wraps h.
func Embed(h *MemHandle) Embedded { return Embedded{h} }

// HandleOf returns r's handle, or nil if r is or embeds a nil pointer.
func HandleOf(r Resident) *MemHandle {
	defer func() { _ = recover() }()
	return r.resident()
}

// Mem returns the memory, which stays valid while h is reachable and not closed.
func (h *MemHandle) Mem() (*Mem, error) {
	if h == nil {
		return nil, errors.New("the buffer is nil; pass one from package buffers")
	}
	if h.lease.Closed() {
		return h.mem, fmt.Errorf("buffer: %w", ErrClosed)
	}
	return h.mem, nil
}

// Close frees the memory once the work that was asked for is done with it.
func (h *MemHandle) Close() {
	if h != nil {
		h.lease.Close()
	}
}

// register takes over m.Handle and one count of the device.
func (d *Device) register(m *Mem) *MemHandle {
	m.Dev, m.ID = d, NewID()
	h := &MemHandle{mem: m}
	h.lease = NewLease(h, func() { m.free(true) })
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	d.memory.owners[m] = weak.Make(h)
	if m.store.users++; m.store.users == 1 && m.store.handle != 0 {
		d.memory.stores[m.store.handle] = m.store
		d.memory.resident += int64(m.store.size)
	}
	return h
}

// free frees m. If an operation holds it, free waits, or leaves it for later.
func (m *Mem) free(wait bool) {
	d, s := m.Dev, m.store
	d.mu.Lock()
	for wait && s.held && !m.freed {
		d.unheld.Wait()
	}
	if m.freed || s.held {
		d.mu.Unlock()
		return
	}
	m.freed = true
	if m.Handle != s.handle {
		m.Handle.Release()
	}
	d.memory.mu.Lock()
	delete(d.memory.owners, m)
	if s.users--; s.users == 0 {
		delete(d.memory.stores, s.handle)
		d.memory.resident -= int64(s.size)
		d.memory.held -= int64(s.size)
		s.handle.Release()
	}
	d.memory.mu.Unlock()
	d.mu.Unlock()
	d.Release()
}

// NewResident makes a buffer or an image as described by m's Size, Elem and
// Image, and gives it its first content through fill. The caller holds the device.
func (d *Device) NewResident(m Mem, fill func(*MemHandle) error) (*MemHandle, error) {
	d.memory.mu.Lock()
	due := d.memory.resident > d.memory.nextCollection
	d.memory.mu.Unlock()
	if due {
		d.collect()
	}
	h, err := d.newResident(m, fill)
	if cl.OutOfMemory(err) {
		d.Reclaim()
		if h, err = d.newResident(m, fill); cl.OutOfMemory(err) {
			err = d.NoMemory(m.Size, err)
		}
	}
	return h, err
}

func (d *Device) newResident(m Mem, fill func(*MemHandle) error) (h *MemHandle, err error) {
	switch {
	case m.Image != nil:
		m.Handle, err = d.NewImage(m.Image)
	case m.Size > 0: // drivers refuse an empty buffer
		m.Handle, err = d.newBuffer(m.Size)
	}
	if err != nil {
		return nil, err
	}
	m.store = &store{handle: m.Handle, size: m.Size}
	d.Acquire()
	h = d.register(&m)
	if err := fill(h); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// View returns a handle to size bytes of m from offset.
func (m *Mem) View(offset, size int) (*MemHandle, error) {
	d := m.Dev
	v := &Mem{Offset: m.Offset + offset, Size: size, Elem: m.Elem, ReadOnly: m.ReadOnly, store: m.store}
	if size > 0 && v.Offset%d.Info.BaseAlign != 0 {
		return nil, fmt.Errorf("a view on %s must start at a multiple of %d bytes, not at byte %d", d.Info.Name, d.Info.BaseAlign, v.Offset)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var err error
	switch {
	case m.freed:
		err = fmt.Errorf("buffer: %w", ErrClosed)
	case size == 0:
	case v.Offset == 0 && (size == m.Size || !d.Can(cl.FnCreateSubBuffer)):
		v.Handle = m.store.handle
	default:
		if err = d.Need(cl.FnCreateSubBuffer, "a view"); err == nil {
			v.Handle, err = m.store.handle.Sub(v.Offset, size)
		}
	}
	if err != nil {
		return nil, err
	}
	d.Acquire()
	return d.register(v), nil
}

// AdoptBuffer wraps a user's buffer. Buffers that share memory get one store,
// so that work on them stays in order. The caller holds the device.
func (d *Device) AdoptBuffer(handle cl.Mem, elem reflect.Type) (*MemHandle, error) {
	var failure error
	number := func(p cl.Param) uint64 {
		v, err := handle.Number(p)
		failure = errors.Join(failure, err)
		return v
	}
	m := &Mem{Handle: handle, Elem: elem, Size: int(number(cl.MemSize)), ReadOnly: number(cl.MemFlags)&cl.MemReadOnly != 0}
	context, root := cl.Context(number(cl.MemContext)), handle
	if d.Can(cl.FnCreateSubBuffer) {
		if parent := cl.Mem(number(cl.MemParent)); parent != 0 {
			root, m.Offset = parent, int(number(cl.MemOffset))
		}
	}
	switch {
	case failure != nil:
		return nil, failure
	case context != d.Context:
		return nil, errors.New("the buffer belongs to another context; adopt that context with device.Adopt first")
	case m.Size%int(elem.Size()) != 0:
		return nil, fmt.Errorf("the buffer's %d bytes are no whole number of %v", m.Size, elem)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if root != handle {
		if err := handle.Retain(); err != nil {
			return nil, err
		}
	}
	d.memory.mu.Lock()
	m.store = d.memory.stores[root]
	d.memory.mu.Unlock()
	if m.store == nil {
		if err := root.Retain(); err != nil {
			if root != handle {
				handle.Release()
			}
			return nil, err
		}
		m.store = &store{handle: root}
	}
	d.Acquire()
	return d.register(m), nil
}

// Do runs commands on resident memory, after all earlier work on it, and waits for them.
func Do(commands func(*Op) error, uses ...Use) error {
	o := &Op{Dev: uses[0].Mem.Dev, Uses: uses}
	if !o.Dev.Acquire() {
		return fmt.Errorf("buffer: %w", ErrClosed)
	}
	defer o.Dev.Release()
	defer o.Dev.Settle()
	defer o.End()
	err := o.Hold()
	if err == nil {
		err = o.Begin()
	}
	if err == nil {
		err = commands(o)
	}
	o.Unhold()
	return errors.Join(err, o.Wait())
}
