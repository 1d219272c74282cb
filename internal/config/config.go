// Package config is the one place where the library reads its environment. It
// keeps nothing, so a program that changes a variable is heard at its next call.
package config

import (
	"os"
	"slices"
	"strings"
)

// A Choice is what decides which device is the default one.
type Choice struct {
	Selector string // OCL_DEVICE
	Check    Check  // OCL_CHECK
}

// Check is the setting of checked mode. The other fields count only if it is On.
type Check struct {
	On bool
	// NonFinite also reports a NaN or an infinity that is stored.
	NonFinite bool
	// All also checks the launches that are proved in bounds.
	All bool
}

// Device returns the environment's choice of device.
func Device() Choice {
	return Choice{Selector: os.Getenv("OCL_DEVICE"), Check: parseCheck(os.Getenv("OCL_CHECK"))}
}

func parseCheck(value string) Check {
	if value == "" || value == "0" || value == "off" || value == "false" {
		return Check{}
	}
	check := Check{On: true}
	for word := range strings.SplitSeq(value, ",") {
		word = strings.TrimSpace(word)
		check.NonFinite = check.NonFinite || strings.EqualFold(word, "nan")
		check.All = check.All || strings.EqualFold(word, "all")
	}
	return check
}

// Cache returns OCL_CACHE: a folder, "off", or "" for the user's cache folder.
func Cache() string { return os.Getenv("OCL_CACHE") }

// Trace returns OCL_TRACE, the file to write a trace to, or "".
func Trace() string { return os.Getenv("OCL_TRACE") }

// Library returns OCL_LIBRARY, the OpenCL library to open in place of the system's, or "".
func Library() string { return os.Getenv("OCL_LIBRARY") }

// ICDFilenames returns OCL_ICD_FILENAMES, a list of drivers that not every loader honours.
func ICDFilenames() string { return os.Getenv("OCL_ICD_FILENAMES") }

// DriverCacheOff reports whether the user has turned PoCL's own disk cache off.
func DriverCacheOff() bool { return os.Getenv("POCL_KERNEL_CACHE") == "0" }

// Variable returns the value of one of a driver's own variables.
func Variable(name string) string { return os.Getenv(name) }

// Variables returns, in order, NAME=value for each variable that is wanted and isn't empty.
func Variables(wanted func(name string) bool) []string {
	settings := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, value, _ := strings.Cut(setting, "=")
		return value == "" || !wanted(name)
	})
	slices.Sort(settings)
	return settings
}
