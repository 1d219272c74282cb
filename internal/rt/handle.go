package rt

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Handle is one holder's access to a Device.
type Handle struct {
	dev   *Device
	lease *core.Lease
}

// NewHandle takes over one of d's counts.
func NewHandle(d *Device) *Handle {
	h := &Handle{dev: d}
	h.lease = core.NewLease(h, d.Release)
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
		return nil, fmt.Errorf("device %s: %w", h.dev.Info.Name, core.ErrClosed)
	}
	return h.dev, nil
}

// Close gives up the hold.
func (h *Handle) Close() {
	if h != nil {
		h.lease.Close()
	}
}

// ProgramHandle is one holder's access to a Program.
type ProgramHandle struct {
	program *Program
	lease   *core.Lease
}

// NewProgramHandle takes over one Enter of p.
func NewProgramHandle(p *Program) *ProgramHandle {
	h := &ProgramHandle{program: p}
	h.lease = core.NewLease(h, p.Leave)
	return h
}

// Acquire returns the program, held together with its device until Leave.
func (h *ProgramHandle) Acquire() (*Program, error) {
	if h == nil || h.program == nil {
		return nil, errors.New("the program or library is nil; pass one that was built or loaded")
	}
	if h.lease.Closed() || !h.program.Enter() {
		return nil, fmt.Errorf("program: %w", core.ErrClosed)
	}
	return h.program, nil
}

// Close gives up the hold.
func (h *ProgramHandle) Close() {
	if h != nil {
		h.lease.Close()
	}
}

// MemHandle is the user's access to a Mem.
type MemHandle struct {
	mem   *Mem
	lease *core.Lease
}

// Resident is implemented by the public buffer and image types.
type Resident interface{ resident() *MemHandle }

// Embedded makes the struct that embeds it a Resident.
type Embedded struct{ h *MemHandle }

func (e Embedded) resident() *MemHandle { return e.h }

// Embed wraps h.
func Embed(h *MemHandle) Embedded { return Embedded{h} }

// HandleOf returns r's handle, or nil if r is or embeds a nil pointer.
func HandleOf(r Resident) (h *MemHandle) {
	defer func() {
		if h == nil { // every argument of a launch passes here, and recover isn't free
			_ = recover()
		}
	}()
	return r.resident()
}

// Mem returns the memory, which stays valid while h is reachable and not closed.
func (h *MemHandle) Mem() (*Mem, error) {
	if h == nil {
		return nil, errors.New("the buffer is nil; pass one from package buffers")
	}
	if h.lease.Closed() {
		return h.mem, queue.ErrClosedBuffer
	}
	return h.mem, nil
}

// Close frees the memory once the work that was asked for is done with it.
func (h *MemHandle) Close() {
	if h != nil {
		h.lease.Close()
	}
}
