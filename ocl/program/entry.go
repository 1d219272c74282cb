package program

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// entryFormat is part of every program's key, so an entry is only ever read in the form in which it was written.
const entryFormat = "program 2"

const objectEntry = "object"

// An entry is a program in the disk cache. It is stored as a line of its shapes, or of objectEntry; a line of its
// warnings; and the binary.
type entry struct {
	isObject bool     // it still has to be linked
	shapes   []string // the launch shapes that it has code for
	warnings warnings
	binary   []byte
}

// warningsSeparator can't be in a log, which is a C string.
const warningsSeparator = "\x00"

func (e entry) encode() []byte {
	head := strings.Join(e.shapes, ";")
	if e.isObject {
		head = objectEntry
	}
	return append(fmt.Appendf(nil, "%s\n%q\n", head, strings.Join(e.warnings, warningsSeparator)), e.binary...)
}

func decodeEntry(data []byte) (e entry, ok bool) {
	head, data, _ := bytes.Cut(data, []byte("\n"))
	quoted, binary, _ := bytes.Cut(data, []byte("\n"))
	joined, err := strconv.Unquote(string(quoted))
	if err != nil || len(binary) == 0 {
		return entry{}, false
	}
	e = entry{isObject: string(head) == objectEntry, warnings: split(joined, warningsSeparator), binary: binary}
	if !e.isObject {
		e.shapes = split(string(head), ";")
	}
	return e, true
}

// split is strings.Split, except that "" has no parts.
func split(s, separator string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(s, separator)
}
