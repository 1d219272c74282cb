package driver

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Identity is what a binary depends on: what a device is, not where it is.
type Identity struct {
	Platform        string `json:"platform"`
	PlatformVersion string `json:"platform_version"`
	Vendor          string `json:"vendor"`
	Name            string `json:"name"`
	Version         string `json:"version"`
	Driver          string `json:"driver"`
	AddressBits     int    `json:"address_bits"`
}

func (id Identity) String() string {
	return fmt.Sprintf("%s (%s, driver %s)", id.Name, id.Platform, id.Driver)
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// FileName returns a short name that is safe on any file system, differs
// between identities, and stays the same in every release.
func (id Identity) FileName() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s\x00%s\x00%s\x00%d",
		id.Platform, id.PlatformVersion, id.Vendor, id.Name, id.Version, id.Driver, id.AddressBits))
	name := notInFileName.ReplaceAllString(strings.ToLower(id.Name), "-")
	return strings.TrimLeft(fmt.Sprintf("%s-%x", strings.Trim(name[:min(len(name), 40)], "-"), sum[:8]), "-")
}

// Info describes a device. Sizes are in bytes. It is the twin of device.Info.
type Info struct {
	Identity
	// Index is the device's place in the list of devices, or -1 if it isn't in it.
	Index int `json:"index"`
	// Type is "gpu", "cpu", "accelerator" or "other".
	Type string `json:"type"`
	// OpenCL is the version that oclrun uses on the device: 120 for 1.2.
	OpenCL       int `json:"opencl"`
	ComputeUnits int `json:"compute_units"`
	ClockMHz     int `json:"clock_mhz"`
	// NonUniformGroups says that, from OpenCL C 2.0 on, a local size needn't divide the global size.
	NonUniformGroups bool `json:"non_uniform_groups"`
	// VectorWidth is the preferred number of floats in a vector, and NativeVectorWidth the number that an instruction takes.
	VectorWidth       int   `json:"vector_width"`
	NativeVectorWidth int   `json:"native_vector_width"`
	GlobalMemory      int64 `json:"global_memory"`
	// MaxBuffer is the size of the largest single buffer.
	MaxBuffer      int64 `json:"max_buffer"`
	LocalMemory    int64 `json:"local_memory"`
	ConstantMemory int64 `json:"constant_memory"`
	// BaseAlign is what the offset of a view must be a multiple of.
	BaseAlign        int    `json:"base_align"`
	MaxWorkGroupSize int    `json:"max_work_group_size"`
	MaxWorkItemSizes [3]int `json:"max_work_item_sizes"`
	// SharesMemory says that the device works in the host's memory.
	SharesMemory bool `json:"shares_memory"`
	// Double says that kernels may use double.
	Double     bool   `json:"double"`
	Images     bool   `json:"images"`
	MaxImage2D [3]int `json:"max_image_2d"`
	MaxImage3D [3]int `json:"max_image_3d"`
	// ComputeCapability is NVIDIA's, 90 for 9.0, and 0 on other devices.
	ComputeCapability int `json:"compute_capability"`
	// IL lists the SPIR-V versions that the device takes.
	IL         string   `json:"il"`
	Extensions []string `json:"extensions"`
}

// Has reports whether the device has an extension, such as "cl_khr_fp16".
func (i *Info) Has(extension string) bool { return slices.Contains(i.Extensions, extension) }
