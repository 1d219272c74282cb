package plan

import (
	"errors"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/pixels"
)

func (p *Plan) bindImage(a *Argument) error {
	param := a.Param
	if param.Type.Name != "image2d_t" && param.Type.Name != "image3d_t" {
		return p.Refuse(a, "only 2D and 3D images can be passed: %w", errors.ErrUnsupported)
	}
	if a.has(Convert) {
		return p.Refuse(a, "pixels are converted by read_image and write_image, so drop ocl.Convert")
	}
	if err := p.settleDirection(a, param.Access == sig.ReadOnly); err != nil {
		return err
	}
	if err := p.takeImage(a); err != nil {
		return err
	}
	if (a.Image.Dims == 2) != (param.Type.Name == "image2d_t") {
		return p.Refuse(a, "it has %d dimensions", a.Image.Dims)
	}
	// The wrong function for a format gives undefined values, not an error.
	format, _ := pixels.Lookup(a.Image.Format)
	if used := param.Use.Texel; used != "" && used != format.Texel {
		return p.Refuse(a, "the kernel uses read_image%[1]s or write_image%[1]s, but %[2]s needs read_image%[3]s or write_image%[3]s; change one of them",
			used, format.Name, format.Texel)
	}
	return nil
}

func (p *Plan) takeImage(a *Argument) error {
	r, err := p.Device.Memory.Resident(a.value)
	if r != nil {
		return p.takeResidentImage(a, r)
	}
	if err == nil {
		err = p.takeHostImage(a)
	}
	if err != nil {
		return p.Refuse(a, "%w", err)
	}
	return nil
}

func (p *Plan) takeResidentImage(a *Argument, r Resident) error {
	if err := p.takeResident(a, r); err != nil {
		return err
	}
	if a.has(Out) || a.has(In) && a.Changes {
		return p.Refuse(a, "a resident image is used as it is, so drop the wrapper")
	}
	return nil
}

func (p *Plan) takeHostImage(a *Argument) error {
	host, err := pixels.Of(a.value)
	if err != nil {
		return err
	}
	format, err := host.Format(a.Param.Use.Texel)
	if err != nil {
		return err
	}
	a.Image, err = format.Describe(host.Size)
	if err != nil {
		return err
	}
	a.Host = host.View
	p.takeHost(a, host.Codec)
	return p.Device.Memory.CheckImage(a.Image)
}

// A Sampler is the twin of buffers.Sampler.
type Sampler struct {
	Normalized bool
	Linear     bool
	Address    Addressing
}

// Addressing says what lies outside an image.
type Addressing int

// The addressing modes, with the values of package buffers.
const (
	ClampToEdge Addressing = iota
	ClampToBorder
	Repeat
	MirroredRepeat
)

func (p *Plan) bindSampler(a *Argument) error {
	s := p.Face.asSampler(a.value)
	switch {
	case s == nil:
		return p.wrongKind(a)
	case s.Address < ClampToEdge || s.Address > MirroredRepeat:
		return p.Refuse(a, "its Address, %d, is unknown", s.Address)
	case s.Address >= Repeat && !s.Normalized:
		return p.Refuse(a, "repeating needs normalized coordinates, so set Normalized")
	}
	a.Kind, a.Sampler = SamplerValue, *s
	return nil
}
