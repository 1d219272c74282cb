package cl

import "unsafe"

// DeviceMaxOnDeviceQueues is 0 for a device on which kernels can't enqueue kernels. It needs OpenCL 2.0.
const DeviceMaxOnDeviceQueues Param = 0x1051

// DefaultDeviceQueue returns a reference to the queue that kernels get from get_default_queue. The driver makes
// it if the context has none for the device, and keeps it until the last reference is released.
func (c Context) DefaultDeviceQueue(d Device) (Queue, error) {
	const (
		queueProperties                    = 0x1093
		outOfOrder, onDevice, isTheDefault = 1 << 0, 1 << 2, 1 << 3
	)
	f := newFrame()
	defer f.free()
	properties := [...]uint64{queueProperties, outOfOrder | onDevice | isTheDefault, 0}
	return create[Queue](f, FnCreateCommandQueueWithProperties, uintptr(c), uintptr(d), f.ptr(unsafe.Pointer(&properties)), f.statusPtr())
}
