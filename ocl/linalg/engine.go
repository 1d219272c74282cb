package linalg

import (
	"errors"
	"fmt"
	"sync"

	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/kit"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// An engine works on matrices of one type on one device. It is a kit.State.
type engine[T float] struct {
	dev      *rt.Handle
	info     *driver.Info
	families []*family // the tuned ones, best first
	portable *family
	steps    *stepSizes

	// mu is held while a product, or any other kernel, is queued.
	mu       sync.Mutex
	programs kit.Programs[*family, *ocl.Program] // guarded by mu
	broken   map[*family]bool                    // guarded by mu
	scratch  kit.Scratch[T]                      // guarded by mu
}

// enter returns d's engine, which stays open until leave.
func enter[T float](d *rt.Device) (*engine[T], error) {
	if sizeOf[T]() == 8 && !d.Info.Double {
		return nil, fmt.Errorf("%s has no double precision; use float32: %w", d.Info.Name, errors.ErrUnsupported)
	}
	return kit.Enter(d, func(dev *rt.Handle) *engine[T] {
		return newEngine[T](dev, tunedFamilies(&d.Info, d.Traits, sizeOf[T]()))
	})
}

// newEngine takes dev over.
func newEngine[T float](dev *rt.Handle, tuned []*family) *engine[T] {
	info := &dev.Device().Info
	return &engine[T]{dev: dev, info: info, families: tuned, portable: portableFamily(info), steps: stepSizesOf(info), broken: map[*family]bool{}}
}

func (e *engine[T]) leave() { kit.Leave[*engine[T]](e.dev.Device()) }

// Close implements kit.State.
func (e *engine[T]) Close() {
	e.scratch.Close()
	e.programs.Close()
	e.dev.Close()
}

// reserve makes the scratch memory at least n elements long.
func (e *engine[T]) reserve(n int) error { return e.scratch.Reserve(e.dev.Device(), n) }

// maxScratch returns the number of elements that reserve may be asked for.
func (e *engine[T]) maxScratch() int { return kit.ScratchLimit(e.dev.Device()) / sizeOf[T]() }
