package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// readKernels returns a file's kernels without asking a driver: those of a device that has no optional
// feature, then those that exist only on one that has all. A kernel that isn't understood has its Err set.
func readKernels(path string, cfg sigparse.Config) ([]sigparse.Kernel, error) {
	parse := func(optional bool) ([]sigparse.Kernel, error) {
		cfg := cfg
		cfg.Predefined = compilerMacros(cfg.Predefined, optional)
		kernels, err := sigparse.ParseFile(path, cfg)
		if len(kernels) > 0 {
			return kernels, nil
		}
		return nil, err
	}
	kernels, err := parse(false)
	further, _ := parse(true) // it may include what only such a device's owner has
	if err != nil && len(further) == 0 {
		return nil, err
	}
	index, types := indexByName(kernels), typeComparer{}
	for _, k := range further {
		switch i, known := index[k.Name]; {
		case !known:
			index[k.Name] = len(kernels)
			kernels = append(kernels, k)
		case kernels[i].Err != nil && k.Err == nil:
			kernels[i] = k
		case k.Err == nil && !slices.EqualFunc(kernels[i].Params, k.Params, types.sameParam):
			fmt.Fprintf(os.Stderr, "%v: note: the signature of %s depends on optional features, which are taken to be absent; "+
				"name those that your devices have, as in -assume cl_khr_fp64\n", kernels[i].Pos, k.Name)
		}
	}
	return kernels, nil
}

// indexByName gives the position of the first kernel of each name.
func indexByName(kernels []sigparse.Kernel) map[string]int {
	index := make(map[string]int, len(kernels))
	for i, k := range slices.Backward(kernels) {
		index[k.Name] = i
	}
	return index
}

type macros = func(name string) (value string, defined bool)

// compilerMacros returns the assumed macros, if any, then those of every OpenCL C 1.2 compiler, then the optional ones.
func compilerMacros(assumed macros, optional bool) macros {
	return func(name string) (string, bool) {
		if assumed != nil {
			if value, ok := assumed(name); ok {
				return value, true
			}
		}
		if optional && isOptionalFeature(name) {
			return "1", true
		}
		return sigparse.Standard(name)
	}
}

func isOptionalFeature(macro string) bool {
	return macro == "__IMAGE_SUPPORT__" || strings.HasPrefix(macro, "cl_khr_") || strings.HasPrefix(macro, "__opencl_c_")
}
