package launch

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
)

// face tells the planner the public types that may stand among the arguments.
var face = plan.NewFace[Arg, Option, buffers.Sampler, program.Option](newArgError)

// An Arg stands in an argument's place. In, Out and Convert may wrap each other.
type Arg plan.Arg

func wrap(v any, w plan.Wrap) Arg {
	if inner, ok := v.(Arg); ok {
		return Arg(plan.Arg(inner).With(w))
	}
	return Arg(plan.Bare(v).With(w))
}

// In only uploads v. The kernel may use its copy as scratch; v never changes.
func In(v any) Arg { return wrap(v, plan.In) }

// Out only downloads v. The kernel starts from zeros.
func Out(v any) Arg { return wrap(v, plan.Out) }

// Convert converts v's numbers to the kernel's type and back. Floats are
// rounded; an overflow, or a fraction for an integer, is an error. Numbers that
// the kernel didn't change stay as they were.
func Convert(v any) Arg { return wrap(v, plan.Convert) }

// LocalMem gives a __local pointer n elements for each work-group.
func LocalMem(n int) Arg { return Arg(plan.LocalMem(n)) }

// Null passes a null pointer on purpose.
func Null() Arg { return Arg(plan.Null()) }

// An Option sets a launch's geometry or order. It may stand anywhere among the arguments.
type Option plan.Option

// GlobalSize runs exactly this many work-items, in one to three dimensions.
func GlobalSize(n ...int) Option { return Option(plan.Sized(plan.GlobalSize, n)) }

// LocalSize sets the work-group's size, which must divide the global size. With
// no numbers it says that any size will do.
func LocalSize(n ...int) Option { return Option(plan.Sized(plan.LocalSize, n)) }

// GlobalOffset sets the first work-item's global id. It needs OpenCL 1.1.
func GlobalOffset(n ...int) Option { return Option(plan.Sized(plan.GlobalOffset, n)) }

// After holds the launch back until the events, of any device, are done. Only
// then does it read its host arrays. If one of them failed, so does the launch.
func After(events ...*device.Event) Option {
	awaited := make([]plan.Event, len(events))
	for i, e := range events {
		awaited[i] = (*exec.Event)(e)
	}
	return Option(plan.After(awaited))
}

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
