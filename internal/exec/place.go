package exec

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// A place is the memory that a launch takes for one array.
type place struct {
	host  layout.View   // a host array's elements
	block *memory.Block // from the pool
	// own is a buffer made for this launch, or an image if image is set.
	own    cl.Mem
	image  *pixels.Image
	guards []byte // the content of a Guarded array's two zones
}

// place gives every array its device memory, and queues what must precede the kernel.
func (l *launch) place() error {
	args := l.plan.Args
	for i := range args {
		if err := l.findElements(&args[i]); err != nil {
			return blame(&args[i], err)
		}
	}
	if l.plan.Pack.Parts > 0 {
		if err := l.placePacked(); err != nil {
			return err
		}
	}
	for i := range args {
		if err := l.placeArray(&args[i]); err != nil {
			return blame(&args[i], err)
		}
	}
	if err := l.op.Upload(l.uploads); err != nil {
		return err
	}
	// Last, since this may change the caller's own data, and an upload may still be refused.
	for i := range args {
		if err := l.initialize(&args[i]); err != nil {
			return blame(&args[i], err)
		}
	}
	return nil
}

func (l *launch) findElements(a *plan.Argument) (err error) {
	if a.Kind == plan.HostArray {
		l.places[a.Index].host, err = a.Elements()
	}
	return err
}

// placeArray sets the kernel's value for a, and notes its transfers.
func (l *launch) placeArray(a *plan.Argument) error {
	switch a.Route.Way {
	case plan.Aliased:
		l.values[a.Index] = l.values[a.AliasOf.Index]
	case plan.Duplicated:
		return l.takeBlock(a)
	case plan.InPlace:
		return l.placeInHost(a)
	case plan.Copied:
		return l.placeCopy(a)
	case plan.AsImage:
		return l.placeImage(a)
	case plan.Guarded:
		return l.placeGuarded(a)
	}
	return nil
}

// initialize gives a the first content that doesn't come from the host: zeros, or a resident buffer's.
func (l *launch) initialize(a *plan.Argument) error {
	switch a.Route.Way {
	case plan.AsItIs:
		return l.initializeResident(a)
	case plan.InPlace:
		l.initializeInHost(a)
	case plan.Duplicated, plan.Copied, plan.Guarded:
		return l.initializeBlock(a)
	}
	return nil
}

// takeOwn passes a buffer or an image that was made for this launch to the kernel.
func (l *launch) takeOwn(a *plan.Argument, mem cl.Mem) {
	l.places[a.Index].own = mem
	l.values[a.Index] = queue.Arg{Handle: uintptr(mem), ID: core.NewID()}
}

// move returns the transfer between a host array and mem, from offset on.
func (l *launch) move(a *plan.Argument, mem cl.Mem, offset int) transfer.Move {
	staging := transfer.Direct
	if a.Route.Staged {
		staging = transfer.Staged
	}
	return transfer.Move{
		Mem: mem, Offset: offset, Image: a.Image, Host: l.places[a.Index].host, Codec: a.Codec,
		Staging: staging, OnlyChanges: !a.Route.Replaced, Index: a.Index,
	}
}

// noteTransfers notes the upload and the download that a's route has.
func (l *launch) noteTransfers(a *plan.Argument, mem cl.Mem, offset int) {
	if a.Route.Upload {
		l.uploads = append(l.uploads, l.move(a, mem, offset))
	}
	if a.Route.Download {
		l.downloads = append(l.downloads, l.move(a, mem, offset))
	}
}

// unplace gives back what place took. The device must be done with it.
func (l *launch) unplace() {
	dev := l.op.Dev
	// In reverse, so that the next call gets each block for the same parameter,
	// and needn't set that argument again.
	for i := len(l.places) - 1; i >= 0; i-- {
		p := &l.places[i]
		if p.image != nil {
			dev.Memory.FreeImage(p.own, p.image)
		} else {
			p.own.Release()
		}
		if p.block != nil {
			dev.Memory.Put(p.block)
		}
	}
	if l.pack != nil {
		dev.Memory.Put(l.pack)
		l.pack = nil
	}
	clear(l.places)
	clear(l.uploads)
	clear(l.downloads)
	l.uploads, l.downloads = l.uploads[:0], l.downloads[:0]
}
