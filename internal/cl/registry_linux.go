package cl

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebitengine/purego"
	"github.com/oclrun/oclrun/internal/config"
)

// examineLibrary reads the habits of the OpenCL library from the strings in its
// file. It can't be asked, since a loader starts all drivers at its first call.
func examineLibrary() (h loaderHabits) {
	const largestLoader = 4 << 20
	path, _ := fileAt(entries[FnGetPlatformIDs])
	var file []byte
	if info, err := os.Stat(path); err == nil && info.Size() <= largestLoader {
		file, _ = os.ReadFile(path) // without it, the system's folder is assumed
	}
	h.managesDispatch = file == nil || bytes.Contains(file, []byte(setDispatchData))
	if isLoader {
		h.vendors = SystemVendors
	}
	for s := range bytes.SplitSeq(file, []byte{0}) {
		if bytes.HasPrefix(s, []byte("/")) && bytes.HasSuffix(bytes.TrimSuffix(s, []byte("/")), []byte("/OpenCL/vendors")) {
			h.vendors = filepath.Clean(string(s))
		}
	}
	return h
}

// registered lists the drivers that a loader with the given folder will load, by
// the rules of ocl-icd. If it reads a folder, that is returned too.
func registered(builtIn string) (drivers []*Driver, folder string) {
	chosen, folder := config.ICDVendors()
	folder = cmp.Or(folder, builtIn)
	if chosen != "" { // a folder, one .icd file, or one library
		inFolder := filepath.Join(folder, chosen)
		switch info, err := os.Stat(chosen); {
		case err == nil && info.IsDir():
			folder = chosen
		case !strings.HasSuffix(chosen, ".icd"):
			return []*Driver{{NamedBy: "OCL_ICD_VENDORS", Library: chosen}}, ""
		case filepath.Base(chosen) == chosen && (err != nil || exists(inFolder)):
			return []*Driver{readICD(inFolder)}, ""
		default:
			return []*Driver{readICD(chosen)}, ""
		}
	}
	files, _ := os.ReadDir(folder) // a loader takes an unreadable folder for an empty one
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".icd") {
			drivers = append(drivers, readICD(filepath.Join(folder, file.Name())))
		}
	}
	return drivers, folder
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readICD(path string) *Driver {
	d := &Driver{NamedBy: path}
	data, err := os.ReadFile(path)
	d.Library, _, _ = strings.Cut(string(data), "\n")
	switch {
	case err != nil:
		d.Problem = &Problem{err.Error(), "make the file readable, or reinstall its driver"}
	case d.Library == "":
		d.Problem = &Problem{path + " is empty", "write the name of the driver's library in it, or reinstall the driver"}
	case d.Library != strings.TrimSpace(d.Library):
		d.Problem = &Problem{fmt.Sprintf("%s names %q, with white space that a loader may keep", path, d.Library), "leave only the name, and a Unix line end"}
	}
	return d
}

// preload opens the drivers before the loader does, which tells why one doesn't
// load, and lets their signals be filtered before any of them starts.
//
// A process has one C++ library: the first that is asked for. A newer one serves
// older drivers, but not the reverse, so the driver with the newest goes first.
func preload(drivers []*Driver) {
	filterSignalsAt(entries[FnGetPlatformIDs]) // it may be a driver itself
	libc, _ := fileAt(symbol(purego.RTLD_DEFAULT, "sigaction"))
	system := cppVersion(filepath.Dir(libc))
	brings := func(d *Driver) int {
		if !filepath.IsAbs(d.Library) {
			return system
		}
		folder := filepath.Dir(d.Library)
		return cmp.Or(cppVersion(folder), cppVersion(filepath.Dir(folder)), system)
	}
	for _, d := range slices.SortedStableFunc(slices.Values(drivers), func(a, b *Driver) int { return brings(b) - brings(a) }) {
		if d.Problem != nil {
			continue
		}
		lib, err := openWith(d.Library, asLoadersDo)
		d.opened(lib, err)
	}
}

// cppVersion returns 34 for a folder with libstdc++.so.6.0.34, and 0 for one without that library.
func cppVersion(folder string) (version int) {
	if path, err := filepath.EvalSymlinks(filepath.Join(folder, "libstdc++.so.6")); err == nil {
		_, _ = fmt.Sscanf(filepath.Base(path), "libstdc++.so.6.0.%d", &version) // any other name counts as none
	}
	return version
}

// filterSignalsAt is filterSignals for the library that holds an address.
func filterSignalsAt(address uintptr) {
	if path, _ := fileAt(address); path != "" {
		if lib, err := openWith(path, ifLoaded); err == nil {
			filterSignals(lib)
		}
	}
}
