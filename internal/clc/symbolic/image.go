package symbolic

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
)

// imageAxes gives the coordinates of each kind of image. An array's last is the layer.
var imageAxes = map[string]int{"image1d_t": 1, "image1d_buffer_t": 1, "image1d_array_t": 2, "image2d_t": 2, "image2d_array_t": 3, "image3d_t": 3}

// imageFunction runs a built-in function that takes an image.
func (x *run) imageFunction(in *ir.Instr, args []value) value {
	axes := 0
	if len(args) > 0 && args[0].kind == image {
		axes = imageAxes[in.Args[0].Type.Basic]
	}
	read, write := strings.HasPrefix(in.Name, "read_image"), strings.HasPrefix(in.Name, "write_image")
	switch {
	case axes == 0:
	case strings.HasPrefix(in.Name, "get_image_"):
		return x.imageSize(in, args[0], axes)
	case write && len(args) == 3:
		x.observe(args[2])
		x.pixel(in, args[0], args[1], axes, true)
		return value{}
	case read && len(args) == 2:
		x.pixel(in, args[0], args[1], axes, false)
		return value{}
	case read && len(args) == 3:
		if args[1].kind == plainSampler {
			if strings.HasSuffix(in.Args[0].Type.Basic, "_array_t") { // every sampler clamps the layer
				x.observe(args[2])
				axes--
			}
			x.pixel(in, args[0], args[2], axes, false)
			return value{}
		}
		x.observe(args[2])
		if args[1].kind != clampingSampler {
			x.observe(args[0])
		}
		return value{}
	}
	if !read && !strings.HasPrefix(in.Name, "get_image_") {
		x.writeElsewhere(in)
	}
	return x.data(in.Type, args)
}

func (x *run) imageSize(in *ir.Instr, img value, axes int) value {
	size := func(axis int) access.Ref {
		return x.leaf(access.ImageSize, access.Int, access.Pair(x.arrays[img.array].Param, axis))
	}
	switch in.Name {
	case "get_image_width":
		return integerValue(size(0))
	case "get_image_height":
		return integerValue(size(1))
	case "get_image_depth":
		return integerValue(size(2))
	case "get_image_array_size":
		return integerValue(x.convert(size(axes-1), access.Ulong))
	case "get_image_dim":
		dim := value{kind: vector, lanes: [4]access.Ref{size(0), size(1)}}
		if in.Args[0].Type.Basic == "image3d_t" {
			dim.lanes[2], dim.lanes[3] = size(2), x.constant(access.Int, 0)
		}
		return dim
	}
	return value{}
}

// pixel records an access for each coordinate.
func (x *run) pixel(in *ir.Instr, img, at value, axes int, write bool) {
	for axis := range axes {
		coordinate := at.lane(axis)
		if at.kind == integer && imageAxes[in.Args[0].Type.Basic] == 1 {
			coordinate = at.node
		} else if coordinate == 0 || at.kind != vector {
			x.observe(at)
			coordinate = x.opaque(access.Int)
		}
		a := access.Access{Array: img.array, Offset: x.convert(coordinate, access.Ulong), Width: 1, Axis: uint8(axis), Write: write}
		x.record(recorded{Access: a}, in)
	}
}
