package launch_test

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestGoImages(t *testing.T) {
	type picture interface {
		draw.Image
		SubImage(image.Rectangle) image.Image
	}
	whole, part := image.Rect(0, 0, 9, 7), image.Rect(2, 1, 7, 5)
	for _, suffix := range []string{"f", "ui"} {
		for _, create := range []func() picture{
			func() picture { return image.NewGray(whole) }, func() picture { return image.NewGray16(whole) },
			func() picture { return image.NewRGBA(whole) }, func() picture { return image.NewNRGBA(whole) },
		} {
			src, dst, want := create(), create(), create()
			for i := range 63 {
				src.Set(i%9, i/9, color.NRGBA64{uint16(i * 1000), uint16(i * 77), 50000, 60000})
			}
			for i := range 20 {
				want.Set(2+i%5, 1+i/5, src.At(6-i%5, 1+i/5))
			}
			ot.Check(t, sample.Mirror(suffix, src.SubImage(part), dst.SubImage(part), ocl.GlobalSize(5, 4)))
			for i := range 63 {
				if got, want := dst.At(i%9, i/9), want.At(i%9, i/9); got != want {
					t.Fatalf("%T by %s: pixel (%d, %d) is %v, want %v", src, suffix, i%9, i/9, got, want)
				}
			}
		}
	}
}

func TestSamplersAndVolumes(t *testing.T) {
	const source = `__constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP | CLK_NORMALIZED_COORDS_FALSE;
	float voxel(__read_only image3d_t v) { return read_imagef(v, nearest, (int4)(1, 0, 1, 0)).x; }
	__kernel void k(__read_only image2d_t flat, __read_only image3d_t volume, sampler_t s, float x, __global float *out) {
		out[0] = read_imagef(flat, s, (float2)(x, 0.5f)).x;
		out[1] = voxel(volume);
	}`
	flat := image.NewGray16(image.Rect(0, 0, 2, 1))
	flat.SetGray16(0, 0, color.Gray16{0xFF00}) // it shows the byte order
	for _, test := range []struct {
		sampler buffers.Sampler
		x, want float32
	}{
		{buffers.Sampler{}, -3, 0.996}, {buffers.Sampler{Address: buffers.ClampToBorder}, -3, 0}, {buffers.Sampler{Linear: true}, 1, 0.498},
		{buffers.Sampler{Normalized: true, Address: buffers.Repeat}, 1.25, 0.996}, {buffers.Sampler{Normalized: true, Address: buffers.MirroredRepeat}, 1.25, 0},
	} {
		var out [2]float32
		ot.Check(t, ocl.Run(source, flat, buffers.Pixels(sample.Ramp(8), 2, 2, 2), test.sampler, test.x, &out))
		if d := out[0] - test.want; d*d > 1e-5 || out[1] != 6 {
			t.Errorf("%+v at %v: got %v, want %v and 6", test.sampler, test.x, out, test.want)
		}
	}
	var out [2]float32
	ot.Refused(t, ocl.Run(source, flat, buffers.Pixels(make([]int32, 8), 2, 2, 2), buffers.Sampler{}, 0, &out), "(volume)", "read_imagef", "R SignedInt32")
	ot.Refused(t, ocl.Run(source, flat, flat, buffers.Sampler{}, 0, &out), "(volume)", "2 dimensions")
	ot.Refused(t, ocl.Run(source, flat, buffers.Pixels(sample.Ramp(8), 2, 2, 2), buffers.Sampler{Address: buffers.Repeat}, 0, &out), "Normalized")
}

func TestResidentImages(t *testing.T) {
	dev := ot.Device(t)
	format := buffers.Format{Order: buffers.RGBA, Type: buffers.Float}
	if formats := ot.Must(buffers.ImageFormats(dev, 2)); !slices.Contains(formats, format) {
		t.Fatalf("every device has %v, but the list is %v", format, formats)
	}
	pixels, got := [][4]float32{{1, 2, 3, 4}, {5, 6, 7, 8}}, sample.Constant(8, float32(9))
	src, dst := ot.Must(buffers.ImageFrom(dev, buffers.Pixels(pixels, 2, 1))), ot.Must(buffers.NewImage(dev, format, 2, 1))
	ot.Check(t, sample.Mirror("f", src, dst, ocl.GlobalSize(1, 1)))
	ot.Check(t, dst.Read(buffers.Pixels(got, 2, 1)))
	ot.Equal(t, got, []float32{5, 6, 7, 8, 0, 0, 0, 0})

	ot.Check(t, src.Write(buffers.Pixels(sample.Ramp(8), 2, 1)))
	for wrap, rest := range map[bool]float32{false: 9, true: 0} {
		got = sample.Constant(8, float32(9))
		var arg any = buffers.Pixels(got, 2, 1)
		if wrap {
			arg = ocl.Out(arg)
		}
		ot.Check(t, sample.Mirror("f", src, arg, ocl.GlobalSize(1, 1)))
		ot.Equal(t, got, []float32{5, 6, 7, 8, rest, rest, rest, rest})
	}

	size := ocl.GlobalSize(2, 1)
	ot.Refused(t, sample.Mirror("ui", src, dst, size), "(src)", "read_imageui", "RGBA Float")
	ot.Refused(t, sample.Mirror("f", src, src, size), "overlaps")
	ot.Refused(t, sample.Mirror("f", got, dst, size), "buffers.Pixels")
	ot.Refused(t, sample.Mirror("f", buffers.Pixels(got[:6], 2, 1), dst, size), "1, 2 or 4")
	ot.Refused(t, sample.Mirror("f", buffers.Pixels([]float64{1}, 1, 1), dst, size), "float64")
	ot.Refused(t, sample.Mirror("f", buffers.Pixels(got, 2, 1).As(buffers.Format{Order: buffers.R, Type: buffers.Float}), dst, size), "1 × float32")
	ot.Refused(t, dst.Read(buffers.Pixels(got, 1, 2)), "[1 2]", "[2 1]")
	_, err := buffers.NewImage(dev, format, 1<<30, 1)
	ot.Refused(t, err, "size")
}
