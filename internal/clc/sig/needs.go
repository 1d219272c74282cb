package sig

import "slices"

// Needs is what a function, with all that it calls, asks of a launch. Unlike a Usage, it is found even in code
// that is understood only in part. The zero value is that of a body that isn't at hand.
type Needs struct {
	// Read says that its own body was read, and Complete that those of all the functions that it calls were too.
	Read     bool `json:"read,omitempty"`
	Complete bool `json:"complete,omitempty"`
	// Queue says that it enqueues work from the device.
	Queue bool `json:"queue,omitempty"`
	// Images are the ways in which it uses its image parameters.
	Images []ImageUse `json:"images,omitempty"`
	// Private is the memory of one work-item's own variables.
	Private PrivateMemory `json:"private,omitzero"`
}

// An ImageUse is one way in which a function uses an image parameter.
type ImageUse struct {
	// Param indexes the function's parameters.
	Param int       `json:"param,omitempty"`
	Kind  ImageKind `json:"kind,omitempty"`
	// Texel is "f", "i" or "ui": the suffix of the function of a PixelUse.
	Texel string `json:"texel,omitempty"`
	// Conditional says that the code may choose between this use and another.
	Conditional bool `json:"conditional,omitempty"`
	// Linear says that the source gives it a sampler with CLK_FILTER_LINEAR.
	Linear bool `json:"linear,omitempty"`
	// Sampler, if not 0, says that its sampler is parameter Sampler-1.
	Sampler int `json:"sampler,omitempty"`
}

// An ImageKind is a class of uses of an image.
type ImageKind uint8

// The kinds of use.
const (
	HiddenUse ImageKind = iota // code that can't be followed gets the image
	PixelUse                   // a read_image or write_image function does
	TypeQuery                  // get_image_channel_data_type does
)

// PrivateMemory holds estimates, in bytes for each work-item. Variables of up to 16 bytes don't count.
type PrivateMemory struct {
	// Most counts every variable, once for each call of its function.
	Most int `json:"most,omitempty"`
	// Inlined counts those that a compiler can't do without, in functions that become part of the kernel.
	Inlined int `json:"inlined,omitempty"`
	// Largest is the largest that a compiler can't do without, in any function.
	Largest int `json:"largest,omitempty"`
}

// An Overload is the Needs of one of a library's functions of a name.
type Overload struct {
	// Params spells its parameters' types.
	Params string `json:"params,omitempty"`
	// Needs leaves out what Calls need.
	Needs Needs  `json:"needs,omitzero"`
	Calls []Call `json:"calls,omitempty"`
}

// A Call is one that a function makes, at any depth, to a function that its source only declares.
type Call struct {
	// Name and Params are the callee's, as an Overload spells them.
	Name   string `json:"name"`
	Params string `json:"params,omitempty"`
	// Args is empty unless an image is among them.
	Args []Argument `json:"args,omitempty"`
	// Conditional is as in an ImageUse.
	Conditional bool `json:"conditional,omitempty"`
}

// An Argument says which image or sampler a call passes. It is zero for anything else.
type Argument struct {
	// Param, if not 0, says that it is the caller's parameter Param-1.
	Param int `json:"param,omitempty"`
	// Linear says that it is a sampler with CLK_FILTER_LINEAR.
	Linear bool `json:"linear,omitempty"`
}

// Hides reports whether an image parameter may have uses that aren't listed.
func (n *Needs) Hides(param int) bool {
	return !n.Read || slices.ContainsFunc(n.Images, func(u ImageUse) bool { return u.Param == param && u.Kind == HiddenUse })
}

// Texel returns the suffix of all the functions that read or write an image parameter's pixels, or "" if there
// isn't exactly one.
func (n *Needs) Texel(param int) (texel string) {
	if n.Hides(param) {
		return ""
	}
	for _, u := range n.Images {
		switch {
		case u.Param != param || u.Kind != PixelUse:
		case texel != "" && texel != u.Texel:
			return ""
		default:
			texel = u.Texel
		}
	}
	return texel
}

// WithoutNeeds returns a copy of kernels for the public API, which has no Needs, and whose values equal their JSON.
func WithoutNeeds(kernels []Kernel) []Kernel {
	kernels = slices.Clone(kernels)
	for i := range kernels {
		kernels[i].Needs = Needs{}
	}
	return kernels
}

// MayEnqueue reports whether the kernel may enqueue work from the device.
func (k *Kernel) MayEnqueue() bool { return !k.Usage.Known && (k.Needs.Queue || !k.Needs.Complete) }
