package call

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

func (a *Arg) isArray() bool { return a.value == nil }

func (a *Arg) isResult() bool {
	writable := a.isArray() && !a.param.Const && a.param.Space != sig.Constant && a.param.Access != sig.ReadOnly
	return writable && !a.param.Use.ReadOnly && !a.param.Use.Unused
}

// Len returns how many elements an array has.
func (a *Arg) Len() int { return len(a.data) / max(a.element.size, 1) }

// Results returns the arrays that the kernel may write to.
func (c *Call) Results() (results []*Arg) {
	for _, a := range c.Args {
		if a.isResult() {
			results = append(results, a)
		}
	}
	return results
}

// Array returns the array with a name.
func (c *Call) Array(name string) (*Arg, error) {
	i := slices.IndexFunc(c.Args, func(a *Arg) bool { return a.isArray() && a.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("the kernel has no array %s", name)
	}
	return c.Args[i], nil
}

// Shape returns that of an array's numbers, as NumPy has it.
func (a *Arg) Shape() []int { return slices.Concat(a.shape, a.element.shape) }

// Numbers returns a copy of an array's numbers. Those of a struct with several types become float64.
func (a *Arg) Numbers() (array.Array, error) {
	num, same := a.element.onlyNum()
	if !same {
		num = array.Float64
	}
	n := a.element.numbersIn(a.data)
	numbers := array.Array{Num: num, Shape: a.Shape(), Data: array.NewBytes(n * num.Size)}
	if same && len(a.data) == len(numbers.Data) {
		copy(numbers.Data, a.data)
		return numbers, nil
	}
	for i := range n {
		src, from := a.element.number(a.data, i)
		if err := array.Exactly(numbers.At(i), num, src, from); err != nil {
			return numbers, fmt.Errorf("%s: number %d: %w", a.Name, i, err)
		}
	}
	return numbers, nil
}

// Parts returns a copy of an array's numbers in their own types: as one array, or one for each number of a struct with several types.
func (a *Arg) Parts() []array.Array {
	if _, same := a.element.onlyNum(); same {
		numbers, _ := a.Numbers() // none is converted
		return []array.Array{numbers}
	}
	var parts []array.Array
	for _, f := range a.element.fields {
		part := array.Array{Num: f.num, Shape: a.shape, Data: make([]byte, a.Len()*f.num.Size)}
		for i := range a.Len() {
			copy(part.At(i), a.data[i*a.element.size+f.offset:])
		}
		parts = append(parts, part)
	}
	return parts
}

// Encode returns an array as the content of a file with some name.
func (a *Arg) Encode(path string) ([]byte, error) {
	numbers, err := a.Numbers()
	switch {
	case err != nil:
		return nil, err
	case isNPY(path):
		return numbers.NPY()
	}
	picture, err := numbers.PNG()
	if errors.Is(err, array.ErrNoPicture) {
		err = fmt.Errorf("%w; give it one, as in %s=zeros:640x480, or zeros:4x640x480 for single numbers as RGBA", err, a.Name)
	}
	return picture, err
}

// CheckOutput returns an error unless Encode knows the kind of file.
func CheckOutput(path string) error {
	if !isNPY(path) && !strings.HasSuffix(strings.ToLower(path), ".png") {
		return errors.New("the file's name must end in .npy or .png")
	}
	return nil
}

// Texts spells an array's numbers, in order. Of more than limit it gives the first few, and complete is false.
func (a *Arg) Texts(limit int) (texts []string, complete bool) {
	n := a.element.numbersIn(a.data)
	if complete = n <= limit; !complete {
		n = min(limit, 8)
	}
	for i := range n {
		texts = append(texts, array.Text(a.element.number(a.data, i)))
	}
	return texts, complete
}

// Unwritten names the arrays that the kernel doesn't write to.
func (c *Call) Unwritten() (names []string) {
	for _, a := range c.Args {
		if a.isArray() && !a.isResult() {
			names = append(names, a.Name)
		}
	}
	return names
}

// Save copies the results' content, and returns what names those that have changed since, and what puts it back.
func (c *Call) Save() (changed func() []string, restore func()) {
	results := c.Results()
	copies := make([][]byte, len(results))
	for i, a := range results {
		copies[i] = slices.Clone(a.data)
	}
	changed = func() (names []string) {
		for i, a := range results {
			if !bytes.Equal(a.data, copies[i]) {
				names = append(names, a.Name)
			}
		}
		return names
	}
	return changed, func() {
		for i, a := range results {
			copy(a.data, copies[i])
		}
	}
}
