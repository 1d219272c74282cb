package tune

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oclrun/oclrun/internal/option"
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
	// Defines holds the integers to try for each macro.
	Defines map[string][]int
	// Values does the same for macros of any type that ocl.Define takes, as in {"REAL": {"float", "half"}}.
	Values map[string][]any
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

	// Strategy and Seed give the order of the candidates.
	Strategy Strategy
	Seed     uint64
	// MaxTrials, if set, ends the search after that many candidates, be their trials new or stored.
	MaxTrials int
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
	Values  map[string]any `json:"values,omitempty"`
}

func (c Candidate) String() string {
	s := c.Variant
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		s += fmt.Sprintf(" %s=%d", name, c.Defines[name])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		s += " " + name + "=" + textOf(c.Values[name])
	}
	if c.Local != nil {
		s += fmt.Sprint(" local=", c.Local)
	}
	return s
}

// textOf returns a value as the kernel sees it, in quotes unless that is one word.
func textOf(value any) string {
	_, text, _ := strings.Cut(option.Merge([]ocl.BuildOption{ocl.Define("X", value)}).Prelude, "#define X ")
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text, " \t\"") {
		return strconv.Quote(text)
	}
	return text
}

// Options returns the build options for c's defines.
func (c Candidate) Options() []ocl.BuildOption {
	var opts []ocl.BuildOption
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		opts = append(opts, ocl.Define(name, c.Defines[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		opts = append(opts, ocl.Define(name, c.Values[name]))
	}
	return opts
}

func (s *Space) variant(name string) int {
	return slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Name == name })
}

// check returns an error if a field is missing or wrong.
func (s *Space) check() error {
	switch {
	case s.Name == "" || len(s.Variants) == 0 || s.Args == nil || s.Check == nil:
		return errors.New("a Space needs Name, Variants, Args and Check")
	case s.MaxTrials < 0:
		return fmt.Errorf("MaxTrials is %d; use 0 for no limit", s.MaxTrials)
	case s.Strategy > Learning:
		return fmt.Errorf("there is no strategy %d", s.Strategy)
	}
	for i, v := range s.Variants {
		if s.variant(v.Name) != i {
			return fmt.Errorf("two variants are called %q", v.Name)
		}
	}
	for name, values := range s.Values {
		if _, twice := s.Defines[name]; twice {
			return fmt.Errorf("%s is in both Defines and Values", name)
		}
		seen := map[string]bool{}
		for _, v := range values {
			if err := option.Merge([]ocl.BuildOption{ocl.Define(name, v)}).Err; err != nil {
				return err
			}
			text := textOf(v)
			if seen[text] {
				return fmt.Errorf("two Values of %s are both %s to the kernel; drop one", name, text)
			}
			seen[text] = true
		}
	}
	return nil
}

// candidates lists the space. The first candidate comes first, as a baseline;
// the rest are shuffled, so that a budget cuts off a fair sample.
func (s *Space) candidates() ([]Candidate, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	locals, names := s.LocalSizes, slices.Sorted(maps.Keys(s.Defines))
	if len(locals) == 0 {
		locals = [][]int{nil}
	}
	size := len(s.Variants) * len(locals)
	for _, name := range names {
		size = min(size*len(s.Defines[name]), MaxCandidates+1)
	}
	valueNames := slices.Sorted(maps.Keys(s.Values))
	for _, name := range valueNames {
		size = min(size*len(s.Values[name]), MaxCandidates+1)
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
		if len(valueNames) > 0 {
			c.Values = map[string]any{}
		}
		for _, name := range valueNames {
			c.Values[name] = pick(s.Values[name], &i)
		}
		if s.Allow == nil || s.Allow(c) {
			all = append(all, c)
		}
	}
	if all == nil {
		return nil, errors.New("the space has no candidate: a define has no values, or Allow allows none")
	}
	rest := all[1:]
	rand.New(rand.NewPCG(1, 1+s.Seed)).Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	return all, nil
}

// pick reads a candidate's number as digits, one for each list of choices: it
// takes the lowest digit off, and returns the choice that this names.
func pick[T any](choices []T, number *int) T {
	choice := choices[*number%len(choices)]
	*number /= len(choices)
	return choice
}
