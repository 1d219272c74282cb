package cl

import "golang.org/x/sys/windows"

var fflush = windows.NewLazySystemDLL("ucrtbase.dll").NewProc("fflush")

// FlushStdout writes out what the system's C library has buffered. Drivers put a kernel's printf there, and a Go
// program doesn't flush it. A driver that brings its own C library is out of reach.
func FlushStdout() {
	if fflush.Find() == nil {
		_, _, _ = fflush.Call(0) // a closed stdout doesn't make the launch a failure
	}
}
