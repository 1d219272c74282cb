//go:build !windows

package cl

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// stdio holds the addresses of the C library's fflush and of its variable stdout. One that it lacks is 0.
type stdio struct{ fflush, stdout uintptr }

var findStdio = sync.OnceValue(func() stdio {
	stdout := "stdout"
	if runtime.GOOS == "darwin" {
		stdout = "__stdoutp"
	}
	return stdio{symbol(purego.RTLD_DEFAULT, "fflush"), symbol(purego.RTLD_DEFAULT, stdout)}
})

// FlushStdout writes out what the C library has buffered for standard output. Drivers put a kernel's printf
// there, and a Go program doesn't flush it, not even when it exits.
func FlushStdout() {
	c := findStdio()
	if c.fflush == 0 {
		return
	}
	f := newFrame()
	defer f.free()
	f.args[0] = 0 // every stream, which is the last resort: it waits for a thread that is reading from one
	if c.stdout != 0 {
		f.args[0] = *(*uintptr)(Pointer(c.stdout))
	}
	callers.Enter(maxCallers) // a full pipe blocks
	defer callers.Leave(maxCallers)
	_, _, _ = purego.SyscallN(c.fflush, f.args[:1]...) // a closed stdout doesn't make the launch a failure
}
