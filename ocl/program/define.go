package program

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	macroName  = regexp.MustCompile(`^([A-Za-z_]\w*)(\([\w, .]*\))?$`)
	// A quoted literal, a comment, a line break, or the start of one that doesn't end.
	macroPiece = regexp.MustCompile(`"(?:[^"\\\r\n]|\\[^\r\n])*"|'(?:[^'\\\r\n]|\\[^\r\n])*'|(?s:/\*.*?\*/)|//[^\r\n]*|\\?(?:\r\n|\r|\n)|/\*|["'\\]|\?\?/`)
)

// defineLine returns the directives that define a macro. Macros go into the
// source, not onto the command line, where drivers split and unquote text each
// in their own way. Nothing in text can reach beyond its one line.
func defineLine(name, text string) (string, error) {
	parts := macroName.FindStringSubmatch(name)
	if parts == nil || parts[1] == "defined" {
		return "", fmt.Errorf("%q is not a macro's name", name)
	}
	var err error
	text = macroPiece.ReplaceAllStringFunc(text, func(piece string) string {
		switch {
		case piece == "/*" || piece == `"` || piece == "'" || piece == `\` || piece == "??/":
			err = fmt.Errorf("the text of macro %s has a stray %s", name, piece)
		case piece[0] == '"' || piece[0] == '\'':
			return piece
		}
		return " "
	})
	if strings.ContainsRune(text, 0) {
		err = fmt.Errorf("the text of macro %s has a NUL", name)
	}
	return fmt.Sprintf("#undef %s\n#define %s %s\n", parts[1], name, text), err
}

// literal spells a Go value in OpenCL C.
func literal(value any) (string, error) {
	if h, ok := value.(float16.Float16); ok {
		return "((half)" + floatLiteral(float64(h.Float32()), 32) + ")", nil
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return "1", nil
	case reflect.String:
		return v.String(), nil
	case reflect.Bool:
		if v.Bool() {
			return "1", nil
		}
		return "0", nil
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32:
		// A plain int gets no suffix, so that it can be pasted, as in float##N.
		return intLiteral(v.Int(), ""), nil
	case reflect.Int64:
		return intLiteral(v.Int(), "L"), nil
	case reflect.Uint8, reflect.Uint16: // C has no literals this narrow
		return strconv.FormatUint(v.Uint(), 10), nil
	case reflect.Uint32:
		return strconv.FormatUint(v.Uint(), 10) + "U", nil
	case reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return strconv.FormatUint(v.Uint(), 10) + "UL", nil
	case reflect.Float32, reflect.Float64:
		return floatLiteral(v.Float(), v.Type().Bits()), nil
	}
	return "", errors.New("a " + reflect.TypeOf(value).String() + " can't be a macro; pass a number, a bool or a string")
}

func intLiteral(n int64, suffix string) string {
	switch {
	case n == math.MinInt64 || n == math.MinInt32: // its magnitude would need a wider type
		return fmt.Sprintf("(%d%s-1)", n+1, suffix)
	case n < 0:
		return fmt.Sprintf("(%d%s)", n, suffix)
	}
	return fmt.Sprintf("%d%s", n, suffix)
}

func floatLiteral(f float64, bits int) string {
	text := strconv.FormatFloat(math.Abs(f), 'g', -1, bits)
	switch {
	case math.IsNaN(f), math.IsInf(f, 0):
		text = "INFINITY"
		if math.IsNaN(f) {
			text = "NAN"
		}
		if bits == 64 {
			text = "((double)" + text + ")"
		}
	default:
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if bits == 32 {
			text += "f"
		}
	}
	if math.Signbit(f) {
		return "(-" + text + ")"
	}
	return text
}
