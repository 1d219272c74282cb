// Package doctor finds out why OpenCL doesn't work on a machine.
package doctor

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// A Status says how bad a note is.
type Status string

// The statuses. Only Fail stops programs from working.
const (
	OK   Status = "ok"
	Info Status = "info"
	Warn Status = "warn"
	Fail Status = "fail"
)

// A Note is one observation.
type Note struct {
	Status Status `json:"status"`
	Topic  string `json:"topic"`
	Text   string `json:"text"`
	Remedy string `json:"remedy,omitempty"`
}

// Examine looks the machine over, and reports each observation as soon as it is made.
func Examine(note func(Note)) {
	environment(note)
	// Drivers are loaded only as a program loads them: another order may give other devices.
	var problems []cl.Problem
	if inv, err := rt.Process.Inventory(); err == nil {
		problems = inv.Problems()
		drivers(note, inv)
	} else {
		drivers(note, &rt.Inventory{Survey: cl.LookWithoutLoader()})
	}
	devices, err := ocl.Devices()
	if err != nil {
		note(noDevice(err, problems))
	} else {
		note(Note{Status: OK, Topic: "loader", Text: fmt.Sprintf("loaded; devices found: %d", len(devices))})
	}
	hardware(note, devices)
	if !slices.ContainsFunc(devices, func(d ocl.DeviceInfo) bool { return d.Type == "gpu" }) {
		note(Note{Info, "gpu", "no driver offers a GPU", ""})
	}
	for _, d := range devices {
		name := fmt.Sprintf("%d: %s (%s, %s)", d.Index, d.Name, d.Type, d.Platform)
		if err := launch(d); err != nil {
			_, remedy := driver.WhyNoBuild(&driver.Info{Identity: driver.Identity(d.Identity)})
			note(Note{Fail, "launch", name + ": " + err.Error(), cmp.Or(remedy, "reinstall or update its driver, or choose another device with OCL_DEVICE")})
		} else {
			note(Note{Status: OK, Topic: "launch", Text: name + " built and ran a kernel correctly"})
		}
	}
	if len(devices) > 0 {
		note(defaultDevice())
	}
}

// variables are those that hide, add or choose devices.
var variables = []struct{ name, effect string }{
	{"OCL_LIBRARY", "oclrun loads this instead of the system's loader"},
	{"OCL_DEVICE", "it chooses the default device"},
	{"OCL_ICD_VENDORS", "the loader looks here instead of in its own folder"},
	{"OPENCL_VENDOR_PATH", "the loader looks here instead of in its own folder"},
	{"OCL_ICD_FILENAMES", "these drivers are loaded too"},
	{"POCL_DEVICES", "PoCL offers only these devices"},
	{"POCL_CACHE_DIR", "PoCL has a device only if it can make this folder"},
	{"CUDA_VISIBLE_DEVICES", "NVIDIA's driver shows only these GPUs"},
	{"NVIDIA_VISIBLE_DEVICES", "a container gets only these GPUs"},
	{"NVIDIA_DRIVER_CAPABILITIES", "a container gets OpenCL only if this has compute or all"},
	{"ROCR_VISIBLE_DEVICES", "AMD's driver shows only these GPUs"},
	{"GPU_DEVICE_ORDINAL", "AMD's driver shows only these GPUs"},
	{"RUSTICL_ENABLE", "Mesa offers only these drivers' devices"},
}

func environment(note func(Note)) {
	for _, v := range variables {
		value, set := os.LookupEnv(v.name)
		n := Note{Status: Info, Topic: "environment", Text: fmt.Sprintf("%s=%q: %s", v.name, value, v.effect)}
		if strings.HasSuffix(v.name, "_VISIBLE_DEVICES") && slices.Contains([]string{"", "-1", "none", "void"}, value) {
			n.Status, n.Remedy = Warn, "that hides every GPU; unset it"
		}
		if set && (value != "" || n.Status == Warn) {
			note(n)
		}
	}
}

// drivers reports on each driver that is named, and on the platforms and devices that programs can't use.
func drivers(note func(Note), inv *rt.Inventory) {
	registry(note, &inv.Survey)
	for _, d := range inv.Drivers {
		if d.Problem != nil {
			note(Note{Warn, "icd", d.Problem.Cause, d.Problem.Remedy})
		} else {
			note(Note{Status: OK, Topic: "icd", Text: fmt.Sprintf("%s names %s, which loads", d.NamedBy, d.Library)})
		}
	}
	for _, p := range inv.Unusable {
		note(Note{Warn, "platform", p.Cause, p.Remedy})
	}
}

// noDevice splits the library's error, which ends with the drivers' problems, or else with its advice.
func noDevice(err error, problems []cl.Problem) Note {
	n := Note{Status: Fail, Topic: "loader", Text: strings.TrimPrefix(err.Error(), "ocl: ")}
	if len(problems) > 0 {
		n.Text, _, _ = strings.Cut(n.Text, "; "+problems[0].Cause)
		n.Remedy = "mend the drivers above"
	} else if i := strings.LastIndex(n.Text, "; install "); i >= 0 {
		n.Text, n.Remedy = n.Text[:i], n.Text[i+len("; "):]
	}
	if os.Getenv("OCL_LIBRARY") != "" {
		n.Remedy = "unset OCL_LIBRARY, or point it at an OpenCL library that has a device"
	}
	return n
}

func defaultDevice() Note {
	dev, err := ocl.Default()
	if err != nil {
		return Note{Fail, "default", strings.TrimPrefix(err.Error(), "ocl: "), "unset OCL_DEVICE, or set it to an index from 'oclrun devices'"}
	}
	return Note{Status: OK, Topic: "default", Text: fmt.Sprintf("programs get %d: %s", dev.Info().Index, dev.Info().Name)}
}

const source = `__kernel void square(__global const int *in, __global int *out) {
	size_t i = get_global_id(0);
	out[i] = in[i] * in[i];
}`

func launch(info ocl.DeviceInfo) error {
	dev, err := ocl.Open(strconv.Itoa(info.Index))
	if err != nil {
		return err
	}
	defer dev.Close()
	in, out := make([]int32, 256), make([]int32, 256)
	for i := range in {
		in[i] = int32(i)
	}
	// A binary from the cache would hide a broken compiler, so no two sources are the same.
	if err := ocl.Run(source, in, out, ocl.On(dev), ocl.Define("NOW", time.Now().UnixNano())); err != nil {
		return err
	}
	for i, v := range in {
		if out[i] != v*v {
			return fmt.Errorf("it computed %d for the square of %d", out[i], v)
		}
	}
	return nil
}
