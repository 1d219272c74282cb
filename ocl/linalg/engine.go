package linalg

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/ocl"
)

// linger is how long an engine outlives its last call. The package has no
// Close, and an engine holds its device. Starting again is cheap: the programs
// stay in the device's cache, and the scratch memory in its pool.
const linger = time.Second

// An engine multiplies matrices of one type on one device.
type engine[T float] struct {
	dev  *ocl.Device
	info *driver.Info

	// mu is held while a product is queued. Work on a buffer keeps its order,
	// so that is enough for products to share the scratch memory.
	mu       sync.Mutex
	families []*family // the tuned ones, best first
	portable *family
	programs map[*family]*ocl.Program
	broken   map[*family]bool
	scratch  *loan[T]

	// Guarded by engines.
	users int
	idle  *time.Timer
}

type engineKey struct {
	dev  *rt.Device
	size int
}

var engines = struct {
	sync.Mutex
	byKey map[engineKey]any
}{byKey: map[engineKey]any{}}

// enter returns d's engine, which stays open until leave.
func enter[T float](d *rt.Device) (*engine[T], error) {
	if sizeOf[T]() == 8 && !d.Info.Double {
		return nil, fmt.Errorf("%s has no double precision; use float32: %w", d.Info.Name, errors.ErrUnsupported)
	}
	engines.Lock()
	defer engines.Unlock()
	key := engineKey{d, sizeOf[T]()}
	e, ok := engines.byKey[key].(*engine[T])
	if !ok {
		if !d.Acquire() {
			return nil, fmt.Errorf("device %s: %w", d.Info.Name, core.ErrClosed)
		}
		e = newEngine[T](d, tunedFamilies(&d.Info, d.Traits, key.size))
		e.idle = time.AfterFunc(linger, func() { e.expire(key) })
		engines.byKey[key] = e
	}
	e.users++
	return e, nil
}

// newEngine takes over one of d's counts.
func newEngine[T float](d *rt.Device, tuned []*family) *engine[T] {
	return &engine[T]{
		dev: (*ocl.Device)(rt.NewHandle(d)), info: &d.Info,
		families: tuned, portable: portableFamily(&d.Info), programs: map[*family]*ocl.Program{}, broken: map[*family]bool{},
	}
}

func (e *engine[T]) leave() {
	engines.Lock()
	defer engines.Unlock()
	if e.users--; e.users == 0 {
		e.idle.Reset(linger)
	}
}

func (e *engine[T]) expire(key engineKey) {
	engines.Lock()
	unused := e.users == 0 && engines.byKey[key] == e
	if unused {
		delete(engines.byKey, key)
	}
	engines.Unlock()
	if unused {
		e.close()
	}
}

func (e *engine[T]) close() {
	e.scratch.giveBack()
	for _, p := range e.programs {
		p.Close()
	}
	e.dev.Close()
}

// reserve makes the scratch memory at least n elements long.
func (e *engine[T]) reserve(n int) (err error) {
	if e.scratch != nil {
		if e.scratch.buf.Len() >= n {
			return nil
		}
		go e.scratch.giveBack() // it waits for the products so far, which the caller must not
	}
	e.scratch, err = borrow[T](e.dev, n)
	return err
}

// maxScratch returns the number of elements that reserve may be asked for.
func (e *engine[T]) maxScratch() int {
	limit := int64(512 << 20)
	if e.info.SharesMemory { // smaller blocks cost a CPU next to nothing
		limit = 64 << 20
	}
	return int(min(limit, e.info.GlobalMemory/8, e.info.MaxBuffer)) / sizeOf[T]()
}
