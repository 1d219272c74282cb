package linalg

import (
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
)

// A backend decides which of gonum's calls a device does, and sees to it that gonum can still do one that fails there.
type backend struct {
	dev *rt.Handle
	speeds
	// restFactor is how many times as long as a failed call took the device then rests.
	restFactor time.Duration
	// leave lets go of the engines, which would otherwise start anew after each pause.
	leave []func()
	warn  sync.Once
	// tried counts the calls that went to the device, and done those that it finished.
	tried, done atomic.Int64

	mu sync.Mutex
	// restUntil is when the device is tried again after a failure.
	restUntil time.Time // guarded by mu
	// withGonum is the memory of the calls that gonum is doing after all. Its LAPACK calls the installed BLAS.
	withGonum []*layout.View // guarded by mu
}

// newBackend takes dev over.
func newBackend(dev *rt.Handle) *backend {
	d := dev.Device()
	b := &backend{dev: dev, speeds: speedsOf(&d.Info), restFactor: 10}
	if e, err := enter[float32](d); err == nil { // an error comes again with the first call
		b.leave = append(b.leave, e.leave)
	}
	if e, err := enter[float64](d); err == nil {
		b.leave = append(b.leave, e.leave)
	}
	return b
}

func (b *backend) close() {
	for _, leave := range b.leave {
		leave()
	}
	b.dev.Close()
}

// A task is one call's matrices, and what it costs.
type task[T float] struct {
	cost
	matrices []hostMatrix[T]
}

// suits reports whether the matrices are such as gonum accepts, and the device gains on them.
func (t task[T]) suits(b *backend) bool {
	elements := 0
	for _, h := range t.matrices {
		if h.check() != nil || h.empty() {
			return false
		}
		elements += h.rows * h.cols
	}
	if !b.gains(t.cost, elements, 1) || !b.gains(t.cost, elements, t.matrices[0].density()) {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return !time.Now().Before(b.restUntil) && !slices.ContainsFunc(t.matrices, func(h hostMatrix[T]) bool {
		return slices.ContainsFunc(b.withGonum, memoryOf(h.data[:1]).Overlaps)
	})
}

func memoryOf[T float](data []T) *layout.View {
	return new(layout.Flat(unsafe.Pointer(unsafe.SliceData(data)), len(data), sizeOf[T]()))
}

// try has the device do a task that suits it, and reports whether it has. If it hasn't, no input has changed.
func (t task[T]) try(b *backend, work func(*hostJob[T])) bool { return t.suits(b) && t.run(b, work) }

func (t task[T]) run(b *backend, work func(*hostJob[T])) bool {
	began := time.Now()
	b.tried.Add(1)
	d, err := b.dev.Acquire()
	if err != nil { // somebody has kept an implementation past its restore
		return false
	}
	defer d.Release()
	err = runOn(d, func(j *job[T]) {
		h := &hostJob[T]{job: j}
		work(h)
		h.deliver()
	})
	switch {
	case err == nil:
		b.done.Add(1)
	case errors.Is(err, errNotFinite), errors.Is(err, errLostPivot):
		slog.Debug("linalg: gonum does a call anew, so that it ends as it would without the device", "why", err)
	default:
		b.noteFailure(err, time.Since(began))
	}
	return err == nil
}

// noteFailure rests the device for so long that its failures take at most a tenth of a program's time.
func (b *backend) noteFailure(err error, took time.Duration) {
	b.warn.Do(func() {
		slog.Warn("linalg: gonum does a call that the device couldn't, and any further such calls", "device", b.dev.Device().Info.Name, "error", err)
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.restUntil = time.Now().Add(b.restFactor * took)
}

// either has the device do a task that suits it. Otherwise it calls gonum's own routine, which has a workspace. If the
// device has turned the task down, that gets no help from it, and so gives the very bits that it would without Use.
func (t task[T]) either(b *backend, work func(*hostJob[T]), workspace []T, own func()) {
	if !t.suits(b) {
		own()
		return
	}
	if t.run(b, work) {
		return
	}
	memory := []*layout.View{memoryOf(workspace)}
	for _, h := range t.matrices {
		memory = append(memory, memoryOf(h.data[:(h.rows-1)*h.stride+h.cols]))
	}
	b.mu.Lock()
	b.withGonum = append(b.withGonum, memory...)
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.withGonum = slices.DeleteFunc(b.withGonum, func(v *layout.View) bool { return slices.Contains(memory, v) })
	}()
	own()
}
