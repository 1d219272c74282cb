// Package driver knows what each OpenCL driver does beyond, or short of, what
// the specification promises. It is the only code that knows a vendor's name:
// the rest asks for a trait. It calls no driver.
//
// To add a driver, add a row to the table in table.go, and a case to its test.
// A new habit also needs a field of Traits, whose zero value is what the
// specification promises.
package driver

import (
	"fmt"
	"reflect"
	"strings"
)

// Traits are a device's habits, as far as they change what oclrun does. The zero
// value relies on nothing but the specification, and is what an unknown vendor gets.
type Traits struct {
	// StartsUnflushed says that queued commands start without clFlush.
	StartsUnflushed bool
	// WaitsByFinish says that clFinish waits only for the work before it, and
	// sooner than an event does. Commands then get no event.
	WaitsByFinish bool
	// BoundsItsQueue says that a full queue blocks the caller, so launches that
	// nobody waits for need no checkpoints.
	BoundsItsQueue bool
	// HidesNoFailure says that no wait succeeds once a command before it has
	// failed, so commands need no event each to be asked how they ended.
	HidesNoFailure bool
	// AllocatesAtOnce says that a lack of memory is the error of the call that makes
	// a buffer or queues its first use, never of the command itself.
	AllocatesAtOnce bool
	// SubBufferChangesRace says that a sub-buffer must not be made or destroyed
	// while a command on any part of its buffer is being queued.
	SubBufferChangesRace bool
	// WakesSlowly says that a short launch is better polled for than waited for.
	WakesSlowly bool
	// OverlapAborts says that launches of one kernel with different sizes or
	// offsets must not run at once, even on different devices.
	OverlapAborts bool
	// NotThreadSafe says that calls of the driver must take turns.
	NotThreadSafe bool
	// SlowContexts says that making a context takes a good part of a second.
	SlowContexts bool

	// UsesHostMemory says that a kernel had better work on a host array in
	// place, through CL_MEM_USE_HOST_PTR, than on a copy.
	UsesHostMemory bool
	// HostMemoryIsCoherent says that such a buffer is the host's memory itself,
	// at any alignment that the kernel can take, with no copy to bring up to date.
	HostMemoryIsCoherent bool
	// PinnedIsFaster says that large arrays gain from a detour through pinned memory.
	PinnedIsFaster bool
	// MapsHostMemory says that a kernel may work on a pinned buffer while the host keeps it
	// mapped, which saves a short call its transfers. A self-test must confirm that.
	MapsHostMemory bool
	// Streams says that the transfers and kernels of several queues overlap, so that
	// a large call gains from running in chunks.
	Streams bool
	// PacksSmallInputs says that small inputs gain from sharing one transfer.
	PacksSmallInputs bool
	// BlockingReadIsFaster says that a read ends sooner if the call blocks.
	BlockingReadIsFaster bool
	// ConcurrentWrites says that several queues may write to separate parts of
	// one buffer at once, which the specification leaves undefined.
	ConcurrentWrites bool
	// ChecksAccesses says that the driver reports accesses past a buffer's end,
	// so an array gets a buffer of exactly its size.
	ChecksAccesses bool

	// UnderstatesGroupLimit says that a kernel may run in larger groups than the
	// driver reports for it, and that the driver refuses those that are too large.
	UnderstatesGroupLimit bool
	// OffsetBits is how many bits of a global offset reach the kernel, or 0 if all do.
	OffsetBits int
	// LoneImageBufferCrashes says that a launch ends the process if an image1d_buffer_t is its only memory.
	LoneImageBufferCrashes bool
	// FewerRegisters is the compiler's flag that makes any kernel fit the device's largest group.
	FewerRegisters string
	// GroupOnThreadStack says that the private variables of a whole work-group lie on
	// the stack of one of this process's threads, and that nothing checks whether they fit.
	GroupOnThreadStack bool
	// CompilesPerShape says that each new local size costs a compilation, as do
	// the first launch with an offset and the first of SmallGrid or more.
	CompilesPerShape bool
	// BinaryIsCostly says that an executable's binary takes long to get, for each
	// of its kernels, while a compiled object's does not.
	BinaryIsCostly bool
	// BuildsShareFiles says that all builds of one text, in any process, have the same files in PoCL's cache folder,
	// and that a build or a request for a binary may crash while another replaces one.
	BuildsShareFiles bool
	// BuiltInPrefix is what the compiler puts before the name of a kernel that is
	// called like a built-in function.
	BuiltInPrefix string
	// LosesVariables says that the compiler accepts program-scope variables, but that what
	// is written to one may be lost, or be seen by another program.
	LosesVariables bool
	// LinksMissingFunctions says that the linker accepts a call of a function that nothing defines.
	LinksMissingFunctions bool
	// QuotesByLineNumber says that a report on line n of any file quotes the nth line of the text that the program
	// was built from, whatever #line says, and nothing if the program came from a binary.
	QuotesByLineNumber bool
	// InliningStructsFails says that a kernel may not load once the optimizer has inlined a function that returns a struct.
	InliningStructsFails bool
	// LinkedPrintfCrashes says that a linked program which calls printf works only once it is loaded from its binary.
	LinkedPrintfCrashes bool
	// GroupsMakeProgress says that a work-group which has begun goes on while others of its launch wait for it,
	// and that they see what it stores through a volatile pointer.
	GroupsMakeProgress bool
	// PTX is the compute capability of a device that runs NVIDIA's instruction
	// set, 90 for 9.0. Kernels that are tuned for those suit it.
	PTX int

	// Simulator says that the device is for finding bugs, and far too slow to be
	// chosen while there is another.
	Simulator bool
}

// SmallGrid is the global size from which a driver with CompilesPerShape uses other code.
const SmallGrid = 65535

// TakesOffset reports whether a launch may have a global offset.
func (t *Traits) TakesOffset(offset int) bool { return t.OffsetBits == 0 || offset>>t.OffsetBits == 0 }

// String lists the traits that are set.
func (t Traits) String() string {
	var set []string
	for field, value := range reflect.ValueOf(t).Fields() {
		switch {
		case value.IsZero():
		case value.Kind() == reflect.Bool:
			set = append(set, field.Name)
		default:
			set = append(set, fmt.Sprintf("%s=%v", field.Name, value))
		}
	}
	if len(set) == 0 {
		return "none: only what the specification promises"
	}
	return strings.Join(set, " ")
}
