package program

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// LoadBinary loads what another tool made: a driver's own bytes, SPIR-V or
// SPIR. source gives the kernels' signatures. It is either the source that the
// binary was made from, or only the kernels' declarations; their launches then
// need GlobalSize and LocalSize.
//
// The error wraps errors.ErrUnsupported if the device doesn't take SPIR-V or
// SPIR. Unlike a bundle, data has no checksum, and PoCL ends the process if it
// is damaged.
func LoadBinary(data []byte, source string, opts ...Option) (*Program, error) {
	h, err := produce(opts, func(t *target) (*rt.Program, error) {
		if len(data) == 0 || len(t.libs) > 0 {
			return nil, errors.New("load: the binary is empty, or is to be linked")
		}
		flat, sigs, err := declarations(t, source)
		if err != nil {
			return nil, err
		}
		key := hash("raw", string(data), flat, strings.Join(t.Flags, " "))
		return t.dev.Programs.Get(key, func() (*rt.Program, error) {
			h, err := loadForeign(t.dev, data, strings.Join(t.Flags, " "))
			return &rt.Program{Handle: h, Sigs: sigs, Origin: &origin{key: key, digest: fmt.Sprintf("%x", key), flags: t.Flags}}, err
		})
	})
	return (*Program)(h), err
}

// declarations reads a source that another compiler built, so this device's macros don't count.
func declarations(t *target, source string) (string, *sig.Set, error) {
	flat, err := cpp.Run([]cpp.Source{{Name: "<defines>", Text: t.Prelude}, {Name: "<source>", Text: source}}, cpp.Config{IncludeDirs: t.IncludeDirs})
	if err != nil {
		return "", nil, err
	}
	noKernel := errors.New("load: the source declares no kernel")
	unit, failure := clc.Read(flat, nil)
	if failure != nil {
		return "", nil, errors.Join(noKernel, twin.As[*sigparse.Error](failure))
	}
	set := unit.Kernels()
	sigs, records := set.All(), set.Records()
	if len(sigs) == 0 {
		return "", nil, noKernel
	}
	for i := range sigs {
		// An empty body only stands in for the real one, so it proves nothing.
		k, empty := &sigs[i], true
		for _, p := range k.Params {
			empty = empty && (p.Use.Unused || p.Type.Kind != sig.Pointer)
		}
		if empty && len(k.Needs.Images) == 0 {
			k.Needs = sig.Needs{}
		}
		if empty || !k.Usage.Known {
			k.Usage, records[i] = sig.Usage{Why: "its body is in a binary"}, nil
			for j := range k.Params {
				k.Params[j].Use = sig.Use{}
			}
		}
	}
	return flat.Flat, sig.NewRecordedSet(sigs, records), nil
}

func loadForeign(d *rt.Device, data []byte, flags string) (cl.Program, error) {
	unsupported := func(form string) error {
		return fmt.Errorf("load: %s doesn't take %s: %w", d.Info.Name, form, errors.ErrUnsupported)
	}
	switch {
	case bytes.HasPrefix(data, []byte("\x03\x02\x23\x07")):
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
	case bytes.HasPrefix(data, []byte("BC\xC0\xDE")): // LLVM bitcode
		if !d.Info.Has("cl_khr_spir") {
			return 0, unsupported("SPIR")
		}
		flags += " -x spir -spir-std=1.2"
	}
	return loadBinary(d, data, flags, false)
}
