package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// report prints a failure. One that has a place in a source starts with it, for editors.
func report(err error) {
	if errors.Is(err, errReported) {
		return
	}
	text := message(err)
	if at, ok := errors.AsType[*sigparse.Error](err); !ok || !strings.HasPrefix(text, at.Pos.String()) {
		text = "oclrun: " + text
	}
	fmt.Fprintln(os.Stderr, text)
}

func printJSON(out io.Writer, v any) error {
	e := json.NewEncoder(out)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(v)
}

// byteSize spells n in the largest binary unit that it reaches.
func byteSize(n int64) string {
	size, unit := float64(n), "B"
	for _, next := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if size >= 1024 {
			size, unit = size/1024, next
		}
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + " " + unit
}

var packagePrefix = regexp.MustCompile(`^(ocl|sigparse|portable): `)

// message returns an error's text without the library's name.
func message(err error) string {
	return packagePrefix.ReplaceAllString(strings.TrimSpace(err.Error()), "")
}

// inFile adds the name of the file that an error is about.
func inFile(path string, err error) error { return fmt.Errorf("%s: %s", path, message(err)) }
