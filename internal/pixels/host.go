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

// SizeOfSlice returns v's size, if v is a Slice or embeds one.
func SizeOfSlice(v any) (size []int, ok bool) {
	if s, ok := v.(interface{ slice() Slice }); ok {
		return s.slice().size, true
	}
	return nil, false
}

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
	filled := stride >= w*pixel && len(pix) >= (h-1)*stride+w*pixel
	if w < 1 || h < 1 || !filled {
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
	num, channels := layout.GoNum(elem), numbersPerPixel(numbers, s.size)
	if !num.IsNumber() || naturalOrders[channels] == 0 {
		return Host{}, fmt.Errorf("%d elements of %v are not %v pixels of 1, 2 or 4 numbers", s.data.Len(), s.data.Type().Elem(), s.size)
	}
	pixel := channels * num.Size
	return Host{
		View: layout.Flat(s.data.UnsafePointer(), numbers/channels, pixel), Codec: layout.Raw(pixel),
		Size: s.size, channels: channels, num: num, format: s.format,
	}, nil
}

// numbersPerPixel returns 0 if the numbers don't share out evenly.
func numbersPerPixel(numbers int, size []int) int {
	for _, n := range size {
		if n < 1 || numbers%n != 0 {
			return 0
		}
		numbers /= n
	}
	return numbers
}

// AppendFormats appends the formats that h's pixels may have: the one that the user chose, or else all that
// hold their numbers, in order of preference. Integers of 8 and 16 bits have two, and other numbers one.
func (h Host) AppendFormats(formats []Format) ([]Format, error) {
	if h.format != (Code{}) {
		f, ok := Lookup(h.format)
		if !ok {
			return nil, fmt.Errorf("the format %#x is unknown", h.format)
		}
		return append(formats, f), h.Suits(f)
	}
	before := len(formats)
	for _, t := range channelTypes {
		if t.num == h.num {
			f, _ := Lookup(Code{Order: naturalOrders[h.channels], Type: t.code})
			formats = append(formats, f)
		}
	}
	if len(formats) == before {
		return nil, fmt.Errorf("no image format holds %v; use float32, or integers of up to 32 bits", h.num)
	}
	return formats, nil
}

// Suits returns an error unless h's pixels can be those of an f.
func (h Host) Suits(f Format) error {
	if f.Channels != h.channels || f.Num != h.num {
		return fmt.Errorf("a pixel of %s is %d × %v, not %d × %v", f.Name, f.Channels, f.Num, h.channels, h.num)
	}
	return nil
}
