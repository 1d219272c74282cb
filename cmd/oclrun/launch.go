package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/call"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

const valuesHelp = "A VALUE is a number, a list such as 1,2,3, a .npy, .png or .jpg file, or zeros, ramp or random, with an\n" +
	"optional length as in random:1024 or zeros:640x480. An array without a length gets the one that the kernel needs."

// A launch is one kernel of a file on one device, with what the command line says of its arguments.
type launch struct {
	File, Kernel, Device string
	Defines              map[string]string
	IncludeDirs          []string
	Flags                string
	Checked              bool
	call.Request
}

// commonFlags declares the flags that take one value in every command that launches.
func (l *launch) commonFlags(set *flag.FlagSet) {
	sizeFlag(set, &l.Global, "global", "launch `SIZE` work-items, such as 640x480, where that can't be worked out")
	set.StringVar(&l.Flags, "flags", "", "give the device's compiler these `FLAGS`")
	set.Uint64Var(&l.Seed, "seed", 0, "make random numbers from `SEED`")
}

func sizeFlag(set *flag.FlagSet, size *[]int, name, usage string) {
	set.Func(name, usage, func(s string) (err error) {
		*size, err = call.ParseSize(s)
		return err
	})
}

// launchFlags declares the flags of run and explain. The function that it returns completes the launch from the operands.
func launchFlags(set *flag.FlagSet) func(operands []string) (*launch, error) {
	l, cfg := &launch{}, sourceFlags(set)
	l.commonFlags(set)
	set.StringVar(&l.Kernel, "kernel", "", "take the kernel `NAME`, if the file has several")
	set.StringVar(&l.Device, "device", "", "take the device that `SELECTOR` matches: gpu, cpu, an index or part of a name")
	sizeFlag(set, &l.Local, "local", "use work-groups of `SIZE`, such as 16x16")
	set.BoolVar(&l.Checked, "check", false, "run in checked mode, which finds accesses outside the arrays")
	return func(operands []string) (*launch, error) {
		l.Defines, l.IncludeDirs = cfg.Defines, cfg.IncludeDirs
		return l, l.takeOperands(operands)
	}
}

var assignment = regexp.MustCompile(`(?s)^([A-Za-z_]\w*)=(.*)$`)

// takeOperands takes the file and each NAME=VALUE.
func (l *launch) takeOperands(operands []string) (err error) {
	var files []string
	l.Values = map[string]string{}
	for _, operand := range operands {
		parts := assignment.FindStringSubmatch(operand)
		if parts == nil {
			files = append(files, operand)
			continue
		}
		if _, twice := l.Values[parts[1]]; twice {
			return usagef("%s is given twice", parts[1])
		}
		l.Values[parts[1]] = parts[2]
	}
	l.File, err = single(files, "FILE")
	return err
}

func (l *launch) source() *sigparse.Config {
	return &sigparse.Config{Defines: l.Defines, IncludeDirs: l.IncludeDirs}
}

// checkOutput refuses a file that the launch reads.
func (l *launch) checkOutput(path string) error {
	var inputs []string
	for _, value := range l.Values {
		inputs = append(inputs, value)
	}
	return cmp.Or(checkNotSource(path, l.File, *l.source()), checkNotInput(path, inputs))
}

// buildProgram returns the program and its device, which stay open until the process ends.
func (l *launch) buildProgram() (*ocl.Program, *device.Device, error) {
	var options []device.Option
	if l.Checked {
		options = append(options, device.Checked())
	}
	dev, err := device.Open(l.Device, options...)
	if err != nil {
		return nil, nil, err
	}
	p, err := ocl.BuildFile(l.File, append(buildOptions(l.source()), ocl.Flags(l.Flags), ocl.On(dev))...)
	return p, dev, err
}

func (l *launch) build() (*ocl.Kernel, *device.Device, error) {
	p, dev, err := l.buildProgram()
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, k := range p.Signatures() {
		names = append(names, k.Name)
	}
	if l.Kernel == "" && len(names) == 1 {
		l.Kernel = names[0]
	}
	switch list := strings.Join(names, " "); {
	case l.Kernel == "":
		return nil, nil, fmt.Errorf("%s has the kernels [%s]; choose one with -kernel", l.File, list)
	case !slices.Contains(names, l.Kernel):
		return nil, nil, fmt.Errorf("%s has no kernel %s with these defines; it has [%s]", l.File, l.Kernel, list)
	}
	k, err := p.Kernel(l.Kernel)
	return k, dev, err
}

// prepare builds the kernel and makes its arguments.
func (l *launch) prepare() (*call.Call, error) {
	k, dev, err := l.build()
	if err != nil {
		return nil, err
	}
	c, err := call.New(k, dev.Info(), l.Request)
	if err != nil {
		return nil, inShellTerms(err)
	}
	for _, note := range c.Notes() {
		fmt.Fprintln(os.Stderr, "oclrun: note:", note)
	}
	return c, nil
}

var goTerm = regexp.MustCompile(`, or ocl\.LocalSize\(\) if any will do|ocl\.(GlobalSize|LocalSize)(\([^)]*\))?|, or ocl\.(Unchecked|Over)\([^)]*\)[^,;]*|, got (plan|pixels)\.\w+`)

// A shellError is one of the library's, with flags in place of its options.
type shellError struct{ error }

func (e shellError) Unwrap() error { return e.error }

func (e shellError) Error() string { return withFlags(e.error.Error()) }

// withFlags returns one of the library's texts with flags in place of its options.
func withFlags(text string) string {
	text = strings.NewReplacer(" an ocl.", " a ocl.", "float16.Float16", "half").Replace(text)
	return goTerm.ReplaceAllStringFunc(text, func(term string) string {
		return map[string]string{"GlobalSize": "-global", "LocalSize": "-local"}[goTerm.FindStringSubmatch(term)[1]]
	})
}

func inShellTerms(err error) error {
	if err == nil {
		return nil
	}
	return shellError{err}
}

// sizeText spells a size as the flags take it.
func sizeText(size []int) string {
	parts := make([]string, len(size))
	for i, n := range size {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, "x")
}
