package rt

import (
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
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

// Info describes a device. Sizes are in bytes.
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
	// VectorWidth is the preferred number of floats in a vector.
	VectorWidth  int   `json:"vector_width"`
	GlobalMemory int64 `json:"global_memory"`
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

// Found is a device that isn't opened.
type Found struct {
	Info
	Platform cl.Platform
	ID       cl.Device
}

// Describe asks the driver about a device.
func Describe(id cl.Device) (Found, error) {
	var failure error
	note := func(err error) {
		if failure == nil {
			failure = err
		}
	}
	numbers := func(p cl.Param) [3]uint64 {
		v, err := id.Numbers(p)
		note(err)
		return v
	}
	number := func(p cl.Param) int { return int(min(numbers(p)[0], math.MaxInt)) }
	text := func(s string, err error) string {
		note(err)
		return strings.TrimSpace(s)
	}
	platform := cl.Platform(numbers(cl.DevicePlatform)[0])
	if failure != nil {
		return Found{}, failure
	}
	i := Info{
		Identity: Identity{
			Platform:        text(platform.Text(cl.PlatformName)),
			PlatformVersion: text(platform.Text(cl.PlatformVersion)),
			Vendor:          text(id.Text(cl.DeviceVendor)),
			Name:            text(id.Text(cl.DeviceName)),
			Version:         text(id.Text(cl.DeviceVersion)),
			Driver:          text(id.Text(cl.DriverVersion)),
			AddressBits:     number(cl.DeviceAddressBits),
		},
		Index:            -1,
		Type:             typeName(number(cl.DeviceType)),
		ComputeUnits:     number(cl.DeviceComputeUnits),
		ClockMHz:         number(cl.DeviceClockMHz),
		VectorWidth:      number(cl.DeviceFloatVectorWidth),
		GlobalMemory:     int64(number(cl.DeviceGlobalMem)),
		MaxBuffer:        int64(number(cl.DeviceMaxAlloc)),
		LocalMemory:      int64(number(cl.DeviceLocalMem)),
		ConstantMemory:   int64(number(cl.DeviceMaxConstant)),
		BaseAlign:        max(number(cl.DeviceBaseAlignBits)/8, 1),
		MaxWorkGroupSize: number(cl.DeviceMaxWorkGroupSize),
		Images:           number(cl.DeviceImageSupport) != 0,
		Extensions:       strings.Fields(text(id.Text(cl.DeviceExtensions))),
	}
	for d, n := range numbers(cl.DeviceMaxWorkItemSizes) {
		i.MaxWorkItemSizes[d] = int(max(min(n, math.MaxInt), 1))
	}
	i.OpenCL = min(parseVersion(i.Version), parseVersion(i.PlatformVersion), cl.MaxVersion())
	i.Double = i.Has("cl_khr_fp64") || i.Has("cl_amd_fp64")
	if i.Images {
		i.MaxImage2D = [3]int{number(cl.DeviceImage2DWidth), number(cl.DeviceImage2DHeight), 1}
		i.MaxImage3D = [3]int{number(cl.DeviceImage3DWidth), number(cl.DeviceImage3DHeight), number(cl.DeviceImage3DDepth)}
	}
	if i.OpenCL >= 110 {
		i.SharesMemory = number(cl.DeviceUnifiedMemory) != 0
	}
	if i.OpenCL >= 210 {
		i.IL, _ = id.Text(cl.DeviceILVersion) // a driver without IL may refuse the question
	}
	if i.Has("cl_nv_device_attribute_query") {
		i.ComputeCapability = 10*number(cl.DeviceNVComputeMajor) + number(cl.DeviceNVComputeMinor)
	}
	if number(cl.DeviceAvailable) == 0 {
		note(fmt.Errorf("%s is not available", i.Name))
	}
	if number(cl.DeviceLittleEndian) == 0 {
		note(fmt.Errorf("%s is big-endian, which is not supported", i.Name))
	}
	return Found{i, platform, id}, failure
}

func typeName(bits int) string {
	switch {
	case bits&cl.TypeCPU != 0: // first, since a simulator claims to be everything
		return "cpu"
	case bits&cl.TypeGPU != 0:
		return "gpu"
	case bits&cl.TypeAccelerator != 0:
		return "accelerator"
	}
	return "other"
}

func parseVersion(s string) int {
	var major, minor int
	if _, err := fmt.Sscanf(s, "OpenCL %d.%d", &major, &minor); err != nil {
		return 100
	}
	return 100*major + 10*minor
}

// Driver names the drivers whose habits change what oclrun does.
type Driver int

// The drivers.
const (
	OtherDriver Driver = iota
	PoCL
	NVIDIA
	Oclgrind
)

// Driver returns which driver runs the device.
func (f *Found) Driver() Driver {
	switch f.Info.Platform {
	case "Portable Computing Language":
		return PoCL
	case "NVIDIA CUDA":
		return NVIDIA
	case "Oclgrind":
		return Oclgrind
	}
	return OtherDriver
}
