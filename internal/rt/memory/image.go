package memory

import (
	"errors"
	"fmt"
	"slices"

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
	formats, err := m.dev.Context.ImageFormats(i.Dims)
	if err != nil {
		return err
	}
	if !slices.Contains(formats, cl.ImageFormat(i.Format)) {
		return fmt.Errorf("%s has no %dD images of %s; buffers.ImageFormats lists what it has: %w", m.dev.Info.Name, i.Dims, i.Name, errors.ErrUnsupported)
	}
	return m.Fits(i.Bytes()/i.Pixel, i.Pixel)
}

// NewImage makes an image, with any content.
func (m *Manager) NewImage(i *pixels.Image) (cl.Mem, error) {
	return m.allocate(i.Bytes(), func() (cl.Mem, error) { return m.dev.Context.NewImage(cl.ImageFormat(i.Format), i.Dims, i.Size) })
}

// FreeImage undoes NewImage.
func (m *Manager) FreeImage(h cl.Mem, i *pixels.Image) { m.deallocate(h, i.Bytes()) }
