package launch_test

import (
	"errors"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

const pictureKernels = `
	#define AT (int2)(get_global_id(0), get_global_id(1))
	#define INDEX (get_global_id(1) * get_global_size(0) + get_global_id(0))
	__kernel void colours(read_only image2d_t in, __global float4 *out) { out[INDEX] = read_imagef(in, AT); }
	__kernel void twice(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, 2 * read_imagef(in, AT)); }
	__kernel void bytes(__global const uchar4 *in, __global uchar *out) { vstore4(in[get_global_id(0)], get_global_id(0), out); }
	__kernel void words(__global ushort4 *x) { x[get_global_id(0)] += (ushort4)(1, 2, 3, 4); }`

// stripes is an image that only its methods give.
type stripes struct{ image.Rectangle }

func (stripes) ColorModel() color.Model {
	return color.ModelFunc(func(c color.Color) color.Color { return c })
}
func (stripes) At(x, y int) color.Color {
	return color.RGBA64{uint16(1000 * x), uint16(777 * y), 12345, 0xFFFF}
}

// randomPictures returns opaque images of each type, as parts of larger ones.
func randomPictures(r *rand.Rand) []image.Image {
	whole := image.Rect(-2, -1, 9, 8)
	part := image.Rect(r.IntN(3), r.IntN(3), 3+r.IntN(5), 3+r.IntN(4))
	ycbcr := image.NewYCbCr(image.Rect(0, 0, 9, 8), image.YCbCrSubsampleRatio420)
	for _, plane := range [][]byte{ycbcr.Y, ycbcr.Cb, ycbcr.Cr} {
		copy(plane, ot.Make(len(plane), func(int) byte { return byte(r.IntN(256)) }))
	}
	all := []image.Image{ycbcr.SubImage(part), stripes{part}}
	for _, img := range []interface {
		draw.Image
		SubImage(image.Rectangle) image.Image
	}{image.NewPaletted(whole, palette.Plan9), image.NewCMYK(whole), image.NewRGBA(whole), image.NewRGBA64(whole), image.NewNRGBA64(whole)} {
		for i := range 100 {
			img.Set(i%10, i/10, color.RGBA64{uint16(r.Uint32()), uint16(r.Uint32()), uint16(r.Uint32()), 0xFFFF})
		}
		all = append(all, img.SubImage(part))
	}
	return all
}

func TestRandomPicturesRoundTrip(t *testing.T) {
	dev, r := ot.Device(t), rand.New(rand.NewPCG(18, 3))
	p := ot.Must(ocl.Build(pictureKernels, ocl.On(dev)))
	defer p.Close()
	for range ot.Scale(t, 6, 1) {
		for _, img := range randomPictures(r) {
			bounds := img.Bounds()
			want := func(i int) color.RGBA64 {
				return color.RGBA64Model.Convert(img.At(bounds.Min.X+i%bounds.Dx(), bounds.Min.Y+i/bounds.Dx())).(color.RGBA64)
			}
			_, isStripes := img.(stripes)
			deep := isStripes || img.ColorModel() == color.RGBA64Model || img.ColorModel() == color.NRGBA64Model
			slack := map[bool]float32{false: 257, true: 0.1}[deep]
			for _, arg := range []any{img, ocl.Convert(img), ot.Must(buffers.ImageFrom(dev, img))} {
				got := make([][4]float32, bounds.Dx()*bounds.Dy())
				ot.Check(t, p.Run("colours", arg, got, ocl.Over(img)))
				for i, pixel := range got {
					for c, w := range []uint16{want(i).R, want(i).G, want(i).B, want(i).A} {
						if miss := pixel[c]*0xFFFF - float32(w); miss < -slack || miss > slack {
							t.Fatalf("%T: pixel %d is %v, want %v", img, i, pixel, want(i))
						}
					}
				}
			}
			if deep {
				continue
			}
			got, wanted := image.NewNRGBA(image.Rect(0, 0, 20, 20)), image.NewRGBA(image.Rect(0, 0, 20, 20))
			draw.Draw(wanted, bounds, img, bounds.Min, draw.Src)
			ot.Check(t, p.Run("bytes", img, got.SubImage(bounds)))
			ot.Equal(t, got.Pix, wanted.Pix)
		}
	}
}

func TestPicturesThatReceiveResults(t *testing.T) {
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(pictureKernels, ocl.On(dev)))
	defer p.Close()
	bounds := image.Rect(0, 0, 2, 1)
	in, out := image.NewRGBA64(bounds), image.NewNRGBA64(bounds)
	in.SetRGBA64(1, 0, color.RGBA64{0x1234, 0x00FF, 3, 4})
	ot.Check(t, errors.Join(p.Run("twice", in, out), p.Run("words", out)))
	ot.Equal(t, []color.NRGBA64{out.NRGBA64At(0, 0), out.NRGBA64At(1, 0)}, []color.NRGBA64{{1, 2, 3, 4}, {0x2469, 0x0200, 9, 12}})

	a, b := mat.NewDense(2, 3, []float64{0.1, 1, 2, 3, 4, 5}), mat.NewDense(3, 3, nil)
	ot.Check(t, p.Run("twice", ocl.Convert(a.T()), ocl.Convert(b.Slice(0, 3, 1, 3))))
	ot.Equal(t, b.RawMatrix().Data, []float64{0, float64(float32(0.2)), 6, 0, 2, 8, 0, 4, 10})
	ot.Check(t, ot.Must(buffers.ImageFrom(dev, ocl.Convert(mat.NewDiagDense(3, []float64{1, 2, 3})))).Read(ocl.Convert(b)))
	ot.Equal(t, b.RawMatrix().Data, []float64{1, 0, 0, 0, 2, 0, 0, 0, 3})
	z, twice := []complex64{1 + 2i, -3i}, make([]complex128, 2)
	if err := p.Run("twice", buffers.Pixels(z, 2, 1), ocl.Convert(buffers.Pixels(twice, 2, 1))); !errors.Is(err, errors.ErrUnsupported) { // PoCL 3 has no RG
		ot.Check(t, err)
		ot.Equal(t, twice, []complex128{2 + 4i, -6i})
	}

	ot.Refused(t, p.Run("twice", a, out), "wrap it in ocl.Convert")
	ot.Refused(t, p.Run("twice", ocl.Convert(mat.NewDense(1, 2, []float64{0, 1e300})), out), "element 1", "out of range")
	ot.Refused(t, p.Run("twice", in, image.NewCMYK(bounds)), "can't receive results", "*image.RGBA")
	ot.Refused(t, p.Run("twice", image.Black, out), "empty or endless")
	ot.Refused(t, p.Run("twice", &image.Paletted{Rect: bounds, Palette: palette.Plan9}, out), "the image can't be read")
	ot.Refused(t, p.Run("bytes", image.NewGray(image.Rect(0, 0, 4, 1)), make([]byte, 4)), "a pixel is one uint8")
	ot.Refused(t, ot.Must(buffers.ImageFrom(dev, image.NewRGBA(bounds))).Read(image.NewCMYK(bounds)), "can't receive pixels")
}

func TestOtherKindsOfImage(t *testing.T) {
	const source = `
		#define X get_global_id(0)
		#define Y get_global_id(1)
		#define Z get_global_id(2)
		__kernel void line(read_only image1d_t in, write_only image1d_t out) { write_imagef(out, (int)X, read_imagef(in, (int)X) + 1); }
		__kernel void buffer(read_only image1d_buffer_t in, write_only image1d_buffer_t out) { write_imagef(out, (int)X, read_imagef(in, (int)X) + 1); }
		__kernel void alone(write_only image1d_buffer_t out) { write_imagef(out, 0, (float4)(1)); }
		__kernel void lines(read_only image1d_array_t in, write_only image1d_array_t out) {
			write_imagef(out, (int2)(X, Y), read_imagef(in, (int2)(X, Y)) + 1 + 100 * Y);
		}
		__kernel void layers(read_only image2d_array_t in, write_only image2d_array_t out) {
			write_imageui(out, (int4)(X, Y, Z, 0), read_imageui(in, (int4)(X, Y, get_image_array_size(in) - 1 - Z, 0)));
		}`
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(source, ocl.On(dev)))
	defer p.Close()
	in, want := ot.Make(6, func(i int) [4]float32 { return [4]float32{float32(i), 1, 2, 3} }), ot.Make(6, func(i int) [4]float32 { return [4]float32{float32(i + 1), 2, 3, 4} })
	for _, kernel := range []string{"line", "buffer"} {
		got := make([][4]float32, 6)
		ot.Check(t, p.Run(kernel, buffers.Pixels(in, 6), got))
		ot.Equal(t, got, want)
		ot.Refused(t, p.Run(kernel, in[:5], got, ocl.GlobalSize(6)), "argument 1 (in)", "work-item 5")
	}

	format, got := buffers.Format{Order: buffers.RGBA, Type: buffers.Float}, make([][4]float32, 6)
	line, plain := ot.Must(buffers.NewImage(dev, format, 6)), ot.Must(buffers.New[[4]float32](dev, 6))
	ot.Check(t, errors.Join(p.Run("line", in, line), line.Read(buffers.Pixels(got, 6))))
	ot.Equal(t, got, want)
	ot.Check(t, ot.Must(p.Kernel("buffer")).Enqueue(ot.Must(buffers.From(dev, in)), plain))
	ot.Equal(t, ot.Must(plain.ReadAll()), want)
	if err := p.Run("alone", plain); ot.Traits(t).LoneImageBufferCrashes {
		ot.Refused(t, err, "only array")
	} else {
		ot.Check(t, err)
	}
	lines := ot.Must(buffers.NewImageArray(dev, format, 3, 2))
	ot.Check(t, errors.Join(p.Run("lines", ot.Must(buffers.ImageArrayFrom(dev, buffers.Pixels(in, 3, 2))), lines), lines.Read(buffers.Pixels(got, 3, 2))))
	ot.Equal(t, got[2:4], [][4]float32{want[2], {104, 102, 103, 104}})

	picture := func(red uint8) *image.RGBA {
		img := image.NewRGBA(image.Rect(0, 0, 2, 2))
		img.Pix[12] = red
		return img
	}
	first, results := picture(1), []*image.RGBA{picture(9), picture(9), picture(9)}
	ot.Check(t, p.Run("layers", []image.Image{first, first, picture(3)}, results))
	ot.Equal(t, ot.Make(3, func(i int) uint8 { return results[i].Pix[12] }), []uint8{3, 1, 1})

	ot.Refused(t, p.Run("layers", []image.Image{first, image.NewGray(first.Rect)}, results), "image 1, a *image.Gray")
	ot.Refused(t, p.Run("layers", []image.Image{first, nil}, results), "image 1 is nil")
	ot.Refused(t, p.Run("layers", []image.Image{first}, results, ocl.Over(results)), "argument 1 (in)")
	ot.Refused(t, p.Run("lines", ot.Must(buffers.NewImage(dev, format, 3, 2)), lines), "it is an image2d_t")
	ot.Refused(t, p.Run("buffer", in[:5], ot.Must(plain.View(1, 6))), "only over a whole buffer")
}

func TestPicturesOfOneChannelForPointers(t *testing.T) {
	p := ot.Must(ocl.Build(`
		__kernel void bytes(__global const uchar *in, __global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
		__kernel void floats(__global const float *in, __global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
		__kernel void threes(__global uchar3 *x) { x[get_global_id(0)] = 1; }`, ocl.On(ot.Device(t))))
	defer p.Close()
	got, r := make([]float32, 2), image.Rect(0, 0, 2, 1)
	ot.Check(t, p.Run("bytes", &image.Alpha{Pix: []byte{10, 20}, Stride: 2, Rect: r}, got))
	ot.Equal(t, got, []float32{10, 20})
	ot.Check(t, p.Run("floats", ocl.Convert(&image.Gray16{Pix: []byte{1, 2, 255, 0}, Stride: 4, Rect: r}), got))
	ot.Equal(t, got, []float32{258, 65280})
	colours := image.NewRGBA(r)
	ot.Refused(t, p.Run("threes", colours), "a pixel is one [4]uint8")
	ot.Refused(t, p.Run("bytes", colours, make([]float32, 8), ocl.Over(colours)), "counts its 2 Go elements")
}

func TestVectorsAndViewsAsImages(t *testing.T) {
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(`
		__kernel void plain(read_only image1d_t in, __global float *out) { out[get_global_id(0)] = read_imagef(in, (int)get_global_id(0)).x; }
		__kernel void over(read_only image1d_buffer_t in, __global float *out) { out[get_global_id(0)] = read_imagef(in, (int)get_global_id(0)).x; }`, ocl.On(dev)))
	defer p.Close()
	got := make([]float32, 2)
	ot.Check(t, p.Run("plain", ocl.Convert(mat.NewDense(2, 2, []float64{1, 2, 3, 4}).ColView(1)), got))
	ot.Equal(t, got, []float32{2, 4})

	whole := ot.Must(buffers.From(dev, []float32{5, 6, 7}))
	ot.Refused(t, p.Run("over", ot.Must(whole.View(1, 3)), got), "only over a whole buffer")
	if err := p.Run("over", ot.Must(whole.View(0, 2)), got); err != nil {
		ot.Refused(t, err, "only over a whole buffer")
	} else {
		ot.Equal(t, got, []float32{5, 6})
	}
}
