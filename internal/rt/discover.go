package rt

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
)

// An Inventory is what OpenCL offers this process.
type Inventory struct {
	cl.Survey
	Devices []Found
	// Unusable has an entry for each platform without a device, and each device that can't be used.
	Unusable []cl.Problem
}

// Problems says why drivers that are installed give no device, or not all.
func (inv *Inventory) Problems() (all []cl.Problem) {
	for _, d := range inv.Drivers {
		if d.Problem != nil {
			all = append(all, *d.Problem)
		}
	}
	return append(all, inv.Unusable...)
}

// Inventory lists the devices, once there is one. One broken driver doesn't hide
// the others. It fails only if the OpenCL library itself does.
func (r *Runtime) Inventory() (*Inventory, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.inventory == nil || r.inventory.Devices == nil {
		r.inventory, err = discover()
	}
	return r.inventory, err
}

// Devices returns the inventory's devices. Having none is an error.
func (r *Runtime) Devices() ([]Found, error) {
	inv, err := r.Inventory()
	switch {
	case err != nil:
		return nil, err
	case len(inv.Platforms) == 0:
		return nil, fmt.Errorf("%s has no platform", cl.Library())
	case len(inv.Devices) == 0:
		return nil, fmt.Errorf("%s has no usable device", cl.Library())
	}
	return inv.Devices, nil
}

func discover() (*Inventory, error) {
	if err := cl.Load(); err != nil {
		return nil, err
	}
	survey, err := cl.Look()
	if err != nil {
		return nil, err
	}
	inv := &Inventory{Survey: survey}
	for _, p := range survey.Platforms {
		inv.add(p)
	}
	for _, p := range inv.Problems() {
		slog.Debug("ocl: a driver gives no device", "cause", p.Cause, "remedy", p.Remedy)
	}
	return inv, nil
}

func (inv *Inventory) add(p cl.Platform) {
	const update = "update that driver, or use another device"
	note := func(remedy, format string, args ...any) {
		inv.Unusable = append(inv.Unusable, cl.Problem{Cause: fmt.Sprintf(format, args...), Remedy: remedy})
	}
	name, _ := p.Text(cl.PlatformName) // it only serves the messages
	ids, err := p.Devices()
	if err != nil {
		note(update, "the platform %q can't list its devices: %v", name, err)
	} else if len(ids) == 0 {
		cause, remedy := driver.WhyNoDevice(name)
		if cause == "" && inv.hasAnother(p, name) {
			cause, remedy = "another version of its driver is loaded too, and they share their libraries' names", "choose one of them with OCL_ICD_VENDORS"
		}
		note(remedy, "the platform %q has no device: %s", name, cmp.Or(cause, "it doesn't say why"))
	}
	for _, id := range ids {
		f, err := Describe(id)
		if err != nil {
			note(update, "a device of the platform %q can't be used: %v", name, err)
			continue
		}
		f.Index = len(inv.Devices)
		inv.Devices = append(inv.Devices, f)
	}
}

// hasAnother reports whether a platform other than p has its name.
func (inv *Inventory) hasAnother(p cl.Platform, name string) bool {
	return slices.ContainsFunc(inv.Platforms, func(other cl.Platform) bool {
		n, err := other.Text(cl.PlatformName)
		return other != p && err == nil && n == name
	})
}
