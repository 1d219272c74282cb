package cl

import (
	"fmt"

	"golang.org/x/sys/windows"
)

var libraryNames = []string{"OpenCL.dll"}

func openLibrary(name string) (uintptr, error) {
	// These folders leave out the working directory, where anyone may put a DLL.
	h, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return uintptr(h), nil
}

func symbol(lib uintptr, name string) uintptr {
	addr, err := windows.GetProcAddress(windows.Handle(lib), name)
	if err != nil {
		return 0
	}
	return addr
}

func preloaded(string) (lib uintptr, ok bool) { return 0, false }
