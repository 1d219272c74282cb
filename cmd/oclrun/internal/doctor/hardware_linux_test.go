package doctor

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/oclrun/oclrun/ocl"
)

func TestHardware(t *testing.T) {
	nvidia := ocl.DeviceInfo{Type: "gpu"}
	nvidia.Vendor = "NVIDIA Corporation"
	for name, c := range map[string]struct {
		class, node string
		devices     []ocl.DeviceInfo
		want        string
	}{
		"no GPU":           {class: "0x020000", want: "no graphics hardware"},
		"no kernel driver": {class: "0x030200", want: "there is no /dev/nvidiactl"},
		"no OpenCL driver": {class: "0x030200", node: "dev/nvidiactl", want: "libnvidia-opencl.so.1"},
		"working":          {class: "0x030200", node: "dev/nvidiactl", devices: []ocl.DeviceInfo{nvidia}},
	} {
		machine := fstest.MapFS{
			"sys/bus/pci/devices/slot/class":  {Data: []byte(c.class + "\n")},
			"sys/bus/pci/devices/slot/vendor": {Data: []byte("0x10de\n")},
		}
		if c.node != "" {
			machine[c.node] = &fstest.MapFile{}
		}
		root := t.TempDir()
		if err := os.CopyFS(root, machine); err != nil {
			t.Fatal(err)
		}
		got := ""
		hardwareUnder(root, func(n Note) { got += n.Text + "; " + n.Remedy }, c.devices)
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
