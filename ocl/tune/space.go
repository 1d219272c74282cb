package tune

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/oclrun/oclrun/ocl"
)

// MaxCandidates bounds a search, before Allow is applied.
const MaxCandidates = 1 << 20

// A Space is what Search searches: every variant, with every combination of
// defines and every local size.
type Space struct {
	// Name labels the problem, with its size if that matters, as in "matmul 1024".
	// Results are stored under it, with the sources and the device's identity.
	Name     string
	Variants []Variant
	// Defines holds the values to try for each macro.
	Defines map[string][]int
	// LocalSizes holds the local sizes to try. Without any, Args may give one.
	LocalSizes [][]int
	// Allow, if set, leaves out the candidates for which it returns false.
	Allow func(Candidate) bool

	// Args returns a candidate's arguments, as for Kernel.Run. Wrap outputs in
	// ocl.Out, so that a kernel that skips some of its work can't pass.
	Args func(Candidate) []any
	// Check compares the results with a reference. It is called after a
	// candidate's first launch, while the arguments hold its results.
	Check func() error

	// Build holds options for every build, such as ocl.On.
	Build []ocl.BuildOption
	// Measure says how each candidate is measured.
	Measure Options
	// Budget, if set, ends the search after the candidate during which it runs out.
	Budget time.Duration
	// Progress, if set, gets a progress bar.
	Progress io.Writer
	// Fresh ignores stored results.
	Fresh bool
}

// A Variant is one way of writing the kernel.
type Variant struct {
	Name, Source string
	// Kernel is the kernel's name; "" if the source has only one.
	Kernel string
}

// A Candidate is one point of a Space.
type Candidate struct {
	Variant string         `json:"variant"`
	Defines map[string]int `json:"defines,omitempty"`
	Local   []int          `json:"local,omitempty"`
}

func (c Candidate) String() string {
	s := c.Variant
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		s += fmt.Sprintf(" %s=%d", name, c.Defines[name])
	}
	if c.Local != nil {
		s += fmt.Sprint(" local=", c.Local)
	}
	return s
}

// Options returns the build options for c's defines.
func (c Candidate) Options() []ocl.BuildOption {
	var opts []ocl.BuildOption
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		opts = append(opts, ocl.Define(name, c.Defines[name]))
	}
	return opts
}

func (s *Space) variant(name string) int {
	return slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Name == name })
}

// candidates lists the space. The first candidate comes first, as a baseline;
// the rest are shuffled, so that a budget cuts off a fair sample.
func (s *Space) candidates() ([]Candidate, error) {
	if s.Name == "" || len(s.Variants) == 0 || s.Args == nil || s.Check == nil {
		return nil, errors.New("a Space needs Name, Variants, Args and Check")
	}
	for i, v := range s.Variants {
		if s.variant(v.Name) != i {
			return nil, fmt.Errorf("two variants are called %q", v.Name)
		}
	}
	locals, names := s.LocalSizes, slices.Sorted(maps.Keys(s.Defines))
	if len(locals) == 0 {
		locals = [][]int{nil}
	}
	size := len(s.Variants) * len(locals)
	for _, name := range names {
		size = min(size*len(s.Defines[name]), MaxCandidates+1)
	}
	if size > MaxCandidates {
		return nil, fmt.Errorf("the space has more than %d candidates", MaxCandidates)
	}
	var all []Candidate
	for i := range size {
		c := Candidate{Defines: map[string]int{}}
		c.Variant = pick(s.Variants, &i).Name
		c.Local = slices.Clone(pick(locals, &i))
		for _, name := range names {
			c.Defines[name] = pick(s.Defines[name], &i)
		}
		if s.Allow == nil || s.Allow(c) {
			all = append(all, c)
		}
	}
	if all == nil {
		return nil, errors.New("the space has no candidate: a define has no values, or Allow allows none")
	}
	rest := all[1:]
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	return all, nil
}

// pick reads a candidate's number as digits, one for each list of choices: it
// takes the lowest digit off, and returns the choice that this names.
func pick[T any](choices []T, number *int) T {
	choice := choices[*number%len(choices)]
	*number /= len(choices)
	return choice
}

// Agree returns an error unless got is want, within a tolerance that is
// relative for numbers above 1 and absolute below. A NaN agrees only with a NaN.
func Agree[T ~float32 | ~float64](got, want []T, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("there are %d elements, not %d", len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		finite := w-w == 0
		near := finite && max(g-w, w-g) <= T(tolerance)*max(1, w, -w)
		if !near && cmp.Compare(g, w) != 0 {
			return fmt.Errorf("element %d is %v, not %v", i, g, w)
		}
	}
	return nil
}
