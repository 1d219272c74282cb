package pixels

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/matrix"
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
	// Gather, if set, says that only methods give the pixels, so View has no address. It copies them to memory of that
	// size, and panics if those methods do.
	Gather func([]byte)

	draw     func([]byte) // Gather for any picture
	channels int
	num      layout.Num
	format   Code // if the user chose one
}

// Of returns v's pixels. With convert, numbers of 64 bits become those of 32.
func Of(v any, convert bool) (Host, error) {
	r := reflect.ValueOf(v)
	if v == nil || r.Kind() == reflect.Pointer && r.IsNil() {
		return Host{}, errors.New("the image is nil")
	}
	switch v := v.(type) {
	case interface{ slice() Slice }:
		return v.slice().host(convert)
	case mat.Matrix:
		return ofMatrix(v, matrix.Unwrap, convert)
	case mat.CMatrix:
		return ofMatrix(v, matrix.UnwrapComplex, convert)
	}
	if IsPictures(r.Type()) {
		return pictures(r)
	}
	return Host{}, ErrNoPixels
}

// ErrNoPixels says that a value is nothing like an image.
var ErrNoPixels = errors.New("pass an image.Image, or buffers.Pixels(slice, width, height)")

func ofMatrix[M matrix.Reader[T], T matrix.Number](m M, unwrap func(M) matrix.Storage[T], convert bool) (h Host, err error) {
	defer matrix.Recover(&err, "the matrix")
	rows, cols := m.Dims()
	if rows < 1 || cols < 1 || cols > maxPixels/rows {
		return h, fmt.Errorf("a matrix of %d×%d can't be an image", rows, cols)
	}
	size := int(unsafe.Sizeof(*new(T)))
	h = Host{Size: []int{cols, rows}, View: layout.Flat(nil, rows*cols, size)}
	if stored := unwrap(m); stored.Kind == matrix.Plain {
		h.View = stored.View()
	} else {
		h.Gather = func(data []byte) { matrix.Gather(unsafe.Slice((*T)(unsafe.Pointer(&data[0])), rows*cols), m, cols) }
	}
	return h.holding(size/8, reflect.TypeFor[float64](), convert), nil
}

// NumbersIn returns the type of the numbers that an element of t is made of, and how many there are.
func NumbersIn(t reflect.Type) (number reflect.Type, n int) {
	if elem, n := layout.Components(t); n > 0 {
		number, each := NumbersIn(elem)
		return number, n * each
	}
	return t, 1
}

func (s Slice) host(convert bool) (Host, error) {
	if !s.data.IsValid() {
		return Host{}, errors.New("the pixels are empty; make them with buffers.Pixels")
	}
	number, each := NumbersIn(s.data.Type().Elem())
	numbers := each * s.data.Len()
	channels := numbersPerPixel(numbers, s.size)
	if !layout.GoNum(number).IsNumber() || naturalOrders[channels] == 0 {
		return Host{}, fmt.Errorf("%d elements of %v are not %v pixels of 1, 2 or 4 numbers", s.data.Len(), s.data.Type().Elem(), s.size)
	}
	h := Host{View: layout.Flat(s.data.UnsafePointer(), numbers/channels, channels*int(number.Size())), Size: s.size, format: s.format}
	return h.holding(channels, number, convert), nil
}

// OfBuffer returns the pixels that n elements of t are, with no address.
func OfBuffer(t reflect.Type, n int) (Host, error) {
	number, channels := NumbersIn(t)
	if !layout.GoNum(number).IsNumber() || naturalOrders[channels] == 0 {
		return Host{}, fmt.Errorf("a pixel is 1, 2 or 4 numbers, and %v isn't", t)
	}
	return Host{Size: []int{n}}.holding(channels, number, false), nil
}

// narrower gives the type that a number of 64 bits is converted to.
var narrower = map[sig.Kind]reflect.Type{sig.Float: reflect.TypeFor[float32](), sig.Int: reflect.TypeFor[int32](), sig.Uint: reflect.TypeFor[uint32]()}

// holding completes h for pixels of some numbers.
func (h Host) holding(channels int, number reflect.Type, convert bool) Host {
	h.channels, h.num = channels, layout.GoNum(number)
	h.Codec = layout.Raw(channels * h.num.Size)
	if convert && h.num.Size == 8 {
		to := narrower[h.num.Kind]
		h.Codec, _ = layout.Conversion(reflect.ArrayOf(channels, number), reflect.ArrayOf(channels, to)) // numbers of one kind convert
		h.num = layout.GoNum(to)
	}
	return h
}

// NeedsConversion reports whether the numbers are too wide for any image.
func (h Host) NeedsConversion() bool { return h.num.Size == 8 }

// Pixel returns the Go type of one of a picture's pixels.
func (h Host) Pixel() reflect.Type {
	number := reflect.TypeFor[uint8]()
	if h.num.Size == 2 {
		number = reflect.TypeFor[uint16]()
	}
	if h.channels == 1 {
		return number
	}
	return reflect.ArrayOf(h.channels, number)
}

// Gathered returns h with its pixels in memory.
func (h Host) Gathered() (_ Host, err error) {
	if h.Gather != nil {
		defer matrix.Recover(&err, "the image")
		size := h.View.Len() * h.View.Size
		h.View.Ptr = layout.NewAligned(size, 16)
		h.Gather(layout.Bytes(h.View.Ptr, size))
	}
	return h, nil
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
