// Package device finds, chooses and opens OpenCL devices.
package device

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/rt"
)

// A Device is a handle to an opened device. Handles that were opened with the
// same options share one context, pool, build cache and set of counters, and
// closing one disturbs neither the others nor what was made through it.
type Device rt.Handle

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

// An Option sets a device up.
type Option struct{ set func(*rt.Options) error }

// PoolLimit bounds the idle device memory that is kept for later calls. The
// default is a quarter of the device's memory, and at most 2 GiB.
func PoolLimit(bytes int64) Option {
	return Option{func(o *rt.Options) error {
		o.PoolLimit = bytes
		if bytes < 0 {
			return fmt.Errorf("PoolLimit(%d) is negative", bytes)
		}
		return nil
	}}
}

// MemoryLimit makes the device act as if it had no more memory than this.
func MemoryLimit(bytes int64) Option {
	return Option{func(o *rt.Options) error {
		o.MemoryLimit = bytes
		if bytes <= 0 {
			return fmt.Errorf("MemoryLimit(%d) is not positive", bytes)
		}
		return nil
	}}
}

// Checked turns checked mode on, as OCL_CHECK=1 does: kernels check their accesses
// as they run, and one outside an array is an error that names its line.
func Checked() Option {
	return Option{func(o *rt.Options) error {
		o.Check.On = true
		return nil
	}}
}

// merge applies opts on top of the environment's choice.
func merge(env config.Choice, opts []Option) (rt.Options, error) {
	o := rt.Options{PoolLimit: -1, Check: env.Check}
	for _, opt := range opts {
		if opt.set != nil {
			if err := opt.set(&o); err != nil {
				return o, fmt.Errorf("ocl: %w", err)
			}
		}
	}
	return o, nil
}

// Open opens the best device that a selector matches; see List. The selector ""
// stands for OCL_DEVICE, or for all devices if that isn't set.
func Open(selector string, opts ...Option) (*Device, error) {
	return open(config.Device(), selector, opts)
}

func open(env config.Choice, selector string, opts []Option) (*Device, error) {
	o, err := merge(env, opts)
	if err != nil {
		return nil, err
	}
	matches, err := match(cmp.Or(selector, env.Selector))
	if err != nil {
		if _, none := discover(); selector == "" && none == nil {
			err = fmt.Errorf("%w (the selector is from OCL_DEVICE)", err)
		}
		return nil, err
	}
	f := best(matches)
	d, err := rt.Process.Open(f, o)
	if err != nil {
		return nil, fmt.Errorf("ocl: open %s: %w", f.Name, err)
	}
	slog.Debug("ocl: device", "name", f.Name, "selector", selector, "why", fmt.Sprintf("the best of %d that match", len(matches)))
	return wrap(d), nil
}

func wrap(d *rt.Device) *Device { return (*Device)(rt.NewHandle(d)) }

// Default opens the device that OCL_DEVICE selects, else the best one: a GPU
// before a CPU. It stays open until the program ends, so Close is optional.
func Default() (*Device, error) {
	env := config.Device()
	d, err := open(env, "", nil)
	if err != nil {
		return nil, err
	}
	rt.Process.KeepDefault(env, d.handle().Device())
	return d, nil
}

func (d *Device) handle() *rt.Handle { return (*rt.Handle)(d) }

// Info describes the device.
func (d *Device) Info() Info {
	if dev := d.handle().Device(); dev != nil {
		return publicInfo(dev.Info)
	}
	return Info{}
}

// Stats returns the device's counters.
func (d *Device) Stats() Stats {
	if dev := d.handle().Device(); dev != nil {
		return Stats(dev.Stats())
	}
	return Stats{}
}

// Finish waits for all the work that was asked of the device before, by any
// goroutine. It reports a failure of enqueued work.
func (d *Device) Finish() error {
	dev, err := d.handle().Acquire()
	if err == nil {
		defer dev.Release()
		err = dev.Finish()
	}
	if err != nil {
		return fmt.Errorf("ocl: %w", err)
	}
	return nil
}

// Close gives up the handle. The device is freed once its other handles,
// programs and buffers are closed too.
func (d *Device) Close() error {
	d.handle().Close()
	return nil
}

// Partition splits a CPU into as many sub-devices of the given number of
// compute units as it can hold. They have d's options.
func (d *Device) Partition(units int) ([]*Device, error) {
	subs, err := d.partition(units)
	if err != nil {
		for _, s := range subs {
			s.handle().Close()
		}
		return nil, fmt.Errorf("ocl: partition: %w", err)
	}
	return subs, nil
}

func (d *Device) partition(units int) (subs []*Device, err error) {
	dev, err := d.handle().Acquire()
	if err != nil {
		return nil, err
	}
	defer dev.Release()
	if err := dev.Need(cl.FnCreateSubDevices, "it"); err != nil {
		return nil, err
	}
	if units < 1 || units > dev.Info.ComputeUnits {
		return nil, fmt.Errorf("%s has %d compute units, so a part can't have %d", dev.Info.Name, dev.Info.ComputeUnits, units)
	}
	ids, err := dev.ID.Partition(units)
	if errors.Is(err, cl.InvalidValue) {
		err = fmt.Errorf("%s can't be split (%w): %w", dev.Info.Name, err, errors.ErrUnsupported)
	}
	for _, id := range ids {
		sub, failure := rt.Process.OpenSub(id, dev.Options)
		err = cmp.Or(err, failure)
		if failure == nil {
			subs = append(subs, wrap(sub))
		}
	}
	return subs, err
}

// Handles are a cl_platform_id, cl_device_id, cl_context and cl_command_queue.
type Handles struct{ Platform, Device, Context, Queue uintptr }

// Handles returns the driver's objects, for use with other OpenCL libraries.
// They are valid until Close, and zero afterwards. oclrun uses further queues,
// so call Finish before and after giving Queue work that shares a buffer with it.
func (d *Device) Handles() Handles {
	dev, err := d.handle().Acquire()
	if err != nil {
		return Handles{}
	}
	defer dev.Release()
	return Handles{uintptr(dev.Platform), uintptr(dev.ID), uintptr(dev.Context), uintptr(dev.Queues.First())}
}

// Adopt makes a Device of objects that another library created: an in-order
// Queue, or a Device with its Context. It retains them until Close. Given a
// Queue, oclrun puts its work there, in order with the other library's.
func Adopt(h Handles, opts ...Option) (*Device, error) {
	o, err := merge(config.Device(), opts)
	if err != nil {
		return nil, err
	}
	if _, err := discover(); err != nil {
		return nil, err
	}
	d, err := rt.Process.Adopt(cl.Device(h.Device), cl.Context(h.Context), cl.Queue(h.Queue), o)
	if err != nil {
		return nil, fmt.Errorf("ocl: adopt: %w", err)
	}
	return wrap(d), nil
}
