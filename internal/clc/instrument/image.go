package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// extents names, for each kind of image, the function that gives its size along each coordinate.
var extents = map[string][]string{
	"image1d_t":             {"width"},
	"image1d_buffer_t":      {"width"},
	"image1d_array_t":       {"width", "array_size"},
	"image2d_t":             {"width", "height"},
	"image2d_depth_t":       {"width", "height"},
	"image2d_array_t":       {"width", "height", "array_size"},
	"image2d_array_depth_t": {"width", "height", "array_size"},
	"image3d_t":             {"width", "height", "depth"},
}

// describe returns the oclrun_bounds of an image or a sampler, as kind says.
func (f *function) describe(e syntax.Expr, kind sig.Kind) string {
	if name, ok := syntax.Unparen(e).(*syntax.Ident); ok {
		switch o := f.ObjectOf(name); {
		case slices.Contains(f.fn.Type.Func.Params, o) && hasBounds(o.Type):
			return shadow(o)
		case o != nil && o.Kind == types.Variable && o.Init != nil && o.Init.Tokens().End <= name.At:
			return f.describe(o.Init, kind)
		}
	}
	switch {
	case kind == sig.Image:
		return anywhere
	case f.TypeOf(e).IsInteger():
		return "OCLRUN_SAMPLER(" + f.spell(e) + ")"
	}
	return "OCLRUN_ANY_SAMPLER"
}

// imageAccess checks the coordinates of a read or a write, unless a sampler keeps them inside.
func (s *steps) imageAccess(e *syntax.Call) string {
	axes := extents[s.TypeOf(e.Args[0]).Basic]
	if axes == nil {
		refuse(e.At, "a kind of image that isn't known")
	}
	write := strings.HasPrefix(e.Func.Name, "write")
	c, image := s.evaluate(e), s.describe(e.Args[0], sig.Image)
	sampler, at := "", 1
	if !write && len(e.Args) > 2 {
		sampler, at = s.describe(e.Args[1], sig.Sampler), 2
		s.Unprovable = true
	}
	var checks []string
	for axis, extent := range axes {
		x, length := c.args[at].text, fmt.Sprintf("get_image_%s(%s)", extent, c.args[0].text)
		if len(axes) > 1 {
			x += fmt.Sprint(".s", axis)
		}
		if sampler != "" && extent == "array_size" {
			continue // every sampler clamps the layer
		}
		if sampler != "" && s.TypeOf(e.Args[at]).Scalar().Kind == sig.Float {
			x = fmt.Sprintf("oclrun_pixel(%s, %s, %s)", sampler, x, length)
		}
		site := s.site(e.Func.At, Site{Write: write, Image: true, Axis: axis, Through: s.quote(e.Args[0])})
		checks = append(checks, check("index", site, image, "(long)"+x, length))
	}
	if sampler != "" {
		checks = []string{fmt.Sprintf("(%s.start & OCLRUN_CLAMPS || %s)", sampler, strings.Join(checks, " && "))}
	}
	return s.guarded(checks, s.TypeOf(e), c.spell(), func(inner *steps, _ string) {
		if write {
			inner.watchPixel(c, image)
		}
	})
}
