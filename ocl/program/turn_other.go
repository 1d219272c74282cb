//go:build !linux

package program

import "github.com/oclrun/oclrun/internal/rt"

// takeTurn does nothing, since only Linux has the locks that it needs.
func takeTurn(*rt.Device, string) (end func()) { return func() {} }
