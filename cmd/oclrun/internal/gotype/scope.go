package gotype

import (
	"go/token"
	"go/types"
	"strconv"
)

// A Scope holds the names that are in use. The zero value is an empty one.
type Scope struct {
	outer *Scope
	// last has each name in use, with the highest number that Take has tried on it; 1 stands for none.
	last map[string]int
}

// Inner returns a scope whose names hide none of s's, and don't become part of s.
func (s *Scope) Inner() *Scope { return &Scope{outer: s} }

// Has reports whether name is in use.
func (s *Scope) Has(name string) bool { return s.lastNumber(name) > 0 }

func (s *Scope) lastNumber(name string) int {
	if s == nil {
		return 0
	}
	return max(s.last[name], s.outer.lastNumber(name))
}

// Reserve marks name as used.
func (s *Scope) Reserve(name string) { s.record(name, 1) }

func (s *Scope) record(name string, number int) {
	if s.last == nil {
		s.last = map[string]int{}
	}
	s.last[name] = max(s.last[name], number)
}

// Take returns name, with a number added if it is in use or is one of Go's own, and marks it as used.
func (s *Scope) Take(name string) string {
	// No name is ever given up, so the search goes on where the last one ended.
	free, number := name, max(1, s.lastNumber(name))
	for s.Has(free) || token.IsKeyword(free) || types.Universe.Lookup(free) != nil {
		number++
		free = name + "_" + strconv.Itoa(number)
	}
	s.record(name, number)
	s.Reserve(free)
	return free
}
