package program

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// What NVIDIA, Oclgrind, Intel, Apple and AMD call the text that they were given.
	driverPlace   = regexp.MustCompile(`(?m)^(<kernel>|input\.cl|[0-9]|<program source>|<source text>|\S*/(?:CompileSource|OCL\w+\.cl)):([0-9]+):`)
	lineDirective = regexp.MustCompile(`^#line ([0-9]+)( ".*")?$`)
)

// locate rewrites the places in a compiler's log as the user's own files and
// lines. PoCL does that itself, but other drivers ignore #line in messages.
func locate(log, text string) string {
	lines := strings.Split(text, "\n")
	return driverPlace.ReplaceAllStringFunc(log, func(place string) string {
		line, err := strconv.Atoi(driverPlace.FindStringSubmatch(place)[2])
		if err != nil || line > len(lines) {
			return place
		}
		number := -1 // from the nearest directive; the file is from the nearest that names one
		for above := line - 1; above > 0; above-- {
			d := lineDirective.FindStringSubmatch(lines[above-1])
			if d == nil {
				continue
			}
			if first, err := strconv.Atoi(d[1]); err == nil && number < 0 {
				number = first + line - above - 1
			}
			if file, err := strconv.Unquote(strings.ReplaceAll(strings.TrimSpace(d[2]), `\?`, "?")); err == nil {
				return file + ":" + strconv.Itoa(number) + ":"
			}
		}
		return place
	})
}
