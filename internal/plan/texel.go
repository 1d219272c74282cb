package plan

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/pixels"
)

// Each format has its own read_image and write_image functions, whose suffix is its texel. The wrong one gives
// undefined values and no error, and so does a linear sampler on integers.

// An imageUse is all that is known of what a kernel does with an image.
type imageUse struct {
	texels   texelSet // of all the functions that it calls
	always   texelSet // of those that it doesn't choose among
	hidden   bool     // it may call others
	asksType bool     // it can choose by the format
}

// A texelSet has a bit for each of allTexels.
type texelSet uint8

var allTexels = [...]string{"f", "i", "ui"}

func texelSetOf(texel string) texelSet {
	if i := slices.Index(allTexels[:], texel); i >= 0 {
		return 1 << i
	}
	return 0
}

// functions spells the set's functions for a message.
func (s texelSet) functions() string {
	var names []string
	for _, texel := range allTexels {
		if s&texelSetOf(texel) != 0 {
			names = append(names, "read_image"+texel+" or write_image"+texel)
		}
	}
	return strings.Join(names, ", and ")
}

func (k *Kernel) useOfImage(param int) imageUse {
	needs := &k.Sig.Needs
	if texel := texelSetOf(k.Sig.Params[param].Use.Texel); !needs.Read && texel != 0 { // all that an old bundle says
		return imageUse{texels: texel, always: texel}
	}
	use := imageUse{hidden: needs.Hides(param)}
	for _, u := range needs.Images {
		if u.Param != param {
			continue
		}
		use.texels |= texelSetOf(u.Texel)
		use.asksType = use.asksType || u.Kind == sig.TypeQuery
		if !u.Conditional {
			use.always |= texelSetOf(u.Texel)
		}
	}
	return use
}

// suits reports whether the kernel may be right for a format.
func (u imageUse) suits(f pixels.Format) bool {
	texel := texelSetOf(f.Texel)
	return u.always&^texel == 0 && (u.texels == 0 || u.texels&texel != 0 || u.hidden)
}

// chooseFormat returns the one of the formats for some pixels that the kernel is written for.
func (p *Plan) chooseFormat(a *Argument, formats []pixels.Format) (pixels.Format, error) {
	use := p.useOfImage(a.Index)
	first, last := formats[0], formats[len(formats)-1]
	switch {
	case len(formats) == 1 || !use.suits(last):
		return first, nil
	case !use.suits(first):
		return last, nil
	case use.asksType || use.texels == 0 && !use.hidden: // either will do
		return first, nil
	}
	why := "the kernel calls the functions of both"
	if use.hidden {
		why = "the code that uses the image isn't at hand, or isn't understood"
	}
	return first, p.Refuse(a, "its format may be %s, for read_image%s, or %s, for read_image%s, and %s; "+
		"choose one with buffers.Pixels(slice, width, height).As(format), or pass an image from buffers.NewImage",
		first.Name, first.Texel, last.Name, last.Texel, why)
}

func (p *Plan) checkTexel(a *Argument) error {
	format, _ := pixels.Lookup(a.Image.Format)
	use, texel := p.useOfImage(a.Index), texelSetOf(format.Texel)
	if use.suits(format) {
		return nil
	}
	remedy := "change one of them"
	if numbers, ok := map[texelSet]string{texelSetOf("f"): "float32", texelSetOf("i"): "int32", texelSetOf("ui"): "uint32"}[use.texels]; ok {
		remedy += ", or pass pixels of " + numbers
	}
	return p.Refuse(a, "the kernel uses %s, but %s needs %s; %s", (use.texels &^ texel).functions(), format.Name, texel.functions(), remedy)
}

// checkSamplers refuses a linear sampler on integer pixels. All arguments must be bound.
func (p *Plan) checkSamplers() error {
	const undefined = "the kernel reads it through %s, but the integers of %s can't be interpolated; %s, or use read_imagef with a format that suits that"
	for i := range p.Args {
		a := &p.Args[i]
		if !a.hasIntegerPixels() {
			continue
		}
		format, _ := pixels.Lookup(a.Image.Format)
		for _, u := range p.Sig.Needs.Images {
			switch {
			case u.Param != i || u.Texel != format.Texel:
			case u.Linear:
				return p.Refuse(a, undefined, "a sampler with CLK_FILTER_LINEAR", format.Name, "make that CLK_FILTER_NEAREST")
			case u.Sampler > 0 && u.Sampler <= len(p.Args) && p.Args[u.Sampler-1].Sampler.Linear:
				return p.Refuse(a, undefined, "the Linear sampler "+p.Args[u.Sampler-1].Param.Name, format.Name, "drop Linear")
			}
		}
		if s := p.linearForIntegers(); s != nil && p.Sig.Needs.Hides(i) {
			return p.Refuse(a, undefined, "the Linear sampler "+s.Param.Name, format.Name, "drop Linear")
		}
	}
	return nil
}

// linearForIntegers returns a linear sampler of a call that has no image which it could serve, or nil.
func (p *Plan) linearForIntegers() (sampler *Argument) {
	for i := range p.Args {
		switch a := &p.Args[i]; {
		case a.Image != nil && a.Param.Access == sig.ReadOnly && !a.hasIntegerPixels():
			return nil
		case a.Sampler.Linear:
			sampler = a
		}
	}
	return sampler
}

// hasIntegerPixels reports whether a is an image of integers that a sampler may read.
func (a *Argument) hasIntegerPixels() bool {
	return a.Image != nil && a.Param.Access == sig.ReadOnly && !a.Image.Format.GivesFloats()
}
