package main

import (
	"errors"
	"flag"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/ocl/program"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// parseFlags adds two habits of compilers to package flag: flags may follow
// operands, and -D and -I may be joined to their values.
func parseFlags(set *flag.FlagSet, args []string) (operands []string, err error) {
	var flags []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			return append(operands, args[i+1:]...), set.Parse(flags)
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case hasJoinedValue(set, arg):
			flags = append(flags, arg[:2], arg[2:])
		default:
			flags = append(flags, arg)
			if takesValue(set.Lookup(strings.TrimLeft(arg, "-"))) && i+1 < len(args) {
				i++
				flags = append(flags, args[i])
			}
		}
	}
	return operands, set.Parse(flags)
}

// hasJoinedValue reports whether arg is like -DNAME or -Idir, for a command that has such a flag.
func hasJoinedValue(set *flag.FlagSet, arg string) bool {
	if len(arg) <= 2 || arg[2] == '=' {
		return false
	}
	name := arg[1:2]
	return (name == "D" || name == "I") && set.Lookup(name) != nil
}

func takesValue(f *flag.Flag) bool {
	if f == nil {
		return false
	}
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return !ok || !b.IsBoolFlag()
}

func jsonFlag(set *flag.FlagSet) *bool { return set.Bool("json", false, "print JSON") }

// listFlag declares a flag that may be repeated, or hold several values between commas.
func listFlag(set *flag.FlagSet, list *[]string, name, usage string) {
	set.Func(name, usage, func(s string) error {
		*list = append(*list, strings.Split(s, ",")...)
		return nil
	})
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w ,.]*\))?$`)

func macroFlag(set *flag.FlagSet, name, usage string) map[string]string {
	defined := map[string]string{}
	set.Func(name, usage, func(s string) error {
		name, value, ok := strings.Cut(s, "=")
		if !macroName.MatchString(name) {
			return errors.New("want NAME or NAME=VALUE")
		}
		if !ok {
			value = "1"
		}
		defined[name] = value
		return nil
	})
	return defined
}

// assumeFlag declares -assume, which fills cfg.Predefined in. Unlike -D, it never reaches a real compiler.
func assumeFlag(set *flag.FlagSet, cfg *sigparse.Config) {
	assumed := macroFlag(set, "assume", "take it that every device's compiler defines `MACRO[=VALUE]`, such as cl_khr_fp64")
	cfg.Predefined = func(name string) (string, bool) {
		value, ok := assumed[name]
		return value, ok
	}
}

// sourceFlags declares -D and -I, which fill the result in.
func sourceFlags(set *flag.FlagSet) *sigparse.Config {
	cfg := &sigparse.Config{Defines: macroFlag(set, "D", "define a macro as `NAME[=VALUE]`; the value is 1 if left out")}
	set.Func("I", "search `DIR` for included files", func(s string) error {
		cfg.IncludeDirs = append(cfg.IncludeDirs, s)
		return nil
	})
	return cfg
}

// buildOptions gives a build what the parser gets from cfg.
func buildOptions(cfg *sigparse.Config) []program.Option {
	var opts []program.Option
	// The order is part of what makes two bundles mergeable.
	for _, name := range slices.Sorted(maps.Keys(cfg.Defines)) {
		opts = append(opts, program.Define(name, cfg.Defines[name]))
	}
	for _, dir := range cfg.IncludeDirs {
		opts = append(opts, program.IncludeDir(dir))
	}
	return opts
}

// single returns the only operand, which the usage line calls what.
func single(operands []string, what string) (string, error) {
	if len(operands) != 1 {
		return "", usagef("want one %s, got %d", what, len(operands))
	}
	return operands[0], nil
}
