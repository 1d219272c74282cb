package plan

import "github.com/oclrun/oclrun/internal/layout"

// An Arg is a value with its wrappers. The public type is defined over it.
type Arg struct {
	value any
	wrap  Wrap
	local int
}

// Wrap is a set of wrappers.
type Wrap uint8

// The wrappers. The first three are those of ocl.In, ocl.Out and ocl.Convert.
const (
	In Wrap = 1 << iota
	Out
	Convert
	localMem
	null
	split
	placeholder
)

// Bare returns v with no wrapper.
func Bare(v any) Arg { return Arg{value: v} }

// With returns a with more wrappers.
func (a Arg) With(w Wrap) Arg {
	a.wrap |= w
	return a
}

// Unwrap returns the value, which is nil for LocalMem and Null, and its wrappers.
func (a Arg) Unwrap() (any, Wrap) { return a.value, a.wrap }

// LocalMem stands for n elements of local memory.
func LocalMem(n int) Arg { return Arg{wrap: localMem, local: n} }

// Null stands for a null pointer.
func Null() Arg { return Arg{wrap: null} }

// has reports whether a has any of the wrappers.
func (a *Arg) has(w Wrap) bool { return a.wrap&w != 0 }

// Split marks an array of which each device gets a part, with Halo more rows at both ends.
type Split struct {
	Value any
	Halo  int
	// Vouched says that the caller answers for the kernel staying within the part.
	Vouched bool
}

// A Placeholder stands for a number that differs from part to part.
type Placeholder int

// The placeholders.
const (
	Start Placeholder = iota + 1
	Length
)

// HostBytes is an argument whose bytes are known to be Count of the kernel's elements.
type HostBytes struct {
	Data  []byte
	Count int
}

// ResidentBytes is HostBytes for a buffer, which the kernel is known only to read.
type ResidentBytes struct {
	Buffer any
	Count  int
}

var bytesCodec = layout.Raw(1)

// unwrap makes v the argument, and takes its wrappers off in whatever order they stand.
func (a *Argument) unwrap(v any, face *Face) {
	a.Given = v
	for {
		if w := face.asArg(v); w != nil {
			v = w.value
			a.wrap |= w.wrap
			a.local = w.local
			continue
		}
		switch w := v.(type) {
		case Split:
			v = w.Value
			a.wrap |= split
			a.Halo += w.Halo
			a.Vouched = a.Vouched || w.Vouched
		case Placeholder:
			a.value = 0
			a.wrap |= placeholder
			return
		default:
			a.value = v
			return
		}
	}
}
