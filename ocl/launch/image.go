package launch

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func (c *call) bindImage(i int) error {
	a, p := &c.args[i], &c.sig.Params[i]
	if p.Type.Name != "image2d_t" && p.Type.Name != "image3d_t" {
		return c.wrong(i, "only 2D and 3D images can be passed: %w", errors.ErrUnsupported)
	}
	if a.wrap&convert != 0 {
		return c.wrong(i, "pixels are converted by read_image and write_image, so drop ocl.Convert")
	}
	if err := c.direct(i, p.Access == sig.ReadOnly); err != nil {
		return err
	}
	var err error
	if r, ok := a.value.(rt.Resident); ok {
		err = c.bindResidentImage(i, r)
	} else {
		err = c.bindHostImage(i)
	}
	if err != nil {
		return err
	}
	if (a.image.Dims == 2) != (p.Type.Name == "image2d_t") {
		return c.wrong(i, "it has %d dimensions", a.image.Dims)
	}
	// The wrong function for a format gives undefined values, not an error.
	if f, _ := pixels.Lookup(a.image.Format); p.Use.Texel != "" && p.Use.Texel != f.Texel {
		return c.wrong(i, "the kernel uses read_image%[1]s or write_image%[1]s, but %[2]s needs read_image%[3]s or write_image%[3]s; change one of them", p.Use.Texel, f.Name, f.Texel)
	}
	return nil
}

func (c *call) bindResidentImage(i int, r rt.Resident) error {
	a := &c.args[i]
	if err := c.resident(i, r); err != nil {
		return err
	}
	if a.wrap&out != 0 || a.wrap&in != 0 && a.changes {
		return c.wrong(i, "a resident image is used as it is, so drop the wrapper")
	}
	a.image = a.mem.Image
	c.op.Uses = append(c.op.Uses, rt.Use{Mem: a.mem, Write: a.changes})
	return nil
}

func (c *call) bindHostImage(i int) error {
	a := &c.args[i]
	host, err := pixels.Of(a.value)
	if err != nil {
		return c.wrong(i, "%w", err)
	}
	f, err := host.Format(c.sig.Params[i].Use.Texel)
	if err == nil {
		a.image, err = f.Describe(host.Size)
	}
	if err == nil {
		err = c.op.Dev.Memory.CheckImage(a.image)
	}
	if err != nil {
		return c.wrong(i, "%w", err)
	}
	a.host, a.codec, c.hostArrays, c.prepares = host.View, host.Codec, true, true
	return nil
}

// addressing holds the cl_addressing_mode of each buffers.Addressing.
var addressing = [...]uintptr{buffers.ClampToEdge: 0x1131, buffers.ClampToBorder: 0x1132, buffers.Repeat: 0x1133, buffers.MirroredRepeat: 0x1134}

func (c *call) bindSampler(i int) (err error) {
	const nearest, linear = 0x1140, 0x1141
	s, ok := c.args[i].value.(buffers.Sampler)
	switch {
	case !ok:
		return c.wrong(i, "%s", suggest(&c.sig.Params[i]))
	case s.Address < 0 || int(s.Address) >= len(addressing):
		err = fmt.Errorf("its Address, %d, is unknown", s.Address)
	case s.Address >= buffers.Repeat && !s.Normalized:
		err = errors.New("repeating needs normalized coordinates, so set Normalized")
	default:
		raw := memory.Sampler{Normalized: s.Normalized, Addressing: addressing[s.Address], Filter: nearest}
		if s.Linear {
			raw.Filter = linear
		}
		c.values[i], err = c.op.Dev.Memory.Sampler(raw)
	}
	if err != nil {
		return c.wrong(i, "%w", err)
	}
	return nil
}
