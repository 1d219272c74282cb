package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/call"
	"github.com/oclrun/oclrun/internal/learn"
	"github.com/oclrun/oclrun/ocl/sigparse"
	"github.com/oclrun/oclrun/ocl/tune"
)

// An axis is one thing that candidates differ in.
type axis struct {
	name   string
	values []string
	// set gives a launch the ith value.
	set func(l *launch, i int)
}

// A space is some contests. The candidates of a contest must agree, and are all combinations of the axes' values.
type space struct {
	// outer tells the contests apart, and inner the candidates of each.
	outer, inner         []axis
	contests, candidates int
	// swept holds the numbers that have lists. They go in step, and the first names their axis.
	swept   []string
	kernels []sigparse.Kernel
}

func (b *benchJob) space() (*space, error) {
	s := &space{}
	b.Defines, b.IncludeDirs = map[string]string{}, b.cfg.IncludeDirs
	if b.devices != nil {
		s.inner = append(s.inner, axis{"device", b.devices, func(l *launch, i int) { l.Device = b.devices[i] }})
	}
	var defines []axis
	for _, name := range slices.Sorted(maps.Keys(b.cfg.Defines)) {
		values := splitOutsideBrackets(b.cfg.Defines[name])
		b.Defines[name] = values[0]
		defines = append(defines, axis{name, values, func(l *launch, i int) { l.Defines[name] = values[i] }})
	}
	s.inner = append(s.inner, defines...)
	if b.locals != nil {
		var texts []string
		for _, size := range b.locals {
			texts = append(texts, sizeText(size))
		}
		s.inner = append(s.inner, axis{"local", texts, func(l *launch, i int) { l.Local = b.locals[i] }})
	}
	if err := b.addKernels(s, defines); err != nil {
		return nil, err
	}
	if err := b.addSweep(s); err != nil {
		return nil, err
	}
	if s.contests, s.candidates = sizeOf(s.outer), sizeOf(s.inner); s.contests*s.candidates > tune.MaxCandidates {
		return nil, usagef("the lists make more than %d candidates", tune.MaxCandidates)
	}
	return s, nil
}

// addKernels lets the kernels that are named compete, or else gives each a contest of its own.
func (b *benchJob) addKernels(s *space, defines []axis) error {
	all, err := b.readKernels(defines)
	if err != nil {
		return err
	}
	var names []string
	for _, k := range all {
		if !slices.Contains(names, k.Name) {
			names = append(names, k.Name)
		}
	}
	if s.kernels = b.chosen(all); !b.hasKernels(all) {
		return fmt.Errorf("%s has the kernels [%s]; choose among them with -kernel", b.File, strings.Join(names, " "))
	}
	axes := &s.outer
	if b.kernels != nil {
		axes, names = &s.inner, b.kernels
	}
	*axes = slices.Insert(*axes, 0, axis{"kernel", names, func(l *launch, i int) { l.Kernel = names[i] }})
	return nil
}

// addSweep gives a contest to each value of the numbers that have lists. Those go in step.
func (b *benchJob) addSweep(s *space) error {
	lists := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(b.Values)) {
		param := firstParam(s.kernels, name)
		if param == nil {
			return fmt.Errorf("no kernel has a parameter %s; 'oclrun sig' lists them", name)
		}
		kind, values := param.Type.Kind, strings.Split(b.Values[name], ",")
		if len(values) == 1 || kind != sigparse.Int && kind != sigparse.Uint && kind != sigparse.Float || call.IsFile(b.Values[name]) {
			continue
		}
		lists[name], s.swept = values, append(s.swept, name)
		if first := s.swept[0]; len(values) != len(lists[first]) {
			return usagef("%s and %s are swept in step, so give them equally many values", first, name)
		}
	}
	if s.swept != nil {
		s.outer = append(s.outer, axis{s.swept[0], lists[s.swept[0]], func(l *launch, i int) {
			for name, values := range lists {
				l.Values[name] = values[i]
			}
		}})
	}
	return nil
}

func (s *space) kernel(name string) sigparse.Kernel {
	return s.kernels[slices.IndexFunc(s.kernels, func(k sigparse.Kernel) bool { return k.Name == name })]
}

// splitOutsideBrackets cuts a list at its commas, but not at those of "max(a,b)".
func splitOutsideBrackets(list string) (values []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case c == '(' || c == '{' || c == '[':
			depth++
		case c == ')' || c == '}' || c == ']':
			depth--
		case c == ',' && depth == 0:
			values, start = append(values, list[start:i]), i+1
		}
	}
	return append(values, list[start:])
}

// sizeOf returns how many combinations there are, or some number above the limit.
func sizeOf(axes []axis) int {
	n := 1
	for _, a := range axes {
		n = min(n*len(a.values), tune.MaxCandidates+1)
	}
	return n
}

// choices returns each axis's place in the nth combination. The last axis runs fastest.
func choices(axes []axis, n int) []int {
	places := make([]int, len(axes))
	for i, a := range slices.Backward(axes) {
		places[i], n = n%len(a.values), n/len(a.values)
	}
	return places
}

// candidate returns a launch like base, and the words for what sets it apart.
func (s *space) candidate(base launch, contest, n int) (l launch, words []string) {
	l = base
	l.Defines, l.Values = maps.Clone(l.Defines), maps.Clone(l.Values)
	places := append(choices(s.outer, contest), choices(s.inner, n)...)
	for i, a := range slices.Concat(s.outer, s.inner) {
		if a.set(&l, places[i]); len(a.values) > 1 && a.name != "kernel" {
			words = append(words, a.name+"="+a.values[places[i]])
		}
		if i == len(s.outer)-1 && s.swept != nil {
			for _, name := range s.swept[1:] {
				words = append(words, name+"="+l.Values[name])
			}
		}
	}
	return l, slices.Insert(words, 0, l.Kernel)
}

// points returns the coordinates of a contest's candidates, for package learn.
func (s *space) points() [][]float64 {
	points := make([][]float64, s.candidates)
	for n := range points {
		for i, place := range choices(s.inner, n) {
			if len(s.inner[i].values) == 1 {
				continue
			}
			coordinate := float64(place)
			if value, err := strconv.Atoi(s.inner[i].values[place]); err == nil {
				coordinate = learn.Scaled(value)
			}
			points[n] = append(points[n], coordinate)
		}
	}
	return points
}
