//go:build !windows

package cl

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// ThreadStack returns the bytes of stack that a thread gets if its maker asks for no size. With glibc that is
// the limit that ulimit -s gave the process, or 2 MiB if there is none. It returns 0 if the C library doesn't say.
var ThreadStack = sync.OnceValue(func() int {
	initialize := symbol(purego.RTLD_DEFAULT, "pthread_attr_init")
	getSize := symbol(purego.RTLD_DEFAULT, "pthread_attr_getstacksize")
	destroy := symbol(purego.RTLD_DEFAULT, "pthread_attr_destroy")
	if initialize == 0 || getSize == 0 || destroy == 0 {
		return 0
	}
	f := newFrame()
	defer f.free()
	attributes := f.ptr(unsafe.Pointer(new([32]uint64))) // larger than any system's pthread_attr_t
	if status, _, _ := purego.SyscallN(initialize, attributes); int32(status) != 0 {
		return 0
	}
	_, _, _ = purego.SyscallN(getSize, attributes, f.outPtr()) // if it fails, the size stays 0
	_, _, _ = purego.SyscallN(destroy, attributes)
	return int(f.out)
})
