package cluster

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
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
	job      *job
	program  *ocl.Program
	kernel   *ocl.Kernel
	division *division
	shared   []*buffers.Buffer[byte] // per parameter, the resident copy of an input that isn't split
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
	if !w.step(w.awaitDevice) {
		return
	}
	defer w.leaveDevice()
	if !w.step(func() error { return w.build(r) }) {
		return
	}
	if !w.step(func() error { return w.prepare(r) }) {
		return
	}
	var wg sync.WaitGroup
	for range streams {
		wg.Go(w.stream)
	}
	wg.Wait()
}

// awaitDevice waits until the device has ended its work for earlier jobs, and takes it.
func (w *worker) awaitDevice() error {
	select {
	case w.busy <- struct{}{}:
		return nil
	case <-w.job.ended:
		return errOver
	}
}

// leaveDevice frees what the job has on the device, and leaves that to the next.
func (w *worker) leaveDevice() {
	w.program.Close()
	for _, b := range w.shared {
		b.Close()
	}
	<-w.busy
}

func (w *worker) build(r *request) (err error) {
	replicated := ocl.BuildOption(option.New(option.Set{Replicated: true}))
	w.program, err = ocl.Build(r.source, append(slices.Clone(r.options), ocl.On(w.dev), replicated)...)
	return err
}

// stream does one part after another, until there are no more.
func (w *worker) stream() {
	scratch := make([][]byte, len(w.division.args))
	for p := w.job.take(w); p != nil; p = w.job.take(w) {
		w.step(func() error { return w.do(p, scratch) })
	}
}

// prepare divides the launch, and sends the inputs that aren't split.
func (w *worker) prepare(r *request) (err error) {
	sigs := w.program.Signatures()
	if len(sigs) != 1 {
		return w.job.adopt(nil, fmt.Errorf("ocl: cluster: the source must have one kernel, not %d", len(sigs)))
	}
	w.kernel, err = w.program.Kernel(sigs[0].Name)
	if err != nil {
		return err
	}
	var packed [][]byte
	err = errOver
	w.job.touch(func() {
		w.division, err = newDivision(w.kernel, r)
		if err == nil {
			packed, err = w.division.packShared()
		}
		err = w.job.adopt(w.division, err)
	})
	if err != nil || w.division.rows == 0 {
		return err
	}
	w.fewest = w.fewestRows()
	w.most, err = w.mostRows()
	if err != nil {
		return err
	}
	return w.sendShared(packed)
}

func (w *worker) sendShared(packed [][]byte) (err error) {
	w.shared = make([]*buffers.Buffer[byte], len(packed))
	for i, data := range packed {
		if data == nil {
			continue
		}
		w.shared[i], err = buffers.From(w.dev, data)
		if err != nil {
			return err
		}
	}
	return nil
}

// mostRows returns the rows of the largest part that fits the device.
func (w *worker) mostRows() (int, error) {
	d := w.division
	most := d.rows
	free := w.info.GlobalMemory - w.info.GlobalMemory/16
	var perRow int64
	for i := range d.args {
		switch a := &d.args[i]; {
		case a.IsSplit():
			row := int64(max(a.rowBytes(), 1))
			perRow += row
			free -= streams * 2 * int64(a.Halo) * row
			most = min(most, int(w.largestBuffer(a)/row)-2*a.Halo)
		case a.IsArray():
			free -= int64(a.Size)
		}
	}
	most = min(most, int(free/streams/perRow))
	if most < d.grain {
		return 0, fmt.Errorf("its %d bytes can't hold the arguments that aren't split and %d parts of %d rows", w.info.GlobalMemory, streams, d.grain)
	}
	return min(most, d.mostRows()), nil
}

func (w *worker) largestBuffer(a *argument) int64 {
	if a.Param.Space == sig.Constant {
		return w.info.ConstantMemory
	}
	return w.info.MaxBuffer
}

// fewestRows returns the rows of the smallest part that keeps the device busy.
func (w *worker) fewestRows() int {
	items := 64 * w.info.ComputeUnits
	if w.info.Type == "gpu" {
		items = 2048 * w.info.ComputeUnits
	}
	itemsPerRow := w.division.per
	for dim, n := range w.division.global {
		if dim != w.division.dim {
			itemsPerRow *= n
		}
	}
	return max(items/max(itemsPerRow, 1), 1)
}

// do runs one part on copies of its rows, and stores its results if it is the first to.
func (w *worker) do(p *part, scratch [][]byte) error {
	j, start := w.job, time.Now()
	var args []any
	j.touch(func() {
		p.data.Lock()
		defer p.data.Unlock()
		if j.isSettled(p) {
			return
		}
		var err error
		args, err = w.arguments(p.Range, scratch)
		if err != nil {
			j.stored(w, p, err)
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
			j.awaitReaders()
			j.stored(w, p, w.division.store(p.Range, scratch))
		}
	})
	return nil
}

// arguments packs a part's rows into scratch, and returns its launch's arguments.
func (w *worker) arguments(r Range, scratch [][]byte) ([]any, error) {
	d := w.division
	args := make([]any, len(d.args), len(d.args)+3)
	for i := range d.args {
		switch a := &d.args[i]; {
		case a.placeholder() == plan.Start:
			args[i] = d.per * r.Start
		case a.placeholder() == plan.Length:
			args[i] = d.per * r.len()
		case !a.IsArray():
			args[i] = a.Given
		case a.AliasOf != nil:
			args[i] = args[a.AliasOf.Index]
		case !a.IsSplit():
			args[i] = plan.ResidentBytes{Buffer: w.shared[i], Count: a.Count}
		default:
			rows := r.len() + 2*a.Halo
			scratch[i] = aligned(scratch[i], rows*a.rowBytes())
			args[i] = plan.HostBytes{Data: scratch[i], Count: a.Count / a.rows * rows}
			if a.IsOut() {
				args[i] = ocl.Out(args[i])
			} else if err := a.Codec.Pack(scratch[i], &a.elements, a.firstElement(r)); err != nil {
				return nil, d.conversionError(a, err)
			}
		}
	}
	global := slices.Clone(d.global)
	global[d.dim] = d.per * r.len()
	args = append(args, ocl.GlobalSize(global...))
	if local := d.whole.Given(plan.LocalSize); local != nil {
		args = append(args, ocl.LocalSize(local...))
	}
	if d.whole.IsUnchecked() {
		args = append(args, ocl.Unchecked())
	}
	return args, nil
}
