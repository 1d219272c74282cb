package launch

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// placement is where the kernel finds an array, unless that is a resident one itself.
type placement struct {
	copied bool // a resident buffer's content is copied to a block
	inSlab bool
	shared bool // the kernel works in the host's memory

	block  *memory.Block
	own    cl.Mem // a buffer or an image made for this call
	guard  int    // bytes before and after the data in the block
	guards []byte

	upload, zero, download bool
	replaced               bool // no old element survives
}

// route settles the transfers of argument i, for it and its twins together.
func (c *call) route(i int) {
	a := &c.args[i]
	stores, changes, unused, overwritten := a.stores, a.changes, c.sig.Params[i].Use.Unused, c.overwrites(i)
	align := c.alignment(i)
	for j := i + 1; j < len(c.args); j++ {
		if b := &c.args[j]; b.twin == i+1 {
			// One name may read what another writes, so neither's proof holds alone.
			stores, changes, unused, overwritten = stores || b.stores, changes || b.changes, false, false
			a.crowded, a.copied, align = a.crowded || b.crowded, a.copied || b.copied, max(align, c.alignment(j))
		}
	}
	fresh := a.wrap&out != 0
	a.upload, a.zero = !fresh && !overwritten && !unused, fresh && !overwritten
	a.download, a.replaced = stores && (changes || fresh), fresh || overwritten

	d := c.op.Dev
	a.shared = a.mem == nil && a.image == nil && c.traits.UsesHostMemory && !d.Options.Checked &&
		a.codec.Same && a.host.Contiguous() && a.size() > 0 && uintptr(a.host.Ptr)%uintptr(align) == 0 &&
		!a.crowded && (a.download && !c.mayFail || !changes && !a.download) && (c.inPlace() || a.size() >= transfer.StageFrom)
}

// inPlace reports whether the driver is known to use a host pointer as it is,
// with no copy to bring up to date.
func (c *call) inPlace() bool { return c.traits.HostMemoryIsCoherent }

// alignment returns what the kernel may assume of argument i's address. PoCL
// dies if that is false.
func (c *call) alignment(i int) int {
	switch p := &c.sig.Params[i]; {
	case !c.inPlace():
		return 4096 // what integrated GPUs ask for
	case p.Use.ByID && p.Type.Kind == sig.Pointer:
		return max(p.Type.Elem.Align, 1)
	}
	return c.info.BaseAlign // it may cast the pointer to any type
}

// place gives every array its device memory, and queues what must precede the kernel.
func (c *call) place() error {
	for i := range c.args {
		if a := &c.args[i]; a.isArray() && a.twin == 0 {
			if a.fill != nil {
				if err := a.fill(); err != nil {
					return &queue.ArgFailure{Index: i, Err: err}
				}
			}
			c.route(i)
		}
	}
	if c.op.Dev.PacksInputs {
		if err := c.fillSlab(); err != nil {
			return err
		}
	}
	for i := range c.args {
		switch a := &c.args[i]; {
		case !a.isArray() || a.inSlab:
		case a.twin > 0:
			c.values[i] = c.values[a.twin-1]
		default:
			if err := c.allocate(i); err != nil {
				return &queue.ArgFailure{Index: i, Err: err}
			}
		}
	}
	if err := c.op.Upload(c.up); err != nil {
		return err
	}
	// Last, since these change the caller's own data, and an upload may still be refused.
	for i := range c.args {
		var err error
		switch a := &c.args[i]; {
		case a.zero && a.shared:
			clear(layout.Bytes(a.host.Ptr, a.size()))
		case a.zero && a.block != nil:
			err = c.op.Zero(a.block.Handle, a.guard, a.size())
		case a.zero && a.mem != nil:
			err = c.op.Zero(a.mem.Store(), a.mem.Offset, a.mem.Size)
		case a.upload && a.block != nil && a.mem != nil:
			err = c.op.Copy(a.block.Handle, a.mem.Store(), a.guard, a.mem.Offset, a.mem.Size)
		}
		if err != nil {
			return &queue.ArgFailure{Index: i, Err: err}
		}
	}
	return nil
}

func (c *call) allocate(i int) (err error) {
	a, d := &c.args[i], c.op.Dev
	move := transfer.Move{Host: a.host, Codec: a.codec, Image: a.image, OnlyChanges: !a.replaced, Index: i}
	switch {
	case a.mem != nil && (a.image != nil || !a.copied && !d.Options.Checked):
		return nil
	case a.image != nil:
		a.own, err = d.Memory.NewImage(a.image)
	case a.shared:
		c.op.Pin(a.host.Ptr)
		a.own, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemUseHostPtr, a.size(), a.host.Ptr)
		d.Transfers.Shared.Add(int64(a.size()))
	case d.Options.Checked:
		err = c.allocateGuarded(i)
	default:
		a.block, err = d.Memory.Get(max(a.size(), 1)) // drivers refuse an empty buffer
	}
	if err != nil {
		return err
	}
	if a.block != nil {
		move.Mem, move.Offset = a.block.Handle, a.guard
		c.values[i] = queue.Arg{Handle: uintptr(a.block.Handle), ID: a.block.ID}
	} else {
		move.Mem = a.own
	}
	if a.own != 0 {
		c.values[i] = queue.Arg{Handle: uintptr(a.own), ID: core.NewID()}
	}
	if a.mem != nil {
		return nil
	}
	if a.upload && !a.shared {
		c.up = append(c.up, move)
	}
	if a.zero && a.image != nil {
		zeros := transfer.Zeros(a.image, a.own)
		zeros.Index = i
		c.up = append(c.up, zeros)
	}
	// Reading a shared buffer into its own memory is the portable way to bring that up to date.
	if a.download && (!a.shared || !c.inPlace()) {
		c.down = append(c.down, move)
	}
	return nil
}

// unplace gives back what place took. The device must be done with it.
func (c *call) unplace() {
	d := c.op.Dev
	// In reverse, so that the next call gets each block for the same parameter,
	// and needn't set that argument again.
	for i := len(c.args) - 1; i >= 0; i-- {
		a := &c.args[i]
		if a.image != nil && a.own != 0 {
			d.Memory.FreeImage(a.own, a.image)
		} else {
			a.own.Release()
		}
		if a.block != nil {
			d.Memory.Put(a.block)
		}
		a.own, a.block, a.inSlab = 0, nil, false
	}
	if c.slab != nil {
		d.Memory.Put(c.slab)
		c.slab = nil
	}
	clear(c.up)
	clear(c.down)
	c.up, c.down = c.up[:0], c.down[:0]
}
