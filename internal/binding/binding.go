// Package binding holds the arguments through which the packages built on
// package launch use its checking, so that none of them reads Go values itself.
package binding

import (
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
)

// Inspection, as a *Inspection among a launch's arguments, stops the launch once
// they are bound, and receives them. Sizes and geometry are left unchecked.
type Inspection struct {
	// Splits allows Split and Placeholder.
	Splits bool
	// Largest is the value that a Placeholder must be able to take.
	Largest int

	Args []Bound // per parameter
	// Global and Local are nil unless given. Offset says whether there is one.
	Global, Local []int
	Offset        bool
}

// Bound is one parameter's argument.
type Bound struct {
	// Value is the argument with its wrappers.
	Value any
	// An array is in Mem, or else on the host.
	Mem *rt.Mem
	Array
	// Rows is a matrix's number of rows, or else Count.
	Rows   int
	Matrix bool
	// Twin is 1 + the earlier argument that is the same array, or 0.
	Twin int
	// Stores says that results go to it, and Out that its content doesn't count.
	Stores, Out bool
	// Changes says that the kernel may write to it, whatever its declaration says.
	Changes bool
	Vouched bool
	Split   bool
	Halo    int
}

// Array is host memory that is known to suit a pointer. It is an argument too.
type Array struct {
	Host  layout.View
	Codec *layout.Codec
	Count int // of the kernel's elements
}

// Packed is a buffer whose bytes are known to be Count of the kernel's elements,
// which it only reads. It is an argument too.
type Packed struct {
	Buffer rt.Resident
	Count  int
}

// Split marks an array of which each device gets a part, with Halo more rows at both ends.
type Split struct {
	Value any
	Halo  int
	// Vouched says that the caller answers for the kernel staying within the part.
	Vouched bool
}

// Placeholder stands for a number that differs from part to part.
type Placeholder int

// The placeholders.
const (
	Start Placeholder = iota + 1
	Length
)
