// Package ocl runs an OpenCL kernel in one call.
//
//	const src = `__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
//		size_t i = get_global_id(0);
//		c[i] = a[i] * b[i];
//	}`
//	err := ocl.Run(src, a, b, c) // three []float32; c holds the product when Run returns
//
// It reads the kernel's signature from its source, checks every argument
// against it, moves the data, picks the launch geometry and caches the build. A
// wrong call is an error that leaves all data untouched.
//
// Arguments are numbers, vectors and structs; slices of them, and pointers to
// one; gonum matrices; images; and the resident buffers of package buffers.
// docs/calls.md gives the rules, and docs/types.md the types.
//
// Every type is safe to use from many goroutines at once. Whatever has Close
// may be closed twice, and is freed after it becomes unreachable if it never is.
//
// The environment can choose the device (OCL_DEVICE), move or turn off the disk
// cache (OCL_CACHE), turn on checked mode (OCL_CHECK=1), ask for a trace
// (OCL_TRACE) and name the OpenCL library (OCL_LIBRARY). log/slog shows at
// debug level what was chosen and why.
package ocl

import (
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/launch"
)

type (
	// A Kernel is a kernel of a built program, from [Program.Kernel]. Its methods
	// are [launch.Kernel.Run], [launch.Kernel.Start], [launch.Kernel.Enqueue],
	// [launch.Kernel.Explain] and [launch.Kernel.Signature].
	Kernel = launch.Kernel
	// An Arg stands in an argument's place. [In], [Out], [Convert], [LocalMem] and [Null] make one.
	Arg = launch.Arg
	// A LaunchOption may stand anywhere among the arguments. [GlobalSize], [Over],
	// [LocalSize], [GlobalOffset], [Unchecked] and [After] make one.
	LaunchOption = launch.Option
	// An ArgError says why a parameter can't take its argument. It is used as
	// *ArgError. [launch.ArgError] has the fields Kernel, Param and Index.
	ArgError = launch.ArgError
	// A BoundsError is an access outside an array. It is used as *BoundsError.
	// [launch.BoundsError] has the fields Kernel, Param, File, Line, Index, Len and Write.
	BoundsError = launch.BoundsError
	// A Plan says how a call would run. [launch.Plan] has the fields Global, Local
	// and Arrays, and [launch.Plan.String] prints it as a table.
	Plan = launch.Plan
	// An ArrayPlan says what becomes of one pointer or image. [launch.ArrayPlan]
	// has the fields Param, Proved, Low, High and Route.
	ArrayPlan = launch.ArrayPlan
	// An Event is a launch that was started. Its methods are [device.Event.Wait],
	// [device.Event.Done] and [device.Event.Times].
	Event = device.Event
)

// Run builds (once) and runs the source's only kernel, or a built kernel, and
// waits for its results. With a source, build options such as On and Define may
// stand among the arguments.
func Run[K string | *Kernel](kernel K, args ...any) error {
	if source, ok := any(kernel).(string); ok {
		return launch.Run(source, args...)
	}
	return any(kernel).(*Kernel).Run(args...)
}

// GlobalSize runs exactly this many work-items, in one to three dimensions.
// Without it or Over, the size is inferred from the kernel and its arguments.
func GlobalSize(n ...int) LaunchOption { return launch.GlobalSize(n...) }

// Over makes v's extent the global size: the length of a slice, a buffer or a
// vector, a matrix's (columns, rows), or an image's (width, height).
func Over(v any) LaunchOption { return launch.Over(v) }

// Unchecked runs a launch that would be refused for an overrun. It is for
// kernels that read past an edge on purpose.
func Unchecked() LaunchOption { return launch.Unchecked() }

// LocalSize sets the work-group's size. It must divide the global size, unless
// rounding that up provably changes nothing. With no numbers it says that any
// size will do.
func LocalSize(n ...int) LaunchOption { return launch.LocalSize(n...) }

// GlobalOffset sets the first work-item's global id.
func GlobalOffset(n ...int) LaunchOption { return launch.GlobalOffset(n...) }

// After holds a launch back until the events are done. If one failed, so does the launch.
func After(events ...*Event) LaunchOption { return launch.After(events...) }

// In only uploads v. The kernel may use its copy as scratch; v never changes.
func In(v any) Arg { return launch.In(v) }

// Out only downloads v. The kernel starts from zeros.
func Out(v any) Arg { return launch.Out(v) }

// Convert converts v's numbers on the way, such as a []float64 for a float*.
// A number that comes back as it was sent stays as it was, unless the kernel provably stored it.
func Convert(v any) Arg { return launch.Convert(v) }

// LocalMem gives a __local pointer n elements for each work-group.
func LocalMem(n int) Arg { return launch.LocalMem(n) }

// Null passes a null pointer on purpose.
func Null() Arg { return launch.Null() }
