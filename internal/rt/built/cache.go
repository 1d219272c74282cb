// Package built is the one cache of built programs and their kernels. A device
// has a Cache, which finds a program by the hash of its inputs, and a kernel by
// its program and name, or by the text of a call.
package built

import (
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// MaxPrograms is the number of built programs that a device keeps for reuse.
const MaxPrograms = 128

// Device is what programs are built for. It stands for *rt.Device, which this
// package can't name, since a device holds its Cache.
type Device interface {
	Acquire() bool
	Release()
}

// Key identifies a program's inputs.
type Key [32]byte

// A Call is the text that a one-call run gives: a source with one kernel, and its options' keys.
type Call struct{ Source, Options string }

// A Cache holds one device's programs. It calls the driver only with mu unlocked.
type Cache[D Device] struct {
	// Compiles counts programs and libraries compiled from source.
	Compiles atomic.Int64

	owner  D
	dev    *core.Device
	queues *queue.Set
	clock  atomic.Int64
	dirty  atomic.Bool // unsaved has something; set with mu locked

	mu      sync.RWMutex
	byKey   map[Key]*entry[D]        // guarded by mu; each program is held
	byCall  map[Call]*Kernel[D]      // guarded by mu; it holds nothing, so an entry may be dead
	unsaved map[*Program[D]]struct{} // guarded by mu; each is held
}

// An entry is a program that is built, or being built.
type entry[D Device] struct {
	done    chan struct{}
	program *Program[D] // this and err are set with Cache.mu locked, before done is closed
	err     error
}

// NewCache returns the cache of owner, whose facts and queues are given too.
func NewCache[D Device](owner D, dev *core.Device, queues *queue.Set) *Cache[D] {
	return &Cache[D]{
		owner: owner, dev: dev, queues: queues,
		byKey: map[Key]*entry[D]{}, byCall: map[Call]*Kernel[D]{}, unsaved: map[*Program[D]]struct{}{},
	}
}

// Get returns the program for key, entered. The caller holds the device. Only one
// of the goroutines that ask for a missing key calls build, which sets the
// program's Handle, Sigs, Origin and Private. For a private program each of them does.
func (c *Cache[D]) Get(key Key, build func() (*Program[D], error)) (*Program[D], error) {
	for {
		e, isNew := c.entry(key)
		if isNew {
			p, err := build()
			c.complete(key, e, p, err)
			return p, err
		}
		<-e.done
		if e.err != nil {
			return nil, e.err
		}
		if e.program != nil && e.program.Enter() { // otherwise it is private, or has just been evicted
			e.program.touch()
			return e.program, nil
		}
	}
}

func (c *Cache[D]) entry(key Key) (e *entry[D], isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.byKey[key]; e != nil {
		return e, false
	}
	e = &entry[D]{done: make(chan struct{})}
	c.byKey[key] = e
	return e, true
}

func (c *Cache[D]) complete(key Key, e *entry[D], p *Program[D], err error) {
	if err == nil {
		p.Dev, p.cache, p.key, p.kernels = c.owner, c, key, map[string]*Kernel[D]{}
		if p.Private {
			p.Variables = new(queue.NewOrder().Ref())
		}
		p.holders.Add() // the cache
		p.Enter()
		p.lastUse.Store(c.clock.Add(1))
	}
	c.mu.Lock()
	if err == nil && !p.Private {
		e.program = p
	} else {
		e.err = err
		delete(c.byKey, key)
	}
	evicted := c.evict()
	c.mu.Unlock()
	close(e.done)
	if err == nil && p.Private {
		p.release() // the cache's hold
	}
	if evicted != nil {
		evicted.release()
	}
}

// evict takes out the least recently used program, if there are too many.
func (c *Cache[D]) evict() (oldest *Program[D]) {
	if len(c.byKey) <= MaxPrograms {
		return nil
	}
	for _, e := range c.byKey {
		if p := e.program; p != nil && (oldest == nil || p.lastUse.Load() < oldest.lastUse.Load()) {
			oldest = p
		}
	}
	if oldest != nil {
		delete(c.byKey, oldest.key)
	}
	return oldest
}

// Remember makes Enter find k for call.
func (c *Cache[D]) Remember(call Call, k *Kernel[D]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.byCall) >= 2*MaxPrograms {
		clear(c.byCall) // the programs stay built; only the shortcuts go
	}
	c.byCall[call] = k
}

// Enter returns the kernel of a call with its program entered, or nil if there is none.
func (c *Cache[D]) Enter(call Call) *Kernel[D] {
	c.mu.RLock()
	k := c.byCall[call]
	c.mu.RUnlock()
	if k == nil || k.Program.Origin.Outdated() || !k.Program.Enter() {
		return nil
	}
	k.Program.touch()
	return k
}

// grew notes that the driver is making code for a new launch shape of p, which
// is worth saving once it is there.
func (c *Cache[D]) grew(p *Program[D], shape string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.shapes = append(p.shapes, shape)
	if _, ok := c.unsaved[p]; !ok && p.holders.Acquire() {
		c.unsaved[p] = struct{}{}
		c.dirty.Store(true)
	}
}

// Settle writes out what kernels have printed, and saves the programs that have
// grown. Every call that waits ends with it, since Go has no exit hook.
func (c *Cache[D]) Settle() {
	c.queues.FlushOutput()
	if c.dirty.Load() {
		c.saveGrown()
	}
}

func (c *Cache[D]) saveGrown() {
	grown := map[*Program[D]][]string{}
	c.mu.Lock()
	for p := range c.unsaved {
		grown[p] = p.shapes
	}
	clear(c.unsaved)
	c.dirty.Store(false)
	c.mu.Unlock()
	for p, shapes := range grown {
		p.Origin.Save(p, shapes)
		p.release()
	}
}

// Free saves and releases the programs. Afterwards Enter finds nothing, and nothing else may be called.
func (c *Cache[D]) Free() {
	c.Settle()
	for _, e := range c.byKey {
		e.program.release()
	}
}
