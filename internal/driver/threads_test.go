package driver

import "testing"

func TestPoCLDevicesWithoutThreadsTakeTurns(t *testing.T) {
	for name, want := range map[string]bool{"basic-skylake": true, "cpu-minimal-skylake": true, "pthread-skylake": false, "cpu-skylake": false} {
		info := Info{Identity: Identity{Platform: "Portable Computing Language", Name: name}, Type: "cpu", SharesMemory: true}
		if got := TraitsOf(&info).NotThreadSafe; got != want {
			t.Errorf("%s has NotThreadSafe=%v", name, got)
		}
	}
}
