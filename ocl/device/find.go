package device

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt"
)

// ErrNoDevice is wrapped by the error for a machine without OpenCL, and for a
// selector that matches nothing.
var ErrNoDevice = errors.New("no OpenCL device")

func advice() string {
	switch runtime.GOOS {
	case "linux":
		return "install your GPU's driver and the loader, or PoCL to run on the CPU (Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd)"
	case "darwin":
		return "macOS has OpenCL built in; a virtual machine may need PoCL (brew install pocl) and OCL_LIBRARY"
	}
	return "install your GPU's driver, or an OpenCL runtime for the CPU"
}

func discover() ([]rt.Found, error) {
	found, err := rt.Process.Devices()
	if err != nil {
		return nil, fmt.Errorf("ocl: %w: %w; %s", ErrNoDevice, err, cmp.Or(problems(), advice()))
	}
	return found, nil
}

// problems says why installed drivers give no device, each with its remedy, or is "".
func problems() string {
	inv, err := rt.Process.Inventory()
	if err != nil {
		return ""
	}
	var all []string
	for _, p := range inv.Problems() {
		all = append(all, p.Cause+"; "+p.Remedy)
	}
	return strings.Join(all, ". Also, ")
}

// List returns the devices that match a selector, in a fixed order; "" matches
// all. A selector is "gpu", "cpu" or "accelerator", an index, or part of the
// vendor, name, platform or version of a device, in any case, such as "nvidia",
// "pocl" or "remote".
func List(selector string) ([]Info, error) {
	matches, err := match(selector)
	var infos []Info
	for _, f := range matches {
		infos = append(infos, publicInfo(f.Info))
	}
	return infos, err
}

func match(selector string) ([]rt.Found, error) {
	all, err := discover()
	if err != nil {
		return nil, err
	}
	var matches []rt.Found
	var names []string
	for _, f := range all {
		if selects(selector, &f.Info) {
			matches = append(matches, f)
		}
		names = append(names, fmt.Sprintf("%d: %s (%s, %s)", f.Index, f.Name, f.Type, f.Info.Platform))
	}
	if matches == nil {
		otherwise := advice()
		if p := problems(); p != "" {
			otherwise = "mend what is installed: " + p
		}
		return nil, fmt.Errorf("ocl: %w matches %q; this machine has %s; choose one of those, or %s", ErrNoDevice, selector, strings.Join(names, ", "), otherwise)
	}
	return matches, nil
}

func selects(selector string, i *driver.Info) bool {
	s := strings.ToLower(strings.TrimSpace(selector))
	if s == "gpu" || s == "cpu" || s == "accelerator" {
		return i.Type == s
	}
	if index, err := strconv.Atoi(s); err == nil && index < 100 { // "4090" is a name
		return i.Index == index
	}
	return strings.Contains(strings.ToLower(i.Vendor+"\n"+i.Name+"\n"+i.Platform+"\n"+i.Version), s)
}

// best prefers a GPU with its own memory, and a CPU that is this machine's own.
func best(devices []rt.Found) rt.Found {
	rank := func(f *rt.Found) int {
		if driver.TraitsOf(&f.Info).Simulator {
			return -1
		}
		r := map[string]int{"gpu": 6, "accelerator": 4, "cpu": 2}[f.Type]
		if f.SharesMemory == (f.Type == "cpu") {
			r++
		}
		return r
	}
	return slices.MaxFunc(devices, func(a, b rt.Found) int {
		return cmp.Or(rank(&a)-rank(&b), a.ComputeUnits*a.ClockMHz-b.ComputeUnits*b.ClockMHz)
	})
}
