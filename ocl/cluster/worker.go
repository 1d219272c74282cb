package cluster

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/oclrun/oclrun/internal/binding"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

const (
	// streams is the number of parts that a device has at once, so that one's
	// transfers overlap another's kernel.
	streams = 2
	// largestPart bounds a part's bytes, and with it the host memory of a job.
	largestPart = 64 << 20
	// shortestPart is the time below which a part's fixed costs start to count.
	shortestPart = 2 * time.Millisecond
)

// A worker is one device's side of a job.
type worker struct {
	*member
	job    *job
	kernel *ocl.Kernel
	plan   *plan
	shared []*buffers.Buffer[byte] // per parameter, the resident copy of an input that isn't split
	// A part has at least the rows that keep the device busy, and at most those that fit it.
	fewest, most int

	// These are guarded by the job's lock.
	rate     float64 // rows a second, of one stream
	largest  int
	rowsDone int
	err      error
}

// step runs f, and leaves the device out if that fails or takes too long.
func (w *worker) step(f func() error) bool {
	if limit := w.job.timeout; limit > 0 {
		defer time.AfterFunc(limit, func() { w.job.fail(w, fmt.Errorf("no answer within %v", limit)) }).Stop()
	}
	err := f()
	if err != nil {
		w.job.fail(w, err)
	}
	return err == nil
}

var errOver = errors.New("the job is over")

func (w *worker) run(r *request) {
	if !w.step(func() error {
		select {
		case w.busy <- struct{}{}:
			return nil
		case <-w.job.ended:
			return errOver
		}
	}) {
		return
	}
	defer func() { <-w.busy }()
	var program *ocl.Program
	defer func() {
		program.Close()
		for _, b := range w.shared {
			b.Close()
		}
	}()
	if !w.step(func() (err error) {
		program, err = ocl.Build(r.source, append(slices.Clone(r.options), ocl.On(w.dev))...)
		return err
	}) || !w.step(func() error { return w.prepare(program, r) }) {
		return
	}
	var wg sync.WaitGroup
	for range streams {
		wg.Go(func() {
			scratch := make([][]byte, len(w.plan.Args))
			for p := w.job.take(w); p != nil; p = w.job.take(w) {
				w.step(func() error { return w.do(p, scratch) })
			}
		})
	}
	wg.Wait()
}

// prepare plans the launch, and sends the inputs that aren't split.
func (w *worker) prepare(program *ocl.Program, r *request) (err error) {
	sigs := program.Signatures()
	if len(sigs) != 1 {
		return w.job.adopt(nil, fmt.Errorf("ocl: cluster: the source must have one kernel, not %d", len(sigs)))
	}
	if w.kernel, err = program.Kernel(sigs[0].Name); err != nil {
		return err
	}
	var packed [][]byte
	err = errOver
	w.job.touch(func() {
		if w.plan, err = newPlan(w.kernel, r); err == nil {
			packed, err = w.plan.packShared()
		}
		err = w.job.adopt(w.plan, err)
	})
	if err != nil || w.plan.rows == 0 {
		return err
	}
	if err := w.sizeParts(); err != nil {
		return err
	}
	w.shared = make([]*buffers.Buffer[byte], len(packed))
	for i, data := range packed {
		if data != nil {
			if w.shared[i], err = buffers.From(w.dev, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// sizeParts sets w.fewest and w.most.
func (w *worker) sizeParts() error {
	p, free := w.plan, w.info.GlobalMemory-w.info.GlobalMemory/16
	var perRow int64
	w.most = p.rows
	for i, b := range p.Args {
		switch {
		case b.Codec == nil:
		case !b.Split:
			free -= int64(b.Host.Len() * b.Codec.DeviceSize)
		default:
			row, limit := int64(max(rowBytes(&b), 1)), w.info.MaxBuffer
			if p.sig.Params[i].Space == sigparse.Constant {
				limit = w.info.ConstantMemory
			}
			perRow, free = perRow+row, free-streams*2*int64(b.Halo)*row
			w.most = min(w.most, int(limit/row)-2*b.Halo)
		}
	}
	if w.most = min(w.most, int(free/streams/perRow)); w.most < p.grain {
		return fmt.Errorf("its %d bytes can't hold the arguments that aren't split and %d parts of %d rows", w.info.GlobalMemory, streams, p.grain)
	}
	w.most = min(w.most, max(int(largestPart/perRow), p.grain))

	items, itemsPerRow := 64*w.info.ComputeUnits, p.per
	if w.info.Type == "gpu" {
		items = 2048 * w.info.ComputeUnits
	}
	for d, n := range p.Global {
		if d != p.dim {
			itemsPerRow *= n
		}
	}
	w.fewest = max(items/max(itemsPerRow, 1), 1)
	return nil
}

// do runs one part on copies of its rows, and stores its results if it is the first to.
func (w *worker) do(p *part, scratch [][]byte) error {
	j, start := w.job, time.Now()
	var args []any
	j.touch(func() {
		p.data.Lock()
		defer p.data.Unlock()
		if !j.isSettled(p) {
			var err error
			if args, err = w.arguments(p.Range, scratch); err != nil {
				j.stored(w, p, err)
			}
		}
	})
	if args == nil {
		return nil
	}
	if err := w.kernel.Run(args...); err != nil {
		return err
	}
	j.touch(func() {
		p.data.Lock()
		defer p.data.Unlock()
		if j.claim(w, p, time.Since(start)) {
			j.stored(w, p, w.plan.store(p.Range, scratch))
		}
	})
	return nil
}

// arguments packs a part's rows into scratch, and returns its launch's arguments.
func (w *worker) arguments(r Range, scratch [][]byte) ([]any, error) {
	p := w.plan
	args := make([]any, len(p.Args), len(p.Args)+2)
	for i, b := range p.Args {
		switch placeholder, _ := b.Value.(binding.Placeholder); {
		case placeholder == binding.Start:
			args[i] = p.per * r.Start
		case placeholder == binding.Length:
			args[i] = p.per * r.len()
		case b.Codec == nil:
			args[i] = b.Value
		case b.Twin > 0:
			args[i] = args[b.Twin-1]
		case !b.Split:
			args[i] = binding.Packed{Buffer: w.shared[i], Count: b.Count}
		default:
			rows := r.len() + 2*b.Halo
			scratch[i] = aligned(scratch[i], rows*rowBytes(&b))
			host := layout.Flat(unsafe.Pointer(unsafe.SliceData(scratch[i])), len(scratch[i]), 1)
			args[i] = binding.Array{Host: host, Codec: layout.Raw(1), Count: b.Count / b.Rows * rows}
			if b.Out {
				args[i] = ocl.Out(args[i])
			} else if err := b.Codec.Pack(scratch[i], &b.Host, firstElement(&b, r)); err != nil {
				return nil, p.argumentError(i, err)
			}
		}
	}
	global := slices.Clone(p.Global)
	global[p.dim] = p.per * r.len()
	if args = append(args, ocl.GlobalSize(global...)); p.Local != nil {
		args = append(args, ocl.LocalSize(p.Local...))
	}
	return args, nil
}
