package memory

import (
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/oclrun/oclrun/internal/cl"
)

// Retry calls try. If that runs out of memory, it frees all that it can, and
// calls try once more. Unless undo is nil it is called first, to give back what
// the failed try took, and may forbid the second by returning false.
func (m *Manager) Retry(try func() error, undo func() (again bool)) error {
	err := try()
	if err == nil || !cl.OutOfMemory(err) {
		return err
	}
	if undo != nil && !undo() {
		return err
	}
	m.Reclaim()
	return try()
}

// Reclaim frees all that it can: unreachable buffers, and the pool.
func (m *Manager) Reclaim() {
	m.collect()
	m.emptyPool()
}

// Explain adds the sizes to an error that says that memory ran out. It returns any other as it is.
func (m *Manager) Explain(need int, err error) error {
	if !cl.OutOfMemory(err) {
		return err
	}
	held, _ := m.Held()
	return fmt.Errorf("%s is out of memory or resources: this needs %d bytes, %d are held, and it has %d: %w",
		m.dev.Info.Name, need, held, m.dev.Info.GlobalMemory, err)
}

// A User is a holder of an allocation that the program may drop without closing it.
type User interface {
	// FreeIfUnreachable lets go of the allocation if the program can't use it any more.
	FreeIfUnreachable()
}

// Watch makes collections look at u, until Unwatch.
func (m *Manager) Watch(u User) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users[u] = struct{}{}
}

// Unwatch undoes Watch.
func (m *Manager) Unwatch(u User) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.users, u)
}

// leastGrowth is the least growth of resident memory that starts a collection.
func (m *Manager) leastGrowth() int64 { return min(256<<20, m.dev.Info.GlobalMemory/4) }

// CollectIfDue frees unreachable buffers, if resident memory has grown much since the last time.
func (m *Manager) CollectIfDue() {
	m.mu.Lock()
	due := m.resident > m.nextCollection
	m.mu.Unlock()
	if due {
		m.collect()
	}
}

// collect frees unreachable buffers now. Go's collector sees only their few
// bytes on the host, so it might not run for a long time by itself.
func (m *Manager) collect() {
	runtime.GC()
	m.mu.Lock()
	users := slices.Collect(maps.Keys(m.users))
	m.mu.Unlock()
	for _, u := range users {
		u.FreeIfUnreachable()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.nextCollection = m.resident + max(m.resident/2, m.leastGrowth())
}
