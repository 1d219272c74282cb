// Package clc reads OpenCL C.
package clc

import (
	"errors"
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	. "github.com/oclrun/oclrun/internal/clc/sig"
)

// A reader gives meaning to the declarations of one source. It gives up on one by panicking with an *Error.
type reader struct {
	src    *cpp.Result
	toks   []cpp.Token
	unit   *cbody.Unit
	linked map[string]Usage

	names map[string]*symbol
	tags  map[string]*record
	pack  packState
	depth int
	nodes int
}

// A Unit is a source whose declarations have been read.
type Unit struct{ *reader }

// Read reads a preprocessed source. It fails only if its brackets don't match.
func Read(src *cpp.Result, linked map[string]Usage) (*Unit, *Error) {
	unit, err := cbody.Read(src)
	if err != nil {
		return nil, Locate(err)
	}
	return &Unit{&reader{src: src, toks: src.Tokens, unit: unit, linked: linked}}, nil
}

// Locate returns the preprocessor's error as the front end's.
func Locate(err error) *Error {
	e, _ := errors.AsType[*cpp.Error](err)
	return &Error{Pos: Position(e.Pos), Msg: e.Err.Error(), Cause: e.Err}
}

// Kernels returns the kernels that the source defines, or else those that it declares.
func (u *Unit) Kernels() *Set {
	r := u.reader
	var kernels, prototypes []Kernel
	var declared map[string]int // indexes prototypes
	for i := range r.unit.Decls {
		decl := &r.unit.Decls[i]
		// A definition inherits what its prototype says, even that it is a kernel.
		var prototype Kernel
		if k, ok := declared[r.functionName(decl)]; ok {
			prototype = prototypes[k]
		}
		switch {
		case decl.Body && (decl.Kernel || prototype.Name != ""):
			kernels = append(kernels, r.kernel(decl, prototype))
		case decl.Kernel && prototype.Name != "":
			prototypes[declared[prototype.Name]] = r.kernel(decl, prototype)
		case decl.Kernel && !decl.Typedef:
			k := r.kernel(decl, prototype)
			if declared == nil {
				declared = make(map[string]int)
			}
			declared[k.Name], prototypes = len(prototypes), append(prototypes, k)
		case decl.Typedef || r.functionName(decl) == "" || r.definesType(decl):
			r.readDecl(decl)
		}
	}
	if len(kernels) == 0 {
		kernels = prototypes
	}
	return NewSet(kernels, nil)
}

// functionName returns the name of the function that decl declares, or "".
func (r *reader) functionName(decl *cbody.Decl) string {
	switch {
	case len(decl.Declarators) == 1 && decl.Declarators[0].Function:
		return decl.Declarators[0].Name
	case decl.Body || decl.Kernel:
		return r.toks[r.guessName(decl)].Text
	}
	return ""
}

// guessName finds a function's name without understanding its declaration.
func (r *reader) guessName(decl *cbody.Decl) int {
	name := decl.Start
	for i := decl.Start; i < decl.End; i = max(r.after(i), r.afterWord(i)) {
		if r.isName(i) && r.toks[i+1].Text == "(" {
			name = i
		}
	}
	return name
}

// definesType reports whether a function's result is of a struct, union or enum that is defined on the spot.
func (r *reader) definesType(decl *cbody.Decl) bool {
	for i := decl.Start; i < decl.Specifiers; i++ {
		if r.toks[i].Text == "{" {
			return true
		}
	}
	return false
}

func (r *reader) position(at int) Position { return Position(r.src.Position(r.toks[at])) }

func (r *reader) errorAt(at int, format string, args ...any) *Error {
	return &Error{Pos: r.position(at), Msg: fmt.Sprintf(format, args...)}
}

func (r *reader) fail(at int, format string, args ...any) { panic(r.errorAt(at, format, args...)) }

func (r *reader) unexpected(at int) {
	if r.toks[at].Kind == cpp.EOF {
		r.fail(at, "unexpected end of the source")
	}
	r.fail(at, "unexpected %.40q", r.toks[at].Text)
}

// try runs f, and returns the error with which it gave up, if any.
func (r *reader) try(f func()) (err *Error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Error:
			err = p
		default:
			panic(p)
		}
	}()
	f()
	return nil
}

// stripMarkers returns the text of a run of comments.
func stripMarkers(comments string) string {
	var lines []string
	for comments = strings.TrimSpace(comments); comments != ""; comments = strings.TrimSpace(comments) {
		var text string
		if strings.HasPrefix(comments, "//") {
			text, comments, _ = strings.Cut(comments, "\n")
			lines = append(lines, strings.TrimSpace(strings.TrimLeft(text, "/!")))
			continue
		}
		text, comments, _ = strings.Cut(strings.TrimPrefix(comments, "/*"), "*/")
		for line := range strings.Lines(strings.Trim(text, "*!")) {
			lines = append(lines, strings.TrimSpace(strings.TrimLeft(line, " \t*")))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
