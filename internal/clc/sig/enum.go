package sig

import (
	"fmt"
	"strconv"
)

// An AddressSpace is one of OpenCL's kinds of memory.
type AddressSpace uint8

// The address spaces.
const (
	Private AddressSpace = iota
	Global
	Local
	Constant
)

var spaceNames = []string{"private", "global", "local", "constant"}

// String returns "private", "global", "local" or "constant".
func (s AddressSpace) String() string { return enumName(spaceNames, s) }

// MarshalText returns the same as String.
func (s AddressSpace) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (s *AddressSpace) UnmarshalText(text []byte) error {
	return parseEnum(spaceNames, "address space", text, s)
}

// Access is what a kernel may do with an image or a pipe.
type Access uint8

// The access qualifiers. NoAccess is for parameters that are neither images nor pipes.
const (
	NoAccess Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

var accessNames = []string{"none", "read_only", "write_only", "read_write"}

// String returns "none", "read_only", "write_only" or "read_write".
func (a Access) String() string { return enumName(accessNames, a) }

// MarshalText returns the same as String.
func (a Access) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (a *Access) UnmarshalText(text []byte) error { return parseEnum(accessNames, "access", text, a) }

// A Kind is a class of types.
type Kind uint8

// The kinds of type.
const (
	Invalid Kind = iota
	Void
	Bool
	Int   // char is an Int of Size 1
	Uint  // an enum without negative values is a Uint
	Float // half is a Float of Size 2
	Vector
	Array
	Struct
	Union
	Pointer
	Image
	Sampler
	Pipe
	SizeT  // size_t, ptrdiff_t, intptr_t or uintptr_t, whose size depends on the device
	Opaque // event_t, queue_t, an incomplete struct
)

var kindNames = []string{
	"invalid", "void", "bool", "int", "uint", "float", "vector", "array",
	"struct", "union", "pointer", "image", "sampler", "pipe", "size_t", "opaque",
}

// String returns the kind's name in lower case.
func (k Kind) String() string { return enumName(kindNames, k) }

// MarshalText returns the same as String.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (k *Kind) UnmarshalText(text []byte) error { return parseEnum(kindNames, "kind", text, k) }

func enumName[T ~uint8](names []string, v T) string {
	if int(v) < len(names) {
		return names[v]
	}
	return strconv.Itoa(int(v))
}

func parseEnum[T ~uint8](names []string, what string, text []byte, v *T) error {
	for i, name := range names {
		if name == string(text) {
			*v = T(i)
			return nil
		}
	}
	return fmt.Errorf("sigparse: unknown %s %q", what, text)
}
