package exec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/internal/twin"
)

// A stream carries out a plan.Stream, after the launch's other arrays are in place.
type stream struct {
	kernel  *queue.Kernel
	workers []*worker
	room    *windowRoom // set while the launch holds it

	next   atomic.Int64 // the chunk that is taken next
	stored atomic.Bool  // some result may be in the caller's arrays
	turn   sync.Mutex   // held while a kernel runs, if they are Serial
	done   sync.WaitGroup
}

// A windowRoom lets a device's Windowed streams run one at a time, since each plans with all the free memory.
type windowRoom struct{ sync.Mutex }

// enterRoom waits until no other Windowed stream runs. The launch must hold its resident memory already.
func (l *launch) enterRoom() {
	if s := &l.stream; l.plan.Stream.Windowed && s.room == nil {
		s.room = core.Slot(&l.op.Dev.Slots, func() *windowRoom { return new(windowRoom) })
		s.room.Lock()
	}
}

func (s *stream) leaveRoom() {
	if s.room != nil {
		s.room.Unlock()
		s.room = nil
	}
}

// A worker runs one chunk after the other, each as an operation of its own.
type worker struct {
	launch *launch
	op     rt.Op
	blocks []*memory.Block // by parameter, if the stream is Windowed
	err    error

	staging            []byte
	values             []queue.Arg
	ranges             []plan.Range
	uploads, downloads []transfer.Move
}

// placeStream readies the workers, with their windows' buffers.
func (l *launch) placeStream() error {
	s, p := &l.stream, l.plan
	for len(s.workers) < p.Stream.Workers {
		w := &worker{launch: l, blocks: make([]*memory.Block, len(p.Args))}
		w.op.Dev, w.op.Name, w.op.IsPart = l.op.Dev, l.op.Name, true
		s.workers = append(s.workers, w)
	}
	s.kernel = l.kernel.live.Object
	if !p.Stream.Windowed {
		return nil
	}
	windowed, err := l.kernel.live.Windowed(p.HasLargeGroups())
	if err != nil {
		return err
	}
	s.kernel = windowed.Object
	for i := range p.Args {
		if a := &p.Args[i]; a.Route.Streamed {
			if err := l.placeWindows(a); err != nil {
				return blame(a, err)
			}
		}
	}
	return nil
}

func (l *launch) placeWindows(a *plan.Argument) (err error) {
	if a.Route.Upload { // a refused call changes nothing
		if err := a.Codec.CheckPack(&a.Host); err != nil {
			return err
		}
	}
	memory := l.op.Dev.Memory
	for _, w := range l.stream.workers[:l.plan.Stream.Workers] {
		if w.blocks[a.Index], err = memory.Get(a.Route.Widest + l.plan.WindowSlack()); err != nil {
			return err
		}
		if !l.op.Async {
			if err := memory.Commit(w.blocks[a.Index]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *launch) unplaceStream() {
	for _, w := range l.stream.workers {
		for _, b := range w.blocks {
			if b != nil {
				l.op.Dev.Memory.Put(b)
			}
		}
		clear(w.blocks)
	}
}

// runStream runs all the chunks, and waits for them.
func (l *launch) runStream() (err error) {
	if err := l.op.Wait(); err != nil {
		return err
	}
	s := &l.stream
	s.next.Store(0)
	l.op.CountLaunch()
	workers := s.workers[:l.plan.Stream.Workers]
	for _, w := range workers[1:] {
		s.done.Go(w.work)
	}
	workers[0].work()
	s.done.Wait()
	for _, w := range workers {
		l.op.Times.Add(w.op.Times)
		err = cmp.Or(err, w.err)
	}
	for i := range l.plan.Args {
		if a := &l.plan.Args[i]; err == nil && a.Route.Streamed && a.IsOut() && l.plan.Stream.Windowed {
			err = l.clearGaps(a)
		}
	}
	return err
}

// clearGaps stores zeros in the elements of an Out array that no window has brought.
func (l *launch) clearGaps(a *plan.Argument) error {
	size := int64(a.Codec.DeviceSize)
	step := max(64<<10/size, 1) * size
	zeros := make([]byte, step)
	for _, gap := range l.plan.Gaps(a) {
		for at := gap.Low; at < gap.High; at += step {
			if err := a.Codec.Unpack(zeros[:min(gap.High-at, step)], &a.Host, int(at/size), layout.Results{}); err != nil {
				return blame(a, err)
			}
		}
	}
	return nil
}

// halfway adds to a launch's error that some results are stored, if they are. It readies the stream for another launch.
func (s *stream) halfway(err error) error {
	if s.stored.Swap(false) && err != nil {
		return fmt.Errorf("%w; the launch ran in chunks and failed halfway, so its arrays hold some new results and some old values", err)
	}
	return err
}

func (w *worker) work() {
	l, s := w.launch, &w.launch.stream
	w.op.Timed, w.op.Times, w.err = l.op.Timed, queue.Times{}, nil
	if slices.ContainsFunc(l.plan.Args, func(a plan.Argument) bool { return a.Route.Streamed && a.Route.Staged }) {
		var giveBack func()
		w.staging, giveBack, w.err = l.op.Dev.Transfers.Borrow()
		defer giveBack()
	}
	for w.err == nil {
		chunk := int(s.next.Add(1) - 1)
		if chunk >= l.plan.Stream.Chunks {
			return
		}
		w.err = w.run(chunk)
	}
	s.next.Store(int64(l.plan.Stream.Chunks)) // the others stop
}

// run moves a chunk's windows to the device, runs its work-items, and stores their results.
func (w *worker) run(chunk int) error {
	o := &w.op
	err := o.Begin()
	if err == nil {
		err = w.placeChunk(chunk)
	}
	if err == nil {
		err = o.Upload(w.uploads)
	}
	if err == nil {
		err = w.launchChunk(chunk)
	}
	if err == nil && len(w.downloads) > 0 {
		w.launch.stream.stored.Store(true)
		err = o.Download(w.downloads)
	}
	err = cmp.Or(err, o.Wait())
	o.End()
	clear(w.uploads)
	clear(w.downloads)
	w.uploads, w.downloads = w.uploads[:0], w.downloads[:0]
	return err
}

// placeChunk sets the kernel's values and the moves for a chunk, and clears the windows that start as zeros.
func (w *worker) placeChunk(chunk int) error {
	l, p := w.launch, w.launch.plan
	w.values = append(w.values[:0], l.values...)
	up, down := w.staging, w.staging // results are read only after the inputs are written
	for i := range p.Args {
		a := &p.Args[i]
		if !a.Route.Streamed {
			continue
		}
		m, window := w.moveOf(chunk, a), p.Window(chunk, a)
		if a.Route.Upload {
			w.uploads = append(w.uploads, through(m, a, &up))
		}
		if a.Route.Download {
			w.downloads = append(w.downloads, through(m, a, &down))
		}
		switch {
		case !a.Route.Zero:
		case m.Mem == 0:
			clear(m.Via)
		default:
			if err := w.op.Zero(m.Mem, m.Offset+int(window.Low), int(window.Len())); err != nil {
				return blame(a, err)
			}
		}
	}
	if p.Stream.Windowed {
		w.passWindows(chunk)
	}
	return nil
}

// moveOf returns the transfer of a chunk's window of a.
func (w *worker) moveOf(chunk int, a *plan.Argument) (m transfer.Move) {
	l := w.launch
	window, size := l.plan.Window(chunk, a), int64(a.Codec.DeviceSize)
	l.fillMove(&m, a, 0, 0)
	m.Staging, m.Skip, m.Drop = transfer.Direct, int(window.Low/size), int((int64(a.Size)-window.High)/size)
	switch place := &l.places[a.Index]; {
	case place.mapped != nil:
		m.Via = place.mapped.Data[window.Low:window.High]
	case l.plan.Stream.Windowed:
		m.Mem, m.Offset = w.blocks[a.Index].Handle, -w.startOf(chunk, a)
	default:
		m.Mem = place.block.Handle
	}
	return m
}

// through returns m with the start of some staging memory as its way, if a is staged, and takes that off.
func through(m transfer.Move, a *plan.Argument, staging *[]byte) transfer.Move {
	if a.Route.Staged {
		m.Via, *staging = (*staging)[:m.Size()], (*staging)[plan.StagedSize(m.Size()):]
	}
	return m
}

// startOf returns the byte of a that its window's buffer begins with.
func (w *worker) startOf(chunk int, a *plan.Argument) int {
	p := w.launch.plan
	return int(p.Window(chunk, a).Low) / p.WindowSlack() * p.WindowSlack()
}

// passWindows gives the Windowed copy its buffers, and after its own arguments the start of each global pointer's.
func (w *worker) passWindows(chunk int) {
	args := w.launch.plan.Args
	for i := range args {
		if param := args[i].Param; param.Type.Kind != sig.Pointer || param.Space != sig.Global {
			continue
		}
		start := 0
		if a := cmp.Or(args[i].AliasOf, &args[i]); a.Route.Streamed {
			block := w.blocks[a.Index]
			start, w.values[i] = w.startOf(chunk, a), queue.Arg{Handle: uintptr(block.Handle), ID: block.ID}
		}
		w.values = append(w.values, queue.Arg{Bytes: binary.NativeEndian.AppendUint64(nil, uint64(start))})
	}
}

func (w *worker) launchChunk(chunk int) error {
	p, s := w.launch.plan, &w.launch.stream
	w.ranges = p.AppendRanges(w.ranges[:0], chunk)
	ranges := twin.As[[]cl.Range](w.ranges)
	if !p.Stream.Serial {
		return w.op.Launch(s.kernel, w.values, ranges, len(w.downloads) == 0)
	}
	if err := w.op.Wait(); err != nil { // the uploads need no turn
		return err
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	return cmp.Or(w.op.Launch(s.kernel, w.values, ranges, true), w.op.Wait())
}
