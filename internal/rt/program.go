package rt

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// MaxPrograms is the number of built programs that a device keeps for reuse.
const MaxPrograms = 128

// Origin is what package program knows of where a Program came from.
type Origin interface {
	// Save stores the program in the disk cache, unless that has it with all
	// the given launch shapes.
	Save(p *Program, shapes []string)
	// Includes reports whether its source read other files, which may change.
	Includes() bool
	// Family is the same for all programs of one source, built or loaded.
	Family() string
}

// Program is a built program or library, shared by counted holders. Each of
// them must also hold the device.
type Program struct {
	Dev    *Device
	Handle cl.Program
	Sigs   *sig.Set
	Origin Origin

	count
	key     Key
	lastUse atomic.Int64
	mu      sync.Mutex
	kernels map[string]*Kernel
	shapes  []string // guarded by the device's lock
}

// Key identifies a program's inputs.
type Key [32]byte

type building struct {
	done    chan struct{}
	program *Program
	err     error
}

type programs struct {
	mu      sync.Mutex
	byKey   map[Key]*building
	clock   atomic.Int64
	unsaved map[*Program]struct{} // guarded by the device's lock; each is held
	dirty   atomic.Bool
}

// Program returns the program for key with one more holder. Only one of the
// goroutines that ask for a missing key calls build.
func (d *Device) Program(key Key, build func() (*Program, error)) (*Program, error) {
	c := &d.programs
	for {
		c.mu.Lock()
		b := c.byKey[key]
		if b == nil {
			break
		}
		c.mu.Unlock()
		if <-b.done; b.err != nil {
			return nil, b.err
		}
		if b.program.Acquire() {
			b.program.Touch()
			return b.program, nil
		}
	}
	if c.byKey == nil {
		c.byKey = map[Key]*building{}
	}
	b := &building{done: make(chan struct{})}
	c.byKey[key] = b
	c.mu.Unlock()

	p, err := build()

	c.mu.Lock()
	b.program, b.err = p, err
	if err != nil {
		delete(c.byKey, key)
	} else {
		p.Dev, p.key, p.kernels = d, key, map[string]*Kernel{}
		p.n.Store(2) // the caller and the cache
		p.Touch()
	}
	evicted := c.evict()
	c.mu.Unlock()
	close(b.done)
	if evicted != nil {
		evicted.Release()
	}
	return p, err
}

// evict takes out the least recently used program, if there are too many.
func (c *programs) evict() (oldest *Program) {
	if len(c.byKey) <= MaxPrograms {
		return nil
	}
	var key Key
	for k, b := range c.byKey {
		if p := b.program; p != nil && (oldest == nil || p.lastUse.Load() < oldest.lastUse.Load()) {
			oldest, key = p, k
		}
	}
	delete(c.byKey, key)
	return oldest
}

func (c *programs) free() {
	for p := range c.unsaved {
		p.Origin.Save(p, p.shapes)
		p.Release()
	}
	for _, b := range c.byKey {
		b.program.Release()
	}
}

// Touch marks p as recently used.
func (p *Program) Touch() { p.lastUse.Store(p.Dev.programs.clock.Add(1)) }

// Release drops a holder.
func (p *Program) Release() {
	if p.drop() {
		for _, k := range p.kernels {
			for _, g := range k.gates {
				g.release()
			}
			k.handle.Release()
		}
		p.Handle.Release()
	}
}

// grew notes, with the device locked, that the driver is making code for a new
// launch shape, which is worth saving once it is there.
func (p *Program) grew(shape string) {
	c := &p.Dev.programs
	p.shapes = append(p.shapes, shape)
	if _, ok := c.unsaved[p]; !ok && p.Acquire() {
		if c.unsaved == nil {
			c.unsaved = map[*Program]struct{}{}
		}
		c.unsaved[p] = struct{}{}
		c.dirty.Store(true)
	}
}

// Settle saves the programs that have grown. Every call that waits ends with
// it, since Go has no exit hook.
func (d *Device) Settle() {
	c := &d.programs
	if !c.dirty.Load() {
		return
	}
	grown := map[*Program][]string{}
	d.mu.Lock()
	for p := range c.unsaved {
		grown[p] = p.shapes
	}
	clear(c.unsaved)
	c.dirty.Store(false)
	d.mu.Unlock()
	for p, shapes := range grown {
		p.Origin.Save(p, shapes)
		p.Release()
	}
}

// Names lists the program's kernels for an error message.
func (p *Program) Names() string {
	var names []string
	for _, k := range p.Sigs.Heads() {
		names = append(names, k.Name)
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Kernel returns the named kernel, which lives as long as p. Its signature must have no Err.
func (p *Program) Kernel(name string) (*Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k := p.kernels[name]; k != nil {
		return k, nil
	}
	signature := p.Sigs.Kernel(name)
	if signature == nil {
		return nil, fmt.Errorf("the program has no such kernel; it has %s", p.Names())
	}
	k, err := p.newKernel(signature)
	if err == nil {
		p.kernels[name] = k
	}
	return k, err
}

func (p *Program) newKernel(sig *sig.Kernel) (*Kernel, error) {
	h, err := p.Handle.NewKernel(sig.Name)
	if errors.Is(err, cl.InvalidKernelName) && p.Dev.Traits.BuiltInPrefix != "" {
		h, err = p.Handle.NewKernel(p.Dev.Traits.BuiltInPrefix + sig.Name) // its macros rename a kernel called step or dot
	}
	if err != nil {
		return nil, err
	}
	k := &Kernel{Program: p, Sig: sig, handle: h, args: make([]setArg, len(sig.Params))}
	if p.Dev.Traits.CompilesPerShape {
		k.shapes = map[shape]struct{}{}
	}
	n, err1 := h.NumArgs()
	group, err2 := h.Limit(p.Dev.ID, cl.KernelMaxWorkGroupSize)
	local, err3 := h.Limit(p.Dev.ID, cl.KernelLocalMem)
	k.MaxGroup, k.LocalMemory = group, local
	if err = errors.Join(err1, err2, err3); err == nil && n != len(sig.Params) {
		err = fmt.Errorf("its declaration at %v has %d parameters, but the driver's kernel has %d", sig.Pos, len(sig.Params), n)
	}
	if err != nil {
		h.Release()
		return nil, err
	}
	return k, nil
}

// ProgramHandle is one holder's access to a Program.
type ProgramHandle struct {
	program *Program
	lease   *Lease
}

// NewProgramHandle takes over one count of p and one of its device.
func NewProgramHandle(p *Program) *ProgramHandle {
	h := &ProgramHandle{program: p}
	h.lease = NewLease(h, p.Leave)
	return h
}

// Acquire returns the program, held together with its device until Leave.
func (h *ProgramHandle) Acquire() (*Program, error) {
	if h == nil || h.program == nil {
		return nil, errors.New("the program or library is nil; pass one that was built or loaded")
	}
	if h.lease.Closed() || !h.program.Enter() {
		return nil, fmt.Errorf("program: %w", ErrClosed)
	}
	return h.program, nil
}

// Close gives up the hold.
func (h *ProgramHandle) Close() {
	if h != nil {
		h.lease.Close()
	}
}

// Enter holds p and its device, unless either is gone.
func (p *Program) Enter() bool {
	if !p.Dev.Acquire() {
		return false
	}
	if !p.Acquire() {
		p.Dev.Release()
		return false
	}
	return true
}

// Leave undoes Enter.
func (p *Program) Leave() {
	p.Release()
	p.Dev.Release()
}
