// Package pixels sees Go's images and slices as OpenCL images. It needs no device.
package pixels

import (
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// The values of cl_channel_order that Go's types map to by themselves.
const (
	orderR, orderRG, orderRGBA = 0x10B0, 0x10B2, 0x10B5
)

// naturalOrders gives those orders by their number of channels.
var naturalOrders = map[int]uint32{1: orderR, 2: orderRG, 4: orderRGBA}

var orders = map[uint32]struct {
	name     string
	channels int
}{
	orderR: {"R", 1}, 0x10B1: {"A", 1}, orderRG: {"RG", 2}, 0x10B3: {"RA", 2}, orderRGBA: {"RGBA", 4},
	0x10B6: {"BGRA", 4}, 0x10B7: {"ARGB", 4}, 0x10B8: {"Intensity", 1}, 0x10B9: {"Luminance", 1},
}

// channelTypes is in order of preference. texel is the suffix of the read_image
// and write_image functions that are defined for the type.
var channelTypes = []struct {
	code  uint32
	name  string
	num   layout.Num
	texel string
}{
	{0x10D2, "UnormInt8", layout.Num{Kind: sig.Uint, Size: 1}, "f"},
	{0x10D3, "UnormInt16", layout.Num{Kind: sig.Uint, Size: 2}, "f"},
	{0x10D7, "SignedInt8", layout.Num{Kind: sig.Int, Size: 1}, "i"},
	{0x10D8, "SignedInt16", layout.Num{Kind: sig.Int, Size: 2}, "i"},
	{0x10D9, "SignedInt32", layout.Num{Kind: sig.Int, Size: 4}, "i"},
	{0x10D0, "SnormInt8", layout.Num{Kind: sig.Int, Size: 1}, "f"},
	{0x10D1, "SnormInt16", layout.Num{Kind: sig.Int, Size: 2}, "f"},
	{0x10DA, "UnsignedInt8", layout.Num{Kind: sig.Uint, Size: 1}, "ui"},
	{0x10DB, "UnsignedInt16", layout.Num{Kind: sig.Uint, Size: 2}, "ui"},
	{0x10DC, "UnsignedInt32", layout.Num{Kind: sig.Uint, Size: 4}, "ui"},
	{0x10DD, "HalfFloat", layout.Num{Kind: sig.Float, Size: 2}, "f"},
	{0x10DE, "Float", layout.Num{Kind: sig.Float, Size: 4}, "f"},
}

// Code is a cl_image_format.
type Code struct{ Order, Type uint32 }

// GivesFloats reports whether read_imagef and write_imagef are the functions for the format.
func (c Code) GivesFloats() bool {
	for i := range channelTypes {
		if t := &channelTypes[i]; t.code == c.Type {
			return t.texel == "f"
		}
	}
	return false
}

// A Kind is a cl_mem_object_type of an image.
type Kind uint32

// The kinds.
const (
	Image2D Kind = 0x10F1 + iota
	Image3D
	Array2D
	Image1D
	Array1D
	Buffer1D
)

var kinds = map[Kind]struct {
	name string
	dims int
}{
	Image1D: {"image1d_t", 1}, Buffer1D: {"image1d_buffer_t", 1}, Array1D: {"image1d_array_t", 2},
	Image2D: {"image2d_t", 2}, Array2D: {"image2d_array_t", 3}, Image3D: {"image3d_t", 3},
}

// KindOf returns the kind that OpenCL C has a name for, or 0 if there is none.
func KindOf(name string) Kind {
	for kind, k := range kinds {
		if k.name == name {
			return kind
		}
	}
	return 0
}

// KindFor returns the kind of image, or of array, whose size has this many numbers. It returns 0 if there is none.
func KindFor(dims int, isArray bool) Kind {
	if isArray {
		return map[int]Kind{2: Array1D, 3: Array2D}[dims]
	}
	return map[int]Kind{1: Image1D, 2: Image2D, 3: Image3D}[dims]
}

func (k Kind) String() string { return kinds[k].name }

// Dims returns how many numbers the size has.
func (k Kind) Dims() int { return kinds[k].dims }

// IsArray reports whether the size's last number counts layers.
func (k Kind) IsArray() bool { return k == Array1D || k == Array2D }

// Image describes an image on a device.
type Image struct {
	Format Code
	Kind   Kind
	Dims   int    // the layers of an array are one
	Size   [3]int // 1 in an unused dimension
	Pixel  int    // bytes
	Name   string // of the format
}

// Bytes returns the size of the packed pixels.
func (i *Image) Bytes() int { return i.Size[0] * i.Size[1] * i.Size[2] * i.Pixel }

// Format is an image format with what follows from it.
type Format struct {
	Code
	Name     string
	Channels int
	Num      layout.Num
	Texel    string
}

// Lookup describes f, if it is one that oclrun handles.
func Lookup(f Code) (Format, bool) {
	if order, ok := orders[f.Order]; ok {
		for _, t := range channelTypes {
			if t.code == f.Type {
				return Format{f, order.name + " " + t.name, order.channels, t.num, t.texel}, true
			}
		}
	}
	return Format{}, false
}

// Describe returns the image of the given format, kind and size, which has the kind's Dims.
func (f Format) Describe(kind Kind, size []int) *Image {
	i := &Image{Format: f.Code, Kind: kind, Dims: len(size), Size: [3]int{1, 1, 1}, Pixel: f.Channels * f.Num.Size, Name: f.Name}
	copy(i.Size[:], size)
	return i
}
