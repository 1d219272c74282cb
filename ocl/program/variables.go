package program

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt"
)

// noteVariables finds out whether the program, with its libraries, has variables that outlive a launch.
func (u *unit) noteVariables(o *origin, source *clc.Unit) {
	var at int
	o.variables, at = source.Variables()
	o.variablePlace = source.Position(at).String()
	for _, lib := range u.libs {
		if l := originOf(lib); l.variables > o.variables {
			o.variables, o.variablePlace = l.variables, "a library"
		}
	}
}

// checkVariables refuses a program whose variables the driver would get wrong.
func (o *origin) checkVariables(d *rt.Device) error {
	if !d.Traits.LosesVariables {
		return nil
	}
	return o.refuseVariables(d, "this driver can't keep")
}

// refuseVariables returns an error if the program may write to a variable of its own.
func (o *origin) refuseVariables(d *rt.Device, why string) error {
	if o.library || o.variables != sig.WrittenVariables {
		return nil
	}
	log := fmt.Sprintf("%s: %s a program-scope variable that may be written to; declare it const, or pass it as an argument", o.variablePlace, why)
	return &BuildError{Log: log, device: d.Info.Name, cause: errors.ErrUnsupported}
}

// private reports whether the program is for one holder alone. A library is only code to link.
func (o *origin) private() bool { return !o.library && o.variables.MayChange() }

// keepsHandleUnread reports whether a binary must come from a second build. Once its binary is read, PoCL 7 no
// longer initializes a program's variables, and no driver promises that a later binary has their initial values.
func (o *origin) keepsHandleUnread() bool { return !o.library && o.variables != sig.NoVariables }
