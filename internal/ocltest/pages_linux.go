package ocltest

import (
	"syscall"
	"testing"
	"unsafe"
)

// ReadOnlyPages returns a copy of data in pages that can't be written, until the test ends.
func ReadOnlyPages[T any](t testing.TB, data []T) []T {
	pages := Must(syscall.Mmap(-1, 0, len(data)*int(unsafe.Sizeof(data[0])), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
	t.Cleanup(func() { Check(t, syscall.Munmap(pages)) })
	s := unsafe.Slice((*T)(unsafe.Pointer(&pages[0])), len(data))
	copy(s, data)
	Check(t, syscall.Mprotect(pages, syscall.PROT_READ))
	return s
}
