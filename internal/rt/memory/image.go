package memory

import (
	"errors"
	"fmt"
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
	limit := m.dev.Info.MaxImage2D
	if i.Dims == 3 {
		limit = m.dev.Info.MaxImage3D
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
	formats, err := m.dev.Context.ImageFormats(i.Dims)
	if err != nil {
		return err
	}
	if !slices.Contains(formats, cl.ImageFormat(i.Format)) {
		return fmt.Errorf("%s has no %dD images of %s; buffers.ImageFormats lists what it has: %w", m.dev.Info.Name, i.Dims, i.Name, errors.ErrUnsupported)
	}
	return m.Fits(i.Bytes()/i.Pixel, i.Pixel)
}

// CheckReadWriteImage returns an error unless one kernel may both read and write such an image.
func (m *Manager) CheckReadWriteImage(i *pixels.Image) error {
	if m.dev.Info.OpenCL < 200 { // there is no list, and the compiler has taken read_write as an extension
		return nil
	}
	formats, err := m.dev.Context.ReadWriteImageFormats(i.Dims)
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
	return fmt.Errorf("%s has no read_write %dD images of %s; %s: %w", m.dev.Info.Name, i.Dims, i.Name, remedy, errors.ErrUnsupported)
}

// isFlatVolume reports whether i is a 3D image of depth 1, which OpenCL 1.0's function may not make.
func isFlatVolume(i *pixels.Image) bool { return i.Dims == 3 && i.Size[2] == 1 }

// NewImage makes an image, with any content.
func (m *Manager) NewImage(i *pixels.Image) (cl.Mem, error) {
	return m.allocate(i.Bytes(), func() (cl.Mem, error) {
		if isFlatVolume(i) {
			return m.dev.Context.NewVolume(cl.ImageFormat(i.Format), i.Size)
		}
		return m.dev.Context.NewImage(cl.ImageFormat(i.Format), i.Dims, i.Size)
	})
}

// FreeImage undoes NewImage.
func (m *Manager) FreeImage(h cl.Mem, i *pixels.Image) { m.deallocate(h, i.Bytes()) }
