package program

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

func export(h *rt.ProgramHandle, w io.Writer, withSource bool) error {
	return with(h, "export", func(p *rt.Program, o *origin) error {
		b := bundle.Bundle{Library: o.library, Digest: o.digest, Flags: o.flags}
		if withSource {
			b.Source = o.source
			if b.Source == "" {
				return errors.New("its source is not at hand: it, or a library of it, was loaded without one")
			}
		}
		data, err := o.binary(p)
		if err == nil {
			b.Targets = []bundle.Target{{Device: p.Dev.Info.Identity, Kernels: p.Sigs.All(), Records: bundle.RecordsOf(p.Sigs), Interface: o.iface, Binary: data}}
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
		t.Flags = b.Flags
		return request{sources: []Source{{Text: b.Source}}, library: library, digest: b.Digest}.buildFor(t)
	})
}

func loadTarget(d *rt.Device, b *bundle.Bundle, t *bundle.Target) (*rt.Program, error) {
	described, err := json.Marshal(t)
	if err != nil {
		return nil, err
	}
	key := hash("bundle", b.Digest, b.Source, string(described), string(t.Binary))
	return d.Programs.Get(key, func() (*rt.Program, error) {
		h, err := loadBinary(d, t.Binary, strings.Join(b.Flags, " "), b.Library)
		o := &origin{key: key, digest: b.Digest, source: b.Source, flags: b.Flags, library: b.Library, iface: t.Interface, data: t.Binary}
		o.object = b.Library
		return &rt.Program{Handle: h, Sigs: sig.NewRecordedSet(t.Kernels, t.Records.Kernels), Origin: o}, err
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
// come from the same source and options. For a like device, the later one wins.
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
		all.Source = cmp.Or(b.Source, all.Source)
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
