package program

import (
	"testing"

	"github.com/oclrun/oclrun/internal/driver"
)

// The disk cache's entries are found by this text, so it must never change.
func TestIdentityKeyIsStable(t *testing.T) {
	id := driver.Identity{Platform: "P", PlatformVersion: "OpenCL 3.0", Vendor: "V", Name: "\"N\"", Version: "3.0", Driver: "1", AddressBits: 64}
	const want = `rt.Identity{Platform:"P", PlatformVersion:"OpenCL 3.0", Vendor:"V", Name:"\"N\"", Version:"3.0", Driver:"1", AddressBits:64}`
	if got := identityKey(id); got != want {
		t.Errorf("got %s", got)
	}
}
