package types

import (
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// IsForeign reports whether the file holds more than OpenCL C, so that no call is sure to reach what it names.
func (u *Unit) IsForeign() bool { return u.foreign != nil }

// foreignPart returns the first thing that may change the meaning of any code in the file, however plain that
// looks, or nil. It is every body's problem.
func foreignPart(file *syntax.File) *syntax.Error {
	if file.Src.Foreign != "" {
		return &syntax.Error{Msg: file.Src.Foreign}
	}
	for _, p := range file.Src.Pragmas {
		if redirects(p) {
			return &syntax.Error{At: p.Before, Msg: p.String()}
		}
	}
	for _, e := range file.Externals {
		if startsCPlusPlus(file, e) {
			return &syntax.Error{At: e.Start, Msg: "C++ for OpenCL"}
		}
	}
	return nil
}

// redirects reports whether a pragma may make a call reach another function than the one that it names.
func redirects(p cpp.Pragma) bool {
	switch p.Args[0].Text {
	case "weak", "redefine_extname":
		return true
	case "clang":
		return len(p.Args) > 1 && p.Args[1].Text == "attribute"
	}
	return false
}

// startsCPlusPlus knows the declarations that hide others inside them. In C their first words are plain names.
func startsCPlusPlus(file *syntax.File, e *syntax.External) bool {
	switch next := file.Src.Tokens[e.Start+1]; file.Text(e.Start) {
	case "namespace", "class":
		return !e.Body.Empty() && file.Text(e.End-1) != ")"
	case "template":
		return next.Text == "<"
	case "inline":
		return next.Text == "namespace"
	case "extern":
		return next.Kind == cpp.String
	}
	return false
}
