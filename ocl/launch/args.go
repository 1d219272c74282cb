package launch

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/ocl/device"
)

// An Arg stands in an argument's place. In, Out and Convert may wrap each other.
type Arg struct {
	value any
	wrap  wrap
	local int
}

type wrap uint8

const (
	in wrap = 1 << iota
	out
	convert
	localMem
	null
	split
	placeholder
)

func wrapped(v any, w wrap) Arg {
	a, ok := v.(Arg)
	if !ok {
		a.value = v
	}
	a.wrap |= w
	return a
}

// In only uploads v. The kernel may use its copy as scratch; v never changes.
func In(v any) Arg { return wrapped(v, in) }

// Out only downloads v. The kernel starts from zeros.
func Out(v any) Arg { return wrapped(v, out) }

// Convert converts v's numbers to the kernel's type and back. Floats are
// rounded; an overflow, or a fraction for an integer, is an error. Numbers that
// the kernel didn't change stay as they were.
func Convert(v any) Arg { return wrapped(v, convert) }

// LocalMem gives a __local pointer n elements for each work-group.
func LocalMem(n int) Arg { return Arg{wrap: localMem, local: n} }

// Null passes a null pointer on purpose.
func Null() Arg { return Arg{wrap: null} }

// An Option sets a launch's geometry or order. It may stand anywhere among the arguments.
type Option struct {
	kind optionKind
	sizes
	after []*device.Event
}

type optionKind uint8

const (
	globalSize optionKind = iota
	localSize
	globalOffset
	after
)

var optionNames = [...]string{"GlobalSize", "LocalSize", "GlobalOffset", "After"}

// sizes holds up to three numbers; dims says how many were given.
type sizes struct {
	given bool
	dims  int
	n     [3]int
}

func (s sizes) String() string { return fmt.Sprint(s.n[:min(s.dims, 3)]) }

func sized(kind optionKind, n []int) Option {
	o := Option{kind: kind, sizes: sizes{given: true, dims: len(n)}}
	copy(o.n[:], n)
	return o
}

// GlobalSize runs exactly this many work-items, in one to three dimensions.
func GlobalSize(n ...int) Option { return sized(globalSize, n) }

// LocalSize sets the work-group's size, which must divide the global size. With
// no numbers it says that any size will do.
func LocalSize(n ...int) Option { return sized(localSize, n) }

// GlobalOffset sets the first work-item's global id. It needs OpenCL 1.1.
func GlobalOffset(n ...int) Option { return sized(globalOffset, n) }

// After holds the launch back until the events, of any device, are done. Only
// then does it read its host arrays. If one of them failed, so does the launch.
func After(events ...*device.Event) Option { return Option{kind: after, after: slices.Clone(events)} }

// An ArgError says why a parameter can't take its argument. It is used as *ArgError.
type ArgError struct {
	Kernel, Param string
	// Index counts parameters from 0. For an argument too many it is their
	// number, and Param is "".
	Index int

	cause error
}

func (e *ArgError) Error() string {
	if e.Param == "" {
		return fmt.Sprintf("ocl: %s: argument %d: %v", e.Kernel, e.Index+1, e.cause)
	}
	return fmt.Sprintf("ocl: %s: argument %d (%s): %v", e.Kernel, e.Index+1, e.Param, e.cause)
}

// Unwrap returns the reason.
func (e *ArgError) Unwrap() error { return e.cause }
