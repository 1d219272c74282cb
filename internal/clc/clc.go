// Package clc is the front end for OpenCL C. It takes a preprocessed source through its stages, and gives the
// rest of oclrun the kernels' signatures, with what is proved about their bodies.
//
// Each stage is a package, whose result is a value that can be printed and tested by itself:
//
//	cpp       tokens, with their places in the user's files
//	syntax    one immutable tree
//	types     an object for every name and a type for every expression, in tables beside the tree
//	ir        a function as instructions
//	use       what a kernel does with its work-item and its pointers
//	symbolic  each access that a kernel makes, as an expression; package access holds that record
//	needs     what a kernel asks of its launch: image formats, a device queue, private memory
//	sig       the signatures that come out
//
// Package instrument also starts from the typed tree, and writes a kernel anew for checked mode.
//
// Only the declarations at file scope are read at once. A body goes through the stages when a kernel that is
// asked for first reaches it.
package clc

import (
	"errors"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/needs"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/symbolic"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
	"github.com/oclrun/oclrun/internal/clc/use"
)

// A Unit is a source whose declarations have been read. It is not safe for concurrent use, and neither is it
// while another goroutine uses the result of Kernels.
type Unit struct {
	*types.Unit
	analyser *use.Analyser
	recorder *symbolic.Recorder
	needs    *needs.Analyser
}

// Read reads a preprocessed source. linked describes the functions that it only declares, and that a library
// defines. It fails only if brackets don't match.
func Read(src *cpp.Result, linked map[string]sig.Usage) (*Unit, *sig.Error) {
	file, err := syntax.Parse(src, types.BuiltinKind)
	if err != nil {
		return nil, &sig.Error{Pos: sig.Position(src.Position(src.Tokens[err.At])), Msg: err.Msg, Cause: errors.New(err.Msg)}
	}
	checked := types.Check(file)
	program := ir.NewProgram(checked)
	return &Unit{checked, use.NewAnalyser(program, linked), symbolic.NewRecorder(program), needs.NewAnalyser(checked)}, nil
}

// Locate returns the preprocessor's error as the front end's.
func Locate(err error) *sig.Error {
	e, _ := errors.AsType[*cpp.Error](err)
	return &sig.Error{Pos: sig.Position(e.Pos), Msg: e.Err.Error(), Cause: e.Err}
}

// Position returns where a token stands.
func (u *Unit) Position(at int) sig.Position { return sig.Position(u.File.Position(at)) }
