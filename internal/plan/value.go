package plan

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/oclrun/oclrun/internal/layout"
)

// bindValue binds a number, a vector or a struct that is passed by value.
func (p *Plan) bindValue(a *Argument) error {
	f := p.form(a.Index, reflect.TypeOf(a.value), a.has(Convert))
	if f.err != nil {
		return p.mismatch(a, f)
	}
	a.Kind = ByValue
	if a.Bytes == nil {
		a.Bytes = p.valueMemory(a)
	}
	var err error
	if f.codec == nil {
		err = f.numbers.Store(a.Bytes, address(a.value), a.has(Convert))
	} else {
		view := layout.Flat(address(a.value), 1, f.codec.HostSize)
		err = f.codec.Pack(a.Bytes, &view, 0)
	}
	if err != nil {
		return p.Refuse(a, "%w; pass a value that %s holds, or %s", err, a.Param.TypeName, strings.Join(append(p.changes(a), "widen the parameter"), ", or "))
	}
	return nil
}

// valueMemory returns the memory for a's bytes, which is the same in every call that p plans.
func (p *Plan) valueMemory(a *Argument) []byte {
	if p.values[a.Index] == nil {
		size := a.Param.Type.Size
		words := make([]uint64, (size+7)/8) // aligned for any number
		p.values[a.Index] = layout.Bytes(unsafe.Pointer(&words[0]), size)
	}
	return p.values[a.Index]
}
