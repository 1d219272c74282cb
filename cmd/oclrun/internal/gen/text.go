package gen

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// literal returns a Go expression for text: raw strings, for the reader's sake, around what those can't hold.
func literal(text string) string {
	var parts []string
	start := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		// go generate doesn't parse, so it would run a directive that starts a line inside a raw string.
		directive := i > 0 && text[i-1] == '\n' && strings.HasPrefix(text[i:], "//go:")
		if directive || !fitsRawString(r) {
			if start < i {
				parts = append(parts, "`"+text[start:i]+"`")
			}
			parts = append(parts, strconv.Quote(text[i:i+size]))
			start = i + size
		}
		i += size
	}
	return strings.Join(append(parts, "`"+text[start:]+"`"), " + ")
}

func fitsRawString(r rune) bool {
	if r == '`' || r == utf8.RuneError {
		return false
	}
	return unicode.IsPrint(r) || r == '\n' || r == '\t'
}

// oneLine makes text fit for a place inside a line comment.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// comment returns text as line comments that no tool takes for a directive.
func comment(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(oneLine(line))
		if strings.HasPrefix(line, "+build") || strings.HasPrefix(line, "go:") {
			line = strconv.Quote(line)
		}
		b.WriteString(strings.TrimSpace("// "+line) + "\n")
	}
	return b.String()
}
