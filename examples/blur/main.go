// Blur blurs a PNG file through an OpenCL image: blur IN.png OUT.png
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"log"
	"os"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

const src = `__kernel void blur(__read_only image2d_t in, __write_only image2d_t out, sampler_t edges, int radius) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float4 sum = 0;
	for (int y = -radius; y <= radius; y++)
		for (int x = -radius; x <= radius; x++) sum += read_imagef(in, edges, at + (int2)(x, y));
	write_imagef(out, at, sum / ((2 * radius + 1) * (2 * radius + 1)));
}`

func main() {
	radius := flag.Uint("radius", 3, "of the box, in pixels, up to 100")
	if flag.Parse(); flag.NArg() != 2 || *radius > 100 {
		log.Fatal("usage: blur [-radius 0..100] IN.png OUT.png")
	}
	if err := blur(flag.Arg(0), flag.Arg(1), *radius); err != nil {
		log.Fatal(err)
	}
}

func blur(from, to string, radius uint) error {
	dev, err := ocl.Default()
	if err != nil {
		return err
	}
	fmt.Println("device:", dev.Info().Name)
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	// RGBA is premultiplied, so transparent pixels lend no colour to their neighbours.
	bounds := picture.Bounds()
	in, out := image.NewRGBA(bounds), image.NewRGBA(bounds)
	draw.Draw(in, bounds, picture, bounds.Min, draw.Src)

	edges := buffers.Sampler{Address: buffers.ClampToEdge}
	if err := ocl.Run(src, in, out, edges, radius); err != nil {
		return err
	}

	var encoded bytes.Buffer
	if err := png.Encode(&encoded, out); err != nil {
		return err
	}
	return os.WriteFile(to, encoded.Bytes(), 0o644)
}
