package pixels

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"reflect"
	"unsafe"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/matrix"
)

// A storage is one of the ways in which Go's images keep pixels that a device can use as they are.
type storage struct {
	channels, size int
	// over returns an image of this kind on some bytes.
	over func(pix []byte, stride int, r image.Rectangle) draw.Image
}

var (
	gray    = &storage{1, 1, func(p []byte, s int, r image.Rectangle) draw.Image { return &image.Gray{Pix: p, Stride: s, Rect: r} }}
	gray16  = &storage{1, 2, func(p []byte, s int, r image.Rectangle) draw.Image { return &image.Gray16{Pix: p, Stride: s, Rect: r} }}
	rgba    = &storage{4, 1, func(p []byte, s int, r image.Rectangle) draw.Image { return &image.RGBA{Pix: p, Stride: s, Rect: r} }}
	nrgba   = &storage{4, 1, func(p []byte, s int, r image.Rectangle) draw.Image { return &image.NRGBA{Pix: p, Stride: s, Rect: r} }}
	rgba64  = &storage{4, 2, func(p []byte, s int, r image.Rectangle) draw.Image { return &image.RGBA64{Pix: p, Stride: s, Rect: r} }}
	nrgba64 = &storage{4, 2, func(p []byte, s int, r image.Rectangle) draw.Image { return &image.NRGBA64{Pix: p, Stride: s, Rect: r} }}
)

// storageOf returns how img keeps its pixels, and where. If it has its own way, the result is the storage that holds
// its colours without loss, and ok is false.
func storageOf(img image.Image) (s *storage, pix []byte, stride int, ok bool) {
	switch v := img.(type) {
	case *image.Gray:
		return gray, v.Pix, v.Stride, true
	case *image.Gray16:
		return gray16, v.Pix, v.Stride, true
	case *image.RGBA:
		return rgba, v.Pix, v.Stride, true
	case *image.NRGBA:
		return nrgba, v.Pix, v.Stride, true
	case *image.RGBA64:
		return rgba64, v.Pix, v.Stride, true
	case *image.NRGBA64:
		return nrgba64, v.Pix, v.Stride, true
	}
	return storageFor(img.ColorModel()), nil, 0, false
}

func storageFor(model color.Model) *storage {
	if _, ok := model.(color.Palette); ok {
		return rgba
	}
	switch model {
	case color.GrayModel:
		return gray
	case color.Gray16Model:
		return gray16
	case color.NRGBAModel:
		return nrgba
	case color.NRGBA64Model:
		return nrgba64
	case color.RGBAModel, color.YCbCrModel, color.NYCbCrAModel, color.CMYKModel, color.AlphaModel:
		return rgba
	}
	return rgba64
}

// maxPixels bounds an image's pixels, so that its bytes can be counted. An image.Uniform has more.
const maxPixels = 1 << 40

var imageType = reflect.TypeFor[image.Image]()

// IsPictures reports whether t is one of Go's images, or a slice of them.
func IsPictures(t reflect.Type) bool {
	return t.Implements(imageType) || t.Kind() == reflect.Slice && t.Elem().Implements(imageType)
}

// pictures returns the pixels of an image, or of a slice of images as layers.
func pictures(v reflect.Value) (_ Host, err error) {
	defer matrix.Recover(&err, "the image")
	if img, ok := v.Interface().(image.Image); ok {
		return layers([]image.Image{img})
	}
	all := make([]image.Image, v.Len())
	for i := range all {
		img, _ := v.Index(i).Interface().(image.Image)
		if r := reflect.ValueOf(img); img == nil || r.Kind() == reflect.Pointer && r.IsNil() {
			return Host{}, fmt.Errorf("image %d is nil", i)
		}
		all[i] = img
	}
	if len(all) == 0 {
		return Host{}, errors.New("the slice has no image")
	}
	h, err := layers(all)
	h.Size = append(h.Size, len(all))
	return h, err
}

// layers returns the pixels of some images of one size and storage, one after the other.
func layers(all []image.Image) (Host, error) {
	s, _, _, _ := storageOf(all[0])
	size, pixel := all[0].Bounds().Size(), s.channels*s.size
	if size.X < 1 || size.Y < 1 || size.X > maxPixels/size.Y/len(all) {
		return Host{}, fmt.Errorf("the image is empty or endless: its bounds are %v", all[0].Bounds())
	}
	h := Host{Codec: layout.Raw(pixel), Size: []int{size.X, size.Y}, channels: s.channels, num: layout.Num{Kind: sig.Uint, Size: s.size}}
	h.draw = func(pix []byte) { drawLayers(pix, all, s) }
	if s.size == 2 {
		h.Codec = layout.BigEndian16(s.channels)
	}
	var rows []unsafe.Pointer
	for i, img := range all {
		own, pix, stride, stored := storageOf(img)
		switch {
		case img.Bounds().Size() != size:
			return Host{}, fmt.Errorf("image %d has the size %v, but image 0 has %v", i, img.Bounds().Size(), size)
		case own != s:
			return Host{}, fmt.Errorf("image %d, a %T, has other pixels than image 0, a %T; draw them into images of one type", i, img, all[0])
		case !stored:
		case stride < size.X*pixel || len(pix) < (size.Y-1)*stride+size.X*pixel:
			return Host{}, fmt.Errorf("the image's pixels don't fill its bounds %v", img.Bounds())
		case len(all) == 1:
			h.View = layout.Strided(unsafe.Pointer(&pix[0]), size.Y, size.X, stride, pixel, pixel)
			return h, nil
		default:
			for y := range size.Y {
				rows = append(rows, unsafe.Pointer(&pix[y*stride]))
			}
		}
	}
	var err error
	if h.View, err = layout.Scattered(rows, size.X, pixel); err != nil || len(rows) < len(all)*size.Y {
		h.View = layout.Flat(nil, len(all)*size.Y*size.X, pixel)
		h.Gather = h.draw
	}
	return h, nil
}

// InHostOrder returns a copy of a picture's pixels of 16 bits, with their bytes in the host's order.
func (h Host) InHostOrder() Host {
	h.View, h.Codec = layout.Flat(nil, h.View.Len(), h.View.Size), layout.Raw(h.View.Size)
	h.Gather = func(pix []byte) {
		h.draw(pix)
		for i := 0; i < len(pix); i += 2 {
			pix[i], pix[i+1] = pix[i+1], pix[i]
		}
	}
	return h
}

// MaskAsGray returns a mask as the gray image that has its memory, and any other value as it is.
func MaskAsGray(v any) any {
	switch mask := v.(type) {
	case *image.Alpha:
		return (*image.Gray)(mask)
	case *image.Alpha16:
		return (*image.Gray16)(mask)
	}
	return v
}

func drawLayers(pix []byte, all []image.Image, s *storage) {
	for i, img := range all {
		r, layer := img.Bounds(), len(pix)/len(all)
		if reflect.Indirect(reflect.ValueOf(img)).Type().PkgPath() != "image" {
			img = struct{ image.Image }{img} // or draw would prefer the RGBA64At of a type that it embeds to its own At
		}
		draw.Draw(s.over(pix[i*layer:][:layer], layer/r.Dy(), r), r, img, r.Min, draw.Src)
	}
}
