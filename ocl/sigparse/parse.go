// Package sigparse reads the signatures of OpenCL kernels from their source, as a compiler would, and proves
// what it can about how each kernel uses its parameters. It is pure Go and needs no driver.
//
// It holds a complete preprocessor, and gives every type its OpenCL size, alignment and field offsets.
// What it doesn't understand in a function body, or in a declaration that no signature depends on, is never
// an error; it only makes the analysis claim less. docs/parser.md lists what is understood, and the limits.
package sigparse

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/cpp"
)

// Parse returns the kernels that a source defines, in order. If it defines none, Parse returns those that it
// only declares. Positions name the source "<source>".
//
// A kernel whose signature can't be understood is returned too, with its Err set; the error then joins all
// such. If the source can't be preprocessed or its brackets don't match, there are no kernels, and the
// error is one *Error.
func Parse(source string, cfg Config) ([]Kernel, error) {
	return parse(cpp.Source{Name: "<source>", Text: source}, cfg)
}

// ParseFile is like Parse for the file at path, which is in cfg.FS if that is set.
func ParseFile(path string, cfg Config) ([]Kernel, error) {
	var fsys fs.FS
	if !filepath.IsAbs(path) {
		fsys = cfg.FS
	}
	data, err := cpp.ReadFile(fsys, path)
	if err != nil {
		return nil, fmt.Errorf("sigparse: %w", err)
	}
	return parse(cpp.Source{Name: path, Text: string(data)}, cfg)
}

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

func newReader(source cpp.Source, cfg Config) (*reader, error) {
	src, err := cpp.Run([]cpp.Source{source}, cpp.Config{
		Defines: cfg.Defines, IncludeDirs: cfg.IncludeDirs, FS: cfg.FS, Predefined: cfg.Predefined,
	})
	var unit *cbody.Unit
	if err == nil {
		unit, err = cbody.Read(src)
	}
	if e, ok := errors.AsType[*cpp.Error](err); ok {
		err = &Error{Pos: Position(e.Pos), Msg: e.Err.Error(), cause: e.Err}
	}
	return &reader{src: src, toks: src.Tokens, unit: unit, linked: cfg.Linked}, err
}

func parse(source cpp.Source, cfg Config) ([]Kernel, error) {
	r, err := newReader(source, cfg)
	if err != nil {
		return nil, err
	}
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
	var errs []error
	for _, k := range kernels {
		if k.Err != nil {
			errs = append(errs, k.Err)
		}
	}
	return kernels, errors.Join(errs...)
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
