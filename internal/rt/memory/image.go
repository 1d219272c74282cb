package memory

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pixels"
)

// CheckImage returns an error if the device can't hold such an image.
func (m *Manager) CheckImage(i *pixels.Image) error {
	if !m.dev.Info.Images {
		return fmt.Errorf("%s has no images: %w", m.dev.Info.Name, errors.ErrUnsupported)
	}
	limit, err := m.largest(i.Kind)
	if err != nil {
		return err
	}
	for dim, n := range i.Size {
		if n < 1 || n > limit[dim] {
			return fmt.Errorf("an image's size on %s must be from 1 to %v, not %v", m.dev.Info.Name, limit[:i.Dims], i.Size[:i.Dims])
		}
	}
	if isFlatVolume(i) {
		if err := m.dev.Need(cl.FnCreateImage, "a 3D image of depth 1"); err != nil {
			return fmt.Errorf("%w; use a 2D image, or a depth of 2", err)
		}
	}
	formats, err := m.dev.Context.ImageFormats(uint32(i.Kind))
	if err != nil {
		return err
	}
	if !slices.Contains(formats, cl.ImageFormat(i.Format)) {
		return fmt.Errorf("%s has no %s of %s; buffers.ImageFormats lists what it has: %w", m.dev.Info.Name, plural(i), i.Name, errors.ErrUnsupported)
	}
	return m.Fits(i.Bytes()/i.Pixel, i.Pixel)
}

// largest returns the largest size of a kind of image.
func (m *Manager) largest(kind pixels.Kind) (size [3]int, err error) {
	size = m.dev.Info.MaxImage2D
	switch kind {
	case pixels.Image2D:
		return size, nil
	case pixels.Image3D:
		return m.dev.Info.MaxImage3D, nil
	}
	if err := m.dev.Need(cl.FnCreateImage, "an "+kind.String()); err != nil || kind == pixels.Image1D {
		return size, err
	}
	question := cl.DeviceImageLayers
	if kind == pixels.Buffer1D {
		question = cl.DeviceImageBufferSize
	}
	answer, err := m.dev.ID.Numbers(question)
	size[kind.Dims()-1] = int(min(answer[0], math.MaxInt))
	return size, err
}

// plural names images of i's kind.
func plural(i *pixels.Image) string {
	switch {
	case i.Kind.IsArray():
		return fmt.Sprintf("arrays of %dD images", i.Dims-1)
	case i.Kind == pixels.Buffer1D:
		return "image buffers"
	}
	return fmt.Sprintf("%dD images", i.Dims)
}

// CheckReadWriteImage returns an error unless one kernel may both read and write such an image.
func (m *Manager) CheckReadWriteImage(i *pixels.Image) error {
	if m.dev.Info.OpenCL < 200 { // there is no list, and the compiler has taken read_write as an extension
		return nil
	}
	formats, err := m.dev.Context.ReadWriteImageFormats(uint32(i.Kind))
	if err != nil || slices.Contains(formats, cl.ImageFormat(i.Format)) {
		return err
	}
	remedy := "pass one read_only and one write_only image"
	var others []string
	for _, code := range formats {
		if f, ok := pixels.Lookup(pixels.Code(code)); ok && code.Type == i.Format.Type {
			others = append(others, f.Name)
		}
	}
	if len(others) > 0 {
		remedy += ", or use " + strings.Join(others, " or ")
	}
	return fmt.Errorf("%s has no read_write %s of %s; %s: %w", m.dev.Info.Name, plural(i), i.Name, remedy, errors.ErrUnsupported)
}

// isFlatVolume reports whether i is a 3D image of depth 1, which OpenCL 1.0's function may not make.
func isFlatVolume(i *pixels.Image) bool { return i.Kind == pixels.Image3D && i.Size[2] == 1 }

// NewImage makes an image with any content, of any kind but pixels.Buffer1D.
func (m *Manager) NewImage(i *pixels.Image) (cl.Mem, error) {
	return m.allocate(i.Bytes(), func() (cl.Mem, error) {
		shape := cl.ImageShape{Kind: uint32(i.Kind), Width: i.Size[0]}
		switch {
		case i.Kind == pixels.Array1D:
			shape.Layers = i.Size[1]
		case i.Kind == pixels.Array2D:
			shape.Height, shape.Layers = i.Size[1], i.Size[2]
		case isFlatVolume(i):
			shape.Height, shape.Depth = i.Size[1], 1
		case i.Dims > 1:
			return m.dev.Context.NewImage(cl.ImageFormat(i.Format), i.Dims, i.Size)
		}
		return m.dev.Context.NewImageOf(cl.ImageFormat(i.Format), shape)
	})
}

// NewImageOver makes an image of the kind pixels.Buffer1D, which has a buffer's memory and is released before that.
func (m *Manager) NewImageOver(buffer cl.Mem, i *pixels.Image) (cl.Mem, error) {
	return m.dev.Context.NewImageOf(cl.ImageFormat(i.Format), cl.ImageShape{Kind: uint32(i.Kind), Width: i.Size[0], Buffer: buffer})
}

// FreeImage undoes NewImage.
func (m *Manager) FreeImage(h cl.Mem, i *pixels.Image) { m.deallocate(h, i.Bytes()) }
