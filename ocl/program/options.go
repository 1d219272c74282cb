package program

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/device"
)

// An Option says how, or for which device, a program is built.
type Option option.Option

func newOption(s option.Set) Option { return Option(option.New(s)) }

// On builds for dev instead of the default device.
func On(dev *device.Device) Option {
	return newOption(option.Set{Device: (*rt.Handle)(dev), HasDevice: true})
}

// Define defines a macro, which may be function-like, as in "SQR(x)". A Go
// number becomes an exact literal of its own type, a bool 1 or 0, and nil 1. A
// string is the macro's text, whatever it holds.
func Define(name string, value any) Option {
	text, err := literal(value)
	if err != nil {
		return newOption(option.Set{Err: fmt.Errorf("Define(%q): %w", name, err)})
	}
	line, err := defineLine(name, text)
	return newOption(option.Set{Prelude: line, Err: err})
}

// IncludeDir adds a folder to search for included files. With BuildFS a
// relative one lies in that file system.
func IncludeDir(dir string) Option { return newOption(option.Set{IncludeDirs: []string{dir}}) }

// Link joins libraries to the program. Their types, prototypes and macros are
// declared ahead of its source. Without On, it is built for their device.
func Link(libs ...*Library) Option {
	var s option.Set
	for _, l := range libs {
		s.Libraries = append(s.Libraries, (*rt.ProgramHandle)(l))
	}
	return newOption(s)
}

// Flags adds compiler flags; one string may hold several. -D and -I count as
// Define and IncludeDir do, and -U undefines a macro.
func Flags(flags ...string) Option {
	var s option.Set
	var words []string
	for _, f := range flags {
		if n := len(words); n > 0 && takesOperand(words[n-1]) {
			words[n-1] += f
		} else {
			words = append(words, splitFlags(f)...)
		}
	}
	for _, w := range words {
		s.Err = errors.Join(s.Err, addFlag(&s, w))
	}
	return newOption(s)
}

func takesOperand(w string) bool { return w == "-D" || w == "-I" || w == "-U" }

var (
	flagWord   = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	plainFlag  = regexp.MustCompile(`^-[\w=.,+:-]+$`)
	readsFiles = regexp.MustCompile(`^--?(include|imacros|isystem|iquote|idirafter|define-macro|undefine-macro|Wp,)`)
)

// splitFlags cuts text into flags. A word that starts no flag belongs to the
// one before, as in "-I my kernels" or "-DSUM=a + b".
func splitFlags(text string) (flags []string) {
	start := 0
	for _, at := range flagWord.FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		if len(flags) == 0 || startsFlag(word) && !takesOperand(flags[len(flags)-1]) {
			flags, start = append(flags, ""), at[0]
		}
		flags[len(flags)-1] = text[start:at[1]]
	}
	return flags
}

// startsFlag tells a flag from a minus sign and from a negative number.
func startsFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9')
}

// unquote takes off a pair of single or double quotes.
func unquote(s string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(s) > 1 && strings.HasPrefix(s, quote) && strings.HasSuffix(s, quote) {
			return s[1 : len(s)-1]
		}
	}
	return s
}

func addFlag(s *option.Set, flag string) error {
	operand := strings.TrimSpace(flag[min(2, len(flag)):])
	switch kind := flag[:min(2, len(flag))]; {
	case takesOperand(kind) && operand == "":
		return fmt.Errorf("the flag %s needs a value", kind)
	case kind == "-I":
		s.IncludeDirs = append(s.IncludeDirs, unquote(operand))
	case kind == "-D":
		name, text, ok := strings.Cut(operand, "=")
		if !ok {
			text = "1"
		}
		line, err := defineLine(name, text)
		s.Prelude += line
		return err
	case kind == "-U" && identifier.MatchString(operand):
		s.Prelude += "#undef " + operand + "\n"
	case readsFiles.MatchString(flag):
		return fmt.Errorf("the flag %q would change the source behind the parser's back; use #include, -I or -D", flag)
	case kind != "-U" && plainFlag.MatchString(flag):
		s.Flags = append(s.Flags, flag)
	default:
		return fmt.Errorf("%q is not a compiler flag", flag)
	}
	return nil
}
