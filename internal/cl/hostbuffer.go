package cl

import "github.com/ebitengine/purego"

// HostBufferExtension is the one that NewHostBuffer needs.
const HostBufferExtension = "cl_nv_create_buffer"

// NewHostBuffer makes a buffer that lies in the host's pinned memory, also while a kernel uses it.
func (c Context) NewHostBuffer(p Platform, size int) (Mem, error) {
	const locationHost = 1
	f := newFrame()
	defer f.free()
	create, err := f.get(FnGetExtensionFunctionAddressForPlatform, uintptr(p), f.str("clCreateBufferNV"))
	if err != nil {
		return 0, err
	}
	m, _, _ := purego.SyscallN(create, uintptr(c), MemReadWrite, locationHost, uintptr(size), 0, f.statusPtr())
	if m != 0 {
		live.Add(1)
	}
	return Mem(m), check(FnCreateBuffer, Status(f.status))
}
