package sig

// Variables says what a program keeps in global memory of its own: variables at program scope, and static ones
// in functions. Those in the constant address space don't count. The numbers are part of the bundle format, and
// the greater of two describes both parts of a linked program.
type Variables uint8

// The kinds of program.
const (
	NoVariables Variables = iota
	ReadOnlyVariables
	UnknownVariables // there is no source to tell
	WrittenVariables // some may be written to
)

// MayChange reports whether a launch may leave something behind for the next.
func (v Variables) MayChange() bool { return v >= UnknownVariables }
