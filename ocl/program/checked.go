package program

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/instrument"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt"
)

// code is what a kernel's copies are made from: a program's preprocessed source and its libraries', or why there is none.
type code struct {
	own       *cpp.Result
	libraries []*cpp.Result
	lacking   error
}

// Instrument implements built.Origin.
func (o *origin) Instrument(p *rt.Program, kernels []string) (*instrument.Program, error) {
	unit, err := o.code.read()
	if err != nil {
		return nil, err
	}
	options := instrument.Options{NonFinite: p.Dev.Options.Check.NonFinite, Simulated: p.Dev.Traits.Simulator}
	return instrument.Kernels(unit.Unit, kernels, options)
}

// Fingerprint implements built.Origin.
func (o *origin) Fingerprint(kernel string) string {
	unit, err := o.code.read()
	if err != nil {
		return ""
	}
	return unit.Fingerprint(kernel)
}

// Windowed implements built.Origin.
func (o *origin) Windowed(p *rt.Program, kernel string) (string, error) {
	if o.code.own == nil && o.source != "" { // it is a bundle's binary
		built, err := buildBundle(p.Dev, &bundle.Bundle{Digest: o.digest, Flags: o.flags, Source: bundle.Text(o.source), Libraries: o.libraries})
		if err != nil {
			return "", err
		}
		defer built.Leave()
		o = originOf(built)
	}
	unit, err := o.code.read()
	if err != nil {
		return "", err
	}
	return unit.Windowed(kernel)
}

// BuildCopy implements built.Origin. The source turns its warnings off itself, since NVIDIA would
// keep -w for every later build.
func (o *origin) BuildCopy(p *rt.Program, text, flag string) (cl.Program, error) {
	flags := slices.DeleteFunc(slices.Clone(o.flags), func(f string) bool { return strings.HasPrefix(f, "-W") })
	if p.Dev.Traits.Simulator { // it can't run all that an optimizer makes of the checks
		flags = append(flags, "-cl-opt-disable")
	}
	h, err := compileSource(p.Dev, text, strings.TrimSpace(strings.Join(append(flags, flag), " ")), false)
	if err != nil {
		slog.Debug("ocl: a kernel's copy doesn't build", "err", err)
		return 0, errors.New("the compiler refuses its copy")
	}
	return h, nil
}

// read returns the program and its libraries as one source.
func (c *code) read() (*clc.Unit, error) {
	switch {
	case c.own == nil:
		return nil, errors.New("it was loaded as a binary, with no source to build it from")
	case c.lacking != nil:
		return nil, c.lacking
	}
	whole := c.own
	if len(c.libraries) > 0 {
		var failure *sig.Error
		if whole, failure = clc.Join(append(slices.Clip(c.libraries), c.own), librariesName); failure != nil {
			return nil, failure
		}
	}
	unit, failure := clc.Read(whole, nil)
	if failure != nil {
		return nil, failure
	}
	return unit, nil
}

// keepCode keeps the preprocessed source.
func (u *unit) keepCode(o *origin) {
	o.code.own = u.src.Result
	for _, lib := range u.libs {
		switch l := originOf(lib); {
		case l.code.own == nil:
			o.code.lacking = errors.New("a library was loaded without its source")
		case !slices.Equal(l.flags, u.Flags):
			o.code.lacking = fmt.Errorf("a library has the flags %q, and the program %q", l.flags, u.Flags)
		default:
			o.code.libraries = append(o.code.libraries, l.code.own)
		}
	}
}
