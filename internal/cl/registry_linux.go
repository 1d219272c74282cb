package cl

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
		if olderCopy(d, drivers) != nil {
			return -1
		}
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
		if older := olderCopy(d, drivers); older != nil && err != nil {
			d.fail(fmt.Sprintf("doesn't load beside %s, another version of it: %v", older.Library, err), "choose one of them with OCL_ICD_VENDORS")
		}
	}
}

// olderCopy returns a driver that is an older version of d's library, or nil.
// That one must be loaded first, since the plug-ins of both then bind to it: the
// newer ones miss functions and fail to load, while the older ones would crash.
func olderCopy(d *Driver, drivers []*Driver) *Driver {
	name, version := nameAndVersion(d.Library)
	for _, other := range drivers {
		if n, v := nameAndVersion(other.Library); n == name && slices.Compare(v, version) < 0 {
			return other
		}
	}
	return nil
}

// nameAndVersion returns "libpocl.so.2" and {10, 0} for /usr/lib/libpocl.so.2.10.0.
func nameAndVersion(library string) (name string, version []int) {
	stem, rest, _ := strings.Cut(filepath.Base(library), ".so.")
	numbers := strings.Split(rest, ".")
	for _, number := range numbers[1:] {
		n, _ := strconv.Atoi(number) // anything else counts as 0
		version = append(version, n)
	}
	return stem + ".so." + numbers[0], version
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
