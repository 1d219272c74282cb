package program

import (
	"log/slog"
	"slices"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
)

// recoverNeeds finds in a bundle's source what format 1 doesn't store: what its functions need of a launch. If
// that fails they stay as they are, like those of a bundle without a source.
func recoverNeeds(d *rt.Device, b *bundle.Bundle, t *bundle.Target) {
	if b.Source == "" || !lacksNeeds(d, t) {
		return
	}
	reader := target{Set: option.Set{Flags: b.Flags}, dev: d}
	src, err := reader.deviceView([]cpp.Source{{Name: "<source>", Text: string(b.Source)}})
	if err != nil {
		slog.Debug("ocl: cannot read a bundle's source", "err", err)
		return
	}
	unit, failure := clc.Read(src, nil)
	switch {
	case failure != nil:
		slog.Debug("ocl: cannot read a bundle's source", "err", failure)
	case b.Library:
		t.Interface.Needs = unit.Interface().Needs
	default:
		unit.FillNeeds(t.Kernels)
	}
}

// lacksNeeds reports whether a target has none, and a launch may ask for them: for an image, or on a CPU.
func lacksNeeds(d *rt.Device, t *bundle.Target) bool {
	if len(t.Interface.Funcs) > 0 {
		return t.Interface.Needs == nil
	}
	isImage := func(p sig.Param) bool { return p.Type.Kind == sig.Image }
	return slices.ContainsFunc(t.Kernels, func(k sig.Kernel) bool {
		return !k.Needs.Read && k.Err == nil && (d.Info.Type == "cpu" || slices.ContainsFunc(k.Params, isImage))
	})
}
