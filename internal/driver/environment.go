package driver

import (
	"slices"
	"strings"
)

// OptionVariables returns the environment variables from which a device's driver may take build options.
func OptionVariables(i *Info) []string {
	switch {
	case isNVIDIA(i):
		return nil
	case isPoCL(i):
		return []string{"POCL_EXTRA_BUILD_FLAGS"}
	case isOclgrind(i):
		return []string{"OCLGRIND_BUILD_OPTIONS"}
	}
	return []string{
		"AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND", // AMD
		"InjectApiBuildOptions", "InjectInternalBuildOptions", // Intel's GPUs
		"CLOVER_EXTRA_BUILD_OPTIONS", "CLOVER_EXTRA_COMPILE_OPTIONS", // Mesa
	}
}

// ChangesCode reports whether an environment variable may change what some driver's compiler makes. Drivers
// gain variables with each release, so it goes by prefixes: one too many only costs a build.
func ChangesCode(variable string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
	return slices.ContainsFunc(compilerVariables, starts) && !slices.ContainsFunc(runtimeVariables, starts)
}

var compilerVariables = []string{
	"POCL_", "OCLGRIND_BUILD_OPTIONS", "OCLGRIND_DISABLE_PCH", "OCLGRIND_INTERACTIVE",
	"AMD_OCL_", "AMD_COMGR_", "GPU_ENABLE_WAVE32_MODE", "GPU_ENABLE_WGP_MODE", "HSA_OVERRIDE_GFX_VERSION", "HSA_XNACK",
	"CL_CONFIG_",                        // Intel's CPUs
	"IGC_", "NEO", "Override", "Inject", // Intel's GPUs
	"RUSTICL_FEATURES", "CLOVER_", "CLVK_",
}

// runtimeVariables are known to leave the code alone.
var runtimeVariables = []string{
	"POCL_CACHE_DIR", "POCL_KERNEL_CACHE", "POCL_DEVICES", "POCL_REMOTE", "POCL_DEBUG", "POCL_TRACING", "POCL_AFFINITY",
	"POCL_MEMORY_LIMIT", "POCL_MAX_PTHREAD_COUNT", "POCL_MAX_COMPUTE_UNITS", "POCL_CPU_MAX_CU_COUNT", "NEO_CACHE_",
}
