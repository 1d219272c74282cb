package main

import (
	"os"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestDoctorSaysWhyPoCLHasNoDevice(t *testing.T) {
	ocltest.NotInShort(t, "it doesn't use the default device")
	ocltest.NotOnOclgrind(t, "it is preloaded")
	f := newFolder(t, map[string]string{"vendors/pocl.icd": "libpocl.so.2\n", "file": ""})
	f.with("OCL_ICD_VENDORS=vendors/", "OCL_ICD_FILENAMES=", "CUDA_VISIBLE_DEVICES=", "POCL_CACHE_DIR=file/cache").
		oclrun(1, "doctor", "can't make its cache folder file/cache", "fix: set POCL_CACHE_DIR")
}

func TestDoctorAndProgramsSeeTheSameDrivers(t *testing.T) {
	ocltest.NotInShort(t, "it doesn't use the default device")
	ocltest.NotOnOclgrind(t, "it is preloaded")
	intel, err := os.ReadFile("../../.deps/intel/etc/OpenCL/vendors/intel-ocl-cpu.icd")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("Intel's runtime is not in .deps; make test installs it")
	}
	ocltest.Check(t, err)
	f := newFolder(t, map[string]string{"vendors/a.icd": "libpocl.so.2\n", "vendors/b.icd": string(intel)}).with("OCL_ICD_VENDORS=vendors/")
	f.oclrun(0, "devices", "Portable Computing Language", "Intel(R) OpenCL")
	f.oclrun(0, "doctor", "Portable Computing Language) built and ran", "Intel(R) OpenCL) built and ran")
}
