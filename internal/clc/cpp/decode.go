package cpp

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Decode turns text as people save it into UTF-8 with LF line ends and a final newline. It takes UTF-8
// with or without a BOM, UTF-16 with a BOM, and Latin-1; and LF, CRLF or CR. Line numbers stay true.
func Decode(data []byte) (string, error) { return decode(string(data)) }

func decode(s string) (string, error) {
	switch {
	case strings.HasPrefix(s, "\xff\xfe"), strings.HasPrefix(s, "\xfe\xff"):
		if len(s)%2 != 0 {
			return "", errors.New("the UTF-16 text ends in the middle of a character")
		}
		s = fromUTF16([]byte(s))
	case !utf8.ValidString(s):
		s = fromLatin1(s)
	}
	s = strings.TrimLeft(s, "\ufeff")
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

func fromUTF16(data []byte) string {
	var order binary.ByteOrder = binary.LittleEndian
	if data[0] == 0xfe {
		order = binary.BigEndian
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// fromLatin1 converts only the bytes that aren't UTF-8, since files with both are common.
func fromLatin1(s string) string {
	var b strings.Builder
	b.Grow(len(s) + len(s)/16)
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd") {
			r = rune(s[i])
		}
		b.WriteRune(r)
	}
	return b.String()
}
