package cltest

import (
	"encoding/binary"

	"github.com/oclrun/oclrun/internal/cl"
)

// A Vendor is a driver that the fake can pose as: what it says of itself, and the habits that it copies.
type Vendor struct {
	Name              string // the device's
	Platform, Version string
	// CPU makes it a CPU. SharesMemory makes CL_MEM_USE_HOST_PTR buffers the host's memory itself.
	CPU, SharesMemory bool
	ComputeCapability int
	// MaxGroup is the largest work-group that it runs. For a kernel it reports 256.
	MaxGroup int
	// QueueLength is how many commands a queue takes before it blocks the caller.
	QueueLength int
	// AbortsOnOverlap makes it panic if launches of one local size run at once, with and without an offset.
	AbortsOnOverlap bool
	// OneCallAtATime makes it panic if two calls overlap.
	OneCallAtATime bool
}

const (
	pocl      = "Portable Computing Language"
	longQueue = 1 << 16
)

// The vendors.
var (
	Unknown   = Vendor{Name: "Fake", Platform: "Fake", Version: "OpenCL 1.2", MaxGroup: 256, QueueLength: longQueue}
	Unknown11 = Vendor{Name: "Fake 1.1", Platform: "Fake", Version: "OpenCL 1.1", MaxGroup: 256, QueueLength: longQueue}
	NVIDIA    = Vendor{Name: "Fake NVIDIA", Platform: "NVIDIA CUDA", Version: "OpenCL 3.0 CUDA 13.0", ComputeCapability: 90, MaxGroup: 1024, QueueLength: 1024}
	PoCL3     = Vendor{Name: "Fake PoCL 3", Platform: pocl, Version: "OpenCL 3.0 PoCL 3.1", CPU: true, SharesMemory: true, MaxGroup: 256, QueueLength: longQueue, AbortsOnOverlap: true}
	PoCL6     = Vendor{Name: "Fake PoCL 6", Platform: pocl, Version: "OpenCL 3.0 PoCL 6.0", CPU: true, SharesMemory: true, MaxGroup: 256, QueueLength: longQueue}
	Oclgrind  = Vendor{Name: "Fake Oclgrind", Platform: "Oclgrind", Version: "OpenCL 1.2", CPU: true, MaxGroup: 256, QueueLength: longQueue, OneCallAtATime: true}

	Vendors = []Vendor{Unknown, Unknown11, NVIDIA, PoCL3, PoCL6, Oclgrind}
)

const (
	baseAlign        = 128
	reportedMaxGroup = 256
)

func words(v ...uint64) (b []byte) {
	for _, w := range v {
		b = binary.LittleEndian.AppendUint64(b, w)
	}
	return b
}

// properties returns the answers about the platform, the device and a kernel. All others are empty.
func (v *Vendor) properties() map[cl.Param][]byte {
	const deviceGroup = 1024
	p := map[cl.Param][]byte{
		cl.PlatformName: []byte(v.Platform), cl.PlatformVersion: []byte(v.Version), cl.DeviceVersion: []byte(v.Version),
		cl.DeviceName: []byte(v.Name), cl.DevicePlatform: words(1), cl.DeviceType: words(cl.TypeGPU),
		cl.DeviceAddressBits: words(64), cl.DeviceAvailable: words(1), cl.DeviceLittleEndian: words(1),
		cl.DeviceGlobalMem: words(1 << 32), cl.DeviceMaxAlloc: words(1 << 30), cl.DeviceBaseAlignBits: words(8 * baseAlign),
		cl.DeviceMaxWorkGroupSize: words(deviceGroup), cl.DeviceMaxWorkItemSizes: words(deviceGroup, deviceGroup, 64),
		cl.KernelMaxWorkGroupSize: words(reportedMaxGroup),
	}
	if v.CPU {
		p[cl.DeviceType] = words(cl.TypeCPU)
	}
	if v.SharesMemory {
		p[cl.DeviceUnifiedMemory] = words(1)
	}
	if cc := uint64(v.ComputeCapability); cc > 0 {
		p[cl.DeviceExtensions] = []byte("cl_nv_device_attribute_query")
		p[cl.DeviceNVComputeMajor], p[cl.DeviceNVComputeMinor] = words(cc/10), words(cc%10)
	}
	return p
}
