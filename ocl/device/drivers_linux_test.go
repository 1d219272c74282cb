package device_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

// systemPoCL is the library that an .icd file names for the system's PoCL.
const systemPoCL = "libpocl.so.2"

// choosesDrivers skips a test that chooses its own drivers where the run is about another.
func choosesDrivers(t *testing.T) {
	if !ot.InChild() {
		ot.NotInShort(t, "it doesn't use the default device")
		ot.NotOnOclgrind(t, "it is preloaded")
	}
}

// only returns the environment in which just these libraries are registered.
func only(t *testing.T, libraries ...string) []string {
	folder := t.TempDir()
	for i, library := range libraries {
		ot.Check(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".icd")), []byte(library+"\n"), 0o600))
	}
	return []string{"OCL_ICD_VENDORS=" + folder + "/", "OCL_ICD_FILENAMES=", "OCL_DEVICE=", "CUDA_VISIBLE_DEVICES="}
}

// installed returns the folder of a driver under .deps, and its library.
func installed(t *testing.T, name string) (prefix, library string) {
	prefix = ot.Must(filepath.Abs(filepath.Join("../../.deps", name)))
	files := ot.Must(filepath.Glob(filepath.Join(prefix, "etc/OpenCL/vendors/*.icd")))
	if len(files) == 0 && os.Getenv("CI") != "" {
		t.Fatalf("%s has no driver", prefix)
	} else if len(files) == 0 {
		t.Skipf("%s has no driver; make test installs it", prefix)
	}
	return prefix, strings.TrimSpace(string(ot.Must(os.ReadFile(files[0]))))
}

// runOnEach runs a kernel on the one device that each selector in WANT matches.
func runOnEach(t *testing.T) {
	for selector := range strings.SplitSeq(os.Getenv("WANT"), ",") {
		if list := ot.Must(device.List(selector)); len(list) != 1 {
			t.Fatalf("%q matches %v", selector, list)
		}
		dev := ot.Must(device.Open(selector))
		sample.CheckMul(t, 64, func(args ...any) error { return sample.RunMul(append(args, ocl.On(dev))...) })
	}
}

func TestTheErrorSaysWhyADriverGivesNoDevice(t *testing.T) {
	choosesDrivers(t)
	if ot.InChild() {
		_, err := device.Open(os.Getenv("SELECTOR"))
		ot.Refused(t, err, strings.Split(os.Getenv("WANT"), ",")...)
		if !errors.Is(err, ocl.ErrNoDevice) || strings.Contains(err.Error(), "apt install") {
			t.Errorf("got %v", err)
		}
		return
	}
	file := filepath.Join(t.TempDir(), "file") // in which not even root can make a folder
	ot.Check(t, os.WriteFile(file, nil, 0o600))
	t.Setenv("POCL_CACHE_DIR", "") // so that it is put back
	ot.Check(t, os.Unsetenv("POCL_CACHE_DIR"))
	for _, env := range [][]string{
		append(only(t, systemPoCL), "XDG_CACHE_HOME=", "HOME="+file, "WANT="+file+"/.cache/pocl/kcache,set POCL_CACHE_DIR"),
		append(only(t, systemPoCL), "XDG_CACHE_HOME="+file, "WANT="+file+"/pocl/kcache,not a directory"),
		append(only(t, systemPoCL), "POCL_CACHE_DIR="+file+"/sub", "WANT="+file+"/sub"),
		append(only(t, systemPoCL), "POCL_DEVICES=abacus", `WANT=POCL_DEVICES="abacus",unset POCL_DEVICES`),
		append(only(t, "libGone.so"), "WANT=0.icd names libGone.so,doesn't load,LD_LIBRARY_PATH"),
		append(only(t, "libm.so.6"), "WANT=libm.so.6,not an OpenCL driver"),
		append(only(t, systemPoCL+"\r"), "WANT=white space"),
		append(only(t), "OCL_ICD_FILENAMES=libGone.so", "WANT=OCL_ICD_FILENAMES names libGone.so"),
		append(only(t, systemPoCL, "libGone.so"), "SELECTOR=abacus", "WANT=this machine has 0:,libGone.so"),
	} {
		ot.Child(t, env...)
	}
}

func TestTheErrorSaysWhyNoBuildWorks(t *testing.T) {
	choosesDrivers(t)
	if !ot.Isolate(t, append(only(t, systemPoCL), "OCL_CACHE=off", "POCL_CACHE_DIR="+filepath.Join(t.TempDir(), "cache"))...) {
		return
	}
	ot.Device(t)
	folder := os.Getenv("POCL_CACHE_DIR")
	ot.Check(t, os.RemoveAll(folder)) // root may write to any folder, but not to this file
	ot.Check(t, os.WriteFile(folder, nil, 0o600))
	_, err := ocl.Build(sample.MulSource)
	ot.Refused(t, err, "can't write to its cache folder "+folder, "set POCL_CACHE_DIR")
}

// Intel's runtime brings a newer C++ library than the system's, and fails to load after that one.
func TestDriversWithDifferentCppLibraries(t *testing.T) {
	choosesDrivers(t)
	if ot.InChild() {
		runOnEach(t)
		return
	}
	_, intel := installed(t, "intel")
	const want = "WANT=portable computing,intel(r) opencl"
	ot.Child(t, append(only(t, systemPoCL, intel), want)...)
	ot.Child(t, append(only(t, intel, systemPoCL), want)...)
	ot.Child(t, append(only(t, systemPoCL), "OCL_ICD_FILENAMES="+intel, want)...)
}

func TestTwoVersionsOfOneDriver(t *testing.T) {
	choosesDrivers(t)
	if ot.InChild() {
		runOnEach(t)
		_, err := device.Open("abacus")
		ot.Refused(t, err, "another version", "choose one of them with OCL_ICD_VENDORS")
		return
	}
	_, newer := installed(t, "pocl7")
	ot.Child(t, append(only(t, systemPoCL, newer), "WANT=pocl")...)
	ot.Child(t, append(only(t, newer, systemPoCL), "WANT=pocl")...)
}

// PoCL 7 and the loader that comes with it follow version 2 of cl_khr_icd.
func TestUnregisteredDriverWithManagedDispatch(t *testing.T) {
	choosesDrivers(t)
	if ot.InChild() {
		runOnEach(t)
		return
	}
	prefix, pocl := installed(t, "pocl7")
	loader := t.TempDir()
	ot.Check(t, os.Symlink(filepath.Join(prefix, "lib/libOpenCL.so.1"), filepath.Join(loader, "libOpenCL.so.1")))
	env := append(only(t), "OCL_ICD_FILENAMES="+pocl, "WANT=pocl", "PATH="+os.Getenv("PATH")+":"+filepath.Join(prefix, "bin"))
	ot.Child(t, env...) // with the system's loader
	ot.Child(t, append(env, "LD_LIBRARY_PATH="+loader)...)
}
