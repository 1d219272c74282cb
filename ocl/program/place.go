package program

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A place is a line of one of the user's files. Its file is "" if it lies in none.
type place struct {
	file string
	line int
}

var (
	// What NVIDIA, Oclgrind, Intel, Apple and AMD call the text that they were given.
	driverPlace   = regexp.MustCompile(`(?m)^(<kernel>|input\.cl|[0-9]+|<program source>|<source text>|\S*/(?:CompileSource|OCL\w+\.cl)):([0-9]+):`)
	lineDirective = regexp.MustCompile(`^#line ([0-9]+)(?: (".*"))?$`)
)

// placesOf returns where each line of a driver's text comes from, as its #line directives say.
func placesOf(lines []string) []place {
	places := make([]place, len(lines))
	var next place
	for i, line := range lines {
		places[i] = next
		next.line++
		directive := lineDirective.FindStringSubmatch(line)
		if directive == nil {
			continue
		}
		if number, err := strconv.Atoi(directive[1]); err == nil {
			next.line = number
		}
		if directive[2] != "" {
			next.file = cpp.Unquote(directive[2])
		}
	}
	return places
}

// locate rewrites the places in a compiler's log as the user's own files and
// lines. PoCL and Intel do that themselves, but other drivers ignore #line in messages.
func locate(log, text string) string {
	if !driverPlace.MatchString(log) {
		return log
	}
	places := placesOf(strings.Split(text, "\n"))
	return driverPlace.ReplaceAllStringFunc(log, func(cited string) string {
		line, err := strconv.Atoi(driverPlace.FindStringSubmatch(cited)[2])
		if err != nil || line < 1 || line > len(places) || places[line-1].file == "" {
			return cited
		}
		return fmt.Sprintf("%s:%d:", places[line-1].file, places[line-1].line)
	})
}
