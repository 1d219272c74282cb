package program

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt"
)

// These name the parts of a driver's text that oclrun writes itself. The user can do nothing about a warning there.
const (
	guardName     = "<oclrun>"
	librariesName = "<libraries>"
)

// warnings are a compiler's, in its order. Each is a line such as "k.cl:3:9: warning: ...", and a line for each note.
type warnings []string

// distinct removes the repetitions from ws, in place.
func (ws warnings) distinct() warnings {
	seen := map[string]bool{}
	return slices.DeleteFunc(ws, func(w string) bool {
		repeated := seen[w]
		seen[w] = true
		return repeated
	})
}

// stamped returns text behind a declaration that no other text has. PoCL finds an earlier build by its preprocessed
// tokens, and then gives that build's warnings, at lines that may have moved since.
func stamped(text string) string {
	return fmt.Sprintf("#line 1 %q\ntypedef int oclrun_text_%.8x;\n%s", guardName, hash(text), text)
}

// compilerWarnings returns the warnings of p, which has just been compiled from text.
func compilerWarnings(d *rt.Device, p cl.Program, text string) warnings {
	log, _ := p.Log(d.ID) // the program is good without one
	return readWarnings(locate(log, text))
}

var (
	// PoCL puts the kind first, and for a macro adds where it is spelled.
	kindFirst  = regexp.MustCompile(`^(warning|note): (.+?:[0-9]+:[0-9]+)(?: <Spelling=.+?:[0-9]+:[0-9]+>)?: `)
	diagnostic = regexp.MustCompile(`^(?:(\S.*?[0-9]): )?(warning|note): `)
)

// noPlace is where LLVM puts what its optimizer finds.
const noPlace = "<unknown>:0:0: "

// readWarnings picks the warnings from a log. It leaves out the driver's reports of progress, quoted source lines,
// and repetitions.
func readWarnings(log string) warnings {
	var found warnings
	takesNotes := false // the latest warning was kept
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \r\n")
		line = strings.TrimPrefix(kindFirst.ReplaceAllString(line, "$2: $1: "), noPlace)
		parts := diagnostic.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		at, kind := parts[1], parts[2]
		generated := strings.HasPrefix(at, guardName+":") || strings.HasPrefix(at, librariesName+":")
		if kind == "warning" {
			takesNotes = !generated
		}
		switch {
		case generated:
		case kind == "warning":
			found = append(found, line)
		case takesNotes:
			found[len(found)-1] += "\n" + line
		}
	}
	return found.distinct()
}

// log returns the warnings of the libraries that were linked to o, and then its own.
func (u *unit) log(o *origin) string {
	var all warnings
	if o.link { // without a linker their code is part of the program's text
		for _, lib := range u.libs {
			all = append(all, originOf(lib).warnings...)
		}
	}
	return strings.Join(append(all, o.warnings...).distinct(), "\n")
}

// Log returns the compiler's warnings for the program and the libraries that it links, also if it came from a cache.
// Each is a line such as "k.cl:3:9: warning: ...", which lines of notes may follow. It returns "" if there are none,
// for a program that was loaded as a binary, and after Close.
func (p *Program) Log() string { return logOf(p.handle()) }

// Log returns the compiler's warnings, as Program.Log does.
func (l *Library) Log() string { return logOf(l.handle()) }

func logOf(h *rt.ProgramHandle) string {
	p, err := h.Acquire()
	if err != nil {
		return ""
	}
	defer p.Leave()
	return originOf(p).log
}
