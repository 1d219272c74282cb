package transfer

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// MaxStagers is the most threads that a staged transfer has.
//
// A GPU reads pageable memory at 5 to 8 GB/s and pinned memory at 50. So large
// arrays are copied into pinned chunks by several threads, each with a queue of
// its own. Repacking and conversion happen in that same copy. A transfer costs
// NVIDIA some 30 µs whatever its size, so chunks can't be small, and more than
// eight threads gain nothing.
const MaxStagers = 8

// A stager is one thread's queue and its staging memory, which begins with its two chunks. It belongs to whoever took it from the engine.
type stager struct {
	queue  cl.Queue
	mem    cl.Mem // zero if the slots are Go's memory
	slots  [2][]byte
	pinner runtime.Pinner

	traits *driver.Traits
	event  cl.Event // of the one transfer that may be under way, if it has one
}

// nextEvent returns where a transfer's event goes, or nil if it needs none.
func (w *stager) nextEvent() *cl.Event {
	if w.traits.HidesNoFailure {
		return nil
	}
	return &w.event
}

// flush starts the transfer, so that it overlaps the work on the other slot.
func (w *stager) flush() error {
	if w.traits.StartsUnflushed {
		return nil
	}
	return w.queue.Flush()
}

// wait waits for the transfer that is under way, if there is one.
func (w *stager) wait() error {
	ev := w.event
	if ev == 0 {
		return w.queue.Finish()
	}
	w.event = 0
	defer ev.Release()
	return ev.Wait()
}

func newStager(d *core.Device) (*stager, error) {
	q, err := d.Context.NewQueue(d.ID, 0)
	if err != nil {
		return nil, err
	}
	w := &stager{queue: q, traits: &d.Traits}
	size, chunkSize := d.Sizes.Staging, d.Sizes.StagedChunk()
	var p unsafe.Pointer
	if !d.Traits.PinnedIsFaster {
		p = unsafe.Pointer(&make([]byte, size)[0])
		w.pinner.Pin(p)
	} else if w.mem, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemAllocHostPtr, size, nil); err == nil {
		p, err = q.Map(w.mem, cl.MapRead|cl.MapWrite, 0, size, w.nextEvent())
	}
	if err == nil {
		w.slots = [2][]byte{layout.Bytes(p, chunkSize), layout.Bytes(unsafe.Add(p, chunkSize), chunkSize)}
	}
	if w.event != 0 {
		err = w.wait()
	}
	if err != nil {
		w.free()
		return nil, err
	}
	return w, nil
}

func (w *stager) free() {
	if w.mem != 0 && w.slots[0] != nil {
		_ = w.queue.Unmap(w.mem, unsafe.Pointer(&w.slots[0][0]), nil) // it is released either way
		_ = w.queue.Finish()
	}
	w.pinner.Unpin()
	w.mem.Release()
	w.queue.Release()
}

// job is a set of moves, cut into chunks that the workers take in turn.
type job struct {
	engine *Engine
	moves  []*Move
	upload bool
	size   int // of a chunk, at most
	next   atomic.Int64
	work   func() // runs help; kept so that starting a worker allocates nothing
	done   sync.WaitGroup
	mu     sync.Mutex
	err    error // guarded by mu
}

// stage does the moves in o.job, after o's commands so far.
func (o *Op) stage(p queue.Phase) error {
	j := &o.job
	if len(j.moves) == 0 {
		return nil
	}
	defer func() {
		clear(j.moves)
		j.moves, j.engine, j.err = j.moves[:0], nil, nil
	}()
	if err := o.Wait(); err != nil {
		return err
	}
	start, total := time.Now(), 0
	for _, m := range j.moves {
		total += m.Size()
	}
	chunkSize := o.engine.dev.Sizes.StagedChunk()
	minChunk := chunkSize / 2
	workers := max(min(o.engine.workers, total/minChunk), 1)
	j.engine, j.upload, j.size = o.engine, p == queue.Uploading, minChunk
	if total > 4*workers*chunkSize {
		j.size = chunkSize
	}
	j.next.Store(0)
	if j.work == nil {
		j.work = j.help
	}
	j.done.Add(workers)
	for range workers - 1 {
		go j.work()
	}
	j.help()
	j.done.Wait()
	o.AddStagingTime(p, start)
	return j.err
}

func (j *job) help() {
	defer j.done.Done()
	w := <-j.engine.stagers
	defer func() { j.engine.stagers <- w }()
	var err error
	if w == nil {
		w, err = newStager(j.engine.dev)
	}
	if err == nil {
		if j.upload {
			err = w.upload(j)
		} else {
			err = w.download(j)
		}
		if err != nil {
			_, _ = w.wait(), w.queue.Finish() // the slots must be idle; the first failure is the one to report
		}
	}
	if err != nil {
		j.next.Store(1 << 62) // the other workers stop
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.err == nil {
			j.err = err
		}
	}
}

// A chunk is a move's elements from first on, as they lie in a slot.
type chunk struct {
	*Move
	first int
	data  []byte
}

func (c *chunk) offset() int { return c.Offset + c.first*c.Codec.DeviceSize }

// take returns the next chunk, whose Move is nil after the last.
func (j *job) take(slot []byte) chunk {
	i := j.next.Add(1) - 1
	for _, m := range j.moves {
		each := max(j.size/m.Codec.DeviceSize, 1)
		chunks := int64((m.Len() + each - 1) / each)
		if i < chunks {
			size := min(each, m.Len()-int(i)*each) * m.Codec.DeviceSize
			if size > len(slot) { // one huge element
				slot = make([]byte, size)
			}
			return chunk{m, m.Skip + int(i)*each, slot[:size]}
		}
		i -= chunks
	}
	return chunk{}
}

// upload fills one slot while the device reads the other.
func (w *stager) upload(j *job) error {
	for slot := 0; ; slot ^= 1 {
		c := j.take(w.slots[slot])
		if c.Move == nil {
			return w.wait()
		}
		err := c.Codec.Pack(c.data, &c.Host, c.first)
		if err == nil {
			err = w.wait()
		}
		if err == nil {
			err = w.queue.Write(c.Mem, len(c.data) > len(w.slots[slot]), c.offset(), len(c.data), unsafe.Pointer(&c.data[0]), w.nextEvent())
		}
		if err == nil {
			err = w.flush()
		}
		if err != nil {
			return c.blame(err)
		}
	}
}

// download empties one slot while the device fills the other.
func (w *stager) download(j *job) error {
	var full chunk
	for slot := 0; ; slot ^= 1 {
		c := j.take(w.slots[slot])
		if c.Move != nil {
			err := w.queue.Read(c.Mem, len(c.data) > len(w.slots[slot]), c.offset(), len(c.data), unsafe.Pointer(&c.data[0]), w.nextEvent())
			if err == nil {
				err = w.flush()
			}
			if err != nil {
				return c.blame(err)
			}
		}
		if full.Move != nil {
			if err := full.unpack(full.data, full.first); err != nil {
				return full.blame(err)
			}
		}
		if c.Move == nil {
			return nil
		}
		if err := w.wait(); err != nil {
			return err
		}
		full = c
	}
}
