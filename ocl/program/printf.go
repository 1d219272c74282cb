package program

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/rt"
)

// mayPrint reports whether the program or one of its libraries may call printf. A wrong yes only costs a flush.
func (u *unit) mayPrint() bool {
	namesPrintf := func(t cpp.Token) bool { return strings.Contains(t.Text, "printf") } // also a driver's own name for it
	prints := func(lib *rt.Program) bool { return lib.Prints }
	return u.src.Foreign != "" || slices.ContainsFunc(u.src.Tokens, namesPrintf) || slices.ContainsFunc(u.libs, prints)
}
