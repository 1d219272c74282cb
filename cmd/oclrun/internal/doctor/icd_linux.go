package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/config"
)

// registry warns if the loader's folder has no .icd file.
func registry(note func(Note), s *cl.Survey) {
	isFile := func(d *cl.Driver) bool { return strings.HasSuffix(d.NamedBy, ".icd") }
	if s.Folder == "" || slices.ContainsFunc(s.Drivers, isFile) {
		return
	}
	n := Note{Warn, "icd", s.Folder + " holds no .icd file, so no driver is registered", "install a driver; pocl-opencl-icd runs on any CPU"}
	if _, err := os.ReadDir(s.Folder); err != nil {
		n.Text = fmt.Sprintf("no driver is registered: %v", err)
	}
	if chosen, folder := config.ICDVendors(); chosen != "" || folder != "" {
		n.Remedy = "unset OCL_ICD_VENDORS and OPENCL_VENDOR_PATH, so that the loader reads its own folder, usually " + cl.SystemVendors
	}
	note(n)
}
