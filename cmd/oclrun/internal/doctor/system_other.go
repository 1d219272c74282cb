//go:build !linux

package doctor

import (
	"runtime"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/ocl"
)

func registry(note func(Note), _ *cl.Survey) {
	text := "drivers register themselves with the loader when they are installed"
	switch runtime.GOOS {
	case "darwin":
		text = "macOS has its driver built in, and reads no .icd files"
	case "windows":
		text = `OpenCL.dll finds drivers in the display adapters' registry keys, and in HKLM\SOFTWARE\Khronos\OpenCL\Vendors`
	}
	note(Note{Status: Info, Topic: "icd", Text: text})
}

func hardware(note func(Note), devices []ocl.DeviceInfo) {
	if len(devices) == 0 {
		note(Note{Info, "gpu", "graphics hardware is examined only on Linux", "check that the system lists the GPU, with its maker's own driver"})
	}
}
