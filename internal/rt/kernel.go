package rt

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/driver"
)

// Kernel is a driver's kernel object. Its arguments are set and it is queued
// under the device's lock, so one object serves all goroutines.
type Kernel struct {
	Program *Program
	Sig     *sig.Kernel
	// MaxGroup is its largest work-group, and LocalMemory what it declares itself.
	MaxGroup, LocalMemory int

	handle cl.Kernel
	args   []setArg
	quick  atomic.Bool // the latest wait for it was short
	gates  []*gate
	shapes map[shape]struct{} // launched so far, if the driver compiles for each
	shape  shape              // the latest
}

// An Arg is a value for clSetKernelArg: Bytes, or Local bytes of local memory,
// or else Handle. The driver reuses handles, so ID tells objects apart; it is
// zero for a null pointer.
type Arg struct {
	Bytes  []byte
	Local  int
	Handle uintptr
	ID     uint64
}

type setArg struct {
	Arg
	valid bool
}

// ArgFailure says which argument a driver or a conversion refused.
type ArgFailure struct {
	Index int
	Err   error
}

func (e *ArgFailure) Error() string { return e.Err.Error() }
func (e *ArgFailure) Unwrap() error { return e.Err }

func (o *Op) setArgs(k *Kernel, args []Arg) error {
	for i := range args {
		a, have := &args[i], &k.args[i]
		if have.valid && a.ID == have.ID && a.Local == have.Local && bytes.Equal(a.Bytes, have.Bytes) {
			continue
		}
		var err error
		switch {
		case len(a.Bytes) > 0:
			err = k.handle.SetArg(i, len(a.Bytes), unsafe.Pointer(&a.Bytes[0]))
		case a.Local > 0:
			err = k.handle.SetArg(i, a.Local, nil)
		default:
			o.handle = a.Handle
			err = k.handle.SetArg(i, int(unsafe.Sizeof(o.handle)), unsafe.Pointer(&o.handle))
		}
		have.ID, have.Local, have.Bytes, have.valid = a.ID, a.Local, append(have.Bytes[:0], a.Bytes...), err == nil
		if err != nil {
			return &ArgFailure{i, err}
		}
	}
	return nil
}

// Launch queues k over each range, after all earlier work on o's memory. It
// calls Begin if that wasn't done. last says that Wait comes next.
func (o *Op) Launch(k *Kernel, args []Arg, ranges []cl.Range, last bool) error {
	o.Dev.mu.Lock()
	defer o.Dev.mu.Unlock()
	return o.launch(k, args, ranges, last)
}

func (o *Op) launch(k *Kernel, args []Arg, ranges []cl.Range, last bool) error {
	d := o.Dev
	err := o.awaitHolders()
	if err == nil && o.lane == nil {
		err = o.begin()
	}
	if err == nil {
		err = d.follow(o.lane, o.Uses)
	}
	if err == nil {
		err = o.setArgs(k, args)
	}
	for i := 0; err == nil && i < len(ranges); i++ {
		err = o.enqueue(k, &ranges[i], last && i == len(ranges)-1)
		if err == nil {
			o.Launched, o.kernel = true, k
			k.noteShape(&ranges[i])
		}
	}
	if o.Launched {
		o.record()
		o.upTo = o.lane.queued
		d.launches++
	}
	return err
}

// Enqueue is a whole operation that is only a launch, and that nobody waits for.
func (o *Op) Enqueue(k *Kernel, args []Arg, ranges []cl.Range) error {
	var overdue cl.Event
	o.Dev.mu.Lock()
	err := o.launch(k, args, ranges, false)
	if l := o.lane; err == nil {
		err = o.Flush()
		if l.unchecked++; l.unchecked >= backlog && err == nil && !o.Dev.Traits.BoundsItsQueue {
			overdue, l.unchecked = l.checkpoint, 0
			l.checkpoint, err = l.queue.Marker()
		}
	}
	o.end()
	o.Dev.mu.Unlock()
	if overdue != 0 {
		if failure := overdue.Wait(); failure != nil {
			err = fmt.Errorf("an earlier launch failed: %w", failure)
		}
		overdue.Release()
	}
	o.End()
	return err
}

// shape is what PoCL compiles a kernel anew for.
type shape struct {
	local         [3]int
	offset, large bool
}

func (k *Kernel) noteShape(r *cl.Range) {
	if k.shapes == nil {
		return
	}
	s := shape{r.Local, r.Offset != [3]int{}, max(r.Global[0], r.Global[1], r.Global[2]) >= driver.SmallGrid}
	if s == k.shape {
		return
	}
	k.shape = s
	if _, ok := k.shapes[s]; !ok {
		k.shapes[s] = struct{}{}
		k.Program.grew(fmt.Sprint(k.Sig.Name, s))
	}
}
