package program

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/driver"
)

// A dialect is what a compiler's options do to the language, whether Flags or the driver's environment gives them.
type dialect struct {
	injected map[string]bool // the macros that they define
	unknown  string          // what of it the parser doesn't know, or ""
}

var (
	definesMacro  = regexp.MustCompile(`\s-D\s*["']?([A-Za-z_]\w*)`)
	selectsCPP    = regexp.MustCompile(`(?i)\s-((cl-)?std=(cl)?c\+\+|x\s*(c\+\+|clcpp))`)
	injectsFile   = regexp.MustCompile(`\s--?(include|imacros)`)
	changesLayout = regexp.MustCompile(`\s(-fpack-struct|-fshort-enums|-funsigned-char|-fno-signed-char|-mms-bitfields)`)
)

func (t *target) dialect() (dialect, error) {
	var d dialect
	options := " " + strings.Join(t.Flags, " ")
	for _, name := range driver.OptionVariables(&t.dev.Info) {
		options += " " + config.Variable(name)
	}
	if flag := changesLayout.FindStringSubmatch(options); flag != nil {
		return d, fmt.Errorf("the flag %s would change types behind the parser's back; use attributes in the source", flag[1])
	}
	d.injected = map[string]bool{}
	for _, match := range definesMacro.FindAllStringSubmatch(options, -1) {
		d.injected[match[1]] = true
	}
	switch {
	case selectsCPP.MatchString(options):
		d.unknown = "C++ for OpenCL"
	case injectsFile.MatchString(options):
		d.unknown = "a file that the driver's environment includes"
	}
	return d, nil
}

// foreign returns cpp.Result.Foreign for a source that has asked about some macros.
func (d dialect) foreign(asked *lookup) string {
	for _, name := range asked.names {
		// The compiler tells no more of a function-like macro than its name.
		if d.injected[name] && asked.defined[name] == name {
			return cmp.Or(d.unknown, "the macro "+name+" of the driver's environment")
		}
	}
	return d.unknown
}

// environmentOptions is the value of each variable from which a driver takes build options.
type environmentOptions []struct{ name, value string }

func currentOptions(info *driver.Info) environmentOptions {
	names := driver.OptionVariables(info)
	options := make(environmentOptions, len(names))
	for i, name := range names {
		options[i].name, options[i].value = name, config.Variable(name)
	}
	return options
}

func (options environmentOptions) changed() bool {
	for _, o := range options {
		if config.Variable(o.name) != o.value {
			return true
		}
	}
	return false
}
