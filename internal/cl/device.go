package cl

import (
	"encoding/binary"
	"errors"
)

// Param selects what a clGet*Info function returns.
type Param uintptr

// Platform and device properties.
const (
	PlatformVersion Param = 0x0901
	PlatformName    Param = 0x0902
	PlatformVendor  Param = 0x0903

	DeviceType             Param = 0x1000
	DeviceComputeUnits     Param = 0x1002
	DeviceMaxWorkGroupSize Param = 0x1004
	DeviceMaxWorkItemSizes Param = 0x1005
	DeviceFloatVectorWidth Param = 0x100A
	DeviceImageBufferSize  Param = 0x1040
	DeviceImageLayers      Param = 0x1041
	DeviceUnevenGroups     Param = 0x1065
	DeviceFloatNativeWidth Param = 0x103A
	DeviceClockMHz         Param = 0x100C
	DeviceAddressBits      Param = 0x100D
	DeviceMaxAlloc         Param = 0x1010
	DeviceImage2DWidth     Param = 0x1011
	DeviceImage2DHeight    Param = 0x1012
	DeviceImage3DWidth     Param = 0x1013
	DeviceImage3DHeight    Param = 0x1014
	DeviceImage3DDepth     Param = 0x1015
	DeviceImageSupport     Param = 0x1016
	DeviceBaseAlignBits    Param = 0x1019
	DeviceGlobalMem        Param = 0x101F
	DeviceMaxConstant      Param = 0x1020
	DeviceLocalMem         Param = 0x1023
	DeviceLittleEndian     Param = 0x1026
	DeviceAvailable        Param = 0x1027
	DeviceName             Param = 0x102B
	DeviceVendor           Param = 0x102C
	DriverVersion          Param = 0x102D
	DeviceVersion          Param = 0x102F
	DeviceExtensions       Param = 0x1030
	DevicePlatform         Param = 0x1031
	DeviceUnifiedMemory    Param = 0x1035
	DeviceILVersion        Param = 0x105B
	DeviceNVComputeMajor   Param = 0x4000
	DeviceNVComputeMinor   Param = 0x4001

	QueueContext    Param = 0x1090
	QueueDevice     Param = 0x1091
	QueueProperties Param = 0x1093
)

// Bits of DeviceType and QueueProperties.
const (
	TypeCPU         = 1 << 1
	TypeGPU         = 1 << 2
	TypeAccelerator = 1 << 3
	typeAll         = 0xFFFFFFFF

	QueueOutOfOrder = 1 << 0
	QueueProfiling  = 1 << 1
)

// Text returns a property that is a string.
func (p Platform) Text(param Param) (string, error) {
	return text(info(FnGetPlatformInfo, uintptr(p), uintptr(param)))
}

// Devices lists the platform's devices. Having none is no error.
func (p Platform) Devices() ([]Device, error) {
	defer guardSignals()()
	all, err := list[Device](FnGetDeviceIDs, uintptr(p), typeAll)
	if errors.Is(err, DeviceNotFound) {
		return nil, nil
	}
	return all, err
}

// Text returns a property that is a string.
func (d Device) Text(param Param) (string, error) {
	return text(info(FnGetDeviceInfo, uintptr(d), uintptr(param)))
}

// Numbers returns a property that is an integer or an array of size_t, padded
// with zeros to three elements.
func (d Device) Numbers(param Param) (v [3]uint64, err error) {
	b, err := info(FnGetDeviceInfo, uintptr(d), uintptr(param))
	var padded [24]byte
	copy(padded[:], b)
	for i := range v {
		v[i] = binary.LittleEndian.Uint64(padded[8*i:])
	}
	return v, err
}

// Partition splits d into sub-devices of the given number of compute units each.
func (d Device) Partition(units int) ([]Device, error) {
	const equally = 0x1086
	f := newFrame()
	defer f.free()
	subs, err := list[Device](FnCreateSubDevices, uintptr(d), f.triple(0, [3]int{equally, units}))
	live.Add(int64(len(subs)))
	return subs, err
}

// Release gives up a sub-device.
func (d Device) Release() { release(FnReleaseDevice, d) }

// NewContext makes a context that holds one device.
func NewContext(p Platform, d Device) (Context, error) {
	const contextPlatform = 0x1084
	defer guardSignals()()
	f := newFrame()
	defer f.free()
	f.out = uintptr(d)
	c, err := create[Context](f, FnCreateContext, f.triple(0, [3]int{contextPlatform, int(p)}), 1, f.outPtr(), 0, 0, f.statusPtr())
	if errors.Is(err, InvalidPlatform) {
		// Debian's loader refuses a platform that isn't registered with it, but follows the device.
		f.status = 0
		return create[Context](f, FnCreateContext, 0, 1, f.outPtr(), 0, 0, f.statusPtr())
	}
	return c, err
}

// Retain adds a reference.
func (c Context) Retain() error { return retain(FnRetainContext, c) }

// Release gives up a reference.
func (c Context) Release() { release(FnReleaseContext, c) }
