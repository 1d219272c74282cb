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
	gathered *layout.View  // an opaque matrix's or picture's elements
	block    *memory.Block // from the pool
	wrapped  transfer.Wrapped
	mapped   *transfer.Mapped
	// own is a part of the block made for this launch, or an image if image is set.
	own   cl.Mem
	image *pixels.Image
	// over is an image that lies over a buffer.
	over   cl.Mem
	guards []byte // the content of a Guarded array's two zones
}

// place gives every array its device memory, and queues what must precede the kernel.
func (l *launch) place() error {
	args := l.plan.Args
	for i := range args {
		if !args[i].IsOpaque() {
			continue
		}
		if err := l.gather(&args[i]); err != nil {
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
	if err := l.placeReport(); err != nil {
		return err
	}
	if l.plan.Stream.Chunks > 0 {
		if err := l.placeStream(); err != nil {
			return err
		}
	}
	if err := l.commit(); err != nil {
		return err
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

// commit finds a lack of memory while the launch can still be tried again, unless its caller must not wait.
func (l *launch) commit() error {
	if l.op.Async || l.op.Dev.Traits.AllocatesAtOnce {
		return nil
	}
	for i := range l.places {
		if err := l.op.Dev.Memory.Commit(l.places[i].block); err != nil {
			return blame(&l.plan.Args[i], err)
		}
	}
	return l.op.Dev.Memory.Commit(l.pack)
}

// gather copies an opaque matrix, whose elements have no address yet.
func (l *launch) gather(a *plan.Argument) error {
	elements, err := a.Elements()
	l.places[a.Index].gathered = &elements
	return err
}

// elements returns a host array's memory.
func (l *launch) elements(a *plan.Argument) *layout.View {
	if a.IsOpaque() {
		return l.places[a.Index].gathered
	}
	return &a.Host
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
	case plan.Mapped:
		return l.placeMapped(a)
	case plan.AsImage:
		return l.placeImage(a)
	case plan.OverBuffer:
		return l.placeOverBuffer(a, MemOf(a).Handle)
	case plan.Guarded:
		return l.placeGuarded(a)
	case plan.Saved:
		return l.placeSaved(a)
	}
	return nil
}

// initialize gives a the first content that doesn't come from the host: zeros, or a resident buffer's.
func (l *launch) initialize(a *plan.Argument) error {
	switch a.Route.Way {
	case plan.AsItIs, plan.Shifted:
		return l.initializeResident(a)
	case plan.Saved:
		if err := l.copyFromResident(a); err != nil {
			return err
		}
		return l.initializeResident(a)
	case plan.InPlace:
		return l.initializeInHost(a)
	case plan.Duplicated, plan.Mapped, plan.Copied, plan.Guarded:
		return l.initializeBlock(a)
	}
	return nil
}

// takeOwn passes a buffer or an image that was made for this launch to the kernel.
func (l *launch) takeOwn(a *plan.Argument, mem cl.Mem) {
	l.places[a.Index].own = mem
	l.values[a.Index] = queue.Arg{Handle: uintptr(mem), ID: core.NewID()}
}

// noteMove appends to moves the transfer between a host array and mem, from offset on.
func (l *launch) noteMove(moves *[]transfer.Move, a *plan.Argument, mem cl.Mem, offset int) {
	*moves = append(*moves, transfer.Move{})
	l.fillMove(&(*moves)[len(*moves)-1], a, mem, offset) // in place, since a Move is large
}

func (l *launch) fillMove(m *transfer.Move, a *plan.Argument, mem cl.Mem, offset int) {
	m.Mem, m.Offset, m.Image = mem, offset, a.Image
	m.Skip, m.Drop = a.Route.Skip, a.Route.Drop
	if mapped := l.places[a.Index].mapped; mapped != nil {
		moved := a.Moved()
		m.Via = mapped.Data[moved.Low:moved.High]
	}
	m.Host, m.Codec = *l.elements(a), a.Codec
	m.OnlyChanges, m.Index = !a.Route.Replaced, a.Index
	if a.Route.Stored != nil {
		m.Stored = a.Route.Stored
	}
	m.Staging = transfer.Direct
	if a.Route.Staged {
		m.Staging = transfer.Staged
	}
}

// noteTransfers notes the upload and the download that a's route has, unless a stream's workers do them.
func (l *launch) noteTransfers(a *plan.Argument, mem cl.Mem, offset int) {
	if a.Route.Streamed {
		return
	}
	if a.Route.Upload {
		l.noteMove(&l.uploads, a, mem, offset)
	}
	if a.Route.Download {
		l.noteMove(&l.downloads, a, mem, offset)
	}
}

// unplace gives back what place took. The device must be done with it.
func (l *launch) unplace() {
	dev := l.op.Dev
	// In reverse, so that the next call gets each block for the same parameter,
	// and needn't set that argument again.
	for i := len(l.places) - 1; i >= 0; i-- {
		p := &l.places[i]
		p.over.Release()
		if p.image != nil {
			dev.Memory.FreeImage(p.own, p.image)
		} else {
			dev.Memory.ReleaseBlockPart(p.own)
		}
		dev.Transfers.Unwrap(p.wrapped)
		if p.mapped != nil {
			dev.Transfers.PutMapped(p.mapped)
		}
		if p.block != nil {
			dev.Memory.Put(p.block)
		}
	}
	if l.pack != nil {
		dev.Memory.Put(l.pack)
		l.pack = nil
	}
	l.unplaceReport()
	l.unplaceStream()
	clear(l.places)
	clear(l.uploads)
	clear(l.downloads)
	l.uploads, l.downloads = l.uploads[:0], l.downloads[:0]
}
