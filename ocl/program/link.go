package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt"
)

// A linked program's text starts with its libraries' declarations, and then their macros. These lines end each.
const (
	endOfDeclarations = "#define OCLRUN_END_OF_DECLARATIONS\n"
	endOfHeaders      = "#define OCLRUN_END_OF_HEADERS\n"
)

// headers joins the libraries' declarations, which stand one to a line. Those
// that several have, from a shared header file, stand once.
func headers(libs []*rt.Program) string {
	var declarations, macros strings.Builder
	earlier := map[string]bool{}
	for _, lib := range libs {
		lines := slices.Collect(strings.Lines(originOf(lib).iface.Header))
		for _, line := range lines {
			switch {
			case strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#pragma"):
				macros.WriteString(line)
			case !earlier[line] || line[0] == '#':
				declarations.WriteString(line)
			}
		}
		for _, line := range lines {
			earlier[line] = true
		}
	}
	return declarations.String() + endOfDeclarations + macros.String()
}

// portableSource returns what builds the program on any device: its own text, and its libraries. The text is ""
// if a library has no source.
func (u *unit) portableSource() (text string, libraries []bundle.Library) {
	if len(u.libs) == 0 {
		return u.src.Flat, nil
	}
	for _, lib := range u.libs {
		o := originOf(lib)
		if o.source == "" {
			return "", nil
		}
		libraries = append(libraries, bundle.Library{Digest: o.digest, Flags: o.flags, Source: bundle.Text(o.source)})
	}
	_, text, _ = strings.Cut(u.src.Flat, endOfHeaders)
	return text, libraries
}

// joined returns the text for a driver that has no linker: the libraries' code stands in the place of their
// declarations. What several have, from a shared header file, stands once.
func (u *unit) joined() string {
	var b strings.Builder
	b.WriteString(u.src.guard)
	earlier := map[string]bool{}
	for _, lib := range u.libs {
		for _, piece := range originOf(lib).pieces {
			if isPragma := piece.Line == ""; isPragma || !earlier[piece.Text] {
				b.WriteString(piece.Line + piece.Text)
			}
			earlier[piece.Text] = true
		}
	}
	_, own, _ := strings.Cut(u.src.guarded, endOfDeclarations)
	return b.String() + own
}

// missing names a function that a linked program calls but nothing defines, which not every linker does.
func (u *unit) missing(sigs *sig.Set) string {
	if len(u.libs) == 0 {
		return ""
	}
	for _, k := range sigs.All() {
		if strings.Contains(k.Usage.Why, "declared but not defined") {
			return k.Usage.Why
		}
	}
	return ""
}

func withMissing(err error, missing string) error {
	if e, ok := errors.AsType[*BuildError](err); ok {
		e.Log = strings.TrimSpace(strings.TrimSpace(e.Log) + "\n" + missing)
	}
	return err
}
