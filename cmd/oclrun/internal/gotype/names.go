package gotype

import (
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Exported returns an exported Go name for any text: "blur_x" becomes "BlurX".
func Exported(text string) string {
	name := camel(text)
	if !token.IsExported(name) { // it starts with a digit, or in a script that has no capitals
		return "X" + name
	}
	return name
}

// Unexported is Exported with a small first letter.
func Unexported(text string) string {
	name := Exported(text)
	if name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToLower(first)) + name[size:]
}

func camel(text string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		first, size := utf8.DecodeRuneInString(word)
		b.WriteRune(unicode.ToUpper(first))
		b.WriteString(word[size:])
	}
	return b.String()
}

// Prefixed returns an exported name that starts with prefix. It doesn't repeat a prefix that text starts with.
func Prefixed(prefix, text string) string {
	name := camel(text)
	if prefix == "" {
		return Exported(text)
	}
	if rest, ok := strings.CutPrefix(name, prefix); ok && (rest == "" || token.IsExported(rest)) {
		return name
	}
	return prefix + name
}
