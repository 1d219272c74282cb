package exec

import (
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

var bytesCodec = layout.Raw(1)

// placePacked lays the small inputs side by side, for one transfer. They reach
// the kernel as sub-buffers of one pooled block.
func (l *launch) placePacked() (err error) {
	pack := l.plan.Pack
	l.pack, err = l.op.Dev.Memory.GetDivided(pack.Parts, pack.SlotSize)
	if err != nil {
		return err
	}
	data := l.op.Scratch(pack.Parts * pack.SlotSize)
	part, end := 0, 0
	for i := range l.plan.Args {
		a := &l.plan.Args[i]
		if a.Route.Way != plan.Packed {
			continue
		}
		start := part * pack.SlotSize
		end = start + a.Size
		if err := a.Codec.Pack(data[start:end], l.elements(a), 0); err != nil {
			return blame(a, err)
		}
		if a.Route.Download {
			l.noteMove(&l.downloads, a, l.pack.Handle, start)
		}
		l.values[i] = l.pack.Parts[part]
		part++
	}
	l.uploads = append(l.uploads, transfer.Move{Mem: l.pack.Handle, Host: layout.FlatBytes(data[:end]), Codec: bytesCodec, Staging: transfer.Direct})
	return nil
}
