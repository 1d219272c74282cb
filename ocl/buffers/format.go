package buffers

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/device"
)

// A Format is the layout of an image's pixels.
type Format struct {
	Order ChannelOrder
	Type  ChannelType
}

// ChannelOrder is a cl_channel_order.
type ChannelOrder uint32

// The channel orders.
const (
	R         ChannelOrder = 0x10B0
	A         ChannelOrder = 0x10B1
	RG        ChannelOrder = 0x10B2
	RA        ChannelOrder = 0x10B3
	RGBA      ChannelOrder = 0x10B5
	BGRA      ChannelOrder = 0x10B6
	ARGB      ChannelOrder = 0x10B7
	Intensity ChannelOrder = 0x10B8
	Luminance ChannelOrder = 0x10B9
)

// ChannelType is a cl_channel_type.
type ChannelType uint32

// The channel types. Kernels use the signed ones through read_imagei and
// write_imagei, the unsigned ones through read_imageui and write_imageui, and
// the rest through read_imagef and write_imagef.
const (
	SnormInt8     ChannelType = 0x10D0
	SnormInt16    ChannelType = 0x10D1
	UnormInt8     ChannelType = 0x10D2
	UnormInt16    ChannelType = 0x10D3
	SignedInt8    ChannelType = 0x10D7
	SignedInt16   ChannelType = 0x10D8
	SignedInt32   ChannelType = 0x10D9
	UnsignedInt8  ChannelType = 0x10DA
	UnsignedInt16 ChannelType = 0x10DB
	UnsignedInt32 ChannelType = 0x10DC
	HalfFloat     ChannelType = 0x10DD
	Float         ChannelType = 0x10DE
)

func (f Format) raw() pixels.Code {
	return pixels.Code{Order: uint32(f.Order), Type: uint32(f.Type)}
}

func formatOf(f pixels.Code) Format { return Format{ChannelOrder(f.Order), ChannelType(f.Type)} }

// String returns a name such as "RGBA UnormInt8".
func (f Format) String() string {
	if known, ok := pixels.Lookup(f.raw()); ok {
		return known.Name
	}
	return fmt.Sprintf("Format{%#x, %#x}", uint32(f.Order), uint32(f.Type))
}

// ImageFormats lists the formats that dev has for images of 1, 2 or 3 dimensions.
func ImageFormats(dev *device.Device, dims int) ([]Format, error) {
	kind := pixels.KindFor(dims, false)
	if kind == 0 {
		return nil, fmt.Errorf("ocl: an image has 1, 2 or 3 dimensions, not %d", dims)
	}
	d, err := (*rt.Handle)(dev).Acquire()
	if err != nil {
		return nil, fail("image formats", err)
	}
	defer d.Release()
	all, err := d.Context.ImageFormats(uint32(kind))
	var formats []Format
	for _, f := range all {
		if _, ok := pixels.Lookup(pixels.Code(f)); ok {
			formats = append(formats, formatOf(pixels.Code(f)))
		}
	}
	return formats, fail("image formats", err)
}

// A Sampler stands where a kernel takes a sampler_t. The zero value reads the
// nearest pixel by its index, and clamps to the edge.
type Sampler struct {
	// Normalized makes coordinates run from 0 to 1.
	Normalized bool
	// Linear interpolates between pixels.
	Linear  bool
	Address Addressing
}

// Addressing says what lies outside an image.
type Addressing int

// The addressing modes. Repeat and MirroredRepeat need normalized coordinates.
const (
	ClampToEdge Addressing = iota
	ClampToBorder
	Repeat
	MirroredRepeat
)
