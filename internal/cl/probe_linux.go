package cl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// ProbeDriver loads a library as an ICD loader would, and reports whether it is an OpenCL driver.
// The library stays loaded, since drivers don't survive being unloaded.
func ProbeDriver(library string) (isDriver bool, err error) {
	runtime.LockOSThread() // dlerror is per thread
	defer runtime.UnlockOSThread()
	lib, err := purego.Dlopen(library, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return false, err
	}
	return symbol(lib, "clGetExtensionFunctionAddress") != 0, nil
}
