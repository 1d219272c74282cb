package cpp

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns text as people save it into text with LF line ends and a final newline. A BOM selects UTF-8 or
// UTF-16; without one the bytes pass as they are. Lines may end in LF, CRLF or CR, and their numbers stay true.
func Decode(data []byte) (string, error) { return decode(string(data)) }

func decode(saved string) (string, error) {
	s, _, err := transform.String(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return "", err
	}
	// C strings end in NUL, and DOS files in Ctrl-Z.
	s = strings.TrimRight(s, "\x00\x1a")
	if strings.IndexByte(s, '\r') >= 0 {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	}
	if i := strings.IndexByte(s, 0); i >= 0 {
		return "", fmt.Errorf("line %d holds a NUL byte; save the file as UTF-8, or as UTF-16 with a BOM",
			1+strings.Count(s[:i], "\n"))
	}
	if !strings.HasSuffix(s, "\n") {
		s += "\n"
	}
	return s, nil
}
