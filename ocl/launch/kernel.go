// Package launch checks Go values against a kernel's signature, and runs it.
// docs/calls.md gives the rules.
package launch

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/trace"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A Kernel is a kernel of a built program, ready to launch from any number of
// goroutines until the program is closed.
type Kernel struct {
	plan   *plan
	kernel *rt.Kernel
	owner  *rt.ProgramHandle // nil for the kernel of a source that Run keeps
}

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
	*k = kernelOf(cached, h)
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

// kernelOf returns one owner's access to a cached kernel. All owners share its plan.
func kernelOf(k *rt.Kernel, owner *rt.ProgramHandle) Kernel {
	p := core.Slot(&k.Slots, func() *plan {
		dev := k.Program.Dev
		return newPlan(k.Sig, &dev.Info, &dev.Traits, k.MaxGroup, k.LocalMemory)
	})
	return Kernel{p, k, owner}
}

// Signature returns a copy of the kernel's signature.
func (k *Kernel) Signature() sigparse.Kernel {
	if k == nil || k.plan == nil {
		return sigparse.Kernel{}
	}
	return twin.As[sigparse.Kernel](cloneSignature(*k.plan.sig))
}

// hold keeps k's program and device open, until the call's leave.
func (k *Kernel) hold() error {
	if k == nil || k.plan == nil {
		return errors.New("ocl: the kernel is nil; pass one from Program.Kernel")
	}
	if _, err := k.owner.Acquire(); err != nil {
		return k.plan.errorf("%w", err)
	}
	return nil
}

// enter holds the program and returns the checked call. leave undoes both.
func (k *Kernel) enter(args []any) (*call, error) {
	if err := k.hold(); err != nil {
		return nil, err
	}
	return k.prepare(args)
}

// prepare is enter for a program that is held already.
func (k *Kernel) prepare(args []any) (*call, error) {
	c := k.plan.newCall()
	if c.checked {
		if c.repeats(args) {
			return c, nil
		}
		c.reset()
	}
	c.kernel, c.op.Dev, c.op.Name = k.kernel, k.kernel.Program.Dev, k.plan.sig.Name
	c.prepares = c.op.Dev.Options.Checked
	if err := c.check(args, k.owner == nil); err != nil {
		c.leave()
		return nil, err
	}
	c.checked = true
	return c, nil
}

func (c *call) leave() {
	p := c.kernel.Program
	c.recycle()
	p.Leave()
}

// Run launches the kernel and waits for its results.
func (k *Kernel) Run(args ...any) error {
	if err := k.hold(); err != nil {
		return err
	}
	return k.runHeld(args)
}

func (k *Kernel) runHeld(args []any) error {
	c, err := k.prepare(args)
	if err != nil {
		return err
	}
	err = c.run()
	c.leave()
	return err
}

// Enqueue launches the kernel and returns at once. It takes no host arrays.
// Later work on the same buffers follows it, and Device.Finish waits for it.
// It does wait in checked mode, and in the few cases that docs/buffers.md lists
// under Order.
func (k *Kernel) Enqueue(args ...any) error {
	c, err := k.enter(args)
	if err != nil {
		return err
	}
	switch {
	case c.hostArrays:
		for i := range c.args {
			if c.args[i].codec != nil {
				err = c.wrong(i, "Enqueue takes no host arrays; pass a buffers.Buffer, or use Start or Run")
				break
			}
		}
	case c.op.Dev.Options.Checked:
		err = c.run()
	case c.prepares || len(c.after) > 0 || trace.On():
		_, err = c.start(true, c.leave)
		return err
	case len(c.ranges) > 0:
		c.log()
		if err = c.op.Enqueue(c.kernel, c.values, c.ranges); err != nil {
			err = c.explain(err)
		}
	}
	c.leave()
	return err
}

// Start checks the arguments and launches the kernel without waiting for it.
// The results are in place once the event is done; until then its host arrays
// belong to the launch. Large inputs are uploaded before Start returns.
func (k *Kernel) Start(args ...any) (*device.Event, error) {
	c, err := k.enter(args)
	if err != nil {
		return nil, err
	}
	e, err := c.start(false, c.leave)
	return (*device.Event)(e), err
}
