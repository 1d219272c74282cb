package program

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// LoadBinary loads what another tool made: a driver's own bytes, SPIR-V or
// SPIR. source gives the kernels' signatures. It is either the source that the
// binary was made from, or only the kernels' declarations; their launches then
// need GlobalSize and LocalSize. Pass the defines and flags that it was made with.
// For SPIR-V and SPIR, also define or undefine any compiler's macro, such as
// cl_khr_fp64, that a signature depends on.
//
// The error wraps errors.ErrUnsupported if the device doesn't take SPIR-V or
// SPIR. Unlike a bundle, data has no checksum, and PoCL ends the process if it
// is damaged.
func LoadBinary(data []byte, source string, opts ...Option) (*Program, error) {
	h, err := produce(opts, func(t *target) (*rt.Program, error) {
		if len(data) == 0 || len(t.libs) > 0 {
			return nil, errors.New("load: the binary is empty, or is to be linked")
		}
		d, err := t.declarations(source, isSPIRV(data) || isSPIR(data))
		if err != nil {
			return nil, err
		}
		flags := strings.Join(t.Flags, " ")
		key := hash("raw", string(data), t.Prelude, source, flags)
		return t.dev.Programs.Get(key, func() (*rt.Program, error) {
			// The source may leave the binary's variables out, and its calls of printf.
			o := &origin{key: key, digest: fmt.Sprintf("%x", key), flags: t.Flags}
			o.variables, o.variablePlace = max(d.variables, sig.UnknownVariables), "<source>"
			o.recipe = recipe{foreign: bytes.Clone(data), flags: flags}
			if err := o.checkVariables(t.dev); err != nil {
				return nil, err
			}
			h, err := o.compile(t.dev)
			sigs := sig.NewRecordedSet(d.kernels, d.records)
			return &rt.Program{Handle: h, Sigs: sigs, Origin: o, Private: o.private(), Prints: true}, err
		})
	})
	return (*Program)(h), err
}

// declarations reads a binary's source. A driver's own bytes come from its own compiler. Portable ones may come
// from any, so only what holds in every view of the source counts.
func (t *target) declarations(source string, portable bool) (*description, error) {
	sources := []cpp.Source{{Name: "<defines>", Text: t.Prelude}, {Name: "<source>", Text: source}}
	var views []view
	own, unconfirmed := t.deviceView(sources) // the driver may have no compiler, or refuse mere declarations
	if portable || unconfirmed != nil {
		var err error
		if views, err = t.possibleViews(sources); err != nil && unconfirmed != nil {
			return nil, err
		}
	}
	if unconfirmed == nil {
		views = append(views, view{own, "a macro or a condition"})
	}
	first, failure := describe(views[0].Result)
	if failure != nil {
		return nil, errors.Join(errNoKernel, twin.As[*sigparse.Error](failure))
	}
	for _, v := range views[1:] {
		if slices.Equal(v.Tokens, views[0].Tokens) && len(v.Pragmas)+len(views[0].Pragmas) == 0 {
			continue
		}
		if other, failure := describe(v.Result); failure == nil {
			first.narrow(other, v.macro)
		}
	}
	if len(first.kernels) == 0 {
		return nil, errNoKernel
	}
	return first, nil
}

func isSPIRV(data []byte) bool { return bytes.HasPrefix(data, []byte("\x03\x02\x23\x07")) }

// isSPIR reports whether data is LLVM bitcode.
func isSPIR(data []byte) bool { return bytes.HasPrefix(data, []byte("BC\xC0\xDE")) }

func loadForeign(d *rt.Device, data []byte, flags string) (cl.Program, error) {
	unsupported := func(form string) error {
		return fmt.Errorf("load: %s doesn't take %s: %w", d.Info.Name, form, errors.ErrUnsupported)
	}
	switch {
	case isSPIRV(data):
		if !d.Can(cl.FnCreateProgramWithIL) || !strings.Contains(d.Info.IL, "SPIR-V") {
			return 0, unsupported("SPIR-V")
		}
		p, err := d.Context.ProgramFromIL(data)
		if err == nil {
			err = p.Build(d.ID, flags)
		}
		if err != nil {
			return 0, refusal(d, p, "", err)
		}
		return p, nil
	case isSPIR(data):
		if !d.Info.Has("cl_khr_spir") {
			return 0, unsupported("SPIR")
		}
		flags += " -x spir -spir-std=1.2"
	}
	return loadBinary(d, data, flags, false)
}
