package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

func export(h *rt.ProgramHandle, w io.Writer, withSource bool) error {
	return with(h, "export", func(p *rt.Program, o *origin) error {
		b := bundle.Bundle{Library: o.library, Digest: o.digest, Flags: o.flags, Includes: o.includes}
		if withSource {
			b.Source, b.Libraries = bundle.Text(o.source), o.libraries
			if b.Source == "" {
				return errors.New("its source is not at hand: it, or a library of it, was loaded without one")
			}
		}
		data, err := o.binary(p)
		if err == nil {
			b.Targets = []bundle.Target{{
				Device: p.Dev.Info.Identity, Kernels: p.Sigs.All(), Records: bundle.RecordsOf(p.Sigs),
				Interface: o.iface, Variables: o.variables, Silent: !p.Prints, Binary: data,
			}}
		} else if !withSource || !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return b.Write(w)
	})
}

// Load reads a program's bundle. It takes the binary that was made for a device
// like the chosen one, or else builds the bundle's source, if it has one. A
// bundle is executable code: load only those that you trust.
func Load(r io.Reader, opts ...Option) (*Program, error) {
	h, err := load(r, false, opts)
	return (*Program)(h), err
}

// LoadLibrary is Load for a library's bundle.
func LoadLibrary(r io.Reader, opts ...Option) (*Library, error) {
	h, err := load(r, true, opts)
	return (*Library)(h), err
}

func load(r io.Reader, library bool, opts []Option) (*rt.ProgramHandle, error) {
	b, err := bundle.Read(r)
	switch {
	case err != nil:
		return nil, fmt.Errorf("ocl: load: %w", err)
	case b.Library && !library:
		return nil, errors.New("ocl: load: the bundle holds a library; use LoadLibrary")
	case library && !b.Library:
		return nil, errors.New("ocl: load: the bundle holds a program; use Load")
	}
	return produce(opts, func(t *target) (*rt.Program, error) {
		if t.Prelude != "" || len(t.Flags)+len(t.IncludeDirs)+len(t.libs) > 0 {
			return nil, errors.New("load: a bundle is built already, so On is the only option that applies")
		}
		if t.dev.Options.Check.On && b.Source != "" { // only a source can be instrumented
			if p, err := buildBundle(t.dev, b); err == nil {
				return p, nil
			}
		}
		err := noMatch(b, t.dev)
		for i := range b.Targets {
			if b.Targets[i].Device == t.dev.Info.Identity && (!library || canLink(t.dev)) {
				var p *rt.Program
				if p, err = loadTarget(t.dev, b, &b.Targets[i]); err == nil {
					return p, nil
				}
			}
		}
		if b.Source == "" {
			return nil, err
		}
		slog.Debug("ocl: building a bundle's source", "why", err)
		return buildBundle(t.dev, b)
	})
}

// buildBundle builds a bundle's source as it was first built, with each library compiled by itself.
func buildBundle(d *rt.Device, b *bundle.Bundle) (*rt.Program, error) {
	t := &target{Set: option.Set{Flags: b.Flags}, dev: d}
	for _, l := range b.Libraries {
		r := request{sources: []Source{{Text: string(l.Source)}}, library: true, digest: l.Digest}
		lib, err := r.buildFor(&target{Set: option.Set{Flags: l.Flags}, dev: d})
		if err != nil {
			return nil, err
		}
		defer lib.Leave()
		t.libs = append(t.libs, lib)
	}
	return request{sources: []Source{{Text: string(b.Source)}}, library: b.Library, digest: b.Digest, includes: b.Includes}.buildFor(t)
}

func loadTarget(d *rt.Device, b *bundle.Bundle, t *bundle.Target) (*rt.Program, error) {
	alone := *b
	alone.Targets = []bundle.Target{*t}
	described, err := json.Marshal(alone)
	if err != nil {
		return nil, err
	}
	key := hash("bundle", string(described), t.Interface.Header, string(t.Binary))
	return d.Programs.Get(key, func() (*rt.Program, error) {
		recoverNeeds(d, b, t)
		o := &origin{
			key: key, digest: b.Digest, source: string(b.Source), libraries: b.Libraries, includes: b.Includes, flags: b.Flags,
			library: b.Library, iface: t.Interface, variables: t.Variables, variablePlace: "the bundle", data: t.Binary,
		}
		o.object = b.Library
		if err := o.checkVariables(d); err != nil {
			return nil, err
		}
		h, err := loadBinary(d, t.Binary, strings.Join(b.Flags, " "), b.Library)
		sigs := sig.NewRecordedSet(t.Kernels, t.Records.Kernels)
		return &rt.Program{Handle: h, Sigs: sigs, Origin: o, Private: o.private(), Prints: !t.Silent}, err
	})
}

func noMatch(b *bundle.Bundle, d *rt.Device) error {
	var msg strings.Builder
	fmt.Fprintf(&msg, "load: the bundle has no source, and no binary for %v; export it on such a device, or with its source", d.Info.Identity)
	for _, t := range b.Targets {
		fmt.Fprintf(&msg, "\n  the bundle holds:  %v [%s]", t.Device, t.Device.FileName())
	}
	here, _ := device.List("") // d is open, so there are devices
	for _, i := range here {
		fmt.Fprintf(&msg, "\n  this machine has: %v [%s]", i.Identity, i.FileName())
	}
	return errors.New(msg.String())
}

// Merge writes one bundle that holds all the binaries of several, which must
// come from the same source, included files and options. For a like device, the later one wins.
// It needs no driver.
func Merge(w io.Writer, bundles ...io.Reader) error {
	var all *bundle.Bundle
	for i, r := range bundles {
		b, err := bundle.Read(r)
		if err != nil {
			return fmt.Errorf("ocl: merge: bundle %d: %w", i+1, err)
		}
		if all == nil {
			all = b
			continue
		}
		if b.Digest != all.Digest || b.Library != all.Library {
			return fmt.Errorf("ocl: merge: bundle %d comes from another source, or other options, than the first", i+1)
		}
		if err := mergeIncludes(all, b); err != nil {
			return fmt.Errorf("ocl: merge: bundle %d %w", i+1, err)
		}
		if b.Source != "" {
			all.Source, all.Libraries = b.Source, b.Libraries
		}
		for _, t := range b.Targets {
			all.Targets = append(slices.DeleteFunc(all.Targets, func(old bundle.Target) bool { return old.Device == t.Device }), t)
		}
	}
	if all == nil {
		return errors.New("ocl: merge: there are no bundles")
	}
	if err := all.Write(w); err != nil {
		return fmt.Errorf("ocl: merge: %w", err)
	}
	return nil
}

func mergeIncludes(all, b *bundle.Bundle) error {
	if all.Includes == nil {
		all.Includes = map[string]string{}
	}
	for _, search := range slices.Sorted(maps.Keys(b.Includes)) {
		if earlier, ok := all.Includes[search]; ok && earlier != b.Includes[search] {
			directive := strings.TrimRight(search, "0123456789abcdef ")
			return fmt.Errorf("comes from another source than those before it: they differ in the file of %s", directive)
		}
		all.Includes[search] = b.Includes[search]
	}
	return nil
}

// Contents is what a bundle holds.
type Contents struct {
	Library   bool          `json:"library"`
	HasSource bool          `json:"has_source"`
	Binaries  []BinaryEntry `json:"binaries"`
}

// A BinaryEntry describes one of a bundle's binaries.
type BinaryEntry struct {
	Device  device.Identity   `json:"device"`
	Size    int               `json:"size"`
	Kernels []sigparse.Kernel `json:"kernels,omitempty"`
	// Header is a library's types, prototypes and macros.
	Header string `json:"header,omitempty"`
}

// Inspect checks a bundle and describes it. It needs no driver.
func Inspect(r io.Reader) (Contents, error) {
	b, err := bundle.Read(r)
	if err != nil {
		return Contents{}, fmt.Errorf("ocl: inspect: %w", err)
	}
	c := Contents{Library: b.Library, HasSource: b.Source != ""}
	for _, t := range b.Targets {
		c.Binaries = append(c.Binaries, BinaryEntry{device.Identity(t.Device), t.Size, twin.As[[]sigparse.Kernel](sig.WithoutNeeds(t.Kernels)), t.Interface.Header})
	}
	return c, nil
}
