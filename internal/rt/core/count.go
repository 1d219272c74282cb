package core

import (
	"errors"
	"runtime"
	"sync/atomic"
)

// ErrClosed is wrapped by the error for any use after Close.
var ErrClosed = errors.New("use after Close")

var lastID atomic.Uint64

// NewID returns a number that no other object has had.
func NewID() uint64 { return lastID.Add(1) }

// Count counts an object's holders. Once it has reached zero, Acquire fails.
type Count struct{ n atomic.Int64 }

// Add adds a holder even if there is none, as a new object needs.
func (c *Count) Add() (first bool) { return c.n.Add(1) == 1 }

// Acquire adds a holder, unless the object is gone.
func (c *Count) Acquire() bool {
	for {
		n := c.n.Load()
		if n == 0 {
			return false
		}
		if c.n.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// Drop takes a holder away.
func (c *Count) Drop() (last bool) { return c.n.Add(-1) == 0 }

// A Lease is one user's hold on something shared. It ends on Close, or when
// its owner becomes unreachable.
type Lease struct {
	closed  atomic.Bool
	release func()
}

// NewLease returns a lease that calls release once. release must not refer to owner.
func NewLease[T any](owner *T, release func()) *Lease {
	l := &Lease{release: release}
	// Releasing may wait for the device, which the runtime's goroutine must not.
	runtime.AddCleanup(owner, func(l *Lease) {
		if !l.Closed() {
			go l.Close()
		}
	}, l)
	return l
}

// Close ends the lease. It may be called again, and on nil.
func (l *Lease) Close() {
	if l != nil && !l.closed.Swap(true) {
		l.release()
	}
}

// Closed reports whether the lease has ended, or is nil.
func (l *Lease) Closed() bool { return l == nil || l.closed.Load() }
