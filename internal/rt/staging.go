package rt

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
)

// A GPU reads pageable memory at 5 to 8 GB/s and pinned memory at 50. So large
// arrays are copied into pinned chunks by several threads, each with a queue of
// its own. Repacking and conversion happen in that same copy.
const (
	ChunkSize  = 2 << 20
	minChunk   = 128 << 10
	MaxStagers = 12
)

type stager struct {
	queue cl.Queue
	mem   cl.Mem // zero if chunk is Go's memory
	chunk []byte
}

type staging struct {
	pinned  bool         // plain arrays gain from staging too
	workers int          // for one transfer
	idle    chan *stager // a nil stands for one that isn't made yet
}

func (s *staging) init(d *Device) {
	path := d.Options.Path
	s.pinned = path == StagedPath || path == BestPath && d.Driver == NVIDIA && !d.Info.SharesMemory
	// The specification leaves it undefined when several queues write to one
	// buffer, even to separate parts. These two drivers are known to allow it.
	s.workers = 1
	if d.Driver == NVIDIA || d.Driver == PoCL {
		s.workers = min(runtime.GOMAXPROCS(0), MaxStagers)
	}
	s.idle = make(chan *stager, max(s.workers, 2))
	for range cap(s.idle) {
		s.idle <- nil
	}
}

func (s *staging) free() {
	for range cap(s.idle) {
		if w := <-s.idle; w != nil {
			w.free()
		}
	}
}

func (d *Device) newStager() (*stager, error) {
	queue, err := d.Context.NewQueue(d.ID, 0)
	if err != nil {
		return nil, err
	}
	w := &stager{queue: queue}
	if !d.staging.pinned {
		w.chunk = make([]byte, ChunkSize)
		return w, nil
	}
	var p unsafe.Pointer
	if w.mem, err = d.Context.NewBuffer(cl.MemReadWrite|cl.MemAllocHostPtr, ChunkSize, nil); err == nil {
		p, err = queue.Map(w.mem, cl.MapRead|cl.MapWrite, 0, ChunkSize)
	}
	if err != nil {
		w.free()
		return nil, err
	}
	w.chunk = layout.Bytes(p, ChunkSize)
	return w, nil
}

func (w *stager) free() {
	if w.mem != 0 && w.chunk != nil {
		_ = w.queue.Unmap(w.mem, unsafe.Pointer(&w.chunk[0]), nil) // it is released either way
		_ = w.queue.Finish()
	}
	w.mem.Release()
	w.queue.Release()
}

// job is a set of moves, cut into chunks that the workers take in turn.
type job struct {
	dev    *Device
	moves  []*Move
	upload bool
	size   int // of a chunk, at most
	next   atomic.Int64
	work   func() // runs help; kept so that starting a worker allocates nothing
	done   sync.WaitGroup
	mu     sync.Mutex
	err    error
}

// stage does the moves in o.job, after o's commands so far.
func (o *Op) stage(p phase) error {
	j := &o.job
	if len(j.moves) == 0 {
		return nil
	}
	defer func() {
		clear(j.moves)
		j.moves, j.dev, j.err = j.moves[:0], nil, nil
	}()
	if err := o.Wait(); err != nil {
		return err
	}
	start, total := time.Now(), 0
	for _, m := range j.moves {
		total += m.Size()
	}
	workers := min(o.Dev.staging.workers, total/minChunk)
	j.dev, j.upload, j.size = o.Dev, p == uploading, min((total/workers+4095)&^4095, ChunkSize)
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
	if o.lane.timed {
		o.addTime(p, "staging", start, time.Since(start))
	}
	return j.err
}

func (j *job) help() {
	defer j.done.Done()
	w := <-j.dev.staging.idle
	defer func() { j.dev.staging.idle <- w }()
	var err error
	if w == nil {
		w, err = j.dev.newStager()
	}
	for err == nil {
		m, first, n := j.take()
		if m == nil {
			return
		}
		err = m.blame(w.move(m, first, n, j.upload))
	}
	j.next.Store(1 << 62) // the other workers stop
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err == nil {
		j.err = err
	}
}

// take returns the next chunk: n elements of a move, from first.
func (j *job) take() (m *Move, first, n int) {
	i := j.next.Add(1) - 1
	for _, m := range j.moves {
		each := max(j.size/m.Codec.DeviceSize, 1)
		chunks := int64((m.Host.Len() + each - 1) / each)
		if i < chunks {
			return m, int(i) * each, min(each, m.Host.Len()-int(i)*each)
		}
		i -= chunks
	}
	return nil, 0, 0
}

func (w *stager) move(m *Move, first, n int, upload bool) error {
	size, offset := n*m.Codec.DeviceSize, m.Offset+first*m.Codec.DeviceSize
	chunk := w.chunk
	if size > len(chunk) { // one huge element
		chunk = make([]byte, size)
	}
	chunk = chunk[:size]
	if upload {
		if err := m.Codec.Pack(chunk, &m.Host, first); err != nil {
			return err
		}
		if err := w.queue.Write(m.Mem, true, offset, size, unsafe.Pointer(&chunk[0]), nil); err != nil {
			return err
		}
		// A blocking write promises only that the chunk may be reused, not that
		// another queue sees the data.
		return w.queue.Finish()
	}
	if err := w.queue.Read(m.Mem, true, offset, size, unsafe.Pointer(&chunk[0]), nil); err != nil {
		return err
	}
	return m.Codec.Unpack(chunk, &m.Host, first, m.OnlyChanges)
}
