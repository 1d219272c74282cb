package exec

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// This file shows live objects to the planner, which knows only their descriptions.

func describeDevice(d *rt.Device) plan.Device {
	return plan.Device{
		Info: &d.Info, Traits: &d.Traits, Sizes: &d.Sizes, Memory: deviceMemory{d}, ThreadStack: cl.ThreadStack(),
		Check: d.Options.Check, MemoryCapped: d.Options.MemoryLimit != 0, SubBuffers: d.Can(cl.FnCreateSubBuffer),
	}
}

// deviceMemory is a plan.Memory.
type deviceMemory struct{ dev *rt.Device }

func (deviceMemory) Resident(v any) (plan.Resident, error) {
	r, ok := v.(rt.Resident)
	if !ok {
		return residentMatrix(v)
	}
	m, err := rt.HandleOf(r).Mem()
	if err != nil {
		return nil, err
	}
	return resident{m}, nil
}

func residentMatrix(v any) (plan.Resident, error) {
	m, err := rt.MatrixOf(v)
	switch {
	case m == nil:
		return nil, err
	case m.IsWhole():
		return resident{m.Mem}, nil
	}
	return residentPart{m}, nil
}

func (m deviceMemory) CheckImage(i *pixels.Image) error { return m.dev.Memory.CheckImage(i) }

func (m deviceMemory) CheckReadWriteImage(i *pixels.Image) error {
	return m.dev.Memory.CheckReadWriteImage(i)
}

func (m deviceMemory) IsPinned(p unsafe.Pointer, size int) bool {
	return m.dev.Transfers.IsPinned(p, size)
}

func (m deviceMemory) Available() int64 { return m.dev.Memory.Available() }

func (m deviceMemory) MappingFailed() bool { return m.dev.Transfers.MappingFailed() }

// windowedCopy builds a kernel's Windowed copy for a plan.
type windowedCopy struct{ kernel *rt.Kernel }

func (c windowedCopy) Build(large bool) error {
	_, err := c.kernel.Windowed(large)
	return err
}

// resident is a plan.Resident.
type resident struct{ mem *rt.Mem }

func (r resident) Describe(d *plan.Description) {
	m := r.mem
	d.Device = &m.Dev.Info
	d.Allocation, d.Offset, d.Size = uintptr(m.Store()), m.Offset, m.Size
	d.Part, d.Elem, d.Image = nil, m.Elem, m.Image
	d.ReadOnly, d.WriteOnly = m.ReadOnly, m.WriteOnly
	if m.Handle == 0 && m.Size > 0 { // a view that isn't aligned
		d.Part = &layout.Part{View: layout.Flat(nil, m.Size, 1)}
	}
}

// residentPart is a plan.Resident.
type residentPart struct{ matrix *rt.Matrix }

func (r residentPart) Describe(d *plan.Description) {
	resident{r.matrix.Mem}.Describe(d)
	d.Part = &r.matrix.Part
}

// MemOf returns the memory of a resident array, in a plan of this package's. For a part it is the whole buffer's.
func MemOf(a *plan.Argument) *rt.Mem {
	if whole, ok := a.Resident.(resident); ok {
		return whole.mem
	}
	return a.Resident.(residentPart).matrix.Mem
}

// Event is a plan.Event.
type Event queue.Event

// Done is closed once the launch has ended. It is nil for an event that no launch made.
func (e *Event) Done() <-chan struct{} { return (*queue.Event)(e).Ended() }

// Wait waits for the launch, and returns its failure.
func (e *Event) Wait() error {
	_, err := (*queue.Event)(e).Result()
	return err
}
