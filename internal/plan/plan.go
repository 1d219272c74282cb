package plan

import (
	"cmp"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
)

// A Plan is one launch, decided but not begun. Its fields are read-only.
type Plan struct {
	*Kernel
	// Args has one for each parameter.
	Args []Argument
	// After is the work that must end before the launch reads its host arrays.
	After []Event
	Geometry
	// Pack is the transfer that the Packed arrays share.
	Pack Pack
	// Stream is how the launch runs in chunks, if it does. WhyWhole says why not, if its arrays may not fit whole.
	Stream   Stream
	WhyWhole error
	// Checking is how checked mode sees the launch's accesses. WhyGuarded says why that is ByGuardZones.
	Checking   Checking
	WhyGuarded error

	// HostArrays says that some argument is in the host's memory.
	HostArrays bool
	// Prepares says that the kernel needs more than its arguments set: some
	// array must be placed, copied or cleared first.
	Prepares bool
	// MovesResident says that commands other than the kernel use resident memory.
	MovesResident bool
	// Shifts says that some array is Shifted, so the kernel's Windowed copy runs.
	Shifts bool

	caller    Caller
	given     givenSizes
	mayNotFit bool     // a result may not fit its Go type, and then none may be stored
	onTrial   bool     // an argument is being bound only to see whether it would do; see remedy.go
	state     state    // see repeat.go
	values    [][]byte // per parameter, the memory for Argument.Bytes

	// These are unused if the kernel has no record of its accesses.
	checker    *bounds.Checker // nil then, and for a Trusted launch
	ownChecker *bounds.Checker
	facts      []bounds.Arg     // per parameter, what the checker reads
	verdicts   []bounds.Verdict // per parameter; the checker owns them
	allProved  bool
	inferred   bounds.Size
	stored     []Stored // per parameter, the memory for Route.Stored
}

// A Caller is where a call comes from, which decides what may stand among its arguments.
type Caller uint8

// The callers.
const (
	BuiltKernel Caller = iota
	Started            // a built kernel's Start
	Enqueued           // its Enqueue, which takes no host arrays
	Source             // build options may stand among them
	Cluster            // Split and Placeholder may, but nothing resident
)

// An Argument is one parameter's Go value, and what the plan does with it.
type Argument struct {
	Index int
	Param *sig.Param
	Kind  Kind
	// Given is the value as it was passed, with its wrappers.
	Given any
	Arg

	// Bytes is the content of a ByValue argument.
	Bytes []byte
	// Sampler is that of a SamplerValue.
	Sampler Sampler
	// Size is the bytes that the kernel sees of an array, or of LocalMemory.
	// Count is the same in the kernel's elements; it is 0 for an image.
	Size, Count int
	// goLen is its length as Go counts, if each of those elements is several of the kernel's.
	goLen int
	// Image is nil unless the array is an image.
	Image *pixels.Image

	// Host and Codec are a HostArray's elements, and their way to the device's layout.
	Host  layout.View
	Codec *layout.Codec
	// IsMatrix says that it is Rows rows: one of gonum's matrices, a slice of slices or a picture.
	IsMatrix bool
	Rows     int
	// gather is set if only methods give its elements, so that Host has no address; see Elements.
	gather func([]byte)

	// Resident is the memory of a ResidentArray.
	Resident Resident
	memory   Description

	// Halo and Vouched are those of a Split.
	Halo    int
	Vouched bool

	// Stores says that results go to the caller.
	Stores bool
	// Changes says that the kernel may write to it, whatever its declaration says.
	Changes bool
	// overlapsInput says that it shares memory with another argument, and neither receives results.
	overlapsInput bool
	// mayReadWriteOnly says that kernels must not read the buffer, and this one isn't known not to.
	mayReadWriteOnly bool
	// AliasOf is the earlier argument that is the same array in the same form, if there is one.
	AliasOf *Argument

	Route Route
}

// A Kind is a class of arguments.
type Kind uint8

// The kinds of argument.
const (
	NullPointer   Kind = iota
	ByValue            // a number, a vector or a struct
	SamplerValue       // a sampler
	LocalMemory        // a __local pointer's memory
	HostArray          // a slice, a pointer, a matrix or an image in the host's memory
	ResidentArray      // a buffer or an image in the device's memory
)

// IsArray reports whether the argument is in the host's memory or resident.
func (a *Argument) IsArray() bool { return a.Kind >= HostArray }

// Part returns which of a resident buffer's elements the argument is, or nil if the driver has an object
// for just those. A part is Shifted or Duplicated.
func (a *Argument) Part() *layout.Part { return a.memory.Part }

// IsOut reports whether the argument's old content doesn't count.
func (a *Argument) IsOut() bool { return a.has(Out) }

// getsResults reports whether the launch may change what the caller passed.
func (a *Argument) getsResults() bool { return a.Stores && (a.Changes || a.IsOut()) }

// IsSplit reports whether each device gets a part of the argument.
func (a *Argument) IsSplit() bool { return a.has(split) }

// NewPlan returns an empty plan for a call of k.
func (k *Kernel) NewPlan() *Plan {
	n := len(k.Sig.Params)
	p := &Plan{Kernel: k, Args: make([]Argument, n), values: make([][]byte, n)}
	if k.bounds != nil {
		p.ownChecker, p.facts = k.bounds.NewChecker(), make([]bounds.Arg, n)
	}
	return p
}

// Make plans a call with the given arguments and options, or returns why it is wrong.
func (p *Plan) Make(args []any, caller Caller) error {
	if err := p.Bind(args, caller); err != nil {
		return err
	}
	p.bindChecker()
	if err := p.settleGlobal(); err != nil {
		return err
	}
	if err := p.settleLocal(); err != nil {
		return err
	}
	if err := p.checkPrivate(); err != nil {
		return err
	}
	if err := p.checkBounds(); err != nil {
		return err
	}
	if err := p.settleChecking(); err != nil {
		return err
	}
	p.settleRanges()
	if err := p.settleRoutes(); err != nil {
		return err
	}
	if p.MovesResident {
		p.shiftParts()
	}
	p.state = made
	return nil
}

// Bind is the first two stages of Make: it gives each parameter its argument,
// and finds those that share memory.
func (p *Plan) Bind(args []any, caller Caller) error {
	if p.state != empty {
		p.Reset()
	}
	p.state = begun
	p.caller = caller
	if err := p.takeArguments(args); err != nil {
		return err
	}
	p.checker = p.ownChecker
	if p.given[trusted].given && !p.Device.Check.On {
		p.checker = nil
	}
	for i := range p.Args {
		if err := p.bind(&p.Args[i]); err != nil {
			return err
		}
	}
	if err := cmp.Or(p.checkSamplers(), p.checkImageBuffers()); err != nil {
		return err
	}
	return p.checkSharing()
}

// Reset empties the plan, so that it keeps none of the caller's objects alive.
func (p *Plan) Reset() {
	clear(p.Args)
	clear(p.After)
	p.After = p.After[:0]
	p.Pack, p.given = Pack{}, givenSizes{}
	p.HostArrays, p.Prepares, p.MovesResident, p.Shifts, p.mayNotFit = false, false, false, false, false
	p.Checking, p.WhyGuarded = NotChecked, nil
	p.Stream, p.WhyWhole = Stream{windows: p.Stream.windows[:0]}, nil
	p.state = empty
}

// Idle reports whether there is nothing to do: no work-item, and no Out to clear.
func (p *Plan) Idle() bool {
	if len(p.Ranges) > 0 {
		return false
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.IsOut() && a.Size > 0 {
			return false
		}
	}
	return true
}
