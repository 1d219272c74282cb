package rt

import (
	"log/slog"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt/built"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// Options set a device up. Holders that give the same options share a Device.
type Options struct {
	PoolLimit   int64 // negative for the default
	MemoryLimit int64 // 0 for none
	Check       config.Check
	// Traits, if set, stand in for those of the driver's table. It is for tests.
	Traits *driver.Traits
	// Sizes, if set, stand in for driver.UsualSizes. It is for tests too.
	Sizes *driver.Sizes
}

// Device is an opened device, shared by counted holders. Its fields never
// change, and each part has its own locks.
type Device struct {
	core.Device
	Options Options

	Queues    *queue.Set
	Memory    *memory.Manager
	Transfers *transfer.Engine
	Programs  *built.Cache[*Device]
	// Slots keep what packages above the runtime have for each device; see core.Slot.
	Slots core.Slots

	holders core.Count
	onFree  func() // may be nil
}

type (
	// Program is a built program or library.
	Program = built.Program[*Device]
	// Kernel is a kernel of a built program.
	Kernel = built.Kernel[*Device]
)

// newDevice takes over context and the adopted queue.
func (r *Runtime) newDevice(f Found, opts Options, context cl.Context, adopted queue.Adopted) (*Device, error) {
	d := &Device{Options: opts}
	d.Device = core.Device{Info: f.Info, Traits: driver.TraitsOf(&f.Info), Sizes: driver.UsualSizes, Platform: f.Platform, ID: f.ID, Context: context}
	if opts.Traits != nil {
		d.Traits = *opts.Traits
	}
	if opts.Sizes != nil {
		d.Sizes = *opts.Sizes
	}
	slog.Debug("ocl: traits", "device", d.Info.Name, "traits", d.Traits)
	if d.Traits.NotThreadSafe {
		cl.Serialize()
	}
	if opts.MemoryLimit > 0 {
		d.Info.GlobalMemory = min(d.Info.GlobalMemory, opts.MemoryLimit)
		d.Info.MaxBuffer = min(d.Info.MaxBuffer, opts.MemoryLimit)
	}
	exactSizes := opts.MemoryLimit > 0 || d.Traits.ChecksAccesses

	var err error
	if d.Queues, err = queue.NewSet(&d.Device, &r.gates, adopted); err != nil {
		context.Release()
		return nil, err
	}
	d.Memory = memory.NewManager(&d.Device, d.Queues, opts.PoolLimit, exactSizes)
	d.Transfers = transfer.NewEngine(&d.Device, &r.hostRanges)
	d.Programs = built.NewCache(d, &d.Device, d.Queues)
	d.holders.Add()
	return d, nil
}

// Acquire adds a holder, unless the device is gone.
func (d *Device) Acquire() bool { return d.holders.Acquire() }

// Release drops a holder. The last one frees everything.
func (d *Device) Release() {
	if !d.holders.Drop() {
		return
	}
	d.Queues.Free()
	d.Programs.Free()
	d.Transfers.Free()
	d.Memory.Free()
	d.Context.Release()
	if d.onFree != nil {
		d.onFree()
	}
}

// Finish waits for all the work that was asked for before it.
func (d *Device) Finish() error {
	err := d.Queues.Finish()
	d.Programs.Settle()
	return err
}

// Stats is device.Stats, which describes the fields.
type Stats struct {
	Launches, Compiles                          int64
	BytesToDevice, BytesFromDevice, BytesShared int64
	BytesHeld, PeakBytesHeld                    int64
}

// Stats returns the counters.
func (d *Device) Stats() Stats {
	held, peak := d.Memory.Held()
	return Stats{
		Launches: d.Queues.Launches(), Compiles: d.Programs.Compiles.Load(),
		BytesToDevice: d.Transfers.ToDevice.Load(), BytesFromDevice: d.Transfers.FromDevice.Load(), BytesShared: d.Transfers.Shared.Load(),
		BytesHeld: held, PeakBytesHeld: peak,
	}
}
