package sig

import (
	"sync"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// A Set is a program's kernels. A kernel's body is analysed when the kernel is first asked for, so a
// program that runs one kernel of hundreds pays for one. It is safe for concurrent use.
type Set struct {
	heads  []Head
	byName map[string]int

	mu      sync.Mutex
	kernels []Kernel         // each one's Usage and Uses are guarded by mu until it is analysed
	records []*access.Kernel // likewise
	pending []bool           // guarded by mu: the kernels that aren't analysed yet
	left    int              // guarded by mu: how many those are
	analyse Analyser         // guarded by mu; nil once none is left, which frees the source's tree
}

// A Head is what is known of a kernel without any analysis.
type Head struct {
	Name          string
	WorkGroupSize [3]int
}

// An Analyser fills in the Usage of the set's ith kernel, and the Use of each parameter. It returns the record of
// the kernel's accesses, or nil if it has none.
type Analyser func(i int, k *Kernel) *access.Kernel

// NewSet takes kernels over. If analyse is nil they are complete. Otherwise it is called at most once for
// each, and never concurrently.
func NewSet(kernels []Kernel, analyse Analyser) *Set {
	s := &Set{heads: make([]Head, len(kernels)), byName: make(map[string]int, len(kernels)), kernels: kernels, pending: make([]bool, len(kernels))}
	s.records = make([]*access.Kernel, len(kernels))
	for i := len(kernels) - 1; i >= 0; i-- { // of two with one name, the first counts
		s.heads[i] = Head{kernels[i].Name, kernels[i].WorkGroupSize}
		s.byName[kernels[i].Name] = i
		s.pending[i] = analyse != nil
	}
	if analyse != nil && len(kernels) > 0 {
		s.analyse, s.left = analyse, len(kernels)
	}
	return s
}

// NewRecordedSet takes over kernels that are complete, and their records. records is empty, or has an entry for
// each kernel, which may be nil.
func NewRecordedSet(kernels []Kernel, records []*access.Kernel) *Set {
	s := NewSet(kernels, nil)
	copy(s.records, records)
	return s
}

// Heads lists the kernels in order, and analyses none. The result is read-only.
func (s *Set) Heads() []Head { return s.heads }

// Kernel returns the kernel of the given name, analysed, or nil if there is none. It is read-only.
func (s *Set) Kernel(name string) *Kernel {
	i, ok := s.byName[name]
	if !ok {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.complete(i)
	return &s.kernels[i]
}

// Record returns the record of a kernel's accesses, or nil if it has none. It is read-only.
func (s *Set) Record(name string) *access.Kernel {
	if s.Kernel(name) == nil {
		return nil
	}
	return s.records[s.byName[name]]
}

// All returns every kernel, analysed. They are read-only.
func (s *Set) All() []Kernel {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; s.left > 0; i++ {
		s.complete(i)
	}
	return s.kernels
}

// Records returns the record of each kernel of All, or nil where it has none. They are read-only.
func (s *Set) Records() []*access.Kernel {
	s.All()
	return s.records
}

// Pending returns how many kernels haven't been analysed.
func (s *Set) Pending() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.left
}

func (s *Set) complete(i int) {
	if !s.pending[i] {
		return
	}
	s.records[i] = s.analyse(i, &s.kernels[i])
	s.pending[i] = false
	s.left--
	if s.left == 0 {
		s.analyse = nil
	}
}
