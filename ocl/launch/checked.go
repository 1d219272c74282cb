package launch

import (
	"fmt"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// guardSize is the least size of the zones before and after an array in checked mode.
const guardSize = 4096

// guardByte is the zones' pattern. As a float of any width it is tiny, so that
// adding to it changes it.
func guardByte(i int) byte { return 0x11 + byte(i%13) }

// allocateGuarded puts argument i between two guard zones.
func (c *call) allocateGuarded(i int) (err error) {
	a, d := &c.args[i], c.op.Dev
	if err := d.Need(cl.FnCreateSubBuffer, "checked mode"); err != nil {
		return err
	}
	align := c.info.BaseAlign
	a.guard = (max(guardSize, 2*c.sig.Params[i].Type.Elem.Size) + align - 1) / align * align
	if a.block, err = d.Memory.Get(a.size() + 2*a.guard); err != nil {
		return err
	}
	if a.own, err = a.block.Handle.Sub(a.guard, max(a.size(), 1)); err != nil {
		return err
	}
	a.guards = make([]byte, 2*a.guard)
	for j := range a.guards {
		a.guards[j] = guardByte(j)
	}
	c.up = append(c.up, c.guardMoves(i)...)
	return nil
}

func (c *call) guardMoves(i int) []transfer.Move {
	a := &c.args[i]
	zone := func(at, offset int) transfer.Move {
		return transfer.Move{Mem: a.block.Handle, Offset: offset, Host: layout.Flat(unsafe.Pointer(&a.guards[at]), a.guard, 1), Codec: bytesCodec, Index: i}
	}
	return []transfer.Move{zone(0, 0), zone(a.guard, a.guard+a.size())}
}

// checkGuards reports a write outside an array. If there is none, it queues
// the copying of results back to resident buffers.
func (c *call) checkGuards() error {
	for i := range c.args {
		if a := &c.args[i]; a.guard > 0 {
			if err := c.op.Download(c.guardMoves(i)); err != nil {
				return err
			}
			if index, found := a.breach(max(c.sig.Params[i].Type.Elem.Size, 1)); found {
				return &queue.ArgFailure{Index: i, Err: fmt.Errorf("the kernel wrote to %s[%d], outside its %d elements", c.sig.Params[i].Name, index, a.count)}
			}
		}
	}
	for i := range c.args {
		if a := &c.args[i]; a.guard > 0 && a.mem != nil && a.download {
			if err := c.op.Copy(a.mem.Store(), a.block.Handle, a.mem.Offset, a.guard, a.mem.Size); err != nil {
				return err
			}
		}
	}
	return nil
}

// breach returns the index of the damaged element that is nearest to the array.
func (a *argument) breach(elem int) (index int, found bool) {
	for distance := range a.guard {
		if j := a.guard + distance; a.guards[j] != guardByte(j) {
			return (a.size() + distance) / elem, true
		}
		if j := a.guard - 1 - distance; a.guards[j] != guardByte(j) {
			return -1 - distance/elem, true
		}
	}
	return 0, false
}
