package plan

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
)

// bindPointer binds a slice, a pointer, a matrix or a buffer.
func (p *Plan) bindPointer(a *Argument) error {
	v := reflect.ValueOf(a.value)
	if v.Kind() == reflect.Slice && isPlainSlice(v.Type()) {
		return p.bindHost(a, v, a.locateSlice(v), true)
	}
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return p.Refuse(a, "it is nil; %s", p.suggestForNil(a))
	}
	r, err := p.Device.Memory.Resident(a.value)
	if err != nil {
		return p.Refuse(a, "%w", err)
	}
	if r != nil {
		return p.bindBuffer(a, r)
	}
	switch known := a.value.(type) {
	case HostBytes:
		return p.bindHostBytes(a, known)
	case ResidentBytes:
		return p.bindResidentBytes(a, known)
	}
	return p.bindOtherHost(a, v)
}

// isPlainSlice reports whether a slice type is sure to be nothing but its elements. One with a method may be a matrix.
func isPlainSlice(t reflect.Type) bool {
	elem := t.Elem().Kind()
	return t.NumMethod() == 0 && elem != reflect.Slice && elem != reflect.Pointer && elem != reflect.Interface
}

// bindOtherHost binds host memory that isn't a plain slice.
func (p *Plan) bindOtherHost(a *Argument, v reflect.Value) error {
	elem, err := a.locateMatrix()
	switch {
	case err != nil:
		return p.Refuse(a, "%w", err)
	case a.IsMatrix:
		return p.bindHost(a, v, elem, !a.IsOpaque())
	case pixels.IsPictures(v.Type()):
		return p.bindPicture(a)
	case IsRows(v.Type()):
		if err := a.locateRows(v); err != nil {
			return p.Refuse(a, "%w", err)
		}
		return p.bindHost(a, v, v.Type().Elem().Elem(), true)
	case v.Kind() == reflect.Slice:
		return p.bindHost(a, v, a.locateSlice(v), true)
	case v.Kind() == reflect.Pointer:
		return p.bindHost(a, v, a.locate(v.UnsafePointer(), 1, v.Type().Elem()), true)
	case v.Kind() == reflect.Array, v.Kind() == reflect.Struct:
		// Its address is used only once its type is known to hold no pointer.
		return p.bindHost(a, v, a.locate(address(a.value), 1, v.Type()), false)
	}
	if pointer := reflect.New(v.Type()).Interface(); p.binds(a, Arg{value: pointer, wrap: a.wrap}) {
		return p.Refuse(a, "%s, or a pointer to one value", p.suggest(a.Param))
	}
	return p.wrongKind(a)
}

// locate sets a.Host to n elements in a row, and returns their type.
func (a *Argument) locate(first unsafe.Pointer, n int, elem reflect.Type) reflect.Type {
	a.Host = layout.Flat(first, n, int(elem.Size()))
	return elem
}

func (a *Argument) locateSlice(v reflect.Value) reflect.Type {
	return a.locate(v.UnsafePointer(), v.Len(), v.Type().Elem())
}

// bindHost binds v, whose elements of type elem a.Host has located.
func (p *Plan) bindHost(a *Argument, v reflect.Value, elem reflect.Type, receivesResults bool) error {
	f := p.form(a.Index, elem, a.has(Convert))
	if f.err != nil && elem.Kind() == reflect.Array && v.Kind() != reflect.Slice {
		// An array that isn't one of the kernel's elements is a row of them.
		inner := p.form(a.Index, elem.Elem(), f.convert)
		if inner.err == nil || elem.Elem().Kind() == reflect.Struct {
			f = inner
			a.locate(a.Host.Ptr, elem.Len(), elem.Elem())
		}
	}
	if f.err != nil {
		return p.mismatch(a, f)
	}
	if IsRows(v.Type()) && a.Rows > 0 && a.Host.Len()/a.Rows*f.parts%f.per != 0 {
		return p.Refuse(a, "a row's length %d is not a multiple of %d; %s", a.Host.Len()/a.Rows, f.per, p.suggest(a.Param))
	}
	if f.parts > 1 {
		a.goLen = a.Host.Len()
		if v.Kind() != reflect.Slice && f.typ == elem && elem.Kind() == reflect.Array {
			a.goLen = elem.Len()
		}
		var ok bool
		if a.Host, ok = a.Host.Split(f.parts); !ok { // a transpose of complex numbers
			return p.wrongKind(a)
		}
	}
	if err := p.takeHost(a, f.codec, a.Param.Const, receivesResults); err != nil {
		return err
	}
	return p.measure(a, a.Host.Len(), f)
}

func (p *Plan) bindHostBytes(a *Argument, known HostBytes) error {
	a.Host = layout.FlatBytes(known.Data)
	a.Count = known.Count
	return p.takeHost(a, bytesCodec, a.Param.Const, true)
}

// takeHost makes a the host array that a.Host has located.
func (p *Plan) takeHost(a *Argument, codec *layout.Codec, declaredReadOnly, receivesResults bool) error {
	a.Kind, a.Codec = HostArray, codec
	a.Size = a.Host.Len() * codec.DeviceSize
	p.HostArrays = true
	if err := p.settleDirection(a, declaredReadOnly); err != nil {
		return err
	}
	if a.getsResults() && !receivesResults {
		return p.Refuse(a, "it can't receive results; %s", strings.Join(append(p.changes(a), p.suggest(a.Param)), ", or "))
	}
	p.mayNotFit = p.mayNotFit || a.Stores && codec.Narrows
	return nil
}

func (p *Plan) bindBuffer(a *Argument, r Resident) error {
	if err := p.takeResident(a, r); err != nil {
		return err
	}
	if a.Image != nil {
		return p.wrongKind(a)
	}
	f := p.form(a.Index, a.memory.Elem, false)
	if f.err != nil && p.form(a.Index, a.memory.Elem, true).err == nil {
		return p.Refuse(a, "a buffer isn't converted on its way; %s", p.suggestConverted(a))
	}
	if f.err != nil {
		return p.mismatch(a, f)
	}
	if !f.codec.Same {
		return p.Refuse(a, "a buffer holds Go's layout, whose %d bytes differ from the kernel's %d; %s",
			f.codec.HostSize, f.codec.DeviceSize, strings.Join(f.codec.Advice, ", and "))
	}
	if err := p.settleDirection(a, a.Param.Const); err != nil {
		return err
	}
	if a.memory.ReadOnly && a.Stores && a.Changes {
		return p.Refuse(a, "it was created with CL_MEM_READ_ONLY; wrap it in ocl.In")
	}
	if err := p.checkWriteOnly(a); err != nil {
		return err
	}
	if f.parts > 1 {
		a.goLen = a.Size / f.codec.HostSize / f.parts
	}
	return p.measure(a, a.Size/f.codec.HostSize, f)
}

// suggestConverted says what to pass for a buffer of other numbers than the kernel's.
func (p *Plan) suggestConverted(a *Argument) string {
	name := layout.ResidentName(a.Param.Type.Elem)
	if _, isMatrix := a.value.(interface{ Dims() (int, int) }); isMatrix && (name == "float32" || name == "float64") {
		return fmt.Sprintf("pass a linalg.Matrix[%[1]s], which linalg.Upload[%[1]s] makes", name)
	}
	if layout.GoNum(a.memory.Elem).IsNumber() && layout.DeviceNum(a.Param.Type.Elem).IsNumber() {
		return fmt.Sprintf("pass a *buffers.Buffer[%[1]s], which buffers.FromConverted[%[1]s] makes of a slice", name)
	}
	return p.suggest(a.Param)
}

func (p *Plan) bindResidentBytes(a *Argument, known ResidentBytes) error {
	r, err := p.Device.Memory.Resident(known.Buffer)
	if err != nil {
		return p.Refuse(a, "%w", err)
	}
	a.Count = known.Count
	return p.takeResident(a, r)
}

// takeResident makes a the buffer or image r.
func (p *Plan) takeResident(a *Argument, r Resident) error {
	d := &a.memory
	r.Describe(d)
	switch {
	case p.caller == Cluster:
		return p.Refuse(a, "a launch over several devices takes no buffers; pass a slice or a matrix")
	case d.Device != p.Device.Info:
		return p.Refuse(a, "it is on another device (%s) than the kernel (%s); copy it there with CopyFrom", d.Device.Name, p.Device.Info.Name)
	}
	a.Kind, a.Resident = ResidentArray, r
	a.Size, a.Image = d.Size, d.Image
	if d.Part != nil {
		a.Size = d.Part.Len() * d.Part.Size
	}
	return nil
}

// settleDirection sets a.Stores and a.Changes.
func (p *Plan) settleDirection(a *Argument, declaredReadOnly bool) error {
	if declaredReadOnly && a.has(Out) {
		return p.wrongForm(a, errors.New("the kernel only reads it"))
	}
	param := a.Param
	cannotWrite := param.Space == sig.Constant || param.Access == sig.ReadOnly
	a.Stores = !declaredReadOnly && !a.has(In)
	a.Changes = !cannotWrite && !param.Use.ReadOnly && !param.Use.Unused
	return nil
}

// measure counts the kernel's elements in n of Go's, and checks them against the device's limits.
func (p *Plan) measure(a *Argument, n int, f *form) error {
	a.Count = n
	if f.per > 1 {
		if n%f.per != 0 {
			return p.Refuse(a, "its length %d is not a multiple of %d; %s", n, f.per, p.suggest(a.Param))
		}
		a.Count = n / f.per
	}
	info, size := p.Device.Info, int64(n)*int64(f.codec.DeviceSize)
	switch {
	case a.has(split): // only its parts must fit
		return nil
	case size > info.MaxBuffer && p.caller == Cluster: // another launch may run in chunks
		return p.Refuse(a, "its %d bytes are more than the largest buffer of %s, %d; work on a part at a time, as ocl/cluster does", size, info.Name, info.MaxBuffer)
	case a.Param.Space == sig.Constant && size > info.ConstantMemory:
		return p.Refuse(a, "its %d bytes are more than the constant memory of %s, %d; declare it __global const", size, info.Name, info.ConstantMemory)
	}
	return nil
}
