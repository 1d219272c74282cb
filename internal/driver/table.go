package driver

import (
	"fmt"
	"strings"
)

// TraitsOf returns the traits of all the table's rows that apply to a device.
func TraitsOf(i *Info) Traits {
	var t Traits
	for _, row := range table {
		if row.applies(i) {
			row.set(&t, i)
		}
	}
	return t
}

// table gives each trait with its reason.
var table = []struct {
	applies func(*Info) bool
	set     func(*Traits, *Info)
}{
	{sharesMemory, func(t *Traits, _ *Info) {
		t.UsesHostMemory = true // a copy would only move the array within the same memory
	}},

	{isNVIDIA, func(t *Traits, _ *Info) {
		t.StartsUnflushed = true       // it submits each command as it is queued
		t.WaitsByFinish = true         // an event costs 2 µs more
		t.BoundsItsQueue = true        // an enqueue blocks while the queue is full
		t.HidesNoFailure = true        // after a fault every call on the context fails
		t.AllocatesAtOnce = true       // it allocates while it queues the first use
		t.SlowContexts = true          // half a second each
		t.BlockingReadIsFaster = true  // by 15 µs, into pageable memory
		t.ConcurrentWrites = true      // it is known to keep every part that is written
		t.UnderstatesGroupLimit = true // it reports 256 for kernels that run with 1,024
		t.LinkedPrintfCrashes = true   // in clCreateKernel
		t.GroupsMakeProgress = true    // a group keeps its place on a compute unit until it ends

		t.FewerRegisters = "-cl-nv-maxrregcount=64" // a group has 65,536
		t.OffsetBits = 31                           // it cuts an offset to an int, though the ids themselves have 64 bits
	}},
	{isDiscreteNVIDIA, func(t *Traits, i *Info) {
		t.MapsHostMemory = i.Has("cl_nv_create_buffer") // a launch on it takes half the time of one with transfers
		t.Streams = true                                // it has an engine for each direction of the link
		t.PinnedIsFaster = true                         // 50 GB/s, against 5 to 8 from pageable memory
		t.PacksSmallInputs = true                       // a small transfer costs the same whatever its size
	}},
	{hasComputeCapability, func(t *Traits, i *Info) {
		t.PTX = i.ComputeCapability // only NVIDIA's hardware reports one, under whichever driver
	}},

	{isPoCL, func(t *Traits, _ *Info) {
		t.StartsUnflushed = true  // it submits each command as it is queued
		t.ConcurrentWrites = true // it is known to keep every part that is written
		t.CompilesPerShape = true // for 100 ms or more each time
		t.BinaryIsCostly = true   // it first generates code for every kernel, used or not
		t.BuiltInPrefix = "_cl_"  // its macros rename built-in functions, and a kernel called step or dot with them
	}},
	{isPoCLOnCPU, func(t *Traits, i *Info) {
		t.HostMemoryIsCoherent = true // the kernel gets the host's pointer as it is
		// Waking a waiting thread is half of a short launch. A CPU that doesn't
		// share the host's memory is another machine's, where no launch is short.
		t.WakesSlowly = i.SharesMemory
		t.AllocatesAtOnce = i.SharesMemory // it allocates while it queues the first use
		// Before version 7 its CPU drivers fail a command only after a failed user event.
		t.HidesNoFailure = i.SharesMemory && poclVersion(i) > 0 && poclVersion(i) < 7
		t.GroupOnThreadStack = i.SharesMemory // and it reports the same private size for every kernel
		t.BuildsShareFiles = i.SharesMemory   // pocl_binary.c reads them without asking whether they are still there
	}},
	{isPoCLBefore7, func(t *Traits, _ *Info) {
		t.LoneImageBufferCrashes = true // it goes from the image to its buffer only while it sorts several
	}},
	{isPoCLBefore6OnCPU, func(t *Traits, _ *Info) {
		t.OverlapAborts = true // it miscounts the users of a kernel's loaded code
	}},
	{isPoCLBefore4OnCPU, func(t *Traits, _ *Info) {
		t.LosesVariables = true // they lie in the code of each kernel and local size, which all programs share
	}},
	{isPoCLFrom7, func(t *Traits, _ *Info) {
		t.SubBufferChangesRace = true // each enqueue walks the buffer's list of them, without its lock
	}},
	{isPoCLWithoutThreads, func(t *Traits, _ *Info) {
		// A wait returns at once while another thread runs a command, and before
		// version 5 a command that has to wait for that one deadlocks.
		t.NotThreadSafe = true
	}},

	{isIntelCPURuntime, func(t *Traits, _ *Info) {
		t.HostMemoryIsCoherent = true // the host's pointer becomes the buffer's store, at any address and size
		t.AllocatesAtOnce = true      // it allocates as a buffer is made
	}},

	{isOclgrind, func(t *Traits, _ *Info) {
		t.AllocatesAtOnce = true       // it allocates as a buffer is made
		t.Simulator = true             // a few million instructions a second
		t.NotThreadSafe = true         // it expects one caller at a time
		t.ChecksAccesses = true        // but it sees an overrun only past the buffer's true end
		t.InliningStructsFails = true  // it lacks the intrinsic that LLVM then leaves behind
		t.LinksMissingFunctions = true // its linker gives no error
		t.QuotesByLineNumber = true    // it takes the number from the debug information, and the line from the text
	}},
}

func sharesMemory(i *Info) bool         { return i.SharesMemory }
func isNVIDIA(i *Info) bool             { return i.Platform == "NVIDIA CUDA" }
func isDiscreteNVIDIA(i *Info) bool     { return isNVIDIA(i) && !i.SharesMemory }
func hasComputeCapability(i *Info) bool { return i.ComputeCapability > 0 }
func isPoCL(i *Info) bool               { return i.Platform == "Portable Computing Language" }
func isPoCLOnCPU(i *Info) bool          { return isPoCL(i) && i.Type == "cpu" }
func isPoCLBefore7(i *Info) bool        { return isPoCL(i) && !isPoCLFrom7(i) }
func isOclgrind(i *Info) bool           { return i.Platform == "Oclgrind" }

// isIntelCPURuntime is for the releases that are numbered by their year. Intel's GPUs have had the same platform name.
func isIntelCPURuntime(i *Info) bool {
	var year int
	_, err := fmt.Sscanf(i.Driver, "%d.", &year)
	return i.Platform == "Intel(R) OpenCL" && i.Type == "cpu" && i.SharesMemory && err == nil && year >= 2019
}

func isPoCLFrom7(i *Info) bool { return poclVersion(i) >= 7 }

func isPoCLBefore4OnCPU(i *Info) bool { return isPoCLBefore6OnCPU(i) && poclVersion(i) < 4 }

func isPoCLBefore6OnCPU(i *Info) bool {
	return poclVersion(i) > 0 && poclVersion(i) < 6 && i.Type == "cpu"
}

// poclVersion returns PoCL's major version, or 0 for another driver. It goes by the
// version's text, which a build of PoCL keeps when it is given another platform name.
func poclVersion(i *Info) (major int) {
	_, version, _ := strings.Cut(strings.ToLower(i.PlatformVersion), "pocl ")
	if _, err := fmt.Sscanf(version, "%d", &major); err != nil {
		return 0
	}
	return major
}

// isPoCLWithoutThreads is for the device that runs commands on the thread that queues them.
func isPoCLWithoutThreads(i *Info) bool {
	return isPoCLOnCPU(i) && (strings.HasPrefix(i.Name, "basic") || strings.HasPrefix(i.Name, "cpu-minimal"))
}
