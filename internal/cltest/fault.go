package cltest

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
)

// Intercept sends the driver's calls through i until the test ends.
func Intercept(t testing.TB, i cl.Interceptor) {
	cl.Intercept(i)
	t.Cleanup(func() { cl.Intercept(nil) })
}

// Refuse returns what fn returns when it fails with status.
func Refuse(fn cl.Func, args []uintptr, status cl.Status) uintptr {
	if fn == cl.FnGetExtensionFunctionAddressForPlatform {
		return 0
	}
	creates := strings.HasPrefix(fn.String(), "clCreate") && fn != cl.FnCreateSubDevices
	if creates || fn == cl.FnLinkProgram || fn == cl.FnEnqueueMapBuffer {
		*(*int32)(cl.Pointer(args[len(args)-1])) = int32(status)
		return 0
	}
	return uintptr(status)
}

// FailCall makes the driver's nth call from now on fail, counting from 1 and
// leaving releases aside. stop ends that, and names the call that failed, or "".
func FailCall(n int, status cl.Status) (stop func() string) {
	var calls atomic.Int64
	var failed atomic.Pointer[string]
	cl.Intercept(func(fn cl.Func, args []uintptr) uintptr {
		if name := fn.String(); !strings.HasPrefix(name, "clRelease") && calls.Add(1) == int64(n) {
			failed.Store(&name)
			return Refuse(fn, args, status)
		}
		return cl.Call(fn, args)
	})
	return func() string {
		cl.Intercept(nil)
		if name := failed.Load(); name != nil {
			return *name
		}
		return ""
	}
}

// Stall holds up the driver's next wait until release is called.
func Stall(t testing.TB) (stalled <-chan struct{}, release func()) {
	reached, gate := make(chan struct{}), make(chan struct{})
	var taken atomic.Bool
	Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if (fn == cl.FnWaitForEvents || fn == cl.FnFinish || fn == cl.FnGetEventInfo) && !taken.Swap(true) {
			close(reached)
			<-gate
		}
		return cl.Call(fn, args)
	})
	return reached, func() { close(gate) }
}

// Count returns how often f calls each of the driver's functions.
func Count(f func()) map[cl.Func]int {
	var counts [256]atomic.Int64
	cl.Intercept(func(fn cl.Func, args []uintptr) uintptr {
		counts[fn].Add(1)
		return cl.Call(fn, args)
	})
	defer cl.Intercept(nil)
	f()
	called := map[cl.Func]int{}
	for fn := range counts {
		if n := counts[fn].Load(); n > 0 {
			called[cl.Func(fn)] = int(n)
		}
	}
	return called
}

// HoldTo10 holds the binding to OpenCL 1.0's functions, and panics when one of
// that version's rules is broken. It must come before any other use of OpenCL.
func HoldTo10() {
	cl.HoldTo(100)
	cl.Intercept(func(fn cl.Func, args []uintptr) uintptr {
		if newerThan10(fn, args) {
			panic(fmt.Sprintf("%v%#x is not OpenCL 1.0", fn, args))
		}
		return cl.Call(fn, args)
	})
}

func newerThan10(fn cl.Func, args []uintptr) bool {
	const firstNewerDeviceParam, firstVendorParam, firstNewerMemParam = 0x1034, 0x4000, 0x1107
	switch fn {
	case cl.FnEnqueueNDRangeKernel:
		return args[3] != 0 // a global offset
	case cl.FnGetDeviceInfo:
		return args[1] >= firstNewerDeviceParam && args[1] < firstVendorParam
	case cl.FnGetMemObjectInfo:
		return args[1] >= firstNewerMemParam
	}
	return fn.Since() > 100
}
