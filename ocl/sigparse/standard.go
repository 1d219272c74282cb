package sigparse

import "github.com/oclrun/oclrun/internal/cpp"

// Standard gives the macros that every OpenCL C 1.2 compiler has. It is what a nil Config.Predefined stands
// for, so a Predefined that only adds macros ends by calling it.
func Standard(name string) (value string, defined bool) { return cpp.Standard(name) }
