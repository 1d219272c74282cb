package config

import (
	"os"
	"path/filepath"
)

// ICDVendors returns OCL_ICD_VENDORS and OPENCL_VENDOR_PATH, which tell a loader where its drivers are named.
func ICDVendors() (chosen, folder string) {
	return os.Getenv("OCL_ICD_VENDORS"), os.Getenv("OPENCL_VENDOR_PATH")
}

// PoCLDevices returns POCL_DEVICES, the kinds of device that PoCL is to offer.
func PoCLDevices() (kinds string, set bool) { return os.LookupEnv("POCL_DEVICES") }

// PoCLCache returns the folder of PoCL's own cache, by PoCL's rules for Unix.
func PoCLCache() string {
	if folder, set := os.LookupEnv("POCL_CACHE_DIR"); set {
		return folder
	}
	own := "pocl/kcache"
	if DriverCacheOff() {
		own = "pocl/uncached"
	}
	if caches := os.Getenv("XDG_CACHE_HOME"); caches != "" {
		return filepath.Join(caches, own)
	}
	if home, set := os.LookupEnv("HOME"); set {
		return filepath.Join(home+"/.cache", own)
	}
	return filepath.Join("/tmp", own)
}
