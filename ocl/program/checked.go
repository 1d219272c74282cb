package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// code is what checked mode instruments: a program's preprocessed source and its libraries', or why there is none.
type code struct {
	own       *cpp.Result
	libraries []*cpp.Result
	lacking   error
}

// keepCode keeps the preprocessed source, if the device is in checked mode.
func (u *unit) keepCode(o *origin) {
	if !u.dev.Options.Check.On {
		return
	}
	o.code.own = u.src.Result
	for _, lib := range u.libs {
		switch l := originOf(lib); {
		case l.code.own == nil:
			o.code.lacking = errors.New("a library was loaded without its source")
		case !slices.Equal(l.flags, u.Flags):
			o.code.lacking = errors.New("a library was compiled with other flags: " + strings.Join(l.flags, " "))
		default:
			o.code.libraries = append(o.code.libraries, l.code.own)
		}
	}
}
