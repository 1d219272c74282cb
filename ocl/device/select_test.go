package device

import (
	"testing"

	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt"
)

func TestChoosing(t *testing.T) {
	var all []rt.Found
	for i, info := range []driver.Info{
		{Identity: driver.Identity{Name: "Simulator", Platform: "Oclgrind"}, Type: "cpu", ComputeUnits: 99, ClockMHz: 9},
		{Identity: driver.Identity{Name: "far away", Platform: "Portable"}, Type: "cpu", ComputeUnits: 99, ClockMHz: 9},
		{Identity: driver.Identity{Name: "EPYC 7763", Platform: "Portable"}, Type: "cpu", SharesMemory: true, ComputeUnits: 64, ClockMHz: 9},
		{Identity: driver.Identity{Name: "Iris", Vendor: "Intel"}, Type: "gpu", SharesMemory: true, ComputeUnits: 96, ClockMHz: 9},
		{Identity: driver.Identity{Name: "RTX 3050", Vendor: "NVIDIA"}, Type: "gpu", ComputeUnits: 20, ClockMHz: 1},
		{Identity: driver.Identity{Name: "RTX 4090", Vendor: "NVIDIA"}, Type: "gpu", ComputeUnits: 128, ClockMHz: 1},
	} {
		info.Index = i
		all = append(all, rt.Found{Info: info})
	}
	for selector, want := range map[string]int{"": 5, "GPU": 5, " cpu": 2, "0": 0, "7": -1, "-1": -1, "3050": 4, "intel": 3, "oclgrind": 0, "accelerator": -1} {
		var matches []rt.Found
		for _, f := range all {
			if selects(selector, &f.Info) {
				matches = append(matches, f)
			}
		}
		got := -1
		if matches != nil {
			got = best(matches).Index
		}
		if got != want {
			t.Errorf("%q chose %d, want %d", selector, got, want)
		}
	}
}

// Stored results are found by this name, so it must never change.
func TestFileNameIsStable(t *testing.T) {
	id := Identity{Platform: "P", PlatformVersion: "OpenCL 3.0", Vendor: "V", Name: "../Core(TM) i7 @ 2.6GHz", Version: "3.0", Driver: "1", AddressBits: 64}
	if got := id.FileName(); got != "core-tm-i7-2-6ghz-907a1b96f9ff5d45" {
		t.Errorf("got %q", got)
	}
}
