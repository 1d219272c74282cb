// Package portable finds what would stop OpenCL C from running on hardware that isn't at hand. It compares
// a source with the least that a version of OpenCL guarantees for the full profile, and needs no driver.
//
// It is not a compiler: a source without findings may still have mistakes. docs/command.md lists the rules.
package portable

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A Target is a version of OpenCL: "1.0", "1.1", "1.2" or "3.0". It stands for a device that has no
// optional feature, and the smallest limits that the version allows.
type Target string

// A Finding is something that a source needs, and its target may lack.
type Finding struct {
	// Pos is where it is first needed.
	Pos sigparse.Position `json:"pos"`
	// Rule is one of version, double, half, images, atomics, extension, language, libc, host-type,
	// parameters, local-memory, work-group and source.
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// Lines counts the lines that need the same thing.
	Lines int `json:"lines"`
}

// String returns "file:line:column: message [rule]".
func (f Finding) String() string {
	more := ""
	if f.Lines > 1 {
		more = fmt.Sprintf(" (first of %d lines)", f.Lines)
	}
	return fmt.Sprintf("%v: %s%s [%s]", f.Pos, f.Message, more, f.Rule)
}

// Check returns the findings for the file at path, sorted by position. The file is preprocessed with the
// target's own macros, so what stands under a guard such as #ifdef cl_khr_fp64 is not reported. The target is
// taken to have, besides, each extension or feature whose macro cfg.Predefined defines.
//
// The error for a source that can't be preprocessed is a *sigparse.Error.
func Check(path string, target Target, cfg sigparse.Config) ([]Finding, error) {
	dev, err := newDevice(target, cfg.Predefined)
	if err != nil {
		return nil, err
	}
	source, err := cpp.ReadSource(cfg.FS, path)
	if err != nil {
		return nil, fmt.Errorf("portable: %w", err)
	}
	src, err := cpp.Run([]cpp.Source{source}, cpp.Config{Defines: cfg.Defines, IncludeDirs: cfg.IncludeDirs, FS: cfg.FS, Predefined: dev.macro})
	if err != nil {
		return refusal(clc.Locate(err))
	}
	unit, failure := clc.Read(src, nil)
	if failure != nil {
		return refusal(failure)
	}
	c := newChecker(dev, unit)
	for i := range unit.Externals {
		c.external(&unit.Externals[i])
	}
	c.pragmas()
	c.variadicMacros()
	c.recursion()
	c.kernels()
	return c.findings.sorted(), nil
}

// A checker compares one source with one device.
type checker struct {
	device
	unit     *clc.Unit
	findings findings

	functions map[string][]*function // the definitions of each function that the source declares
	builtins  map[string]builtin     // what lookUp has said
	shared    map[*sig.Field]bool    // the structs that hostType has been through, by their first field

	heldOrders map[*types.Object]string // the optional memory order that a variable starts with
}

func newChecker(dev device, unit *clc.Unit) *checker {
	return &checker{
		device: dev, unit: unit, findings: newFindings(),
		functions: functionsOf(unit), builtins: map[string]builtin{}, shared: map[*sig.Field]bool{},
	}
}

// text returns "" outside the source, so that a rule may look around freely.
func (c *checker) text(at int) string {
	if at < 0 || at >= len(c.unit.File.Src.Tokens) {
		return ""
	}
	return c.unit.File.Text(at)
}

func (c *checker) is(at int, texts ...string) bool { return slices.Contains(texts, c.text(at)) }

var libcHeader = regexp.MustCompile(`^[<"](assert|complex|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal|` +
	`std(arg|bool|def|int|io|lib)|string|tgmath|time|wchar|wctype)\.h[>"]`)

// refusal turns the preprocessor's errors that are about the target into findings.
func refusal(e *sig.Error) ([]Finding, error) {
	f := Finding{Pos: sigparse.Position(e.Pos), Lines: 1}
	switch header := libcHeader.FindString(e.Msg); {
	case strings.HasPrefix(e.Msg, "#error"):
		f.Rule, f.Message = "source", "the source refuses this target, and isn't checked further: "+e.Msg
	case header != "" && errors.Is(e, fs.ErrNotExist):
		f.Rule, f.Message = "libc", "OpenCL C has no "+header+", and the source isn't checked further; remove the include"
	default:
		return nil, &sigparse.Error{Pos: f.Pos, Msg: e.Msg}
	}
	return []Finding{f}, nil
}
