package rt

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
)

// Image describes an image on a device.
type Image struct {
	Format cl.ImageFormat
	Dims   int
	Size   [3]int // 1 in an unused dimension
	Pixel  int    // bytes
	Name   string // of the format
}

// Bytes returns the size of the packed pixels.
func (i *Image) Bytes() int { return i.Size[0] * i.Size[1] * i.Size[2] * i.Pixel }

// Zeros returns the upload that clears mem, an image like i.
func (i *Image) Zeros(mem cl.Mem) Move {
	zeros := make([]byte, i.Bytes())
	return Move{Mem: mem, Image: i, Host: layout.Flat(unsafe.Pointer(&zeros[0]), len(zeros), 1), Codec: layout.Raw(1)}
}

// CheckImage returns an error if the device can't hold such an image.
func (d *Device) CheckImage(i *Image) error {
	if !d.Info.Images {
		return fmt.Errorf("%s has no images: %w", d.Info.Name, errors.ErrUnsupported)
	}
	limit := d.Info.MaxImage2D
	if i.Dims == 3 {
		limit = d.Info.MaxImage3D
	}
	for dim, n := range i.Size {
		if n < 1 || n > limit[dim] {
			return fmt.Errorf("an image's size on %s must be from 1 to %v, not %v", d.Info.Name, limit[:i.Dims], i.Size[:i.Dims])
		}
	}
	formats, err := d.Context.ImageFormats(i.Dims)
	if err != nil {
		return err
	}
	if !slices.Contains(formats, i.Format) {
		return fmt.Errorf("%s has no %dD images of %s; buffers.ImageFormats lists what it has: %w", d.Info.Name, i.Dims, i.Name, errors.ErrUnsupported)
	}
	return d.Fits(i.Bytes()/i.Pixel, i.Pixel)
}

// NewImage makes an image, with any content.
func (d *Device) NewImage(i *Image) (cl.Mem, error) {
	return d.allocate(i.Bytes(), func() (cl.Mem, error) { return d.Context.NewImage(i.Format, i.Dims, i.Size) })
}

// FreeImage undoes NewImage.
func (d *Device) FreeImage(h cl.Mem, i *Image) { d.deallocate(h, i.Bytes()) }

// Sampler holds clCreateSampler's arguments.
type Sampler struct {
	Normalized         bool
	Addressing, Filter uintptr
}

// Sampler returns the argument for s. There are few kinds, so the device keeps them all.
func (d *Device) Sampler(s Sampler) (Arg, error) {
	m := &d.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	arg, ok := m.samplers[s]
	if !ok {
		h, err := d.Context.NewSampler(s.Normalized, s.Addressing, s.Filter)
		if err != nil {
			return Arg{}, err
		}
		arg = Arg{Handle: uintptr(h), ID: NewID()}
		m.samplers[s] = arg
	}
	return arg, nil
}
