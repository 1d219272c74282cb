package launch

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/plan"
)

// A BoundsError is an access outside an array. It is used as *BoundsError, and errors.As finds it in the error
// of a launch that was refused for one, or in which checked mode saw one.
type BoundsError struct {
	// Param names the array: a parameter, or one that the source declares. It is "" if an id overflows the
	// type that it is kept in. File and Line are where the access stands, if that is known.
	Kernel, Param, File string
	Line                int
	// Index and Len count the kernel's elements, or an image's pixels along one axis.
	Index, Len int64
	Write      bool
}

func (e *BoundsError) Error() string {
	if e.Param == "" {
		return fmt.Sprintf("%s:%d keeps the id %d in a type that holds only %d of them", e.File, e.Line, e.Index, e.Len)
	}
	verb := "reads"
	if e.Write {
		verb = "writes"
	}
	where := e.Kernel
	if e.Line > 0 {
		where = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	return fmt.Sprintf("%s %s %s[%d], but %s has %d elements", where, verb, e.Param, e.Index, e.Param, e.Len)
}

// An overrun is a BoundsError, told with its work-item and its remedy.
type overrun struct {
	facts *BoundsError
	text  string
}

func newBoundsError(facts plan.Overrun, text string) error {
	return overrun{(*BoundsError)(&facts), text}
}

func (o overrun) Error() string { return o.text }
func (o overrun) Unwrap() error { return o.facts }

// An ArgError says why a parameter can't take its argument. It is used as *ArgError.
type ArgError struct {
	Kernel, Param string
	// Index counts parameters from 0. For an argument too many it is their
	// number, and Param is "".
	Index int

	cause error
}

func newArgError(kernel, param string, index int, cause error) error {
	return &ArgError{Kernel: kernel, Param: param, Index: index, cause: cause}
}

func (e *ArgError) Error() string {
	if e.Param == "" {
		return fmt.Sprintf("ocl: %s: argument %d: %v", e.Kernel, e.Index+1, e.cause)
	}
	return fmt.Sprintf("ocl: %s: argument %d (%s): %v", e.Kernel, e.Index+1, e.Param, e.cause)
}

// Unwrap returns the reason.
func (e *ArgError) Unwrap() error { return e.cause }
