package main

import (
	"maps"
	"slices"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// mostDefinesToRead bounds the time that a source with a mistake takes to be refused.
const mostDefinesToRead = 1024

// readKernels returns the signatures as the first device's compiler sees them. If the first defines don't build, or
// lack a kernel or a parameter, it adds those that the source alone gives with other defines. So a name may recur.
func (b *benchJob) readKernels(defines []axis) (all []sigparse.Kernel, _ error) {
	first := b.launch
	if b.devices != nil {
		first.Device = b.devices[0]
	}
	p, _, err := first.buildProgram()
	if err == nil {
		all = p.Signatures()
	}
	first.Defines = maps.Clone(first.Defines)
	for n := range min(sizeOf(defines), mostDefinesToRead) {
		if b.hasKernels(all) && b.hasParams(all) {
			break
		}
		for i, place := range choices(defines, n) {
			defines[i].set(&first, place)
		}
		if kernels, failure := readKernels(b.File, *first.source()); failure == nil {
			all = slices.Concat(all, kernels)
		}
	}
	if len(all) == 0 {
		return nil, err
	}
	return all, nil
}

// hasKernels reports whether there are any kernels, and all that -kernel names.
func (b *benchJob) hasKernels(all []sigparse.Kernel) bool {
	return len(all) > 0 && !slices.ContainsFunc(b.kernels, func(name string) bool { return !hasKernel(all, name) })
}

// hasParams reports whether each value is for a parameter of some chosen kernel.
func (b *benchJob) hasParams(all []sigparse.Kernel) bool {
	chosen := b.chosen(all)
	for name := range b.Values {
		if firstParam(chosen, name) == nil {
			return false
		}
	}
	return true
}

// chosen returns the kernels that -kernel names, or all without it.
func (b *benchJob) chosen(all []sigparse.Kernel) []sigparse.Kernel {
	return slices.DeleteFunc(slices.Clone(all), func(k sigparse.Kernel) bool { return b.kernels != nil && !slices.Contains(b.kernels, k.Name) })
}

func firstParam(kernels []sigparse.Kernel, name string) *sigparse.Param {
	for _, k := range kernels {
		if p := paramOf(k, name); p != nil {
			return p
		}
	}
	return nil
}

func hasKernel(all []sigparse.Kernel, name string) bool {
	return slices.ContainsFunc(all, func(k sigparse.Kernel) bool { return k.Name == name })
}

func paramOf(k sigparse.Kernel, name string) *sigparse.Param {
	if i := slices.IndexFunc(k.Params, func(p sigparse.Param) bool { return p.Name == name }); i >= 0 {
		return &k.Params[i]
	}
	return nil
}
