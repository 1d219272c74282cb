package cl

import "unsafe"

// memKernelReadAndWrite asks for the formats that one kernel may both read and write.
const memKernelReadAndWrite = 1 << 12

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                            uint32
	width, height, depth            uintptr
	arraySize, rowPitch, slicePitch uintptr
	mipLevels, samples              uint32
	buffer                          uintptr
}

// An ImageShape is what OpenCL 1.2 makes an image of. Kind is a cl_mem_object_type, and unused sizes are 0.
type ImageShape struct {
	Kind                         uint32
	Width, Height, Depth, Layers int
	Buffer                       Mem
}

// NewImageOf makes an image with OpenCL 1.2's function. Unlike NewImage, it takes every kind, and a depth of 1.
func (c Context) NewImageOf(format ImageFormat, s ImageShape) (Mem, error) {
	f := newFrame()
	defer f.free()
	desc := imageDesc{kind: s.Kind, width: uintptr(s.Width), height: uintptr(s.Height), depth: uintptr(s.Depth), arraySize: uintptr(s.Layers), buffer: uintptr(s.Buffer)}
	flags := uintptr(MemReadWrite)
	if s.Buffer != 0 { // it inherits them
		flags = 0
	}
	return create[Mem](f, FnCreateImage, uintptr(c), flags, f.ptr(unsafe.Pointer(&format)), f.ptr(unsafe.Pointer(&desc)), 0, f.statusPtr())
}

// ReadWriteImageFormats lists the formats of read_write images of a cl_mem_object_type. It needs OpenCL 2.0.
func (c Context) ReadWriteImageFormats(kind uint32) ([]ImageFormat, error) {
	return list[ImageFormat](FnGetSupportedImageFormats, uintptr(c), memKernelReadAndWrite, uintptr(kind))
}
