package launch

import (
	"reflect"
	"unsafe"

	"github.com/oclrun/oclrun/internal/layout"
)

// address returns where an interface keeps its value, or the value itself if that is a pointer.
// Reflection could give that only by copying the value to the heap.
func address(v any) unsafe.Pointer {
	return (*struct{ typ, data unsafe.Pointer })(unsafe.Pointer(&v)).data
}

// reserve returns size bytes, aligned to 8, that live as long as the call.
func (c *call) reserve(size int) []byte {
	padded := (size + 7) &^ 7
	if cap(c.bytes)-len(c.bytes) < padded {
		c.bytes = make([]byte, 0, 2*cap(c.bytes)+padded+64)
	}
	start := len(c.bytes)
	c.bytes = c.bytes[:start+padded]
	return c.bytes[start : start+size]
}

// bindValue binds a number, a vector or a struct that is passed by value.
func (c *call) bindValue(i int, t reflect.Type) error {
	a, p := &c.args[i], &c.sig.Params[i]
	f := c.form(i, t, a.wrap&convert != 0)
	if f.err != nil {
		return c.mismatch(i, f)
	}
	value := c.reserve(p.Type.Size)
	c.values[i].Bytes = value
	var err error
	if f.codec == nil {
		err = layout.Scalar(unsafe.Pointer(&value[0]), f.to, address(a.value), f.from)
	} else {
		view := layout.Flat(address(a.value), 1, f.codec.HostSize)
		err = f.codec.Pack(value, &view, 0)
	}
	if err != nil {
		return c.wrong(i, "%w; pass a value that %s holds, or widen the parameter", err, p.TypeName)
	}
	return nil
}

func (c *call) bindLocal(i int) error {
	n, size := c.args[i].local, max(c.sig.Params[i].Type.Elem.Size, 1)
	if n < 1 {
		return c.wrong(i, "it needs at least one element")
	}
	used := c.localMemory
	for _, v := range c.values[:i] {
		used += v.Local
	}
	if free := int(c.info.LocalMemory) - used; n > free/size {
		return c.wrong(i, "%s has %d bytes of local memory and %d are taken, so pass at most %d elements", c.info.Name, c.info.LocalMemory, used, max(free, 0)/size)
	}
	c.values[i].Local = n * size
	return nil
}
