package needs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// OpenCL C lets an image be only a parameter, and be used only as an argument. So an image is followed by its
// name, and any other mention of that name hides it.

// texels gives the formats that each function serves. Those of half serve the same as those of float.
var texels = map[string]string{
	"read_imagef": "f", "read_imageh": "f", "read_imagei": "i", "read_imageui": "ui",
	"write_imagef": "f", "write_imageh": "f", "write_imagei": "i", "write_imageui": "ui",
}

func isImageFunction(name string) bool {
	return texels[name] != "" || strings.HasPrefix(name, "get_image_")
}

func accessOf(image *types.Type) sig.Access { return cmp.Or(image.Access, sig.ReadOnly) }

// param returns the index of the parameter that an expression names, or -1.
func (w *walker) param(e syntax.Expr) int {
	if name, ok := syntax.Unparen(e).(*syntax.Ident); ok {
		return slices.Index(w.params, w.unit.ObjectOf(name))
	}
	return -1
}

// image is param for an image, whose mention then counts as followed.
func (w *walker) image(e syntax.Expr) int {
	if w.unit.TypeOf(e).Kind != sig.Image {
		return -1
	}
	if w.followed == nil {
		w.followed = map[int]bool{}
	}
	w.followed[syntax.Unparen(e).Key()] = true
	return w.param(e)
}

// imageFunction reads a call of a built-in function whose first argument is an image.
func (w *walker) imageFunction(name string, args []syntax.Expr) {
	use := sig.ImageUse{Param: w.image(args[0]), Kind: sig.PixelUse, Texel: texels[name]}
	switch {
	case name == "get_image_channel_data_type":
		use.Kind = sig.TypeQuery
	case use.Texel == "":
		return
	case strings.HasPrefix(name, "read_") && len(args) >= 3:
		w.sample(&use, args[1])
	}
	w.addUse(use)
}

// arguments returns the images and samplers among a call's arguments, or nil if there is no image.
func (w *walker) arguments(args []syntax.Expr) []sig.Argument {
	isImage := func(e syntax.Expr) bool { return w.unit.TypeOf(e).Kind == sig.Image }
	if !slices.ContainsFunc(args, isImage) {
		return nil
	}
	all := make([]sig.Argument, len(args))
	for i, arg := range args {
		if isImage(arg) {
			all[i].Param = w.image(arg) + 1
			continue
		}
		var use sig.ImageUse
		w.sample(&use, arg)
		all[i] = sig.Argument{Param: use.Sampler, Linear: use.Linear}
	}
	return all
}

// argument returns what a call passes for a parameter. It may lack one, if it is a call of another overload.
func argument(args []sig.Argument, param int) sig.Argument {
	if param < 0 || param >= len(args) {
		return sig.Argument{}
	}
	return args[param]
}

// passImages adds a callee's uses of the images among its arguments.
func (w *walker) passImages(callee *sig.Needs, args []sig.Argument) {
	for i, arg := range args {
		if w.isImage(arg) && callee.Hides(i) {
			w.addUse(sig.ImageUse{Param: arg.Param - 1})
		}
	}
	for _, use := range callee.Images {
		image, sampler := argument(args, use.Param), argument(args, use.Sampler-1)
		if w.isImage(image) {
			use.Param, use.Sampler, use.Linear = image.Param-1, sampler.Param, use.Linear || sampler.Linear
			w.addUse(use)
		}
	}
}

func (w *walker) isImage(arg sig.Argument) bool {
	return arg.Param > 0 && w.params[arg.Param-1].Type.Kind == sig.Image
}

// mayChoose reports whether the code that is being read may run instead of another use of an image.
func (w *walker) mayChoose() bool { return w.branches > 0 || w.parted }

func (w *walker) addUse(use sig.ImageUse) {
	use.Conditional = use.Kind == sig.PixelUse && (use.Conditional || w.mayChoose())
	if use.Param >= 0 && !slices.Contains(w.Images, use) {
		w.Images = append(w.Images, use)
	}
}

// hideUnfollowed finds the images that a body names in any other way.
func (w *walker) hideUnfollowed(body syntax.Span) {
	w.hideNamed(body, func(at int, image *types.Object) bool { return w.unit.ObjectAt(at) == image && !w.followed[at] })
}

// hideInAssembly goes by spelling, since no name there is looked up.
func (w *walker) hideInAssembly(s syntax.Span) {
	w.hideNamed(s, func(at int, image *types.Object) bool { return w.unit.File.Text(at) == image.Name })
}

// hideNamed hides each image that a token in a span names.
func (w *walker) hideNamed(s syntax.Span, names func(at int, image *types.Object) bool) {
	for i, p := range w.params {
		for at := s.Start; at < s.End && p.Type.Kind == sig.Image; at++ {
			if names(at, p) {
				w.addUse(sig.ImageUse{Param: i})
			}
		}
	}
}

// sample says in a use which sampler it has.
func (w *walker) sample(use *sig.ImageUse, sampler syntax.Expr) {
	seen := map[*types.Object]bool{}
	var visit func(syntax.Node) bool
	visit = func(n syntax.Node) bool {
		e, ok := n.(syntax.Expr)
		if !ok {
			return false
		}
		if v, err := w.unit.Constant(e); err == nil {
			use.Linear = use.Linear || v.N&filterLinear != 0
			return false
		}
		switch e := e.(type) {
		case *syntax.Ident:
			switch o, param := w.unit.ObjectOf(e), w.param(e); {
			case e.Name == "CLK_FILTER_LINEAR":
				use.Linear = true
			case param >= 0 && o.Type.Kind == sig.Sampler:
				use.Sampler = param + 1
			case o != nil && o.Init != nil && !seen[o]:
				seen[o] = true
				syntax.Inspect(o.Init, visit)
			}
		case *syntax.Conditional:
			v, err := w.unit.Constant(e.Cond)
			if err != nil || v.N != 0 {
				syntax.Inspect(e.Then, visit)
			}
			if err != nil || v.N == 0 {
				syntax.Inspect(e.Else, visit)
			}
		case *syntax.Binary:
			return e.Op == "|" || e.Op == "+"
		case *syntax.Paren, *syntax.Cast:
			return true
		}
		return false
	}
	syntax.Inspect(sampler, visit)
}

// filterLinear is the value that Clang and SPIR give CLK_FILTER_LINEAR.
const filterLinear = 0x20
