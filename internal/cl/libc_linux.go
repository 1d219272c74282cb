package cl

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// callLibc calls a function of the C library that returns an int, if it has that function.
//
//go:uintptrescapes
func callLibc(name string, args ...uintptr) (result int32, ok bool) {
	fn := symbol(purego.RTLD_DEFAULT, name)
	if fn == 0 {
		return 0, false
	}
	r, _, _ := purego.SyscallN(fn, args...)
	return int32(r), true
}

// fileAt returns the path and the start of the loaded library that holds an address, or zero values.
func fileAt(address uintptr) (path string, start uintptr) {
	info := new([4]uintptr) // Dl_info
	if found, _ := callLibc("dladdr", address, uintptr(unsafe.Pointer(info))); found == 0 {
		return "", 0
	}
	return unix.BytePtrToString(at[byte](info[0])), info[1]
}

// Modes for dlopen.
const (
	asLoadersDo = purego.RTLD_LAZY | purego.RTLD_LOCAL
	ifLoaded    = asLoadersDo | 4 // RTLD_NOLOAD
)

func openWith(name string, mode int) (uintptr, error) {
	runtime.LockOSThread() // dlerror is per thread
	defer runtime.UnlockOSThread()
	return purego.Dlopen(name, mode)
}
