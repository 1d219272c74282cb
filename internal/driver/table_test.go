package driver

import (
	"reflect"
	"strings"
	"testing"
)

func TestTraitsOfEachDriver(t *testing.T) {
	const pocl = "Portable Computing Language"
	device := func(platform, version, kind string, sharesMemory bool, capability int) Info {
		return Info{
			Identity: Identity{Platform: platform, PlatformVersion: version}, Type: kind, SharesMemory: sharesMemory, ComputeCapability: capability,
			Extensions: []string{"cl_nv_create_buffer"},
		}
	}
	intel := func(kind, driver string) Info {
		info := device("Intel(R) OpenCL", "OpenCL 3.0 LINUX", kind, true, 0)
		info.Driver = driver
		return info
	}
	var all string
	for name, test := range map[string]struct {
		info Info
		want string
	}{
		"unknown GPU": {device("Abacus", "OpenCL 3.0", "gpu", false, 0), "none: only what the specification promises"},
		"unknown CPU": {device("Abacus", "OpenCL 3.0", "cpu", true, 0), "UsesHostMemory"},
		"H100": {
			device("NVIDIA CUDA", "OpenCL 3.0 CUDA 13.0", "gpu", false, 90),
			"StartsUnflushed WaitsByFinish BoundsItsQueue HidesNoFailure AllocatesAtOnce SlowContexts PinnedIsFaster MapsHostMemory Streams PacksSmallInputs BlockingReadIsFaster ConcurrentWrites UnderstatesGroupLimit OffsetBits=31 FewerRegisters=-cl-nv-maxrregcount=64 LinkedPrintfCrashes GroupsMakeProgress PTX=90",
		},
		"integrated NVIDIA": {
			device("NVIDIA CUDA", "OpenCL 3.0 CUDA 13.0", "gpu", true, 87),
			"StartsUnflushed WaitsByFinish BoundsItsQueue HidesNoFailure AllocatesAtOnce SlowContexts UsesHostMemory BlockingReadIsFaster ConcurrentWrites UnderstatesGroupLimit OffsetBits=31 FewerRegisters=-cl-nv-maxrregcount=64 LinkedPrintfCrashes GroupsMakeProgress PTX=87",
		},
		"PoCL 3": {
			device(pocl, "OpenCL 3.0 PoCL 3.1+debian  Linux", "cpu", true, 0),
			"StartsUnflushed HidesNoFailure AllocatesAtOnce WakesSlowly OverlapAborts UsesHostMemory HostMemoryIsCoherent ConcurrentWrites LoneImageBufferCrashes GroupOnThreadStack CompilesPerShape BinaryIsCostly BuildsShareFiles BuiltInPrefix=_cl_ LosesVariables",
		},
		"PoCL 6": {
			device(pocl, "OpenCL 3.0 PoCL 6.0  Linux", "cpu", true, 0),
			"StartsUnflushed HidesNoFailure AllocatesAtOnce WakesSlowly UsesHostMemory HostMemoryIsCoherent ConcurrentWrites LoneImageBufferCrashes GroupOnThreadStack CompilesPerShape BinaryIsCostly BuildsShareFiles BuiltInPrefix=_cl_",
		},
		"PoCL 7": {
			device(pocl, "OpenCL 3.0 PoCL 7.1  Linux", "cpu", true, 0),
			"StartsUnflushed AllocatesAtOnce SubBufferChangesRace WakesSlowly UsesHostMemory HostMemoryIsCoherent ConcurrentWrites GroupOnThreadStack CompilesPerShape BinaryIsCostly BuildsShareFiles BuiltInPrefix=_cl_",
		},
		"PoCL-Remote": {
			device(pocl, "OpenCL 3.0 PoCL 6.0  Linux", "cpu", false, 0),
			"StartsUnflushed HostMemoryIsCoherent ConcurrentWrites LoneImageBufferCrashes CompilesPerShape BinaryIsCostly BuiltInPrefix=_cl_",
		},
		"PoCL 3 on a GPU": {
			device(pocl, "OpenCL 3.0 PoCL 3.1", "gpu", false, 80),
			"StartsUnflushed ConcurrentWrites LoneImageBufferCrashes CompilesPerShape BinaryIsCostly BuiltInPrefix=_cl_ PTX=80",
		},
		"Intel's CPU runtime":     {intel("cpu", "2026.22.10.0.01_160000"), "AllocatesAtOnce UsesHostMemory HostMemoryIsCoherent"},
		"Intel's old CPU runtime": {intel("cpu", "1.2.0.25"), "UsesHostMemory"},
		"Intel's GPU":             {intel("gpu", "2026.1"), "UsesHostMemory"},
		"Oclgrind":                {device("Oclgrind", "OpenCL 1.2 (Oclgrind 21.10)", "cpu", false, 0), "AllocatesAtOnce NotThreadSafe ChecksAccesses LinksMissingFunctions QuotesByLineNumber InliningStructsFails Simulator"},
	} {
		got := TraitsOf(&test.info).String()
		if got != test.want {
			t.Errorf("%s has\n\t%s, want\n\t%s", name, got, test.want)
		}
		all += got
	}
	for field := range reflect.TypeFor[Traits]().Fields() {
		if !strings.Contains(all, field.Name) {
			t.Errorf("no driver here has %s", field.Name)
		}
	}
}
