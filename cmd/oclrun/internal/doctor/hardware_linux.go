package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/oclrun/oclrun/ocl"
)

// makers describes what each maker's GPUs need.
var makers = []struct {
	name, pciID string
	vendors     []string // parts of what its OpenCL drivers call the vendor
	node        string   // a pattern for the device file that they open
	driver      string
}{
	{"NVIDIA", "0x10de", []string{"NVIDIA"}, "dev/nvidiactl",
		"install NVIDIA's OpenCL library, libnvidia-opencl.so.1 (Debian: nvidia-opencl-icd); a container needs NVIDIA_DRIVER_CAPABILITIES=compute"},
	{"AMD", "0x1002", []string{"AMD", "Advanced Micro"}, "dev/dri/renderD*",
		"install ROCm's OpenCL runtime, which also needs /dev/kfd, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi"},
	{"Intel", "0x8086", []string{"Intel"}, "dev/dri/renderD*", "install intel-opencl-icd"},
}

func hardware(note func(Note), devices []ocl.DeviceInfo) { hardwareUnder("/", note, devices) }

// hardwareUnder reports the GPUs on the PCI bus that no driver offers.
func hardwareUnder(root string, note func(Note), devices []ocl.DeviceInfo) {
	present := pciGPUs(root)
	for _, m := range makers {
		offered := slices.ContainsFunc(devices, func(d ocl.DeviceInfo) bool {
			return d.Type == "gpu" && slices.ContainsFunc(m.vendors, func(v string) bool { return strings.Contains(d.Vendor, v) })
		})
		if offered || !slices.Contains(present, m.pciID) {
			continue
		}
		n := Note{Warn, "gpu", fmt.Sprintf("an %s GPU is on the PCI bus, but no OpenCL driver offers it", m.name), m.driver}
		nodes, _ := filepath.Glob(filepath.Join(root, m.node)) // the pattern is well formed
		usable := slices.ContainsFunc(nodes, func(node string) bool { return unix.Access(node, unix.R_OK|unix.W_OK) == nil })
		switch {
		case len(nodes) == 0:
			n.Text += ", and there is no /" + m.node
			n.Remedy = "load its kernel driver, or pass the GPU to this container (docker run --gpus all, or --device /dev/dri)"
		case !usable:
			n.Text += ", and this user may not open /" + m.node
			n.Remedy = "add the user to that file's group, usually render or video, and log in again"
		}
		note(n)
	}
	if len(present) == 0 {
		note(Note{Status: Info, Topic: "gpu", Text: "the PCI bus shows no graphics hardware"})
	}
}

// pciGPUs returns the vendor ids of the display controllers, which are of class 3.
func pciGPUs(root string) (vendors []string) {
	bus := filepath.Join(root, "sys/bus/pci/devices")
	slots, _ := os.ReadDir(bus) // a sandbox may have no bus
	for _, slot := range slots {
		read := func(name string) string {
			data, _ := os.ReadFile(filepath.Join(bus, slot.Name(), name))
			return strings.TrimSpace(string(data))
		}
		if strings.HasPrefix(read("class"), "0x03") {
			vendors = append(vendors, read("vendor"))
		}
	}
	return vendors
}
