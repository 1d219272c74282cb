package symbolic

import (
	"sync"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// A memory is what a run works in. Every parse records every kernel, so it goes from one run to the next.
type memory struct {
	graph
	accesses []recorded
	observed []access.Ref // what has flowed into data
	tested   []*scope     // of branches and loops, whose conditions may decide among data
	choices  []choice
	planted  map[scopedAccess]bool
	refs     []access.Ref  // for each node, its copy in the record, or 0
	copies   []access.Node // the record's nodes

	scopes  arena[scope]
	values  arena[value]
	spare   [][]value // the variables of states that have ended
	results []value   // a stack, from which each call takes its frame's
}

var memories = sync.Pool{New: func() any { return &memory{planted: map[scopedAccess]bool{}} }}

// A memory that has held more than this isn't used again, since emptying it would cost each later kernel.
const (
	maxKeptNodes    = 1 << 13
	maxKeptAccesses = 1 << 10
)

func takeMemory() *memory {
	m := memories.Get().(*memory)
	m.reset()
	m.accesses, m.observed, m.tested, m.choices = m.accesses[:0], m.observed[:0], m.tested[:0], m.choices[:0]
	m.scopes, m.values, m.spare, m.results = m.scopes[:0], m.values[:0], m.spare[:0], m.results[:0]
	clear(m.planted)
	return m
}

func (m *memory) release() {
	if len(m.nodes) <= maxKeptNodes && len(m.planted) <= maxKeptAccesses {
		memories.Put(m)
	}
}

// An arena hands out pieces of one slice, and begins a longer one when that is used up.
type arena[T any] []T

// take returns n elements, which may hold anything.
func (a *arena[T]) take(n int) []T {
	if len(*a)+n > cap(*a) {
		*a = make([]T, 0, max(n, min(2*cap(*a), 1<<14), 64))
	}
	start := len(*a)
	*a = (*a)[:start+n]
	return (*a)[start : start+n : start+n]
}

func (m *memory) newScope(s scope) *scope {
	place := &m.scopes.take(1)[0]
	*place = s
	return place
}

// newVars returns room for n variables, which may hold anything.
func (m *memory) newVars(n int) []value {
	if last := len(m.spare) - 1; last >= 0 {
		vars := m.spare[last]
		m.spare = m.spare[:last]
		if cap(vars) >= n {
			return vars[:n]
		}
	}
	return m.values.take(n)
}

// recycle takes the memory of a state that nothing reads any more.
func (m *memory) recycle(s state) {
	if cap(s.vars) > 0 {
		m.spare = append(m.spare, s.vars)
	}
}
