// Package launch checks Go values against a kernel's signature, and runs it.
// docs/calls.md gives the rules.
package launch

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A Kernel is a kernel of a built program, ready to launch from any number of
// goroutines until the program is closed.
type Kernel exec.Handle

// NewKernel returns p's kernel of the given name.
func NewKernel(p *program.Program, name string) (*Kernel, error) {
	// This is short enough to be inlined, so a caller that doesn't keep the kernel allocates nothing.
	return new(Kernel).open((*rt.ProgramHandle)(p), name)
}

func (k *Kernel) open(h *rt.ProgramHandle, name string) (*Kernel, error) {
	p, err := h.Acquire()
	if err != nil {
		return nil, fmt.Errorf("ocl: %s: %w", name, err)
	}
	defer p.Leave()
	cached, err := cachedKernel(p, name)
	if err != nil {
		return nil, err
	}
	*k = Kernel(exec.NewHandle(exec.KernelOf(cached, face), h))
	return k, nil
}

func cachedKernel(p *rt.Program, name string) (*rt.Kernel, error) {
	k, err := p.Kernel(name)
	if unreadable, ok := err.(*sig.Error); ok {
		return nil, fmt.Errorf("ocl: %s: cannot read its signature: %w", name, twin.As[*sigparse.Error](unreadable))
	}
	if err != nil {
		return nil, fmt.Errorf("ocl: %s: %w", name, err)
	}
	return k, nil
}

func (k *Kernel) handle() *exec.Handle { return (*exec.Handle)(k) }

// Run launches the kernel and waits for its results.
func (k *Kernel) Run(args ...any) error { return k.handle().Run(args) }

// Enqueue launches the kernel and returns at once. It takes no host arrays.
// Later work on the same buffers follows it, and Device.Finish waits for it.
// It does wait in checked mode, and in the few cases that docs/buffers.md lists
// under Order.
func (k *Kernel) Enqueue(args ...any) error { return k.handle().Enqueue(args) }

// Start checks the arguments and launches the kernel without waiting for it.
// The results are in place once the event is done; until then its host arrays
// belong to the launch. Large inputs are uploaded before Start returns.
func (k *Kernel) Start(args ...any) (*device.Event, error) {
	e, err := k.handle().Start(args)
	return (*device.Event)(e), err
}
