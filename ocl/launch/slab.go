package launch

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// A small transfer costs a GPU's driver the same whatever its size. So a call's
// small inputs are packed side by side, travel in one transfer, and reach the
// kernel as sub-buffers of one pooled block.
const slabLimit = 32 << 10

var bytesCodec = layout.Raw(1)

func (a *argument) suitsSlab() bool {
	return a.codec != nil && a.image == nil && a.twin == 0 && a.upload && !a.shared && a.size() > 0 && a.size() <= slabLimit/2
}

// fillSlab places the small inputs, if there are several that fit.
func (c *call) fillSlab() (err error) {
	parts, largest := 0, 0
	for i := range c.args {
		if a := &c.args[i]; a.suitsSlab() {
			parts, largest = parts+1, max(largest, a.size())
		}
	}
	slot := c.op.Dev.Memory.PartSize(largest)
	if parts < 2 || parts*slot > slabLimit {
		return nil
	}
	if c.slab, err = c.op.Dev.Memory.GetDivided(parts, slot); err != nil {
		return err
	}
	data, part := c.op.Scratch(parts*slot), 0
	size := 0
	for i := range c.args {
		a := &c.args[i]
		if !a.suitsSlab() {
			continue
		}
		size = part*slot + a.size()
		if err := a.codec.Pack(data[part*slot:size], &a.host, 0); err != nil {
			return &queue.ArgFailure{Index: i, Err: err}
		}
		if a.download {
			c.down = append(c.down, transfer.Move{Mem: c.slab.Handle, Offset: part * slot, Host: a.host, Codec: a.codec, OnlyChanges: true, Index: i})
		}
		c.values[i], a.inSlab = c.slab.Parts[part], true
		part++
	}
	c.up = append(c.up, transfer.Move{Mem: c.slab.Handle, Host: layout.Flat(unsafe.Pointer(&data[0]), size, 1), Codec: bytesCodec})
	return nil
}
