package cl

import "unsafe"

// Flags of memory objects.
const (
	MemReadWrite    = 1 << 0
	MemWriteOnly    = 1 << 1
	MemReadOnly     = 1 << 2
	MemUseHostPtr   = 1 << 3
	MemAllocHostPtr = 1 << 4

	// These need OpenCL 1.2.
	MemHostReadOnly = 1 << 8
	MemHostNoAccess = 1 << 9
)

// Properties of memory objects.
const (
	MemType       Param = 0x1100
	MemFlags      Param = 0x1101
	MemSize       Param = 0x1102
	MemReferences Param = 0x1105
	MemContext    Param = 0x1106
	MemParent     Param = 0x1107
	MemOffset     Param = 0x1108
)

// ObjectBuffer is the MemType of a buffer.
const ObjectBuffer = 0x10F0

// NewBuffer makes a buffer. With MemUseHostPtr, host must stay pinned while the buffer is in use.
func (c Context) NewBuffer(flags uintptr, size int, host unsafe.Pointer) (Mem, error) {
	f := newFrame()
	defer f.free()
	return create[Mem](f, FnCreateBuffer, uintptr(c), flags, uintptr(size), f.ptr(host), f.statusPtr())
}

// Sub makes a sub-buffer. m must not be one itself.
func (m Mem) Sub(offset, size int) (Mem, error) {
	const region = 0x1220
	f := newFrame()
	defer f.free()
	return create[Mem](f, FnCreateSubBuffer, uintptr(m), 0, region, f.triple(0, [3]int{offset, size}), f.statusPtr())
}

// Number returns a property that is a handle, an integer or a bit field.
func (m Mem) Number(param Param) (uint64, error) {
	size := uintptr(8)
	if param == MemType || param == MemReferences {
		size = 4
	}
	return number(FnGetMemObjectInfo, size, uintptr(m), uintptr(param))
}

// Retain adds a reference.
func (m Mem) Retain() error { return retain(FnRetainMemObject, m) }

// Release gives up a reference. The memory stays until queued commands are done with it.
func (m Mem) Release() { release(FnReleaseMemObject, m) }

// ImageFormat is cl_image_format.
type ImageFormat struct{ Order, Type uint32 }

// NewImage makes an image of two or three dimensions. It uses OpenCL 1.0's
// functions, which later versions keep.
func (c Context) NewImage(format ImageFormat, dims int, size [3]int) (Mem, error) {
	f := newFrame()
	defer f.free()
	p, w, h := f.ptr(unsafe.Pointer(&format)), uintptr(size[0]), uintptr(size[1])
	if dims == 2 {
		return create[Mem](f, FnCreateImage2D, uintptr(c), MemReadWrite, p, w, h, 0, 0, f.statusPtr())
	}
	return create[Mem](f, FnCreateImage3D, uintptr(c), MemReadWrite, p, w, h, uintptr(size[2]), 0, 0, 0, f.statusPtr())
}

// ImageFormats lists the formats of images of a cl_mem_object_type.
func (c Context) ImageFormats(kind uint32) ([]ImageFormat, error) {
	return list[ImageFormat](FnGetSupportedImageFormats, uintptr(c), MemReadWrite, uintptr(kind))
}

// NewSampler makes a sampler from a cl_addressing_mode and a cl_filter_mode.
func (c Context) NewSampler(normalized bool, addressing, filter uintptr) (Sampler, error) {
	f := newFrame()
	defer f.free()
	return create[Sampler](f, FnCreateSampler, uintptr(c), flag(normalized), addressing, filter, f.statusPtr())
}

// Release gives up a reference.
func (s Sampler) Release() { release(FnReleaseSampler, s) }
