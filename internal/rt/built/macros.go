package built

import "sync"

// Macros are a compiler's own macros: a name's value, or nil if it is undefined.
// Such a map is replaced, never changed.
type Macros map[string]*string

// A MacroTable is what is known of one compiler's macros under some flags.
type MacroTable struct {
	mu    sync.Mutex
	known Macros // guarded by mu; nil at first
}

// Update replaces what is known by f's result, and returns that. Calls take
// turns, so that goroutines don't ask the compiler the same question.
func (t *MacroTable) Update(f func(known Macros) Macros) Macros {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.known = f(t.known)
	return t.known
}

// MacroTables are the tables of a whole process, since like devices share a compiler.
type MacroTables struct {
	mu    sync.Mutex
	byKey map[Key]*MacroTable // guarded by mu
}

// Table returns the table for the hash of a device's identity and flags.
func (ts *MacroTables) Table(key Key) *MacroTable {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.byKey == nil {
		ts.byKey = map[Key]*MacroTable{}
	}
	if ts.byKey[key] == nil {
		ts.byKey[key] = &MacroTable{}
	}
	return ts.byKey[key]
}
