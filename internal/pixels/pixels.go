// Package pixels sees Go's images and slices as OpenCL images. It needs no device.
package pixels

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"unsafe"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// The values of cl_channel_order that Go's types map to by themselves.
const (
	orderR, orderRG, orderRGBA = 0x10B0, 0x10B2, 0x10B5
)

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

// Image describes an image on a device.
type Image struct {
	Format Code
	Dims   int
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

// Describe returns the image of the given format and size.
func (f Format) Describe(size []int) (*Image, error) {
	if len(size) != 2 && len(size) != 3 {
		return nil, fmt.Errorf("an image's size is two or three numbers, not %v", size)
	}
	i := &Image{Format: f.Code, Dims: len(size), Size: [3]int{1, 1, 1}, Pixel: f.Channels * f.Num.Size, Name: f.Name}
	copy(i.Size[:], size)
	return i, nil
}

// Slice is a slice that stands for an image.
type Slice struct {
	data   reflect.Value
	size   []int
	format Code
}

// NewSlice pairs data with a size, and with a format unless that is zero.
func NewSlice(data reflect.Value, size []int, format Code) Slice {
	return Slice{data, size, format}
}

// With returns s with another format.
func With(s Slice, format Code) Slice { return Slice{s.data, s.size, format} }

func (s Slice) slice() Slice { return s }

// Host is pixels in the host's memory.
type Host struct {
	View  layout.View
	Codec *layout.Codec
	Size  []int

	channels int
	num      layout.Num
	format   Code // if the user chose one
}

// Of returns v's pixels.
func Of(v any) (Host, error) {
	if r := reflect.ValueOf(v); r.Kind() == reflect.Pointer && r.IsNil() {
		return Host{}, errors.New("the image is nil")
	}
	switch v := v.(type) {
	case *image.Gray:
		return picture(v.Pix, v.Stride, v.Rect, 1, 1)
	case *image.Gray16:
		return picture(v.Pix, v.Stride, v.Rect, 1, 2)
	case *image.RGBA:
		return picture(v.Pix, v.Stride, v.Rect, 4, 1)
	case *image.NRGBA:
		return picture(v.Pix, v.Stride, v.Rect, 4, 1)
	case interface{ slice() Slice }:
		return v.slice().host()
	}
	return Host{}, errors.New("pass a *image.Gray, Gray16, RGBA or NRGBA, or buffers.Pixels(slice, width, height)")
}

func picture(pix []byte, stride int, r image.Rectangle, channels, size int) (Host, error) {
	w, h, pixel := r.Dx(), r.Dy(), channels*size
	if w < 1 || h < 1 || stride < w*pixel || len(pix) < (h-1)*stride+w*pixel {
		return Host{}, fmt.Errorf("the image is empty, or its pixels don't fill its bounds %v", r)
	}
	host := Host{
		View: layout.Strided(unsafe.Pointer(&pix[0]), h, w, stride, pixel, pixel), Codec: layout.Raw(pixel),
		Size: []int{w, h}, channels: channels, num: layout.Num{Kind: sig.Uint, Size: size},
	}
	if size == 2 {
		host.Codec = layout.BigEndian16
	}
	return host, nil
}

func (s Slice) host() (Host, error) {
	if !s.data.IsValid() {
		return Host{}, errors.New("the pixels are empty; make them with buffers.Pixels")
	}
	elem, numbers := s.data.Type().Elem(), s.data.Len()
	if elem.Kind() == reflect.Array {
		elem, numbers = elem.Elem(), numbers*elem.Len()
	}
	num, channels := layout.GoNum(elem), numbers
	for _, n := range s.size {
		if n < 1 || channels%n != 0 {
			channels = 0
			break
		}
		channels /= n
	}
	if num == (layout.Num{}) || channels != 1 && channels != 2 && channels != 4 {
		return Host{}, fmt.Errorf("%d elements of %v are not %v pixels of 1, 2 or 4 numbers", s.data.Len(), s.data.Type().Elem(), s.size)
	}
	pixel := channels * num.Size
	return Host{layout.Flat(s.data.UnsafePointer(), numbers/channels, pixel), layout.Raw(pixel), s.size, channels, num, s.format}, nil
}

// Format returns the format for h's pixels, preferring one that suits the
// given suffix of read_image.
func (h Host) Format(texel string) (Format, error) {
	if h.format != (Code{}) {
		f, ok := Lookup(h.format)
		if !ok {
			return f, fmt.Errorf("the format %#x is unknown", h.format)
		}
		return f, h.Suits(f)
	}
	order := [...]uint32{1: orderR, 2: orderRG, 4: orderRGBA}[h.channels]
	for _, want := range []string{texel, ""} {
		for _, t := range channelTypes {
			if t.num == h.num && (want == "" || t.texel == want) {
				f, _ := Lookup(Code{Order: order, Type: t.code})
				return f, nil
			}
		}
	}
	return Format{}, fmt.Errorf("no image format holds %v; use float32, or integers of up to 32 bits", h.num)
}

// Suits returns an error unless h's pixels can be those of an f.
func (h Host) Suits(f Format) error {
	if f.Channels != h.channels || f.Num != h.num {
		return fmt.Errorf("a pixel of %s is %d × %v, not %d × %v", f.Name, f.Channels, f.Num, h.channels, h.num)
	}
	return nil
}
