package algo

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/ocl"
)

// This file words errors in the user's own terms: places in their text, and their variables' names.

// place returns an offset as name:line:column, and its line with a caret under it.
func (s *scanned) place(offset int) (position, quote string) {
	before := s.code[:offset]
	start := strings.LastIndexByte(before, '\n') + 1
	line, _, _ := strings.Cut(s.code[start:], "\n")
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before[start:])
	return fmt.Sprintf("%s:%d:%d", s.name, 1+strings.Count(before, "\n"), 1+offset-start), "    " + line + "\n    " + indent + "^"
}

func (s *scanned) errorAt(offset int, format string, args ...any) error {
	position, quote := s.place(offset)
	return fmt.Errorf("%s: %s\n%s", position, fmt.Sprintf(format, args...), quote)
}

// wholeTextLine is the line number of the code that takes a text's value. No text has so many lines.
const wholeTextLine = 2 * maxText

// original returns the offset in the user's text of a line and column of the rewritten one. A place after
// the text is its end. If it lies inside what a variable was replaced by, within is that variable's name.
func (s *scanned) original(line, column int) (offset int, within string) {
	if line == wholeTextLine {
		return s.tokens[0].offset, ""
	}
	start := 0
	for ; line > 1; line-- {
		length := strings.IndexByte(s.code[start:], '\n')
		if length < 0 {
			return len(strings.TrimRight(s.code, " \t\n")), ""
		}
		start += length + 1
	}
	offset = start + max(column-1, 0)
	for _, e := range s.edits {
		switch {
		case e.offset < start:
		case offset <= e.offset:
			return offset, ""
		case offset < e.offset+e.length:
			return e.offset, e.text
		default:
			offset -= e.length - len(e.text)
		}
	}
	return min(offset, len(s.code)), ""
}

var citation = regexp.MustCompile(`\b([a-z]+):(\d+):(\d+)`)

// explainBuild rewrites a compiler's messages about the texts, which are about their rewritten form.
func (u *userCode) explainBuild(err error) error {
	refusal, ok := errors.AsType[*ocl.BuildError](err)
	if !ok {
		return err
	}
	var messages []string
	found := false
	for line := range strings.Lines(refusal.Log) {
		if message, ok := explainMessage(strings.TrimSpace(line), u.texts); ok {
			messages, found = append(messages, message), found || strings.Contains(line, "error")
		}
	}
	if !found {
		return err
	}
	explained := *refusal // other goroutines may have got the same one
	explained.Log = generatedName.ReplaceAllStringFunc(strings.Join(messages, "\n"), u.usersName)
	return &explained
}

var generatedName = regexp.MustCompile(`\boclrun_\w+`)

// usersName returns the name of the variable, or the Go type, that a name of the source stands for.
func (u *userCode) usersName(name string) string {
	for f, c := range u.types.declared {
		if c.name == name {
			return cmp.Or(f.typ.Name(), f.typ.String())
		}
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, operandPrefix), varPrefix)
}

func explainMessage(message string, texts []*scanned) (string, bool) {
	cited := citation.FindStringSubmatch(message)
	for _, s := range texts {
		if cited == nil || cited[1] != s.name {
			continue
		}
		line, _ := strconv.Atoi(cited[2])
		column, _ := strconv.Atoi(cited[3])
		offset, within := s.original(line, column)
		position, quote := s.place(offset)
		message = strings.Replace(message, cited[0], position, 1)
		if within != "" && strings.Contains(message, "expected ')'") {
			message += fmt.Sprintf(" (%s is one of the Vars, and can't be declared again)", within)
		}
		if strings.HasSuffix(message, "is ambiguous") {
			message += " (give its arguments one type, as in 0.5f or (float)k; for a float, abs is fabs)"
		}
		return message + "\n" + quote, true
	}
	return "", false
}

// A launchError is the error of a generated kernel's launch, in the names of the user's variables.
type launchError struct {
	text  string
	cause error
}

func (e *launchError) Error() string { return e.text }
func (e *launchError) Unwrap() error { return e.cause }

var (
	launchPrefix  = regexp.MustCompile(`^ocl: \w+: `)
	namedArgument = regexp.MustCompile(`argument \d+ \(` + varPrefix + `(\w+)\)|\b` + varPrefix + `(\w+)`)
)

// explainLaunch takes the kernel's own names out of an error.
func explainLaunch(err error) error {
	if err == nil || !strings.Contains(err.Error(), varPrefix) {
		return err
	}
	message := namedArgument.ReplaceAllString(launchPrefix.ReplaceAllString(err.Error(), ""), "$1$2")
	message = strings.Replace(message, "widen the parameter", "wrap it in ocl.In, which keeps its own type", 1)
	if e, ok := errors.AsType[*ocl.ArgError](err); ok {
		e.Param = strings.TrimPrefix(e.Param, varPrefix)
	}
	if e, ok := errors.AsType[*ocl.BoundsError](err); ok {
		e.Param = strings.TrimPrefix(e.Param, varPrefix)
		message, _, _ = strings.Cut(message, "; pass ") // the remedies for a kernel of the user's don't apply
	}
	return &launchError{message, err}
}
