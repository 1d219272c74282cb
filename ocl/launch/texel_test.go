package launch_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

var (
	rgbaBytes  = buffers.Format{Order: buffers.RGBA, Type: buffers.UnsignedInt8}
	rgbaFloats = buffers.Format{Order: buffers.RGBA, Type: buffers.Float}
)

// dot returns an image of one pixel, whose red is 51, or 0.2.
func dot() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, 1, 1))
	img.Pix[0] = 51
	return img
}

func exported(t *testing.T, export func(*bytes.Buffer) error) *bytes.Buffer {
	t.Helper()
	var b bytes.Buffer
	ot.Check(t, export(&b))
	return &b
}

func TestFormatsFollowLibrariesAndBundles(t *testing.T) {
	lib := ot.Must(ocl.Compile(`
	uint inner(sampler_t s, __read_only image2d_t m) { return read_imageui(m, s, (float2)(0.5f)).x; }
	uint red(__read_only image2d_t m, sampler_t s) { return inner(s, m); }
	float level(__read_only image2d_t m, sampler_t s) { return read_imagef(m, s, (float2)(0.5f)).x; }`))
	defer lib.Close()
	loadedLib := ot.Must(ocl.LoadLibrary(exported(t, func(b *bytes.Buffer) error { return lib.ExportWithSource(b) })))
	defer loadedLib.Close()
	linked := ot.Must(ocl.Build(`__kernel void k(__read_only image2d_t a, sampler_t s, __read_only image2d_t b, sampler_t t, __global uint *out) {
		out[0] = red(a, s);
		out[1] = round(100 * level(b, t));
	}`, ocl.Link(loadedLib)))
	defer linked.Close()
	loaded := ot.Must(ocl.Load(exported(t, func(b *bytes.Buffer) error { return linked.ExportWithSource(b) })))
	defer loaded.Close()

	nearest, linear := buffers.Sampler{}, buffers.Sampler{Linear: true}
	for _, p := range []*ocl.Program{linked, loaded} {
		out := make([]uint32, 2)
		ot.Check(t, p.Run("k", dot(), nearest, buffers.Pixels([]uint16{65535, 0, 0, 0}, 1, 1), linear, out))
		ot.Equal(t, out, []uint32{51, 100})
		ot.Refused(t, p.Run("k", dot(), linear, dot(), nearest, out), "(a)", "Linear sampler s", "RGBA UnsignedInt8")
		ot.Refused(t, p.Run("k", buffers.Pixels(make([]float32, 4), 1, 1), nearest, dot(), nearest, out), "(a)", "read_imageui", "RGBA Float")
	}
	normalized := ot.Must(buffers.ImageFrom(ot.Device(t), dot()))
	defer normalized.Close()
	ot.Refused(t, linked.Run("k", normalized, nearest, dot(), nearest, make([]uint32, 2)), "(a)", "read_imageui", "RGBA UnormInt8")
}

func TestKernelsThatContradictAFormat(t *testing.T) {
	p := ot.Must(ocl.Build(`__constant sampler_t near = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP, smooth = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
	uint red(__read_only image2d_t m, sampler_t s) { return read_imageui(m, s, (float2)(0.5f)).x; }
	uint percent(__read_only image2d_t m) { return round(100 * read_imagef(m, near, (int2)(0)).x); }
	__kernel void both(__read_only image2d_t m, __global uint *out) { out[0] = red(m, near) + percent(m); }
	__kernel void either(__read_only image2d_t m, __global uint *out, int raw) { out[0] = raw ? red(m, near) : percent(m); }
	__kernel void blurred(__read_only image2d_t m, __global uint *out) { out[0] = red(m, smooth); }`))
	defer p.Close()
	out, stated := make([]uint32, 1), buffers.Pixels(dot().Pix, 1, 1).As(rgbaBytes)
	ot.Refused(t, p.Run("both", dot(), out), "read_imageui", "RGBA UnormInt8")
	ot.Refused(t, p.Run("both", stated, out), "read_imagef", "RGBA UnsignedInt8")
	ot.Refused(t, p.Run("blurred", dot(), out), "CLK_FILTER_LINEAR", "CLK_FILTER_NEAREST")
	ot.Refused(t, p.Run("either", dot(), out, 1), "RGBA UnormInt8", "RGBA UnsignedInt8", ".As(format)")
	ot.Check(t, p.Run("either", stated, out, 1))
	ot.Equal(t, out, []uint32{51})
}

func TestFormatsOfCodeThatIsNotAtHand(t *testing.T) {
	const head = "__kernel void k(__read_only image2d_t m, sampler_t s, __global uint *out)"
	const source = head + " { out[0] = read_imageui(m, s, (float2)(0.5f)).x; }"
	built := ot.Must(ocl.Build(source))
	defer built.Close()
	out, one, nearest := make([]uint32, 1), ocl.GlobalSize(1), buffers.Sampler{}
	works := func(p *ocl.Program, img any) {
		t.Helper()
		out[0] = 0
		ot.Check(t, p.Run("k", img, nearest, out, one, ocl.LocalSize(1)))
		ot.Equal(t, out, []uint32{51})
	}
	// old is the program as format 1 stores one that read its image in a library.
	old := func(withSource bool) *ocl.Program {
		b := ot.Must(bundle.Read(exported(t, func(b *bytes.Buffer) error { return built.ExportWithSource(b) })))
		k := &b.Targets[0].Kernels[0]
		k.Needs, k.Params[0].Use.Texel = sig.Needs{}, ""
		if !withSource {
			b.Source = ""
		}
		return ot.Must(ocl.Load(exported(t, func(w *bytes.Buffer) error { return b.Write(w) })))
	}
	binary := func(text string) *ocl.Program {
		return ot.Must(ocl.LoadBinary(ot.Must(built.Binary()), text))
	}
	stated := buffers.Pixels(dot().Pix, 1, 1).As(rgbaBytes)
	for _, p := range []*ocl.Program{old(false), binary(head + ";"), binary(head + " {}")} {
		ot.Refused(t, p.Run("k", dot(), nearest, out, one, ocl.LocalSize(1)), "isn't at hand", ".As(format)")
		ot.Refused(t, p.Run("k", stated, buffers.Sampler{Linear: true}, out, one, ocl.LocalSize(1)), "Linear sampler s")
		works(p, stated)
		ot.Check(t, p.Close())
	}
	for _, p := range []*ocl.Program{old(true), binary(source)} {
		works(p, dot())
		ot.Check(t, p.Close())
	}
}

func TestReadWriteImagesHaveTheirOwnFormats(t *testing.T) {
	const kernelReadAndWrite, maxReadWriteImages = 1 << 12, 0x104C
	dev := ot.Device(t)
	version := dev.Info().OpenCL
	if version < 200 || ot.Must(cl.Device(dev.Handles().Device).Numbers(maxReadWriteImages))[0] == 0 {
		t.Skip("the device has no read_write images")
	}
	p := ot.Must(ocl.Build(`__kernel void k(__read_write image2d_t m) { write_imagef(m, (int2)(0), 2 * read_imagef(m, (int2)(0))); }`,
		ocl.Flags(fmt.Sprintf("-cl-std=CL%d.0", version/100))))
	defer p.Close()
	pixel := []float32{1, 2, 3, 4}
	ot.Check(t, p.Run("k", buffers.Pixels(pixel, 1, 1)))
	ot.Equal(t, pixel, []float32{2, 4, 6, 8})

	resident := ot.Must(buffers.NewImage(dev, rgbaFloats, 1, 1))
	defer resident.Close()
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnGetSupportedImageFormats && args[1] == kernelReadAndWrite {
			return 0 // and no format
		}
		return cl.Call(fn, args)
	})
	for _, img := range []any{buffers.Pixels(pixel, 1, 1), resident} {
		err := p.Run("k", img)
		ot.Refused(t, err, "no read_write 2D images of RGBA Float", "one read_only and one write_only")
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%v isn't ErrUnsupported", err)
		}
	}
}

func TestVolumesOfDepthOne(t *testing.T) {
	dev := ot.Device(t)
	pixels := []float32{1, 2, 3, 4, 5, 6, 7, 8}
	volume := buffers.Pixels(pixels, 2, 1, 1)
	if dev.Info().OpenCL < 120 {
		_, err := buffers.ImageFrom(dev, volume)
		ot.Refused(t, err, "depth 1", "OpenCL 1.2")
		return
	}
	calls := cltest.Count(func() {
		resident := ot.Must(buffers.ImageFrom(dev, volume))
		defer resident.Close()
		for _, img := range []any{volume, resident} {
			out := make([]float32, 2)
			ot.Check(t, ocl.Run(`__kernel void k(__read_only image3d_t v, sampler_t s, __global float *out) {
				out[0] = read_imagef(v, s, (int4)(1, 0, 0, 0)).y;
				out[1] = get_image_depth(v);
			}`, img, buffers.Sampler{}, out))
			ot.Equal(t, out, []float32{6, 1})
		}
		back := make([]float32, 8)
		ot.Check(t, resident.Read(buffers.Pixels(back, 2, 1, 1)))
		if !slices.Equal(back, pixels) {
			t.Errorf("read %v back", back)
		}
	})
	if calls[cl.FnCreateImage3D] != 0 {
		t.Error("clCreateImage3D was called, which needs a depth of 2 or more")
	}
}
