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
	if err := p.checkTexel(a); err != nil {
		return err
	}
	if param.Access == sig.ReadWrite {
		if err := p.Device.Memory.CheckReadWriteImage(a.Image); err != nil {
			return p.Refuse(a, "%w", err)
		}
	}
	return nil
}

func (p *Plan) takeImage(a *Argument) error {
	r, err := p.Device.Memory.Resident(a.value)
	if r != nil {
		return p.takeResidentImage(a, r)
	}
	if err != nil {
		return p.Refuse(a, "%w", err)
	}
	return p.takeHostImage(a)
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
		return p.Refuse(a, "%w", err)
	}
	var few [2]pixels.Format
	formats, err := host.AppendFormats(few[:0])
	if err != nil {
		return p.Refuse(a, "%w", err)
	}
	format, err := p.chooseFormat(a, formats)
	if err != nil {
		return err
	}
	if a.Image, err = format.Describe(host.Size); err == nil {
		err = p.Device.Memory.CheckImage(a.Image)
	}
	if err != nil {
		return p.Refuse(a, "%w", err)
	}
	a.Host = host.View
	p.takeHost(a, host.Codec)
	return nil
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
