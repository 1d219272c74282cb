package algo

import (
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/kit"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// An engine is what the package keeps on one device. It is a kit.State.
type engine struct {
	handle *rt.Handle
	dev    *rt.Device
	*tuning

	mu       sync.Mutex
	programs map[programKey]*program // guarded by mu
	idle     []*workspace            // guarded by mu
}

func newEngine(h *rt.Handle) *engine {
	return &engine{handle: h, dev: h.Device(), tuning: tuningOf(h.Device()), programs: map[programKey]*program{}}
}

// Close implements kit.State.
func (e *engine) Close() {
	for _, w := range e.idle {
		w.close()
	}
	for _, p := range e.programs {
		p.Close()
	}
	e.handle.Close()
}

// A programKey is all that a program's source depends on, on one device.
type programKey struct {
	name          string
	number, other number
	cargo         cargo
	option        bool
	text          string // for a user's text: that, the variables' names and types, and the build options
}

// A program is built kernels, with what their launches need to know.
type program struct {
	*ocl.Program
	tiling
	// size is the bytes of a total, in a program that folds or scans.
	size int
}

// maxPrograms bounds an engine's programs, since a user may make up ever new texts.
const maxPrograms = 128

// program returns the program for key, which build makes if the engine doesn't have it.
func (e *engine) program(key programKey, build func() (*program, error)) (*program, error) {
	e.mu.Lock()
	p := e.programs[key]
	e.mu.Unlock()
	if p != nil {
		return p, nil
	}
	p, err := build() // if several goroutines do, the device compiles once
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.programs) >= maxPrograms {
		clear(e.programs) // other calls may be using them, so it is the collector that closes them
	}
	e.programs[key] = p
	return p, nil
}

// A workspace is the scratch memory of one call at a time. The next call may take it while
// the kernels of the last are still queued, since work on a buffer keeps its order.
type workspace struct {
	small []*kit.Scratch[byte] // a call takes them in order
	// bulk has the size of a call's arrays, so it goes back to the pool once calls stop needing it.
	bulk     [3]kit.Scratch[byte]
	bulkUsed time.Time // zero while bulk is empty
}

func (e *engine) takeWorkspace() *workspace {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) == 0 {
		return new(workspace)
	}
	w := e.idle[len(e.idle)-1]
	e.idle = e.idle[:len(e.idle)-1]
	return w
}

// putWorkspace also drops unused bulk memory. Before a call it isn't known whether that call needs it.
func (e *engine) putWorkspace(w *workspace) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.idle = append(e.idle, w)
	for _, w := range e.idle {
		w.dropUnusedBulk()
	}
}

func (w *workspace) dropUnusedBulk() {
	if w.bulkUsed.IsZero() || time.Since(w.bulkUsed) < kit.Linger {
		return
	}
	unused := &workspace{bulk: w.bulk}
	w.bulk, w.bulkUsed = [3]kit.Scratch[byte]{}, time.Time{}
	go unused.close() // it waits for the work so far, which the caller must not
}

func (w *workspace) close() {
	for _, s := range w.small {
		s.Close()
	}
	for i := range w.bulk {
		w.bulk[i].Close()
	}
}
