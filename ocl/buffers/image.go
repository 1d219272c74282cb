package buffers

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/ocl/device"
)

type pixelSlice = pixels.Slice

// A HostImage is a slice that stands for an image; see Pixels.
type HostImage struct{ pixelSlice }

// Pixels lets data stand for an image of the given width, height and depth, as far
// as it has those; an array's last number is its layers. A pixel is 1, 2 or 4
// numbers, flat, as an array or as a complex number, which gives the order R, RG or RGBA. The channel type follows from T, and from the
// functions that the kernel calls on the image. Where those aren't known, as in
// a binary, integers of 8 and 16 bits need As.
func Pixels[T any](data []T, size ...int) HostImage {
	return HostImage{pixels.NewSlice(reflect.ValueOf(data), slices.Clone(size), pixels.Code{})}
}

// As returns the same pixels with a format of the caller's choice.
func (h HostImage) As(f Format) HostImage { return HostImage{pixels.With(h.pixelSlice, f.raw())} }

// An Image is an image, or an array of images, in a device's memory. Its methods take
// pixels as a kernel does: an image.Image, a slice of those, a HostImage, or ocl.Convert of a matrix.
type Image struct{ memory }

// NewImage returns an image of zeros with the given width, height and depth, as
// far as it has those.
func NewImage(dev *device.Device, format Format, size ...int) (*Image, error) {
	return zeroImage(dev, format, false, size)
}

// NewImageArray is NewImage for an array of 1D or 2D images. The size's last number is how many.
func NewImageArray(dev *device.Device, format Format, size ...int) (*Image, error) {
	return zeroImage(dev, format, true, size)
}

func zeroImage(dev *device.Device, format Format, isArray bool, size []int) (*Image, error) {
	f, ok := pixels.Lookup(format.raw())
	if !ok {
		return nil, fmt.Errorf("ocl: new image: %v is unknown", format)
	}
	return newImage(dev, f, isArray, size, func(o *rt.Op, m *rt.Mem) error {
		return o.Upload([]transfer.Move{transfer.Zeros(m.Image, m.Handle)})
	})
}

// ImageFrom returns an image that holds a copy of src. Unsigned numbers of 8
// and 16 bits become normalized ones, for read_imagef; signed ones stay integers,
// for read_imagei. HostImage.As chooses another format.
func ImageFrom(dev *device.Device, src any) (*Image, error) { return imageFrom(dev, src, false) }

// ImageArrayFrom is ImageFrom for an array of images, whose layers are src's last dimension.
func ImageArrayFrom(dev *device.Device, src any) (*Image, error) { return imageFrom(dev, src, true) }

// pixelsOf returns the pixels of v, which ocl.Convert may wrap.
func pixelsOf(v any) (pixels.Host, error) {
	var wrap plan.Wrap
	if r, arg := reflect.ValueOf(v), reflect.TypeFor[plan.Arg](); v != nil && r.CanConvert(arg) {
		v, wrap = r.Convert(arg).Interface().(plan.Arg).Unwrap()
	}
	if wrap&^plan.Convert != 0 {
		return pixels.Host{}, errors.New("only ocl.Convert may wrap the pixels")
	}
	host, err := pixels.Of(v, wrap != 0)
	if err == nil && host.NeedsConversion() {
		err = errors.New("no image format holds numbers of 64 bits; wrap them in ocl.Convert")
	}
	return host, err
}

func imageFrom(dev *device.Device, src any, isArray bool) (*Image, error) {
	host, err := pixelsOf(src)
	if err != nil {
		return nil, fail("new image", err)
	}
	formats, err := host.AppendFormats(nil)
	if err != nil {
		return nil, fail("new image", err)
	}
	return newImage(dev, formats[0], isArray, host.Size, func(o *rt.Op, m *rt.Mem) error { return uploadPixels(o, m, host) })
}

func newImage(dev *device.Device, f pixels.Format, isArray bool, size []int, fill func(*rt.Op, *rt.Mem) error) (img *Image, err error) {
	kind := pixels.KindFor(len(size), isArray)
	if kind == 0 {
		return nil, fmt.Errorf("ocl: new image: an image's size is one to three numbers, and an array's two or three, not %v", size)
	}
	desc := f.Describe(kind, size)
	err = holding[byte](dev, 0, func(d *rt.Device, _ reflect.Type) error {
		if err := d.Memory.CheckImage(desc); err != nil {
			return err
		}
		h, err := d.NewResident(rt.Content{Size: desc.Bytes(), Image: desc}, func(h *rt.MemHandle) error { return use(h, true, fill) })
		if err == nil {
			img = &Image{rt.Embed(h)}
		}
		return err
	})
	return img, fail("new image", err)
}

func uploadPixels(o *rt.Op, m *rt.Mem, host pixels.Host) error {
	host, err := host.Gathered()
	if err != nil {
		return err
	}
	return o.Upload(imageMoves(m, host))
}

func imageMoves(m *rt.Mem, host pixels.Host) []transfer.Move {
	return []transfer.Move{{Mem: m.Handle, Image: m.Image, Host: host.View, Codec: host.Codec}}
}

func (i *Image) handle() *rt.MemHandle { return rt.HandleOf(i) }

// Size returns the numbers that it was made with.
func (i *Image) Size() []int {
	if m, _ := i.handle().Mem(); m != nil {
		return slices.Clone(m.Image.Size[:m.Image.Dims])
	}
	return nil
}

// Format returns the layout of the pixels.
func (i *Image) Format() Format {
	if m, _ := i.handle().Mem(); m != nil {
		return formatOf(m.Image.Format)
	}
	return Format{}
}

func (i *Image) transfer(v any, write bool) error {
	host, err := pixelsOf(v)
	if err != nil {
		return err
	}
	if host.Gather != nil && !write {
		return errors.New("the value can't receive pixels; pass an image such as a *image.RGBA, or a *mat.Dense")
	}
	return use(i.handle(), write, func(o *rt.Op, m *rt.Mem) error {
		f, _ := pixels.Lookup(m.Image.Format)
		if err := host.Suits(f); err != nil {
			return err
		}
		if !slices.Equal(host.Size, i.Size()) {
			return fmt.Errorf("the pixels' size is %v, the image's %v", host.Size, i.Size())
		}
		if write {
			return uploadPixels(o, m, host)
		}
		return o.Download(imageMoves(m, host))
	})
}

// Read copies the image to dst, which must have its size and kind of pixel.
func (i *Image) Read(dst any) error { return fail("read image", i.transfer(dst, false)) }

// Write copies src, which must have the image's size and kind of pixel, to the image.
func (i *Image) Write(src any) error { return fail("write image", i.transfer(src, true)) }

// Handle returns the cl_mem, which is valid while i is reachable and open.
func (i *Image) Handle() uintptr { return raw(i.handle()) }

// Close frees the image once the work already asked of it has ended.
func (i *Image) Close() error {
	i.handle().Close()
	return nil
}
