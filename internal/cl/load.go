package cl

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"sync"

	"github.com/oclrun/oclrun/internal/config"
)

var (
	loadOnce    sync.Once
	loadErr     error
	library     string
	isLoader    bool // the library dispatches to drivers, so it takes any driver's platform
	maxVersion  = 1000
	replacement Interceptor // stands for the library, if set
)

// Load opens the OpenCL library, once: the one that OCL_LIBRARY names, else one
// that is preloaded (as by the oclgrind command), else the system's loader.
func Load() error {
	loadOnce.Do(func() { loadErr = load() })
	return loadErr
}

// Library names the library that Load opened.
func Library() string { return library }

// HoldTo hides whatever is newer than the given version, for tests. It must
// come before Load.
func HoldTo(version int) { maxVersion = version }

// MaxVersion returns the newest OpenCL version that may be used.
func MaxVersion() int { return maxVersion }

// Replace makes i the whole driver, for tests. It must come before Load.
func Replace(i Interceptor) {
	loadOnce.Do(func() {
		replacement = i
		for fn := range entries {
			entries[fn] = 1
		}
	})
}

func load() error {
	if bits.UintSize != 64 {
		return errors.New("only 64-bit programs are supported")
	}
	names, chosen := libraryNames, config.Library()
	if chosen != "" {
		names = []string{chosen}
	}
	var lib uintptr
	var failures []string
	for _, name := range names {
		h, err := openLibrary(name)
		if err == nil {
			lib, library, isLoader = h, name, chosen == ""
			break
		}
		failures = append(failures, err.Error())
	}
	first := FnGetPlatformIDs.String()
	if h, ok := preloaded(first); ok && chosen == "" {
		// The loader itself may be in the process already, and that is no other library.
		if library == "" || symbol(h, first) != symbol(lib, first) {
			lib, library, isLoader = h, "a preloaded library", false
		}
	}
	if library == "" {
		return fmt.Errorf("cannot load the OpenCL library (%s)", strings.Join(failures, "; "))
	}
	for fn, f := range funcs {
		if f.since <= maxVersion {
			entries[fn] = symbol(lib, f.name)
		}
	}
	if !Has(FnGetPlatformIDs) {
		return fmt.Errorf("%s is not an OpenCL library: it has no %s", library, first)
	}
	openDrivers()
	return nil
}
