package cpp

import (
	"fmt"
	"strings"
)

// A stretch is a file, or what follows a #line in one. Its tokens' lines are those of the text plus lineDelta.
type stretch struct {
	name      string // as positions give it
	text      string // of the whole file
	lineDelta int
}

// begin returns the number of a new stretch.
func (r *Result) begin(s stretch) int32 {
	r.stretches = append(r.stretches, s)
	return int32(len(r.stretches) - 1)
}

// A Position is a place in a file.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column".
func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Position returns where one of the result's tokens stands.
func (r *Result) Position(t Token) Position {
	return Position{r.stretches[t.file].name, int(t.Line), int(t.Col)}
}

// Line returns the line of source that a token stands on, without its end.
func (r *Result) Line(t Token) string {
	s := &r.stretches[t.file]
	number := s.lineDelta
	for line := range strings.Lines(s.text) {
		if number++; number == int(t.Line) {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// Adopt returns a function that makes a token of another result one of r's, at the same place.
func (r *Result) Adopt(other *Result) func(Token) Token {
	first := int32(len(r.stretches))
	r.stretches = append(r.stretches, other.stretches...)
	return func(t Token) Token {
		t.file += first
		return t
	}
}
