package call

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func (a *Arg) dims() int { return pixels.KindOf(a.param.Type.Name).Dims() }

// readImage takes a file, or a pattern with an optional size.
func (c *Call) readImage(a *Arg, text string) (err error) {
	if a.pattern, a.shape, err = patternOf(text); err != nil || a.pattern != "" {
		return err
	}
	if !IsFile(text) {
		return errors.New("an image takes a .npy, .png or .jpg file, or zeros, ramp or random")
	}
	numbers, err := ReadFile(text, c.device.GlobalMemory)
	if err != nil {
		return err
	}
	if num := numbers.Num; num.Size == 8 { // no image holds those
		num.Size = 4
		if numbers, err = numbers.As(num); err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
	}
	a.element, a.data, a.shape = elementLike(numbers.Num), numbers.Data, numbers.Shape
	if extra := len(a.shape) - a.dims(); extra < 0 || extra > 1 {
		return fmt.Errorf("%s has the shape %v; give %d sizes, and optionally the channels", text, a.shape, a.dims())
	}
	return nil
}

// shapeImage gives an image that has a pattern the pixels of the first that has a file, and that one's size unless it
// has its own. Without such an image a pixel is four numbers, and -global may give the size.
func (c *Call) shapeImage(a *Arg) error {
	if a.param.Type.Kind != sig.Image || a.pattern == "" {
		return nil
	}
	size, channels, num := slices.Clone(c.Global), []int{4}, array.Float32
	slices.Reverse(size)
	for _, other := range slices.Backward(c.Args) {
		if other.param.Type.Kind == sig.Image && other.dims() == a.dims() && len(other.shape) >= a.dims() {
			size = other.shape[:a.dims()]
			if other.pattern == "" {
				channels, num = other.shape[a.dims():], other.element.fields[0].num
			}
		}
	}
	if a.shape != nil {
		size = a.shape
	}
	if len(size) != a.dims() {
		return fmt.Errorf("give it a file or a size, as in %s=%s:%s", a.Name, a.pattern, strings.Repeat("x256", max(a.dims(), 1))[1:])
	}
	switch texel := a.param.Use.Texel; {
	case texel == "ui" && num.Kind != sig.Uint:
		num.Kind, num.Size = sig.Uint, 4
	case texel == "i" && num.Kind != sig.Int:
		num.Kind, num.Size = sig.Int, 4
	case texel == "f" && num.Size == 4:
		num = array.Float32
	}
	a.element = elementLike(num)
	return c.allocate(a, slices.Concat(size, channels))
}

func (a *Arg) pixels() pixels.Slice {
	size := slices.Clone(a.shape[:a.dims()])
	slices.Reverse(size)
	return pixels.NewSlice(array.Array{Num: a.element.fields[0].num, Data: a.data}.Slice(), size, pixels.Code{})
}

// parseSampler reads words such as "linear,normalized,repeat".
func parseSampler(text string) (s buffers.Sampler, err error) {
	modes := map[string]buffers.Addressing{"edge": buffers.ClampToEdge, "border": buffers.ClampToBorder, "repeat": buffers.Repeat, "mirror": buffers.MirroredRepeat}
	for word := range strings.SplitSeq(text, ",") {
		switch mode, isMode := modes[word]; {
		case isMode:
			s.Address = mode
		case word == "linear":
			s.Linear = true
		case word == "normalized":
			s.Normalized = true
		case word != "nearest" && word != "":
			return s, fmt.Errorf("%q is none of nearest, linear, normalized, edge, border, repeat and mirror", word)
		}
	}
	if !s.Normalized && (s.Address == buffers.Repeat || s.Address == buffers.MirroredRepeat) {
		return s, errors.New("repeat and mirror need coordinates from 0 to 1; add normalized")
	}
	return s, nil
}
