package launch

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/oclrun/oclrun/internal/binding"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// bindPointer binds a slice, a pointer, a matrix or a buffer.
func (c *call) bindPointer(i int) error {
	a, p := &c.args[i], &c.sig.Params[i]
	v := reflect.ValueOf(a.value)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return c.wrong(i, "it is nil; %s, or ocl.Null() for a null pointer", suggest(p))
	}
	switch known := a.value.(type) {
	case rt.Resident:
		return c.bindBuffer(i, known)
	case binding.Packed:
		a.count = known.Count
		err := c.resident(i, known.Buffer)
		c.op.Uses = append(c.op.Uses, rt.Use{Mem: a.mem})
		return err
	case binding.Array:
		a.host, a.codec, a.count, c.hostArrays, c.prepares = known.Host, known.Codec, known.Count, true, true
		return c.direct(i, p.Const)
	}
	elem, receives, err := c.locate(i, v)
	if err != nil {
		return err
	}
	f := c.form(i, elem, a.wrap&convert != 0)
	if f.err != nil && elem.Kind() == reflect.Array && v.Kind() != reflect.Slice {
		// An array that isn't one of the kernel's elements is a row of them.
		if inner := c.form(i, elem.Elem(), f.convert); inner.err == nil || elem.Elem().Kind() == reflect.Struct {
			f, a.host = inner, layout.Flat(a.host.Ptr, elem.Len(), int(elem.Elem().Size()))
		}
	}
	if f.err != nil {
		return c.mismatch(i, f)
	}
	a.codec, c.hostArrays, c.prepares = f.codec, true, true
	if err := c.direct(i, p.Const); err != nil {
		return err
	}
	c.mayFail = c.mayFail || a.stores && f.codec.Narrows
	if a.stores && !receives {
		return c.wrong(i, "it can't receive results; wrap it in ocl.In, or %s", suggest(p))
	}
	return c.measure(i, a.host.Len(), f)
}

// locate finds a host argument's memory, and returns the type of its elements.
func (c *call) locate(i int, v reflect.Value) (elem reflect.Type, receives bool, err error) {
	a := &c.args[i]
	flat := func(p unsafe.Pointer, n int, t reflect.Type) reflect.Type {
		a.host = layout.Flat(p, n, int(t.Size()))
		return t
	}
	if v.Kind() == reflect.Slice && v.Type().NumMethod() == 0 {
		return flat(v.UnsafePointer(), v.Len(), v.Type().Elem()), true, nil
	}
	if elem, err = a.locateMatrix(); err != nil {
		return nil, false, c.wrong(i, "%w", err)
	}
	switch {
	case elem != nil:
		return elem, a.fill == nil, nil
	case v.Kind() == reflect.Slice:
		return flat(v.UnsafePointer(), v.Len(), v.Type().Elem()), true, nil
	case v.Kind() == reflect.Pointer:
		return flat(v.UnsafePointer(), 1, v.Type().Elem()), true, nil
	case v.Kind() == reflect.Array || v.Kind() == reflect.Struct:
		// Its address is used only once its type is known to hold no pointer.
		return flat(address(a.value), 1, v.Type()), false, nil
	}
	return nil, false, c.wrong(i, "%s, or a pointer to one value", suggest(&c.sig.Params[i]))
}

// direct settles which way an array's data goes.
func (c *call) direct(i int, declaredReadOnly bool) error {
	a, p := &c.args[i], &c.sig.Params[i]
	if declaredReadOnly && a.wrap&out != 0 {
		return c.wrong(i, "the kernel only reads it, so drop ocl.Out")
	}
	a.stores = !declaredReadOnly && a.wrap&in == 0
	a.changes = !p.Use.ReadOnly && !p.Use.Unused && p.Space != sig.Constant && p.Access != sig.ReadOnly
	return nil
}

// measure counts the kernel's elements, and checks them against the device's limits.
func (c *call) measure(i, n int, f *form) error {
	a, p := &c.args[i], &c.sig.Params[i]
	if a.count = n; f.per > 1 {
		if a.count = n / f.per; n%f.per != 0 {
			return c.wrong(i, "its length %d is not a multiple of %d", n, f.per)
		}
	}
	switch size := int64(n) * int64(f.codec.DeviceSize); {
	case a.wrap&split != 0:
	case size > c.info.MaxBuffer:
		return c.wrong(i, "its %d bytes are more than the largest buffer of %s, %d; work on a part at a time, as ocl/cluster does", size, c.info.Name, c.info.MaxBuffer)
	case p.Space == sig.Constant && size > c.info.ConstantMemory:
		return c.wrong(i, "its %d bytes are more than the constant memory of %s, %d; declare it __global const", size, c.info.Name, c.info.ConstantMemory)
	}
	return nil
}

// resident finds the memory of a buffer or an image.
func (c *call) resident(i int, r rt.Resident) (err error) {
	a := &c.args[i]
	if a.mem, err = rt.HandleOf(r).Mem(); err != nil {
		return c.wrong(i, "%w", err)
	}
	if c.inspection != nil && c.inspection.Splits {
		return c.wrong(i, "a launch over several devices takes no buffers; pass a slice or a matrix")
	}
	if a.mem.Dev != c.op.Dev {
		return c.wrong(i, "it is on another device (%s) than the kernel (%s); copy it there with CopyFrom", a.mem.Dev.Info.Name, c.info.Name)
	}
	if (a.mem.Image != nil) != (c.sig.Params[i].Type.Kind == sig.Image) {
		return c.wrong(i, "%s", suggest(&c.sig.Params[i]))
	}
	c.values[i] = queue.Arg{Handle: uintptr(a.mem.Handle), ID: a.mem.ID}
	return nil
}

func (c *call) bindBuffer(i int, r rt.Resident) error {
	a, p := &c.args[i], &c.sig.Params[i]
	if err := c.resident(i, r); err != nil {
		return err
	}
	f := c.form(i, a.mem.Elem, false)
	switch {
	case f.err != nil:
		return c.mismatch(i, f)
	case !f.codec.Same:
		return c.wrong(i, "a buffer holds Go's layout, whose %d bytes differ from the kernel's %d; %s", f.codec.HostSize, f.codec.DeviceSize, strings.Join(f.codec.Advice, ", and "))
	}
	if err := c.direct(i, p.Const); err != nil {
		return err
	}
	if a.mem.ReadOnly && a.stores && a.changes {
		return c.wrong(i, "it was created with CL_MEM_READ_ONLY; wrap it in ocl.In")
	}
	// In gives a kernel that may write a copy. An empty buffer needs a stand-in.
	a.copied = a.wrap&in != 0 && a.changes || a.mem.Size == 0
	c.prepares = c.prepares || a.copied || a.wrap&out != 0
	c.op.Uses = append(c.op.Uses, rt.Use{Mem: a.mem, Write: a.changes && !a.copied || a.wrap&out != 0})
	return c.measure(i, a.mem.Size/f.codec.HostSize, f)
}
