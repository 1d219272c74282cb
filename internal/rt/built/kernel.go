package built

import (
	"errors"
	"fmt"
	"unique"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Kernel is a kernel of a built program, and lives as long as that.
type Kernel[D Device] struct {
	Program *Program[D]
	Sig     *sig.Kernel
	Record  *access.Kernel // of its accesses, or nil
	// MaxGroup is its largest work-group, and LocalMemory what it declares itself.
	MaxGroup, LocalMemory int
	// Object is what an operation launches.
	Object *queue.Kernel
	// Slots keep what the packages that launch it have worked out; see core.Slot.
	Slots core.Slots
}

// Kernel returns the named kernel, and analyses no other. If its signature
// can't be read, the error is that signature's *sig.Error.
func (p *Program[D]) Kernel(name string) (*Kernel[D], error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k := p.kernels[name]; k != nil {
		return k, nil
	}
	signature := p.Sigs.Kernel(name)
	if signature == nil {
		return nil, fmt.Errorf("the program has no such kernel; it has %s", p.Names())
	}
	if signature.Err != nil {
		return nil, signature.Err
	}
	if err := p.provideQueue(signature); err != nil {
		return nil, err
	}
	k, err := p.newKernel(signature)
	if err == nil {
		p.kernels[signature.Name] = k
	}
	return k, err
}

func (p *Program[D]) newKernel(signature *sig.Kernel) (*Kernel[D], error) {
	dev, name := p.cache.dev, signature.Name
	h, err := p.Handle.NewKernel(name)
	if errors.Is(err, cl.InvalidKernelName) && dev.Traits.BuiltInPrefix != "" {
		h, err = p.Handle.NewKernel(dev.Traits.BuiltInPrefix + name)
	}
	if err != nil {
		return nil, err
	}
	params, group, local, err := describe(h, dev.ID)
	if err == nil && params != len(signature.Params) {
		err = fmt.Errorf("its declaration at %v has %d parameters, but the driver's kernel has %d", signature.Pos, len(signature.Params), params)
	}
	if err != nil {
		h.Release()
		return nil, err
	}
	var newShape func(queue.Shape)
	if dev.Traits.CompilesPerShape {
		newShape = func(s queue.Shape) { p.cache.grew(p, fmt.Sprint(name, s)) }
	}
	code := queue.Code{Program: unique.Make([32]byte(p.key)), Kernel: name}
	return &Kernel[D]{Program: p, Sig: signature, Record: p.Sigs.Record(name), MaxGroup: group, LocalMemory: local, Object: queue.NewKernel(h, params, code, newShape)}, nil
}

// describe returns a driver's kernel's number of parameters, its largest work-group, and its own local memory.
func describe(h cl.Kernel, dev cl.Device) (params, group, local int, err error) {
	params, err1 := h.NumArgs()
	group, err2 := h.Limit(dev, cl.KernelMaxWorkGroupSize)
	local, err3 := h.Limit(dev, cl.KernelLocalMem)
	return params, group, local, errors.Join(err1, err2, err3)
}
