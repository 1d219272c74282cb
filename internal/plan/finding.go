package plan

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/oclrun/oclrun/internal/clc/instrument"
)

// longestQuote bounds the bytes of a source line that an error shows.
const longestQuote = 160

// Found returns the error for what an instrumented kernel has reported.
func (p *Plan) Found(f *instrument.Finding) error {
	var a *Argument
	if f.Array.Param >= 0 && f.Array.Param < len(p.Args) {
		a = &p.Args[f.Array.Param]
	}
	text := fmt.Sprintf("%s:%d %s, in work-item %s:\n\t%s", f.File, f.Line, describeFinding(f, a), p.formatID(f.WorkItem), quote(f))
	cause := errors.New(text)
	if f.Fault == instrument.Outside || f.Fault == instrument.Misaligned {
		facts := Overrun{Kernel: p.Sig.Name, Param: f.Array.Name, File: f.File, Line: f.Line, Index: f.Index, Len: f.Len, Write: f.Write}
		cause = p.Face.BoundsError(facts, text)
	}
	if a == nil {
		return p.Errorf("%w", cause)
	}
	return p.Face.argError(p.Sig.Name, a.Param.Name, a.Index, cause)
}

// describeFinding says what the kernel did. a is nil if the array is no argument.
func describeFinding(f *instrument.Finding, a *Argument) string {
	name, verb := f.Array.Name, "read"
	if f.Write {
		verb = "wrote to"
	}
	switch {
	case f.Fault == instrument.NaN:
		return "stored a NaN in " + element(f)
	case f.Fault == instrument.Infinity:
		return "stored an infinity in " + element(f)
	case f.Fault == instrument.Misaligned:
		return fmt.Sprintf("%s %s through a misaligned pointer: byte %d, where its type needs a multiple of %d (vloadn and vstoren don't)",
			verb, element(f), f.Offset, f.Alignment)
	case f.Array.Null || a != nil && a.Kind == NullPointer:
		return fmt.Sprintf("%s %s, a null pointer", verb, name)
	case f.Image:
		return fmt.Sprintf("%s %s at %c = %d, outside its %d pixels", verb, name, "xyz"[f.Axis], f.Index, f.Len)
	case f.Part != "":
		name = f.Part
	}
	return fmt.Sprintf("%s %s[%d], outside its %d elements", verb, name, f.Index, f.Len)
}

func element(f *instrument.Finding) string {
	if f.Image {
		return f.Array.Name
	}
	return fmt.Sprintf("%s[%d]", f.Array.Name, f.Index)
}

// quote returns a finding's source line, or the part of a long one that holds the access, in printable characters.
func quote(f *instrument.Finding) string {
	line := f.Source
	if len(strings.TrimSpace(line)) > longestQuote {
		start := max(min(f.Column-longestQuote/2, len(line)-longestQuote), 0)
		line = "... " + line[start:start+longestQuote] + " ..."
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.TrimSpace(line))
}
