package ocl

import "github.com/oclrun/oclrun/ocl/device"

type (
	// A Device is a handle to an opened device. Its methods are [device.Device.Info],
	// [device.Device.Stats], [device.Device.Finish], [device.Device.Partition],
	// [device.Device.Handles] and [device.Device.Close].
	Device = device.Device
	// DeviceInfo describes a device. [device.Info] has the fields.
	DeviceInfo = device.Info
	// A DeviceOption sets a device up. [device.PoolLimit], [device.MemoryLimit] and [device.Checked] make one.
	DeviceOption = device.Option
	// Stats counts what a device has done. [device.Stats] has the fields.
	Stats = device.Stats
)

// ErrNoDevice is wrapped by the error for a machine without OpenCL, and for a
// selector that matches nothing.
var ErrNoDevice = device.ErrNoDevice

// Devices lists every device of every platform.
func Devices() ([]DeviceInfo, error) { return device.List("") }

// Open opens the best device that a selector matches. A selector is "" (the
// default), "gpu", "cpu", an index into Devices, or part of a vendor's or
// device's name.
func Open(selector string, opts ...DeviceOption) (*Device, error) {
	return device.Open(selector, opts...)
}

// Default opens the device that OCL_DEVICE selects, else the best one: a GPU before a CPU.
func Default() (*Device, error) { return device.Default() }
