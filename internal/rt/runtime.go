package rt

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/rt/built"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// A Runtime owns all that outlives a call: the list of devices, the opened ones
// with their memory and kernels, and what those share.
type Runtime struct {
	// Macros are the compilers' own.
	Macros built.MacroTables

	gates      queue.Gates
	hostRanges transfer.HostRanges
	// defaults has the device that each choice of the environment has led to. It
	// is replaced with mu locked, and never changed, since every ocl.Run reads it.
	defaults atomic.Pointer[map[config.Choice]*Device]

	mu        sync.Mutex
	inventory *Inventory          // guarded by mu
	opened    map[openKey]*Device // guarded by mu
}

// Process is the one Runtime, since a process has one set of drivers.
var Process Runtime

type openKey struct {
	id   cl.Device
	opts Options
}

// Open returns the shared device for f and opts, with one more holder.
func (r *Runtime) Open(f Found, opts Options) (*Device, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := openKey{f.ID, opts}
	if d := r.opened[key]; d != nil && d.Acquire() {
		return d, nil
	}
	d, err := r.create(f, opts)
	if err != nil {
		return nil, err
	}
	d.onFree = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.opened[key] == d {
			delete(r.opened, key)
		}
	}
	if r.opened == nil {
		r.opened = map[openKey]*Device{}
	}
	r.opened[key] = d
	return d, nil
}

// OpenSub opens a sub-device, and releases it in the end, also on failure.
func (r *Runtime) OpenSub(id cl.Device, opts Options) (d *Device, err error) {
	f, err := Describe(id)
	if err == nil {
		d, err = r.create(f, opts)
	}
	if err != nil {
		id.Release()
		return nil, err
	}
	d.onFree = id.Release
	return d, nil
}

func (r *Runtime) create(f Found, opts Options) (*Device, error) {
	context, err := cl.NewContext(f.Platform, f.ID)
	if err != nil {
		return nil, err
	}
	return r.newDevice(f, opts, context, queue.Adopted{})
}

// Adopt makes a device of a user's context, and of their queue unless it is zero.
func (r *Runtime) Adopt(id cl.Device, context cl.Context, q cl.Queue, opts Options) (*Device, error) {
	adopted := queue.Adopted{Queue: q}
	if q != 0 {
		c, err1 := q.Number(cl.QueueContext)
		d, err2 := q.Number(cl.QueueDevice)
		properties, err3 := q.Number(cl.QueueProperties)
		switch err := errors.Join(err1, err2, err3); {
		case err != nil:
			return nil, err
		case id != 0 && id != cl.Device(d), context != 0 && context != cl.Context(c):
			return nil, errors.New("the queue belongs to another device or context")
		case properties&cl.QueueOutOfOrder != 0:
			return nil, errors.New("the queue is out of order; pass an in-order one, or none")
		}
		id, context = cl.Device(d), cl.Context(c)
		adopted.Timed = properties&cl.QueueProfiling != 0
	}
	if id == 0 || context == 0 {
		return nil, errors.New("pass a queue, or a device with its context")
	}
	f, err := Describe(id)
	if err == nil {
		err = context.Retain()
	}
	if err != nil {
		return nil, err
	}
	if q != 0 {
		if err := q.Retain(); err != nil {
			context.Release()
			return nil, err
		}
	}
	return r.newDevice(f, opts, context, adopted)
}

// Default returns the device that KeepDefault was given for a choice, or nil.
func (r *Runtime) Default(choice config.Choice) *Device {
	if defaults := r.defaults.Load(); defaults != nil {
		return (*defaults)[choice]
	}
	return nil
}

// KeepDefault keeps d, which the caller holds, open for good as the default device of a choice.
func (r *Runtime) KeepDefault(choice config.Choice, d *Device) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Default(choice) != nil {
		return
	}
	d.Acquire()
	defaults := map[config.Choice]*Device{choice: d}
	if old := r.defaults.Load(); old != nil {
		maps.Copy(defaults, *old)
	}
	r.defaults.Store(&defaults)
}
