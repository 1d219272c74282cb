package cl

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is the kernel's struct sigaction on 64-bit machines.
type action struct {
	handler, flags uintptr
	_              [2]uint64
}

// altStack is stack_t.
type altStack [3]uintptr

const (
	sigIgnore      = 1
	flagOnStack    = 0x08000000
	flagResetsSelf = 0x80000000
)

var guard struct {
	sync.Mutex
	calls  int        // guarded by the mutex: those in progress
	before [32]action // guarded by the mutex
}

func sigaction(sig unix.Signal, set, old *action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), 8, 0, 0)
}

func sigaltstack(set, old *altStack) {
	_, _, _ = unix.RawSyscall(unix.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), 0)
}

// guardSignals brackets a call that may start a driver's LLVM, which replaces the
// thread's signal stack. restore puts that back, and any of Go's handlers that
// filterSignals couldn't protect, as from a compiler that the driver loads later.
func guardSignals() (restore func()) {
	runtime.LockOSThread()
	var stack altStack
	sigaltstack(nil, &stack)

	guard.Lock()
	defer guard.Unlock()
	guard.calls++
	if guard.calls == 1 {
		for sig := unix.Signal(1); int(sig) < len(guard.before); sig++ {
			sigaction(sig, nil, &guard.before[sig])
		}
	}
	return func() {
		sigaltstack(&stack, nil)
		runtime.UnlockOSThread()
		restoreHandlers()
	}
}

func restoreHandlers() {
	guard.Lock()
	defer guard.Unlock()
	guard.calls--
	goHandler := guard.before[unix.SIGURG].handler
	for sig := unix.Signal(1); int(sig) < len(guard.before); sig++ {
		var now action
		sigaction(sig, nil, &now)
		switch {
		case now.handler == guard.before[sig].handler:
		case now.handler <= sigIgnore || now.handler == goHandler:
			// The program itself called os/signal meanwhile.
			guard.before[sig] = now
		case sig == unix.SIGFPE && now.flags&flagResetsSelf == 0:
			// PoCL's own handler (LLVM's are one-shot) lets a kernel survive an
			// integer division by zero. Go needs it to use the signal stack.
			now.flags |= flagOnStack
			guard.before[sig] = now
			sigaction(sig, &now, nil)
		default:
			sigaction(sig, &guard.before[sig], nil)
		}
	}
}
