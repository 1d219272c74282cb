// Package call makes a kernel's arguments from a command line's NAME=VALUE, and works out the lengths that are left out.
package call

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

// A Request is what the command line says of a launch.
type Request struct {
	// Values holds the texts that are given, by their parameters' names.
	Values        map[string]string
	Global, Local []int
	Seed          uint64
	// Random has random numbers, and not zeros, fill the arrays that aren't given.
	Random bool
	// AtLeast holds counts of numbers, below which the lengths that are worked out don't go.
	AtLeast map[string]int
}

// A Call is a kernel with all its arguments.
type Call struct {
	Request
	Kernel *ocl.Kernel
	Args   []*Arg
	// inferred is the global size for which lengths were worked out.
	inferred []int
	// cutToFit says that Global is the largest size that stays in the given arrays.
	cutToFit bool
	device   device.Info
}

// An Arg is one argument.
type Arg struct {
	Name  string
	param *sig.Param
	given bool
	// value is what is passed for anything but an array.
	value any

	element element
	data    []byte
	shape   []int // of the elements
	// pattern is set until an array is filled, and open while its length is still to be worked out.
	pattern string
	open    bool
}

// New returns the call of k that r asks for.
func New(k *ocl.Kernel, dev device.Info, r Request) (*Call, error) {
	c, signature := &Call{Request: r, Kernel: k, device: dev}, (*exec.Handle)(k).Signature()
	var names, missing []string
	for i := range signature.Params {
		p := &signature.Params[i]
		a := &Arg{Name: cmp.Or(p.Name, "arg"+strconv.Itoa(i+1)), param: p}
		_, a.given = r.Values[a.Name]
		c.Args, names = append(c.Args, a), append(names, a.Name)
		if kind := p.Type.Kind; !a.given && kind != sig.Pointer && kind != sig.Image && kind != sig.Sampler {
			missing = append(missing, fmt.Sprintf("%s (%v)", a.Name, p))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no parameter %s; it has %s", signature.Name, name, strings.Join(names, ", "))
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("%s needs NAME=VALUE for %s", signature.Name, strings.Join(missing, ", "))
	}
	for _, step := range []func() error{c.each(c.read), c.each(c.shapeImage), c.settleLengths, c.each(c.fill)} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	c.settleGlobal()
	return c, nil
}

// each returns the step that does f for every argument.
func (c *Call) each(f func(*Arg) error) func() error {
	return func() error {
		for _, a := range c.Args {
			if err := f(a); err != nil {
				return fmt.Errorf("%s (%v): %w", a.Name, a.param, err)
			}
		}
		return nil
	}
}

// read takes what the command line says of a.
func (c *Call) read(a *Arg) (err error) {
	text, t := c.Values[a.Name], a.param.Type
	if !a.given && c.Random {
		text = random
	} else if !a.given {
		text = zeros
	}
	switch {
	case t.Kind == sig.Image:
		return c.readImage(a, text)
	case t.Kind == sig.Sampler:
		a.value, err = parseSampler(c.Values[a.Name])
		return err
	case t.Kind != sig.Pointer:
		return c.readValue(a, text)
	case a.param.Space == sig.Local:
		return a.readLocal(text)
	case text == "null":
		a.value = ocl.Null()
		return nil
	}
	if a.element, err = elementOf(t.Elem); err != nil {
		return err
	}
	if a.pattern, a.shape, err = patternOf(text); err != nil || a.pattern != "" {
		if a.open = a.shape == nil; err == nil && !a.open {
			err = c.allocate(a, a.shape)
		}
		return err
	}
	return c.readNumbers(a, text)
}

// readNumbers gives a the elements of a list or a file.
func (c *Call) readNumbers(a *Arg, text string) (err error) {
	if !IsFile(text) {
		a.data, err = a.element.parse(text)
		a.shape = []int{a.Len()}
		return err
	}
	numbers, err := ReadFile(text, c.device.GlobalMemory)
	if err != nil {
		return err
	}
	if !isNPY(text) && len(numbers.Shape) == 3 && len(a.element.fields) == 1 && a.element.fields[0].num != numbers.Num {
		return fmt.Errorf("%s has 4 numbers a pixel; give a gray picture, or declare a vector of four", text)
	}
	if a.data, err = a.element.pack(numbers); err != nil {
		return fmt.Errorf("%s: %w", text, err)
	}
	a.shape = numbers.Shape
	if n := len(a.shape); a.element.shape != nil && n > 1 && a.shape[n-1] == len(a.element.fields) {
		a.shape = a.shape[:n-1]
	} else if a.element.shape != nil || n == 0 {
		a.shape = []int{a.Len()}
	}
	return nil
}

func (c *Call) readValue(a *Arg, text string) (err error) {
	if a.element, err = elementOf(a.param.Type); err != nil {
		return err
	}
	if err := c.readNumbers(a, cmp.Or(map[string]string{"true": "1", "false": "0"}[text], text)); err != nil {
		return err
	}
	if a.Len() != 1 {
		return fmt.Errorf("it has %d numbers, and should have %d", a.element.numbersIn(a.data), len(a.element.fields))
	}
	a.value = valueOf(a.param.Type, a.data).Interface()
	return nil
}

func (a *Arg) readLocal(text string) error {
	n, err := strconv.Atoi(text)
	if a.given && err != nil {
		return errors.New("local memory takes one number of elements; leave it out to have that worked out")
	}
	if a.open = !a.given; a.open {
		n = 1
	}
	a.value = ocl.LocalMem(n)
	return nil
}

// allocate gives a zeros in a shape.
func (c *Call) allocate(a *Arg, shape []int) error {
	n, ok := array.Count(shape, int(c.device.GlobalMemory)/a.element.size)
	if !ok {
		return fmt.Errorf("%v elements of %d bytes are more than the memory of %s, %d bytes", shape, a.element.size, c.device.Name, c.device.GlobalMemory)
	}
	a.shape, a.data, a.open = shape, array.NewBytes(n*a.element.size), false
	return nil
}

func (c *Call) fill(a *Arg) error {
	if a.pattern == "" {
		return nil
	}
	return a.element.fill(a.data, a.pattern, c.Seed, a.Name)
}

// Arguments returns what Kernel.Run takes. The arrays are the call's own, and get the results.
func (c *Call) Arguments() (args []any) {
	for _, a := range c.Args {
		switch {
		case a.value != nil:
			args = append(args, a.value)
		case a.param.Type.Kind == sig.Image:
			args = append(args, a.pixels())
		default:
			args = append(args, plan.HostBytes{Data: a.data, Count: a.Len()})
		}
	}
	if c.Global != nil {
		args = append(args, ocl.GlobalSize(c.Global...))
	}
	if c.Local != nil {
		args = append(args, ocl.LocalSize(c.Local...))
	}
	return args
}

// Plan returns the plan that Run follows.
func (c *Call) Plan() (*plan.Plan, error) { return (*exec.Handle)(c.Kernel).Plan(c.Arguments()) }
