package plan

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
)

func (p *Plan) bindImage(a *Argument) error {
	param, kind := a.Param, pixels.KindOf(a.Param.Type.Name)
	if kind == 0 {
		return p.Refuse(a, "images of depths or with several samples can't be passed: %w", errors.ErrUnsupported)
	}
	if err := p.takeImage(a, kind); err != nil {
		return err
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

func (p *Plan) takeImage(a *Argument, kind pixels.Kind) error {
	r, err := p.Device.Memory.Resident(a.value)
	switch {
	case r != nil:
		return p.takeResidentImage(a, r, kind)
	case err != nil:
		return p.Refuse(a, "%w; %s", err, p.suggest(a.Param))
	}
	return p.takeHostImage(a, kind)
}

func (p *Plan) takeResidentImage(a *Argument, r Resident, kind pixels.Kind) error {
	if err := p.takeResident(a, r); err != nil {
		return err
	}
	if err := p.settleDirection(a, a.Param.Access == sig.ReadOnly); err != nil {
		return err
	}
	switch {
	case a.has(Out) || a.has(In) && a.Changes:
		return p.wrongForm(a, errors.New("a resident image is used as it is"))
	case a.Image == nil && kind == pixels.Buffer1D:
		return p.takeBufferAsImage(a)
	case a.Image == nil:
		return p.wrongKind(a)
	case a.Image.Kind != kind:
		return p.wrongForm(a, fmt.Errorf("it is an %v", a.Image.Kind))
	}
	return nil
}

// takeBufferAsImage has the kernel see a resident buffer as an image1d_buffer_t.
func (p *Plan) takeBufferAsImage(a *Argument) error {
	d := &a.memory
	switch {
	case d.Part != nil:
		return p.wrongForm(a, errors.New("an image can lie only over a whole buffer, or on some drivers over an aligned view"))
	case d.ReadOnly && a.Changes, d.WriteOnly && a.Param.Access != sig.WriteOnly:
		return p.wrongForm(a, errors.New("the flags that it was created with forbid that use"))
	}
	host, err := pixels.OfBuffer(d.Elem, a.Size/int(d.Elem.Size()))
	if err != nil {
		return p.wrongForm(a, err)
	}
	return p.describeImage(a, host, pixels.Buffer1D)
}

func (p *Plan) takeHostImage(a *Argument, kind pixels.Kind) error {
	host, err := pixels.Of(a.value, a.has(Convert))
	if v := reflect.ValueOf(a.value); errors.Is(err, pixels.ErrNoPixels) && v.Kind() == reflect.Slice && kind.Dims() == 1 {
		host, err = pixels.Of(pixels.NewSlice(v, []int{v.Len()}, pixels.Code{}), a.has(Convert))
	}
	switch {
	case errors.Is(err, pixels.ErrNoPixels):
		return p.wrongKind(a)
	case err != nil:
		return p.wrongForm(a, err)
	}
	size := host.Size
	if _, isVector := a.value.(mat.Vector); isVector && kind.Dims() == 1 {
		size = []int{size[0] * size[1]}
	}
	for len(size) > kind.Dims() && size[len(size)-1] == 1 && kind.Dims() == 1 { // such as a picture of one row
		size = size[:len(size)-1]
	}
	if host.Size = size; len(size) != kind.Dims() {
		return p.wrongForm(a, fmt.Errorf("it has %d dimensions", len(size)))
	}
	if err := p.describeImage(a, host, kind); err != nil {
		return err
	}
	a.Host, a.gather = host.View, host.Gather
	return p.takeHost(a, host.Codec, a.Param.Access == sig.ReadOnly, host.Gather == nil)
}

// describeImage sets a.Image to an image of the device's that suits the kernel and holds such pixels.
func (p *Plan) describeImage(a *Argument, host pixels.Host, kind pixels.Kind) error {
	var few [2]pixels.Format
	formats, err := host.AppendFormats(few[:0])
	if err != nil {
		return p.wrongForm(a, err)
	}
	format, err := p.chooseFormat(a, formats)
	if err != nil {
		return err
	}
	a.Image = format.Describe(kind, host.Size)
	if err := p.Device.Memory.CheckImage(a.Image); err != nil {
		return p.Refuse(a, "%w", err)
	}
	return nil
}

// checkImageBuffers refuses a launch that would crash the driver. All arguments must be bound.
func (p *Plan) checkImageBuffers() error {
	if !p.Device.Traits.LoneImageBufferCrashes {
		return nil
	}
	var only *Argument
	for i := range p.Args {
		switch a := &p.Args[i]; {
		case !a.IsArray():
		case only != nil:
			return nil
		default:
			only = a
		}
	}
	if only == nil || only.Image == nil || only.Image.Kind != pixels.Buffer1D {
		return nil
	}
	return p.Refuse(only, "PoCL before version 7 crashes if that is a kernel's only array; declare it image1d_t, or give the kernel a pointer too: %w", errors.ErrUnsupported)
}

// bindPicture binds one of Go's images, or a slice of them, to a pointer.
func (p *Plan) bindPicture(a *Argument) error {
	picture, elem := a.value, a.Param.Type.Elem
	if elem.Kind != sig.Vector {
		picture = pixels.MaskAsGray(picture)
	}
	host, err := pixels.Of(picture, false)
	if err != nil {
		return p.wrongForm(a, err)
	}
	f := p.form(a.Index, host.Pixel(), a.has(Convert))
	if f.err != nil {
		return p.mismatch(a, f)
	}
	if f.per > 1 || elem.Kind == sig.Vector && elem.Len == 3 { // a store to that would overwrite the alpha
		return p.wrongForm(a, fmt.Errorf("a pixel is one %v", host.Pixel()))
	}
	if !host.Codec.Same && !f.codec.Same {
		host = host.InHostOrder()
	}
	bigEndian := !host.Codec.Same
	a.goLen = host.View.Len()
	a.Host, _ = host.View.Split(f.parts) // a picture's pixels lie side by side, or in one column
	a.gather, a.IsMatrix, a.Rows = host.Gather, true, host.View.Len()/host.Size[0]
	codec := f.codec
	if bigEndian {
		codec = layout.BigEndian16(codec.HostSize / 2)
	}
	if err := p.takeHost(a, codec, a.Param.Const, host.Gather == nil); err != nil {
		return err
	}
	return p.measure(a, a.Host.Len(), f)
}

// suggestImage is suggest for an image.
func (p *Plan) suggestImage(t *sig.Type) string {
	kind := pixels.KindOf(t.Name)
	size := []string{"width", "height", "depth"}[:max(kind.Dims(), 1)]
	if kind.IsArray() {
		size[len(size)-1] = "layers"
	}
	numbers := strings.Join(size, ", ")
	switch {
	case p.caller == Enqueued && kind == pixels.Buffer1D:
		return "pass a *buffers.Buffer[float32], or one of other pixels"
	case p.caller == Enqueued && kind.IsArray():
		return "pass buffers.NewImageArray(dev, format, " + numbers + ")"
	case p.caller == Enqueued:
		return "pass buffers.NewImage(dev, format, " + numbers + ")"
	case kind == pixels.Image2D:
		return "pass an image such as a *image.RGBA, or buffers.Pixels(slice, width, height)"
	}
	return "pass buffers.Pixels(slice, " + numbers + ")"
}
