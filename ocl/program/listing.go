package program

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// maxListed bounds a listing's lines, since a #line may give any number.
const maxListed = 1 << 20

// listing returns a comment whose nth line repeats the code on line n of the user's files. At the start of the
// driver's text, it is what a driver with QuotesByLineNumber quotes.
func listing(src *cpp.Result) string {
	type quote struct{ file, code string }
	var quotes [][]quote // for each line, from 0
	lines, hasCode := strings.Split(src.Flat, "\n"), placesOfCode(src)
	for i, at := range placesOf(lines) {
		if !hasCode[at] || at.line < 1 || at.line > maxListed || strings.HasPrefix(lines[i], "#line ") {
			continue
		}
		for len(quotes) < at.line {
			quotes = append(quotes, nil)
		}
		if q := (quote{at.file, strings.TrimSpace(lines[i])}); !slices.Contains(quotes[at.line-1], q) {
			quotes[at.line-1] = append(quotes[at.line-1], q)
		}
	}
	var b strings.Builder
	b.WriteString("/* ")
	for _, line := range quotes {
		var parts []string
		for _, q := range line {
			if len(line) > 1 { // the report's file tells them apart
				q.code = q.file + ": " + q.code
			}
			parts = append(parts, q.code)
		}
		b.WriteString(commentSafe(strings.Join(parts, "  |  ")) + "\n")
	}
	b.WriteString("*/\n")
	return b.String()
}

// placesOfCode returns the lines that have a token in braces, as every statement is.
func placesOfCode(src *cpp.Result) map[place]bool {
	places := map[place]bool{}
	depth := 0
	for _, t := range src.Tokens {
		if t.Text == "{" {
			depth++
		}
		if at := src.Position(t); depth > 0 && at.File != librariesName {
			places[place{at.File, at.Line}] = true
		}
		if t.Text == "}" {
			depth--
		}
	}
	return places
}

// commentSafe makes s one line that neither ends a comment nor draws a warning in one.
func commentSafe(s string) string {
	for _, change := range [][2]string{{"\n", " "}, {"\r", " "}, {"??/", "?? /"}, {"*/", "* /"}, {"/*", "/ *"}} {
		s = strings.ReplaceAll(s, change[0], change[1])
	}
	return strings.TrimRight(s, "\\ \t\v\f")
}
