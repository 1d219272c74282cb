//go:build amd64 || arm64

package cl

import (
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A linkMap is the head of the dynamic linker's struct link_map, which describes a loaded library.
type linkMap struct {
	base    uintptr // what is added to the addresses in the file
	_       uintptr
	dynamic uintptr // its dynamic section
}

// Tags of a dynamic section.
const (
	tagNeeded        = 1
	tagCallsSize     = 2
	tagStrings       = 5
	tagSymbols       = 6
	tagRelocs        = 7
	tagRelocsSize    = 8
	tagCalls         = 23
	tagRelativeCount = 0x6ffffff9
)

// A relocation is Elf64_Rela.
type relocation struct {
	offset       uintptr
	kind, symbol uint32
	_            int64
}

// importsFunction reports whether r fills a slot through which the library calls another's function.
func (r *relocation) importsFunction() bool {
	if runtime.GOARCH == "arm64" {
		return r.kind == 1025 || r.kind == 1026
	}
	return r.kind == 6 || r.kind == 7 // GLOB_DAT and JUMP_SLOT
}

// A segment is Elf64_Phdr.
type segment struct {
	kind, _                   uint32
	_, address, _, _, size, _ uintptr
}

func linkMapOf(lib uintptr) *linkMap {
	const requestLinkMap = 2
	m := new(uintptr)
	if status, ok := callLibc("dlinfo", lib, requestLinkMap, uintptr(unsafe.Pointer(m))); !ok || status != 0 {
		return nil
	}
	return at[linkMap](*m)
}

// values returns those of the dynamic section's entries with a tag.
func (m *linkMap) values(tag uintptr) (all []uintptr) {
	for entry := m.dynamic; *at[uintptr](entry) != 0; entry += 16 {
		if *at[uintptr](entry) == tag {
			all = append(all, *at[uintptr](entry + 8))
		}
	}
	return all
}

func (m *linkMap) value(tag uintptr) uintptr { return append(m.values(tag), 0)[0] }

// address is value for an address, to which not every dynamic linker has added the base.
func (m *linkMap) address(tag uintptr) uintptr {
	a := m.value(tag)
	if a < m.base {
		a += m.base
	}
	return a
}

// needed lists the libraries that this one was linked with.
func (m *linkMap) needed() (names []string) {
	for _, offset := range m.values(tagNeeded) {
		names = append(names, unix.BytePtrToString(at[byte](m.address(tagStrings)+offset)))
	}
	return names
}

// slots returns the addresses of the pointers through which the library calls a function of another.
func (m *linkMap) slots(function string) (found []uintptr) {
	const relocationSize, symbolSize = unsafe.Sizeof(relocation{}), 24
	calls := unsafe.Slice(at[relocation](m.address(tagCalls)), m.value(tagCallsSize)/relocationSize)
	others := unsafe.Slice(at[relocation](m.address(tagRelocs)), m.value(tagRelocsSize)/relocationSize)
	others = others[min(int(m.value(tagRelativeCount)), len(others)):] // those, the most, name no symbol
	names, symbols := m.address(tagStrings), m.address(tagSymbols)
	for _, table := range [][]relocation{calls, others} {
		for _, r := range table {
			if !r.importsFunction() {
				continue
			}
			name := names + uintptr(*at[uint32](symbols + symbolSize*uintptr(r.symbol)))
			if isText(name, function) {
				found = append(found, m.base+r.offset)
			}
		}
	}
	return found
}

// isText reports whether the C string at an address is s.
func isText(address uintptr, s string) bool {
	for i := range len(s) {
		if *at[byte](address + uintptr(i)) != s[i] {
			return false
		}
	}
	return *at[byte](address + uintptr(len(s))) == 0
}

// store writes to one of the library's slots.
func (m *linkMap) store(slot, value uintptr) error {
	pageSize := uintptr(os.Getpagesize())
	page := unsafe.Slice(at[byte](slot&^(pageSize-1)), pageSize)
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	atomic.StoreUintptr(at[uintptr](slot), value)
	if start, end := m.sealed(); start <= slot && slot < end&^(pageSize-1) {
		return unix.Mprotect(page, unix.PROT_READ)
	}
	return nil
}

// sealed returns the range whose whole pages the dynamic linker has made read-only.
func (m *linkMap) sealed() (start, end uintptr) {
	const relro, segmentsAt, segmentCountAt = 0x6474e552, 32, 56
	_, header := fileAt(m.dynamic)
	if header == 0 {
		return 0, 0
	}
	for _, s := range unsafe.Slice(at[segment](header+*at[uintptr](header + segmentsAt)), *at[uint16](header + segmentCountAt)) {
		if s.kind == relro {
			return m.base + s.address, m.base + s.address + s.size
		}
	}
	return 0, 0
}
