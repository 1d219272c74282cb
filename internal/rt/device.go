// Package rt holds the live objects behind the public packages: an opened
// device with its queues, memory and built programs. The public handle types
// are defined over the ones here, so the packages convert them at no cost.
package rt

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
)

// Options set a device up. Holders that give the same options share a Device.
type Options struct {
	PoolLimit   int64 // negative for the default
	MemoryLimit int64 // 0 for none
	Checked     bool
	// Traits, if set, stand in for those of the driver's table. It is for tests.
	Traits *driver.Traits
}

// Stats counts what a device has done since it was opened, for all its holders.
type Stats struct {
	// Launches counts calls that ran a kernel.
	Launches int64
	// Compiles counts programs and libraries compiled from source.
	Compiles int64
	// BytesToDevice and BytesFromDevice count bytes copied. BytesShared counts
	// those that a kernel used in place instead.
	BytesToDevice, BytesFromDevice, BytesShared int64
	// BytesHeld is the device memory held now, the pool's included, and
	// PeakBytesHeld the most that it has been.
	BytesHeld, PeakBytesHeld int64
}

// Device is an opened device, shared by counted holders.
type Device struct {
	Info    driver.Info
	Options Options
	Traits  driver.Traits
	// Slabs says that small inputs gain from travelling together.
	Slabs bool
	// Raw handles. Queue is the first lane's.
	Platform cl.Platform
	ID       cl.Device
	Context  cl.Context
	Queue    cl.Queue

	Compiles, ToDevice, FromDevice, Shared atomic.Int64

	count
	polls   bool
	polling atomic.Bool
	adopted bool   // all work goes to one queue that the user made
	onFree  func() // releases a sub-device

	// mu guards the lanes, the order of work on every store, and kernel arguments.
	mu       sync.Mutex
	unheld   sync.Cond // a store stopped being held
	lanes    [2 * lanesPerKind]lane
	turn     int
	launches int64
	started  map[*Event]struct{}
	lateErr  error // the first failure of work that nobody waits for

	memory   memory
	staging  staging
	pinned   pinned
	programs programs
}

type openKey struct {
	id   cl.Device
	opts Options
}

var opened = struct {
	sync.Mutex
	devices map[openKey]*Device
}{devices: map[openKey]*Device{}}

// Open returns the shared device for f and opts, with one more holder.
func Open(f Found, opts Options) (*Device, error) {
	opened.Lock()
	defer opened.Unlock()
	key := openKey{f.ID, opts}
	if d := opened.devices[key]; d != nil && d.Acquire() {
		return d, nil
	}
	d, err := create(f, opts)
	if err != nil {
		return nil, err
	}
	d.onFree = func() {
		opened.Lock()
		defer opened.Unlock()
		if opened.devices[key] == d {
			delete(opened.devices, key)
		}
	}
	opened.devices[key] = d
	return d, nil
}

// OpenSub opens a sub-device, and releases it in the end, also on failure.
func OpenSub(id cl.Device, opts Options) (d *Device, err error) {
	f, err := Describe(id)
	if err == nil {
		d, err = create(f, opts)
	}
	if err != nil {
		id.Release()
		return nil, err
	}
	d.onFree = id.Release
	return d, nil
}

func create(f Found, opts Options) (*Device, error) {
	context, err := cl.NewContext(f.Platform, f.ID)
	if err != nil {
		return nil, err
	}
	return newDevice(f, opts, context, 0, false)
}

// Adopt makes a device of a user's context, and of their queue unless it is zero.
func Adopt(id cl.Device, context cl.Context, queue cl.Queue, opts Options) (*Device, error) {
	var properties uint64
	if queue != 0 {
		c, err1 := queue.Number(cl.QueueContext)
		d, err2 := queue.Number(cl.QueueDevice)
		p, err3 := queue.Number(cl.QueueProperties)
		switch err := errors.Join(err1, err2, err3); {
		case err != nil:
			return nil, err
		case id != 0 && id != cl.Device(d), context != 0 && context != cl.Context(c):
			return nil, errors.New("the queue belongs to another device or context")
		case p&cl.QueueOutOfOrder != 0:
			return nil, errors.New("the queue is out of order; pass an in-order one, or none")
		}
		id, context, properties = cl.Device(d), cl.Context(c), p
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
	if queue != 0 {
		if err := queue.Retain(); err != nil {
			context.Release()
			return nil, err
		}
	}
	return newDevice(f, opts, context, queue, properties&cl.QueueProfiling != 0)
}

// newDevice takes over context and queue.
func newDevice(f Found, opts Options, context cl.Context, queue cl.Queue, timed bool) (*Device, error) {
	d := &Device{
		Info: f.Info, Options: opts, Traits: driver.TraitsOf(&f.Info), Platform: f.Platform, ID: f.ID, Context: context,
		adopted: queue != 0, started: map[*Event]struct{}{},
	}
	if opts.Traits != nil {
		d.Traits = *opts.Traits
	}
	slog.Debug("ocl: traits", "device", d.Info.Name, "traits", d.Traits)
	if d.Traits.NotThreadSafe {
		cl.Serialize()
	}
	if opts.MemoryLimit > 0 {
		d.Info.GlobalMemory = min(d.Info.GlobalMemory, opts.MemoryLimit)
		d.Info.MaxBuffer = min(d.Info.MaxBuffer, opts.MemoryLimit)
	}
	d.polls = d.Traits.WakesSlowly && runtime.NumCPU() > 1
	d.n.Store(1)
	d.unheld.L = &d.mu
	for i := range d.lanes {
		d.lanes[i].index, d.lanes[i].timed = i, i >= lanesPerKind
	}
	d.lanes[0].queue, d.lanes[0].timed = queue, timed
	if err := d.start(&d.lanes[0]); err != nil {
		context.Release()
		return nil, err
	}
	d.Queue = d.lanes[0].queue
	d.memory.init(d)
	d.staging.init(d)
	d.Slabs = d.Traits.PacksSmallInputs && !opts.Checked && opts.MemoryLimit == 0 && !d.Traits.ChecksAccesses && d.Can(cl.FnCreateSubBuffer)
	return d, nil
}

// Release drops a holder. The last one frees everything.
func (d *Device) Release() {
	if !d.drop() {
		return
	}
	for i := range d.lanes {
		if queue := d.lanes[i].queue; queue != 0 {
			_ = queue.Finish() // nobody is left to hear of a failure
		}
	}
	d.leaveGates()
	for i := range d.lanes {
		d.lanes[i].checkpoint.Release()
		d.lanes[i].queue.Release()
	}
	d.programs.free()
	d.staging.free()
	d.pinned.free()
	d.memory.free()
	d.Context.Release()
	if d.onFree != nil {
		d.onFree()
	}
}

// Can reports whether both the library and the device have fn.
func (d *Device) Can(fn cl.Func) bool { return cl.Has(fn) && d.Info.OpenCL >= fn.Since() }

// Need returns an error that names a feature, unless the device can call fn.
func (d *Device) Need(fn cl.Func, feature string) error {
	if d.Can(fn) {
		return nil
	}
	return fmt.Errorf("%s needs OpenCL %d.%d, which %s lacks: %w", feature, fn.Since()/100, fn.Since()/10%10, d.Info.Name, errors.ErrUnsupported)
}

// Stats returns the counters.
func (d *Device) Stats() Stats {
	s := Stats{Compiles: d.Compiles.Load(), BytesToDevice: d.ToDevice.Load(), BytesFromDevice: d.FromDevice.Load(), BytesShared: d.Shared.Load()}
	d.mu.Lock()
	s.Launches = d.launches
	d.mu.Unlock()
	d.memory.mu.Lock()
	s.BytesHeld, s.PeakBytesHeld = d.memory.held, d.memory.peak
	d.memory.mu.Unlock()
	return s
}

// Finish waits for all the work that was asked for before it.
func (d *Device) Finish() error {
	d.mu.Lock()
	events := slices.Collect(maps.Keys(d.started))
	d.mu.Unlock()
	for _, e := range events {
		<-e.ended
	}
	var errs []error
	for i := range d.lanes {
		errs = append(errs, d.drain(&d.lanes[i]))
	}
	d.mu.Lock()
	errs, d.lateErr = append(errs, d.lateErr), nil
	d.mu.Unlock()
	d.Settle()
	return errors.Join(errs...)
}

// Handle is one holder's access to a Device.
type Handle struct {
	dev   *Device
	lease *Lease
}

// NewHandle takes over one of d's counts.
func NewHandle(d *Device) *Handle {
	h := &Handle{dev: d}
	h.lease = NewLease(h, d.Release)
	return h
}

// Device returns the device, even after Close, or nil for a handle that was never opened.
func (h *Handle) Device() *Device {
	if h == nil {
		return nil
	}
	return h.dev
}

// Open reports whether the handle can be used.
func (h *Handle) Open() bool { return h != nil && !h.lease.Closed() }

// Acquire returns the device with one more holder.
func (h *Handle) Acquire() (*Device, error) {
	if h.Device() == nil {
		return nil, errors.New("the device is nil; pass one from ocl.Open or ocl.Default")
	}
	if h.lease.Closed() || !h.dev.Acquire() {
		return nil, fmt.Errorf("device %s: %w", h.dev.Info.Name, ErrClosed)
	}
	return h.dev, nil
}

// Close gives up the hold.
func (h *Handle) Close() {
	if h != nil {
		h.lease.Close()
	}
}
