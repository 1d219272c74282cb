// Command oclrun lists OpenCL devices, and runs, reads, checks, builds and wraps kernels.
//
//	go install github.com/oclrun/oclrun/cmd/oclrun@latest
//	oclrun help
//
// It exits with 0 on success, 1 after a failure or findings, and 2 for a wrong command line.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// A command is one of oclrun's verbs.
type command struct {
	name, operands, summary string
	details, examples       string
	// setup declares the flags, and returns what runs once they are parsed.
	setup func(*flag.FlagSet) action
}

type action func(out io.Writer, operands []string) error

var commands = []*command{
	devicesCommand, doctorCommand, runCommand, benchCommand, explainCommand, sigCommand, checkCommand, genCommand, buildCommand, inspectCommand, cacheCommand,
}

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// errReported ends a command whose output already says what is wrong.
var errReported = errors.New("reported")

func main() {
	args := os.Args[1:]
	if len(args) == 0 {
		overview(os.Stderr)
		os.Exit(2)
	}
	// A buffer keeps its first error, so one test at the end notices a full disk.
	out := bufio.NewWriter(os.Stdout)
	err := dispatch(out, args[0], args[1:])
	err = cmp.Or(out.Flush(), err)
	if err == nil {
		return
	}
	if _, ok := errors.AsType[usageError](err); ok {
		topic := ""
		if lookup(args[0]) != nil {
			topic = " " + args[0]
		}
		fmt.Fprintf(os.Stderr, "oclrun%s: %v\nRun 'oclrun help%[1]s' for usage.\n", topic, err)
		os.Exit(2)
	}
	report(err)
	os.Exit(1)
}

func lookup(name string) *command {
	if i := slices.IndexFunc(commands, func(c *command) bool { return c.name == name }); i >= 0 {
		return commands[i]
	}
	return nil
}

func dispatch(out io.Writer, name string, args []string) error {
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, name) {
		if len(args) == 0 {
			overview(out)
			return nil
		}
		name, args = args[0], []string{"-h"}
	}
	if name == workerCommand && len(args) == 1 {
		return work(os.Stdin, args[0])
	}
	c := lookup(name)
	if c == nil {
		return usagef("unknown command %q", name)
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	run := c.setup(flags)
	operands, err := parseFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		c.help(out, flags)
		return nil
	case err != nil:
		return usageError(err.Error())
	case c.operands == "" && len(operands) > 0:
		return usagef("unexpected argument %q", operands[0])
	}
	return run(out, operands)
}

func overview(out io.Writer) {
	fmt.Fprint(out, "oclrun lists OpenCL devices, and runs, reads, checks, builds and wraps kernels.\n\nUsage: oclrun COMMAND [flags] [files]\n\n")
	for _, c := range commands {
		fmt.Fprintf(out, "  %-9s%s\n", c.name, c.summary)
	}
	fmt.Fprint(out, "\n'oclrun help COMMAND' gives its flags and examples. Flags may stand before or after files.\n"+
		"The exit status is 0 on success, 1 after a failure or findings, and 2 for a wrong command line.\n")
}

func (c *command) help(out io.Writer, flags *flag.FlagSet) {
	fmt.Fprintf(out, "Usage: %s\n\n%s\n\nFlags:\n", strings.TrimSpace("oclrun "+c.name+" [flags] "+c.operands), c.details)
	flags.SetOutput(out)
	flags.PrintDefaults()
	fmt.Fprintf(out, "\nExamples:\n  %s\n", strings.ReplaceAll(c.examples, "\n", "\n  "))
}
