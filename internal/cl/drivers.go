package cl

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/oclrun/oclrun/internal/config"
)

// SystemVendors is the folder in which a loader of a Linux system looks for .icd files.
const SystemVendors = "/etc/OpenCL/vendors"

// A Problem is why something that is installed gives no device.
type Problem struct{ Cause, Remedy string }

// A Driver is a library that is named as an OpenCL driver.
type Driver struct {
	// NamedBy is an .icd file, a variable of the environment, or oclrun itself.
	NamedBy, Library string
	// Problem is nil if the driver has a platform that Platforms lists.
	Problem *Problem

	unregistered bool    // the loader may not know it
	lib          uintptr // once it is open; it is never closed, since drivers don't survive that
}

// A Survey is what there is behind the OpenCL library.
type Survey struct {
	// Platforms are the loader's, then those of drivers that aren't registered with it.
	Platforms []Platform
	// Drivers are those that .icd files and the environment name.
	Drivers []*Driver
	// Folder is where the .icd files were looked for, or "" if no folder was read.
	Folder string
}

type loaderHabits struct {
	vendors         string // its own folder of .icd files, or "" if it isn't known to be a loader
	managesDispatch bool   // it may follow version 2 of cl_khr_icd
}

// installed is set by Load.
var installed struct {
	habits  loaderHabits
	drivers []*Driver
	folder  string
}

// openDrivers opens the drivers that are named, and calls none of them.
func openDrivers() {
	defer guardSignals()()
	installed.habits = examineLibrary()
	if installed.habits.vendors != "" {
		installed.drivers, installed.folder = registered(installed.habits.vendors)
	}
	if takesUnregistered() {
		for _, name := range filepath.SplitList(config.ICDFilenames()) { // Debian's loader ignores these
			if name != "" {
				installed.drivers = append(installed.drivers, &Driver{NamedBy: "OCL_ICD_FILENAMES", Library: name, unregistered: true})
			}
		}
	}
	preload(installed.drivers)
}

// takesUnregistered reports whether the library may be given a platform that it didn't load.
func takesUnregistered() bool {
	return isLoader && runtime.GOOS != "windows" && runtime.GOOS != "darwin" // Apple's framework is a driver
}

// Platforms lists the platforms of a Survey.
func Platforms() ([]Platform, error) {
	s, err := Look()
	return s.Platforms, err
}

// Look starts the drivers, and says what each gives.
func Look() (Survey, error) {
	defer guardSignals()()
	all, err := list[Platform](FnGetPlatformIDs)
	if err != nil && !errors.Is(err, PlatformNotFound) {
		return Survey{}, err
	}
	s := Survey{Platforms: all, Folder: installed.folder}
	for _, named := range installed.drivers {
		d := *named
		if d.lib == 0 && d.Problem == nil {
			d.opened(openLibrary(d.Library))
		}
		s.add(&d)
		s.Drivers = append(s.Drivers, &d)
	}
	if takesUnregistered() {
		// Containers often lack NVIDIA's .icd file. Most machines lack the library, which is no problem.
		d := &Driver{NamedBy: "oclrun itself", Library: "libnvidia-opencl.so.1", unregistered: true}
		d.opened(openLibrary(d.Library))
		if d.lib != 0 {
			s.addOnce(d)
		}
	}
	return s, nil
}

// addOnce is add for a driver that may be among the named ones, which then speak for it.
func (s *Survey) addOnce(d *Driver) {
	s.add(d)
	if !slices.ContainsFunc(s.Drivers, func(named *Driver) bool { return named.lib == d.lib }) {
		s.Drivers = append(s.Drivers, d)
	}
}

// LookWithoutLoader opens the drivers that a loader would, for a process in which
// Load has failed. It starts none, so the survey has no platforms.
func LookWithoutLoader() (s Survey) {
	s.Drivers, s.Folder = registered(SystemVendors)
	preload(s.Drivers)
	return s
}

// opened notes the result of opening d's library.
func (d *Driver) opened(lib uintptr, err error) {
	switch {
	case err == nil:
		d.lib = lib
		filterSignals(lib)
	case strings.Contains(err.Error(), "version `"): // the dynamic linker's words for a library that is too old
		d.fail("doesn't load: "+err.Error(), "the process has an older copy of that library; name the driver's own in LD_PRELOAD, or update the system's")
	default:
		d.fail("doesn't load: "+err.Error(), "reinstall that driver, add its folder to LD_LIBRARY_PATH, or remove the entry")
	}
}

func (d *Driver) fail(what, remedy string) {
	d.Problem = &Problem{fmt.Sprintf("%s names %s, which %s", d.NamedBy, d.Library, what), remedy}
}

// add adds an unregistered driver's platforms, and notes the problem of any driver that has none in s.
func (s *Survey) add(d *Driver) {
	if d.Problem != nil {
		return
	}
	get := d.function("clIcdGetPlatformIDsKHR")
	if get == 0 {
		d.fail("is not an OpenCL driver", "correct or remove the entry")
		return
	}
	platforms := make([]Platform, 16)
	var n uint32
	status, _, _ := purego.SyscallN(get, uintptr(len(platforms)), uintptr(unsafe.Pointer(&platforms[0])), uintptr(unsafe.Pointer(&n)))
	if Status(status) != 0 || n == 0 {
		d.fail("loads, but offers no platform", "check that its hardware is there, with its kernel driver, and that this user may open it")
		return
	}
	for _, p := range platforms[:min(int(n), len(platforms))] {
		switch {
		case slices.Contains(s.Platforms, p):
		case !d.unregistered:
			d.fail("has a platform that the loader passes over", "end a folder in OCL_ICD_VENDORS with a slash, or update the loader; OCL_ICD_DEBUG=7 makes ocl-icd say why")
		case !d.introduce(p):
			d.fail("works only through a loader that has loaded it", "name it in an .icd file, for a loader that knows cl_khr_icd 2.0")
		default:
			s.Platforms = append(s.Platforms, p)
		}
	}
}

// function returns the address of one of the functions that a driver has for loaders, or 0.
func (d *Driver) function(name string) uintptr {
	lookup := symbol(d.lib, "clGetExtensionFunctionAddress")
	if lookup == 0 {
		return 0
	}
	text := append([]byte(name), 0)
	if fn, _, _ := purego.SyscallN(lookup, uintptr(unsafe.Pointer(&text[0]))); fn != 0 {
		return fn
	}
	return symbol(d.lib, name)
}

const setDispatchData = "clIcdSetPlatformDispatchDataKHR"

// introduce makes it safe to give the loader a platform that it didn't load, or reports that it can't.
//
// A driver's objects begin with its table of functions. Under version 2 of
// cl_khr_icd that table starts with a tag, and the loader calls through a second
// one, which it gives the driver when it loads it. The driver's own serves as that.
func (d *Driver) introduce(p Platform) bool {
	const version2Tag = 0x4F50454E434C3331 // "OPENCL31"
	tables := at[[2]uintptr](uintptr(p))
	// The tag's place, then clGetPlatformInfo, clGetDeviceIDs, clGetDeviceInfo and clCreateContext.
	own := at[[5]uint64](tables[0])
	switch {
	case own[0] != version2Tag:
		return true
	case slices.Contains(own[:], 0):
		return false
	case !installed.habits.managesDispatch || tables[1] != 0:
		return true
	}
	set := d.function(setDispatchData)
	if set == 0 {
		return false
	}
	status, _, _ := purego.SyscallN(set, uintptr(p), tables[0])
	return Status(status) == 0
}

// at returns a pointer to memory that isn't Go's.
func at[T any](address uintptr) *T { return (*T)(Pointer(address)) }
