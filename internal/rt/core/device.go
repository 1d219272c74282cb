// Package core holds what all the parts of the runtime share: the facts of an
// opened device, and the counting of an object's holders.
package core

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
)

// Device is what every part knows of an opened device. It never changes.
type Device struct {
	Info     driver.Info
	Traits   driver.Traits
	Sizes    driver.Sizes
	Platform cl.Platform
	ID       cl.Device
	Context  cl.Context
}

// Can reports whether both the library and the device have fn.
func (d *Device) Can(fn cl.Func) bool { return cl.Has(fn) && d.Info.OpenCL >= fn.Since() }

// Need returns an error that names a feature, unless the device can call fn.
func (d *Device) Need(fn cl.Func, feature string) error {
	if d.Can(fn) {
		return nil
	}
	return fmt.Errorf("%s needs OpenCL %d.%d, which %s lacks: %w", feature, fn.Since()/100, fn.Since()/10%10, d.Info.Name, errors.ErrUnsupported)
}
