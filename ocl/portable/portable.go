// Package portable finds what would stop OpenCL C from running on hardware that isn't at hand. It compares
// a source with the least that a version of OpenCL guarantees for the full profile, and needs no driver.
//
// It is not a compiler: a source without findings may still have mistakes. docs/command.md lists the rules.
package portable

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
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
	cfg.Predefined = dev.macro
	fsys := cfg.FS
	if filepath.IsAbs(path) {
		fsys = nil
	}
	data, err := cpp.ReadFile(fsys, path)
	if err != nil {
		return nil, fmt.Errorf("portable: %w", err)
	}
	c := &checker{device: dev, first: map[string]int{}, seen: map[use]bool{}}
	c.src, err = cpp.Run([]cpp.Source{{Name: path, Text: string(data)}},
		cpp.Config{Defines: cfg.Defines, IncludeDirs: cfg.IncludeDirs, FS: cfg.FS, Predefined: cfg.Predefined})
	if err == nil {
		c.unit, err = cbody.Read(c.src)
	}
	if e, ok := errors.AsType[*cpp.Error](err); ok {
		return c.refusal(e)
	}
	kernels, err := sigparse.ParseFile(path, cfg)
	if err != nil && len(kernels) == 0 {
		return nil, err
	}
	c.toks = c.src.Tokens
	c.walk()
	c.pragmas()
	c.variadicMacros()
	c.recursion()
	for _, k := range kernels {
		c.kernel(k)
	}
	c.localMemory()
	slices.SortStableFunc(c.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return c.findings, nil
}

type checker struct {
	device
	src  *cpp.Result
	toks []cpp.Token
	unit *cbody.Unit

	functions map[string]*cbody.Decl // that the source declares; the definition, if there is one
	scopes    []map[string]variable

	findings []Finding
	first    map[string]int // indexes findings by subject
	seen     map[use]bool
}

type use struct {
	subject, file string
	line          int
}

// report adds a finding, or counts a further line for an earlier one with the same rule and subject.
func (c *checker) report(pos sigparse.Position, rule, subject, format string, args ...any) {
	u := use{rule + " " + subject, pos.File, pos.Line}
	if c.seen[u] {
		return
	}
	c.seen[u] = true
	if i, ok := c.first[u.subject]; ok {
		c.findings[i].Lines++
		return
	}
	c.first[u.subject] = len(c.findings)
	c.findings = append(c.findings, Finding{pos, rule, fmt.Sprintf(format, args...), 1})
}

func (c *checker) pos(i int) sigparse.Position { return sigparse.Position(c.src.Position(c.toks[i])) }

// text returns "" outside the source, so that a rule may look around freely.
func (c *checker) text(i int) string {
	if i < 0 || i >= len(c.toks) {
		return ""
	}
	return c.toks[i].Text
}

// after returns the index that follows a token, or the brackets that it opens.
func (c *checker) after(i int) int {
	if c.is(i, "(", "[", "{") {
		return int(c.unit.Match[i]) + 1
	}
	return i + 1
}

func (c *checker) is(i int, texts ...string) bool { return slices.Contains(texts, c.text(i)) }

var libcHeader = regexp.MustCompile(`^[<"](assert|complex|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal|` +
	`std(arg|bool|def|int|io|lib)|string|tgmath|time|wchar|wctype)\.h[>"]`)

// refusal turns the preprocessor's errors that are about the target into findings.
func (c *checker) refusal(e *cpp.Error) ([]Finding, error) {
	pos, text := sigparse.Position(e.Pos), e.Err.Error()
	switch header := libcHeader.FindString(text); {
	case strings.HasPrefix(text, "#error"):
		c.report(pos, "source", "", "the source refuses this target, and isn't checked further: %s", text)
	case header != "" && errors.Is(e, fs.ErrNotExist):
		c.report(pos, "libc", "", "OpenCL C has no %s, and the source isn't checked further; remove the include", header)
	default:
		return nil, &sigparse.Error{Pos: pos, Msg: text}
	}
	return c.findings, nil
}
