package cl

import "unsafe"

// memKernelReadAndWrite asks for the formats that one kernel may both read and write.
const memKernelReadAndWrite = 1 << 12

// The values of cl_mem_object_type for images.
const objectImage2D, objectImage3D = 0x10F1, 0x10F2

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                            uint32
	width, height, depth            uintptr
	arraySize, rowPitch, slicePitch uintptr
	mipLevels, samples              uint32
	buffer                          uintptr
}

// NewVolume makes an image of three dimensions with OpenCL 1.2's function. Unlike NewImage, it takes a depth of 1.
func (c Context) NewVolume(format ImageFormat, size [3]int) (Mem, error) {
	f := newFrame()
	defer f.free()
	desc := imageDesc{kind: objectImage3D, width: uintptr(size[0]), height: uintptr(size[1]), depth: uintptr(size[2])}
	return create[Mem](f, FnCreateImage, uintptr(c), MemReadWrite, f.ptr(unsafe.Pointer(&format)), f.ptr(unsafe.Pointer(&desc)), 0, f.statusPtr())
}

// ReadWriteImageFormats lists the formats of read_write images of two or three dimensions. It needs OpenCL 2.0.
func (c Context) ReadWriteImageFormats(dims int) ([]ImageFormat, error) {
	return list[ImageFormat](FnGetSupportedImageFormats, uintptr(c), memKernelReadAndWrite, uintptr(objectImage2D+dims-2))
}
