// Package buffers keeps data on a device between launches: typed buffers,
// images, and pinned slices for fast transfers.
//
// Work on one buffer, its views included, happens in the order in which it was
// asked for, from whichever goroutine. Every method waits for its own work.
package buffers

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/ocl/device"
)

type memory = rt.Embedded

// A Buffer is an array in a device's memory, in Go's layout of T. It stands
// wherever a kernel takes a pointer. One that is never closed is freed after it
// becomes unreachable.
type Buffer[T any] struct{ memory }

func fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("ocl: %s: %w", op, err)
}

// holding checks T and n, and calls f with the device held.
func holding[T any](dev *device.Device, n int, f func(*rt.Device, reflect.Type) error) error {
	t := reflect.TypeFor[T]()
	if err := layout.Plain(t); err != nil {
		return err
	}
	if t.Size() == 0 || n < 0 {
		return fmt.Errorf("there can't be %d elements of %d bytes", n, t.Size())
	}
	d, err := (*rt.Handle)(dev).Acquire()
	if err != nil {
		return err
	}
	defer d.Release()
	if err := d.Memory.Fits(n, int(t.Size())); err != nil {
		return err
	}
	return f(d, t)
}

func create[T any](dev *device.Device, n int, fill func(*rt.Op, *rt.Mem) error) (b *Buffer[T], err error) {
	err = holding[T](dev, n, func(d *rt.Device, t reflect.Type) error {
		h, err := d.NewResident(rt.Content{Size: n * int(t.Size()), Elem: t}, func(h *rt.MemHandle) error { return use(h, true, fill) })
		if err == nil {
			b = &Buffer[T]{rt.Embed(h)}
		}
		return err
	})
	return b, fail("new buffer", err)
}

// use runs commands that read h's memory, or overwrite all of it.
func use(h *rt.MemHandle, write bool, commands func(*rt.Op, *rt.Mem) error) error {
	return useAs(h, rt.Use{Write: write, Replaces: write}, commands)
}

// useAs is use for commands that may write to only a part of the memory.
func useAs(h *rt.MemHandle, u rt.Use, commands func(*rt.Op, *rt.Mem) error) (err error) {
	defer runtime.KeepAlive(h)
	if u.Mem, err = h.Mem(); err != nil {
		return err
	}
	m := u.Mem
	return rt.Do(func(o *rt.Op) error { return commands(o, m) }, u)
}

// New returns a buffer of n zeros.
func New[T any](dev *device.Device, n int) (*Buffer[T], error) {
	return create[T](dev, n, func(o *rt.Op, m *rt.Mem) error { return o.Zero(m.Store(), 0, m.Size) })
}

// From returns a buffer that holds a copy of data.
func From[T any](dev *device.Device, data []T) (*Buffer[T], error) {
	return create[T](dev, len(data), func(o *rt.Op, m *rt.Mem) error { return o.Upload(moves(m, data, 0)) })
}

// FromConverted is From for numbers of another type, such as a sparse matrix's []int
// for a kernel's int*. It converts as ocl.Convert does, so one that doesn't fit is an error.
func FromConverted[T, S any](dev *device.Device, data []S) (*Buffer[T], error) {
	codec, err := layout.Conversion(reflect.TypeFor[S](), reflect.TypeFor[T]())
	if err != nil {
		return nil, fail("new buffer", err)
	}
	return create[T](dev, len(data), func(o *rt.Op, m *rt.Mem) error {
		converted := moves(m, data, 0)
		converted[0].Codec = codec
		return o.Upload(converted)
	})
}

// Adopt wraps a cl_mem buffer of dev's context, and retains it until Close.
// A launch is refused if its kernel does what the buffer's flags forbid.
func Adopt[T any](dev *device.Device, mem uintptr) (b *Buffer[T], err error) {
	err = holding[T](dev, 0, func(d *rt.Device, t reflect.Type) error {
		if mem == 0 {
			return errors.New("the handle is zero")
		}
		h, err := d.AdoptBuffer(cl.Mem(mem), t)
		if err == nil {
			b = &Buffer[T]{rt.Embed(h)}
		}
		return err
	})
	return b, fail("adopt buffer", err)
}

// Pinned returns a slice of n zeros that moves to and from dev at the link's
// full speed, as do its sub-slices. It is ordinary Go memory otherwise, and the
// collector frees it. Pinning is slow and takes memory from the operating
// system, so make few and reuse them.
func Pinned[T any](dev *device.Device, n int) (s []T, err error) {
	err = holding[T](dev, n, func(d *rt.Device, t reflect.Type) error {
		p, err := d.Transfers.Pinned(n * int(t.Size()))
		if err == nil {
			s = unsafe.Slice((*T)(p), n)
		}
		return err
	})
	return s, fail("pin", err)
}

func moves[T any](m *rt.Mem, data []T, at int) []transfer.Move {
	size := int(unsafe.Sizeof(*new(T)))
	host := layout.Flat(unsafe.Pointer(unsafe.SliceData(data)), len(data), size)
	return []transfer.Move{{Mem: m.Store(), Offset: m.Offset + at*size, Host: host, Codec: layout.Raw(size)}}
}

func (b *Buffer[T]) handle() *rt.MemHandle { return rt.HandleOf(b) }

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	if m, _ := b.handle().Mem(); m != nil {
		return m.Size / int(m.Elem.Size())
	}
	return 0
}

func (b *Buffer[T]) transfer(data []T, at int, whole, write bool) error {
	return useAs(b.handle(), rt.Use{Write: write, Replaces: len(data) == b.Len()}, func(o *rt.Op, m *rt.Mem) error {
		switch {
		case whole && len(data) != b.Len():
			return fmt.Errorf("the slice has %d elements, the buffer %d; use ReadAt or WriteAt for a part", len(data), b.Len())
		case at < 0 || at > b.Len()-len(data):
			return fmt.Errorf("%d elements from index %d don't lie within the buffer's %d", len(data), at, b.Len())
		case write:
			return o.Upload(moves(m, data, at))
		}
		return o.ReadBack(moves(m, data, at)[0])
	})
}

// Read copies the buffer to dst, which must have its length.
func (b *Buffer[T]) Read(dst []T) error { return fail("read", b.transfer(dst, 0, true, false)) }

// ReadAll returns the elements as a new slice.
func (b *Buffer[T]) ReadAll() ([]T, error) {
	all := make([]T, b.Len())
	if err := b.Read(all); err != nil {
		return nil, err
	}
	return all, nil
}

// ReadAt fills dst with the elements from index at.
func (b *Buffer[T]) ReadAt(dst []T, at int) error {
	return fail("read", b.transfer(dst, at, false, false))
}

// Write copies src, which must have the buffer's length, to the buffer.
func (b *Buffer[T]) Write(src []T) error { return fail("write", b.transfer(src, 0, true, true)) }

// WriteAt copies src to the elements from index at.
func (b *Buffer[T]) WriteAt(src []T, at int) error {
	return fail("write", b.transfer(src, at, false, true))
}

// Fill sets every element to v.
func (b *Buffer[T]) Fill(v T) error {
	return fail("fill", use(b.handle(), true, func(o *rt.Op, m *rt.Mem) error {
		return o.Fill(m.Store(), m.Offset, m.Size, layout.Bytes(unsafe.Pointer(&v), int(unsafe.Sizeof(v))))
	}))
}

// CopyFrom copies src, which must have the buffer's length and may be on another device.
func (b *Buffer[T]) CopyFrom(src *Buffer[T]) error {
	defer runtime.KeepAlive(b)
	defer runtime.KeepAlive(src)
	to, err1 := b.handle().Mem()
	from, err2 := src.handle().Mem()
	err := errors.Join(err1, err2)
	switch {
	case err != nil:
	case to.Size != from.Size:
		err = fmt.Errorf("the source has %d elements, the buffer %d; use View for a part", src.Len(), b.Len())
	case !to.Overlaps(from):
		err = rt.Copy(to, from)
	case to.Offset != from.Offset:
		err = errors.New("the views overlap; copy through another buffer")
	}
	return fail("copy", err)
}

// View returns the elements from index low up to high as a buffer that shares
// their memory, and stays valid after b is closed. It may start anywhere.
func (b *Buffer[T]) View(low, high int) (*Buffer[T], error) {
	defer runtime.KeepAlive(b)
	m, err := b.handle().Mem()
	if err != nil {
		return nil, fail("view", err)
	}
	if low < 0 || high < low || high > b.Len() {
		return nil, fmt.Errorf("ocl: view: [%d:%d] doesn't lie within the buffer's %d elements", low, high, b.Len())
	}
	size := int(m.Elem.Size())
	h, err := m.View(low*size, (high-low)*size)
	if err != nil {
		return nil, fail("view", err)
	}
	return &Buffer[T]{rt.Embed(h)}, nil
}

// Handle returns the cl_mem, which is valid while b is reachable and open. It
// is zero for a buffer that is empty or closed, and for a view whose start in
// bytes is no multiple of the device's BaseAlign, since drivers have no such object.
func (b *Buffer[T]) Handle() uintptr { return raw(b.handle()) }

func raw(h *rt.MemHandle) uintptr {
	if m, err := h.Mem(); err == nil {
		return uintptr(m.Handle)
	}
	return 0
}

// Close frees the buffer once the work already asked of it has ended.
func (b *Buffer[T]) Close() error {
	b.handle().Close()
	return nil
}
