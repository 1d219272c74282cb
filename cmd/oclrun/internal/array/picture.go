package array

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // for image.Decode
	"image/png"
	"slices"
)

// maxPixels bounds a picture, whose file may be tiny whatever its size.
const maxPixels = 1 << 28

// FromPicture returns the pixels of a PNG or a JPEG, in the shape (height, width) if it is gray and otherwise
// (height, width, 4), which is RGBA that isn't premultiplied. The numbers have 8 bits, or 16 if the file's do.
func FromPicture(file []byte) (Array, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return Array{}, fmt.Errorf("it is no PNG or JPEG that can be read: %w", err)
	}
	a := Array{Num: Uint8, Shape: []int{config.Height, config.Width}}
	if _, ok := Count(a.Shape, maxPixels); !ok {
		return Array{}, fmt.Errorf("its %d×%d pixels are more than %d", config.Width, config.Height, maxPixels)
	}
	img, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return Array{}, fmt.Errorf("it is damaged or cut short: %w", err)
	}
	switch img.(type) {
	case *image.Gray16, *image.RGBA64, *image.NRGBA64:
		a.Num = Uint16
	}
	if _, isPaletted := img.(*image.Paletted); isPaletted || img.ColorModel() != color.GrayModel && img.ColorModel() != color.Gray16Model {
		a.Shape = append(a.Shape, 4)
	}
	n, _ := Count(a.Shape, 4*maxPixels)
	a.Data = NewBytes(n * a.Num.Size)
	canvas := a.picture()
	for y := range config.Height { // draw.Draw would go through premultiplied colours, which lose bits
		for x := range config.Width {
			canvas.Set(x, y, img.At(x, y))
		}
	}
	a.swapBytes()
	return a, nil
}

// picture returns an image with a's memory, whose numbers it takes to be big-endian.
func (a Array) picture() draw.Image {
	r, stride := image.Rect(0, 0, a.Shape[1], a.Shape[0]), len(a.Data)/max(a.Shape[0], 1)
	switch gray := len(a.Shape) == 2; {
	case gray && a.Num == Uint8:
		return &image.Gray{Pix: a.Data, Stride: stride, Rect: r}
	case gray:
		return &image.Gray16{Pix: a.Data, Stride: stride, Rect: r}
	case a.Num == Uint8:
		return &image.NRGBA{Pix: a.Data, Stride: stride, Rect: r}
	}
	return &image.NRGBA64{Pix: a.Data, Stride: stride, Rect: r}
}

func (a Array) swapBytes() {
	for i := 0; a.Num.Size > 1 && i < a.Len(); i++ {
		slices.Reverse(a.At(i))
	}
}

// ErrNoPicture says that an array's shape is not a picture's.
var ErrNoPicture = errors.New("a picture has the shape [height width] or [height width 4]")

// PNG returns a as a picture. It must have one of FromPicture's shapes, and numbers of 16 bits or whole ones from 0 to 255.
func (a Array) PNG() (_ []byte, err error) {
	if len(a.Shape) != 2 && (len(a.Shape) != 3 || a.Shape[2] != 4) {
		return nil, fmt.Errorf("%w, not %v", ErrNoPicture, a.Shape)
	}
	if a.Num != Uint16 {
		if a, err = a.As(Uint8); err != nil {
			return nil, fmt.Errorf("a picture holds whole numbers from 0 to 255, so write a .npy file: %w", err)
		}
	}
	a.Data = slices.Clone(a.Data)
	a.swapBytes()
	var file bytes.Buffer
	err = png.Encode(&file, a.picture())
	return file.Bytes(), err
}
