package plan

import (
	"reflect"
	"unsafe"

	"github.com/oclrun/oclrun/internal/twin"
)

// A Face names the public types that stand among a call's arguments. Their
// packages import this one, so it can't name them itself.
type Face struct {
	arg, option, sampler, buildOption typeID

	argError ArgErrorFunc
	// BoundsError makes the public error for an overrun.
	BoundsError BoundsErrorFunc
}

// An ArgErrorFunc makes the public error that blames an argument.
type ArgErrorFunc func(kernel, param string, index int, cause error) error

// A BoundsErrorFunc makes an error with the given text, in which errors.As finds the facts.
type BoundsErrorFunc func(facts Overrun, text string) error

// NewFace returns the face whose types A, O and S are twins of Arg, Option and
// Sampler, and whose build options are of type B.
func NewFace[A, O, S, B any](argError ArgErrorFunc, boundsError BoundsErrorFunc) *Face {
	for _, err := range []error{twin.Check[A, Arg](), twin.Check[O, Option](), twin.Check[S, Sampler]()} {
		if err != nil {
			panic(err)
		}
	}
	return &Face{arg: typeFor[A](), option: typeFor[O](), sampler: typeFor[S](), buildOption: typeFor[B](), argError: argError, BoundsError: boundsError}
}

// The methods below return v's content, which is read-only, or nil if v is of another type.

func (f *Face) asArg(v any) *Arg         { return content[Arg](v, f.arg) }
func (f *Face) asOption(v any) *Option   { return content[Option](v, f.option) }
func (f *Face) asSampler(v any) *Sampler { return content[Sampler](v, f.sampler) }

func (f *Face) isBuildOption(v any) bool { return typeOf(v) == f.buildOption }

func content[T any](v any, public typeID) *T {
	if typeOf(v) != public {
		return nil
	}
	return (*T)(address(v))
}

// A typeID is the address of a type's descriptor, of which each type has one.
// Comparing two is what a type assertion does.
type typeID unsafe.Pointer

// iface is how Go lays an empty interface out.
type iface struct {
	typ  typeID
	data unsafe.Pointer
}

func typeOf(v any) typeID { return (*iface)(unsafe.Pointer(&v)).typ }

func typeFor[T any]() typeID {
	var zero T
	return typeOf(zero)
}

func idOf(t reflect.Type) typeID { return typeID(address(t)) }

// address returns where an interface keeps its value, or the value itself if that is a pointer.
// Reflection could give that only by copying the value to the heap.
func address(v any) unsafe.Pointer { return (*iface)(unsafe.Pointer(&v)).data }
