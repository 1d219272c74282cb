package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
)

const vendorsFolder = "/etc/OpenCL/vendors"

// registrations examines the .icd files, each of which names a driver for the loader. A loader passes over
// a driver that doesn't load, without a word.
func registrations(note func(Note)) {
	for _, library := range filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES")) {
		note(driver("OCL_ICD_FILENAMES", library))
	}
	folder := cmp.Or(os.Getenv("OPENCL_VENDOR_PATH"), vendorsFolder)
	// Debian's loader also takes one .icd file, or one library, here.
	if chosen := os.Getenv("OCL_ICD_VENDORS"); chosen != "" {
		switch info, err := os.Stat(chosen); {
		case err == nil && info.IsDir():
			folder = chosen
		case strings.HasSuffix(chosen, ".icd") && err != nil && filepath.Base(chosen) == chosen:
			note(registration(filepath.Join(folder, chosen)))
			return
		case strings.HasSuffix(chosen, ".icd"):
			note(registration(chosen))
			return
		default:
			note(driver("OCL_ICD_VENDORS", chosen))
			return
		}
	}
	entries, err := os.ReadDir(folder)
	found := false
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".icd") {
			note(registration(filepath.Join(folder, entry.Name())))
			found = true
		}
	}
	if found {
		return
	}
	n := Note{Warn, "icd", folder + " holds no .icd file, so no driver is registered", "install a driver; pocl-opencl-icd runs on any CPU"}
	if err != nil {
		n.Text = fmt.Sprintf("no driver is registered: %v", err)
	}
	if folder != vendorsFolder {
		n.Remedy = "unset OCL_ICD_VENDORS and OPENCL_VENDOR_PATH, so that the loader reads " + vendorsFolder
	}
	note(n)
}

func registration(path string) Note {
	data, err := os.ReadFile(path)
	if err != nil {
		return Note{Warn, "icd", err.Error(), "make the file readable, or reinstall its driver"}
	}
	library, _, _ := strings.Cut(string(data), "\n")
	if library == "" {
		return Note{Warn, "icd", path + " is empty", "write the name of the driver's library in it, or reinstall the driver"}
	}
	if library != strings.TrimSpace(library) {
		return Note{Warn, "icd", fmt.Sprintf("%s names %q, with white space that a loader may keep", path, library), "leave only the name, and a Unix line end"}
	}
	return driver(path, library)
}

func driver(namedBy, library string) Note {
	isDriver, err := cl.ProbeDriver(library)
	if err != nil {
		return Note{Warn, "icd", fmt.Sprintf("%s names %s, which doesn't load: %v", namedBy, library, err),
			"reinstall that driver, add its folder to LD_LIBRARY_PATH, or remove the entry"}
	}
	if !isDriver {
		return Note{Warn, "icd", fmt.Sprintf("%s names %s, which is not an OpenCL driver", namedBy, library), "correct or remove the entry"}
	}
	return Note{Status: OK, Topic: "icd", Text: fmt.Sprintf("%s names %s, which loads", namedBy, library)}
}
