package launch

import (
	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
)

// face tells the planner the public types that may stand among the arguments.
var face = plan.NewFace[Arg, Option, buffers.Sampler, program.Option](newArgError, newBoundsError)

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
// rounded; an overflow, or a fraction for an integer, is an error. A number that
// comes back as it was sent stays as it was, unless the kernel provably stored it.
func Convert(v any) Arg { return wrap(v, plan.Convert) }

// LocalMem gives a __local pointer n elements for each work-group.
func LocalMem(n int) Arg { return Arg(plan.LocalMem(n)) }

// Null passes a null pointer on purpose.
func Null() Arg { return Arg(plan.Null()) }

// An Option sets a launch's geometry or order. It may stand anywhere among the arguments.
type Option plan.Option

// GlobalSize runs exactly this many work-items, in one to three dimensions.
func GlobalSize(n ...int) Option { return Option(plan.Sized(plan.GlobalSize, n)) }

// Over makes v's extent the global size: the length of a slice, a buffer or a
// vector, a matrix's (columns, rows), or an image's (width, height).
func Over(v any) Option { return Option(plan.Over(v, face)) }

// Unchecked runs a launch that would be refused for an overrun. It is for
// kernels that read past an edge on purpose.
func Unchecked() Option { return Option(plan.Unchecked()) }

// LocalSize sets the work-group's size. It must divide the global size, unless
// rounding that up provably changes nothing. With no numbers it says that any
// size will do.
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
