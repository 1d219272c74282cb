package portable

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A device is the least that a target promises. Sizes are in bytes.
type device struct {
	target                              Target
	version                             int
	parameterSize, localSize, imagesOut int
	parameters                          int // how many a kernel may have
	assumed                             func(string) (string, bool)
}

// The minimums that all versions share.
const (
	constantArgs = 8
	imagesIn     = 128
	samplers     = 16
	groupSize    = 1
)

func newDevice(target Target, assumed func(string) (string, bool)) (device, error) {
	d := device{target: target, parameterSize: 1024, localSize: 32 << 10, imagesOut: 8, parameters: 128, assumed: assumed}
	switch target {
	case "1.0":
		d.version, d.parameterSize, d.localSize = 100, 256, 16<<10
		d.parameters = math.MaxInt // 1.0 limits only their size
	case "1.1":
		d.version = 110
	case "1.2":
		d.version = 120
	case "3.0":
		d.version, d.imagesOut = 300, 64
	default:
		return d, fmt.Errorf("portable: there is no target %q; want 1.0, 1.1, 1.2 or 3.0", target)
	}
	return d, nil
}

// coreSince11 are the extensions that every device has from OpenCL 1.1 on.
var coreSince11 = strings.Fields(`cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics
	cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics`)

var versionMacros = map[string]int{"CL_VERSION_1_0": 100, "CL_VERSION_1_1": 110, "CL_VERSION_1_2": 120, "CL_VERSION_2_0": 200, "CL_VERSION_3_0": 300}

// synonyms pairs the macros that OpenCL 3.0 defines together.
var synonyms = map[string]string{
	"cl_khr_fp64": "__opencl_c_fp64", "__IMAGE_SUPPORT__": "__opencl_c_images", "cl_khr_3d_image_writes": "__opencl_c_3d_image_writes",
}

// macro gives the predefined macros of the device's compiler.
func (d device) macro(name string) (string, bool) {
	if d.assumed != nil {
		if value, ok := d.assumed(name); ok {
			return value, true
		}
		for old, feature := range synonyms {
			_, hasOld := d.assumed(old)
			_, hasFeature := d.assumed(feature)
			if name == old && hasFeature || name == feature && hasOld && d.version >= 300 {
				return "1", true
			}
		}
	}
	if version, ok := versionMacros[name]; ok {
		return strconv.Itoa(version), d.version >= max(version, 110) // 1.0 has none of them
	}
	switch {
	case name == "__OPENCL_VERSION__":
		return strconv.Itoa(d.version), true
	case name == "__OPENCL_C_VERSION__":
		return strconv.Itoa(d.version), d.version >= 120
	case name == "NULL" && d.version < 200:
		return "", false
	case name == "__opencl_c_int64":
		return "1", d.version >= 300
	case slices.Contains(coreSince11, name):
		return "1", d.version >= 110
	}
	return cpp.Standard(name)
}

func (d device) has(macro string) bool {
	_, ok := d.macro(macro)
	return ok
}

// A need is what a piece of code asks of a device: a version, an optional feature, or both.
type need struct {
	since       int
	rule, macro string
}

var (
	needDouble = need{rule: "double", macro: "cl_khr_fp64"}
	needHalf   = need{rule: "half", macro: "cl_khr_fp16"}
	needImages = need{rule: "images", macro: "__IMAGE_SUPPORT__"}

	needAcquireRelease = need{200, "atomics", "__opencl_c_atomic_order_acq_rel"}
	needDeviceScope    = need{200, "atomics", "__opencl_c_atomic_scope_device"}
)

func extension(macro string) need { return need{rule: "extension", macro: macro} }

// feature is a part of OpenCL 2.0 that is optional in 3.0.
func feature(name string) need { return need{200, "extension", "__opencl_c_" + name} }

// meets reports whether the device has what n asks for.
func (d device) meets(n need) bool { return d.version >= n.since && (n.macro == "" || d.has(n.macro)) }

// require reports what, if the device can't meet n. All uses of one optional feature make one finding.
func (c *checker) require(at place, what string, n need) {
	switch {
	case c.meets(n):
	case c.version < n.since:
		c.report(at, "version", what, "%s needs OpenCL %d.%d", what, n.since/100, n.since%100/10)
	default:
		c.report(at, n.rule, n.macro, "%s needs %s, which is optional in OpenCL %s; guard it with #ifdef %[2]s", what, n.macro, c.target)
	}
}
