package rt

import (
	"fmt"
	"math"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
)

// Found is a device that isn't opened.
type Found struct {
	driver.Info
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
	i := driver.Info{
		Identity: driver.Identity{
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
	i.NativeVectorWidth = i.VectorWidth
	if i.OpenCL >= 110 {
		i.NativeVectorWidth = number(cl.DeviceFloatNativeWidth)
		i.SharesMemory = number(cl.DeviceUnifiedMemory) != 0
	}
	i.NonUniformGroups = i.OpenCL >= 200
	if i.OpenCL >= 300 { // which made them optional
		answer, _ := id.Numbers(cl.DeviceUnevenGroups)
		i.NonUniformGroups = answer[0] != 0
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
