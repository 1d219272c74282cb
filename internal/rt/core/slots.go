package core

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Slots lets packages that lie above the runtime keep a value of their own on
// one of its objects, for as long as that lives. There is one slot for each type.
type Slots struct {
	mu     sync.Mutex            // held while a value is added
	values atomic.Pointer[[]any] // replaced, never changed
}

// Slot returns the *T in s. The first call makes it with create, which must not use s.
func Slot[T any](s *Slots, create func() *T) *T {
	if v := find[T](s); v != nil {
		return v
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	v := find[T](s)
	if v == nil {
		v = create()
		values := append(slices.Clone(s.list()), v)
		s.values.Store(&values)
	}
	return v
}

func (s *Slots) list() []any {
	if values := s.values.Load(); values != nil {
		return *values
	}
	return nil
}

func find[T any](s *Slots) *T {
	for _, v := range s.list() {
		if v, ok := v.(*T); ok {
			return v
		}
	}
	return nil
}
