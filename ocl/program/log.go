package program

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// What NVIDIA, Oclgrind, Intel, Apple and AMD call the text that they were given.
	driverPlace   = regexp.MustCompile(`(?m)^(<kernel>|input\.cl|[0-9]|<program source>|<source text>|\S*/(?:CompileSource|OCL\w+\.cl)):([0-9]+):`)
	lineDirective = regexp.MustCompile(`^#line ([0-9]+) (".*")$`)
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
		for above := line - 1; above > 0; above-- {
			if d := lineDirective.FindStringSubmatch(lines[above-1]); d != nil {
				first, err1 := strconv.Atoi(d[1])
				file, err2 := strconv.Unquote(strings.ReplaceAll(d[2], `\?`, "?"))
				if err1 != nil || err2 != nil {
					break
				}
				return file + ":" + strconv.Itoa(first+line-above-1) + ":"
			}
		}
		return place
	})
}
